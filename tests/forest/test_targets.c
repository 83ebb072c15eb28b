/* What a forest learns: classes or values, of any size, for one output or several. */
#include <string.h>

#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

#define EXACT "bootstrap=false n_estimators=2"

/* Row i has the one feature i. */
static hr_data *counting(hr_context *ctx, const void *y, hr_dtype dtype, int64_t n_rows,
                         int64_t n_outputs) {
    const sample s = {n_rows, 1, SCRATCH(double, n_rows), NULL, NULL};
    for (int64_t row = 0; row < n_rows; row++) s.x[row] = (double)row;
    hr_data *data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_target(ctx, data, y, dtype, n_rows, n_outputs));
    return data;
}

static double score(hr_context *ctx, const hr_model *model, const hr_data *data, const char *name) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_model_evaluate(ctx, model, data, &scores));
    return *(const double *)hr_arrays_find(keep_arrays(scores), name)->values;
}

static void the_task_is_inferred_and_the_reason_kept(void **state) {
    hr_context *ctx = *state;
    static const struct {
        int n_rows, n_values;
        double step;
        const char *settings, *reason;
        hr_task_kind task;
    } cases[] = {{200, 50, 1, "", "few whole numbers", HR_TASK_CLASSIFY},
                 {2, 2, 1, "", "few whole numbers", HR_TASK_CLASSIFY},
                 {200, 51, 1, "", "more than 50", HR_TASK_REGRESS},
                 {30, 20, 1, "", "seldom recur", HR_TASK_REGRESS},
                 {200, 2, 0.5, "", "fractions", HR_TASK_REGRESS},
                 {200, 99, 1, "task=classify", NULL, HR_TASK_CLASSIFY},
                 {200, 99, 1, "criterion=entropy", NULL, HR_TASK_CLASSIFY},
                 {200, 99, 1, "class_weight=balanced", NULL, HR_TASK_CLASSIFY},
                 {200, 2, 1, "task=regress", NULL, HR_TASK_REGRESS},
                 {200, 2, 1, "criterion=poisson", NULL, HR_TASK_REGRESS}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        double y[200];
        for (int row = 0; row < cases[i].n_rows; row++)
            y[row] = row % cases[i].n_values * cases[i].step;
        const hr_data *data = counting(ctx, y, HR_F64, cases[i].n_rows, 1);
        const hr_model *model = reload(ctx, fit_forest(ctx, data, EXACT " %s", cases[i].settings));
        assert_int_equal(hr_model_task(model), cases[i].task);
        const hr_array *reason = hr_arrays_find(hr_model_arrays(model), "report/task_reason");
        if (cases[i].reason) assert_contains(reason->values, cases[i].reason);
        else assert_null(reason);
    }
    const hr_model *model = fit_forest(ctx, data_from_text(ctx, "a 1:1\nb 1:2\nc 1:3\n"), EXACT);
    assert_int_equal(hr_model_n_classes(model), 3);
    assert_contains(model_values(model, "report/task_reason"), "text");
}

static void one_class_or_one_row_gives_a_constant(void **state) {
    hr_context *ctx = *state;
    const hr_data *same = data_from_text(ctx, "7 1:1\n7 1:2\n");
    assert_all_near(predict_proba(ctx, fit_forest(ctx, same, "n_estimators=3"), same),
                    (double[]){1, 1}, 2, 0);
    const hr_model *model = fit_forest(ctx, data_from_text(ctx, "-2.5 1:1\n"), "n_estimators=3");
    assert_all_near(predict(ctx, reload(ctx, model), same), (double[]){-2.5, -2.5}, 2, 0);
    hr_arrays *derived = NULL;
    assert_ok(ctx, hr_model_derive(ctx, model, "feature_importances", &derived));
    assert_near(*(const double *)hr_arrays_at(keep_arrays(derived), 0)->values, 0, 0);
}

/* 64 rows leave a target 52 bits of its range. */
static void targets_keep_their_digits_at_any_scale_and_offset(void **state) {
    enum { N = 64 };
    static const double cases[][2] = {{0, 1}, {1e15, 100}, {-1e9, 1e-3}, {0, 1e-250}, {0, 1e250}};
    uint64_t seed = 0;
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        double y[N];
        for (int row = 0; row < N; row++)
            y[row] = cases[i][0] + cases[i][1] * random_between(&seed, -1, 1);
        const hr_data *data = counting(*state, y, HR_F64, N, 1);
        const hr_model *model = reload(*state, fit_forest(*state, data, EXACT " task=regress"));
        assert_all_near(predict(*state, model, data), y, N, 1e-15 * cases[i][1]);
    }
}

/* Bins of equal counts would lump the top values together, and lose a tenth of the variance. */
static void a_heavy_tail_is_followed(void **state) {
    enum { N = 15000 };
    const sample s = {N, 1, SCRATCH(double, N), SCRATCH(double, N), NULL};
    uint64_t seed = 0;
    for (int row = 0; row < N; row++) {
        double normal = -6;
        for (int i = 0; i < 12; i++) normal += random_between(&seed, 0, 1);
        s.x[row] = exp(normal);
        s.y[row] = s.x[row] + random_between(&seed, -0.1, 0.1);
    }
    const hr_data *data = sample_dense(*state, &s);
    const hr_model *model = fit_forest(*state, data, "n_estimators=10 oob_score=true");
    assert_true(*(const double *)model_values(model, "report/oob_score") > 0.99);
}

static void an_outlier_that_swamps_the_other_targets_is_warned_of(void **state) {
    const warning_log *log = log_warnings(*state);
    double y[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1e9};
    fit_forest(*state, counting(*state, y, HR_F64, 8, 1), EXACT);
    assert_int_equal(log->count[HR_WARN_DATA], 0);
    y[7] = 1e20;
    fit_forest(*state, counting(*state, y, HR_F64, 8, 1), EXACT);
    assert_contains(log->last[HR_WARN_DATA], "outliers");
}

static bool is_warned_of(hr_context *ctx, const double *y, int64_t n_rows) {
    const warning_log *log = log_warnings(ctx);
    fit_forest(ctx, counting(ctx, y, HR_F64, n_rows, 1), EXACT " task=regress max_depth=1");
    return log->count[HR_WARN_DATA] > 0;
}

static void coarse_rounding_is_judged_by_the_distinct_targets(void **state) {
    enum { N = 3000 };
    double *y = SCRATCH(double, N);
    uint64_t seed = 0;
    for (int row = 0; row < N; row++) y[row] = row % 5 ? 0 : random_between(&seed, 2, 3);
    assert_false(is_warned_of(*state, y, N));
    y[1] = 1e20;
    assert_true(is_warned_of(*state, y, N));

    for (int row = 0; row < N; row++) y[row] = exp(random_between(&seed, 0, 40));
    assert_true(is_warned_of(*state, y, N));
    for (int row = 0; row < N; row++) y[row] = exp(random_between(&seed, 0, 20));
    assert_false(is_warned_of(*state, y, N));

    for (int row = 0; row < N; row++) y[row] = row == 1 ? 1e14 : row % 7; /* None is rounded. */
    assert_false(is_warned_of(*state, y, N));
    assert_false(is_warned_of(*state, (double[]){0, 0.3, 0.1 + 0.2, 1}, 4));
}

/* Scaling by a power of two changes no digit of a tree or a score. */
static void scores_hold_at_any_scale(void **state) {
    hr_context *ctx = *state;
    enum { N = 100 };
    static const int exponents[] = {0, -700, -530, 530, 900};
    double want[4];
    for (int64_t i = 0; i < HR_COUNT_OF(exponents); i++) {
        double y[N];
        for (int row = 0; row < N; row++) y[row] = ldexp(sin(row / 3.0), exponents[i]);
        const hr_data *data = counting(ctx, y, HR_F64, N, 1);
        const hr_model *model =
            fit_forest(ctx, data, "task=regress n_estimators=20 oob_score=true");
        const double got[] = {*(const double *)model_values(model, "report/oob_score"),
                              score(ctx, model, data, "r2"),
                              ldexp(score(ctx, model, data, "rmse"), -exponents[i]),
                              ldexp(score(ctx, model, data, "mae"), -exponents[i])};
        if (i == 0) memcpy(want, got, sizeof want);
        assert_all_near(got, want, HR_COUNT_OF(want), 0);
    }
}

static void each_output_has_its_own_classes(void **state) {
    hr_context *ctx = *state;
    const char *y[][2] = {{"b", "z"}, {"a", "a"}, {"b", "m"}, {"a", "z"}};
    const hr_data *data = counting(ctx, y, HR_STRING, 4, 2);
    const hr_model *model = reload(ctx, fit_forest(ctx, data, EXACT " class_weight=a:2"));
    assert_int_equal(hr_model_first_class(model, 1), 2);
    assert_int_equal(hr_model_first_class(model, 2), 5);
    const double *predicted = predict(ctx, model, data);
    for (int i = 0; i < 8; i++)
        assert_string_equal(hr_model_class_name(model, (int64_t)predicted[i]), y[i / 2][i % 2]);

    /* The rows weigh 1, 4, 1 and 2. */
    const hr_model *root = fit_forest(ctx, data, EXACT " class_weight=a:2 ccp_alpha=9");
    assert_all_near(predict_proba(ctx, reload(ctx, root), data),
                    (double[]){6 / 8.0, 2 / 8.0, 4 / 8.0, 1 / 8.0, 3 / 8.0}, 5, 1e-15);
    y[0][1] = "unseen";
    assert_near(score(ctx, model, counting(ctx, y, HR_STRING, 4, 2), "accuracy"), 7 / 8.0, 0);
    assert_fails(
        ctx, hr_model_evaluate(ctx, model, counting(ctx, y, HR_STRING, 4, 1), &(hr_arrays *){NULL}),
        HR_ERR_SHAPE, "2 outputs");
}

/* Cutting after row 0 takes 0.75 a^2 off the first output's squares, and after row 2, 0.75 b^2 off
 * the second's. Each also takes a ninth of that off the other's. */
static void outputs_count_by_their_own_size(void **state) {
    hr_context *ctx = *state;
    for (int first_wins = 0; first_wins < 2; first_wins++) {
        const double a = first_wins ? 1025 : 1000, b = 2025 - a;
        const double y[][2] = {{a, 0}, {0, 0}, {0, 0}, {0, b}};
        const hr_data *data = counting(ctx, y, HR_F64, 4, 2);
        const hr_model *stump = fit_forest(ctx, data, EXACT " task=regress max_depth=1");
        const double want[2][2] = {{a / 3, 0}, {a, 0}};
        assert_all_near(predict(ctx, stump, data), want[first_wins], 2, 1e-12);
        assert_near(score(ctx, stump, data, "r2"), (1 + 1 / 9.0) / 2, 1e-12);

        const double decrease = 0.75 * (1025.0 * 1025 + 1000.0 * 1000 / 9) / 4 / 2;
        for (int too_much = 0; too_much < 2; too_much++) {
            const hr_model *model =
                fit_forest(ctx, data, EXACT " task=regress max_depth=1 min_impurity_decrease=%.17g",
                           decrease * (1 + 1e-5 * too_much));
            assert_int_equal(model_array(model, "learner/gains")->n_values, too_much ? 0 : 2);
        }
    }
}

static void what_cannot_be_learned_is_refused_with_the_cause(void **state) {
    hr_context *ctx = *state;
    static const char two[] = "0 1:1\n1 2:1\n", three[] = "a 1:1\nb 1:2\nc 1:3\n";
    static const struct {
        const char *rows, *settings;
        hr_status status;
        const char *cause;
    } cases[] = {
        {three, "task=regress", HR_ERR_DATA, "'a' is text"},
        {"0.5 1:1\n", "task=classify", HR_ERR_DATA, "set task to regress"},
        {"1 1:1\n-1 1:2\n", "criterion=poisson", HR_ERR_DATA, "line 2: the target -1 is negative"},
        {"0 1:1\n0 1:2\n", "criterion=poisson", HR_ERR_DATA, "every target is 0"},
        {"1e305 1:1\n0.5 1:2\n", "", HR_ERR_NUMERIC, "scale them"},
        {two, "task=regress criterion=gini", HR_ERR_OPTION, "gini is not for regression"},
        {two, "task=classify criterion=poisson", HR_ERR_OPTION, "not for classification"},
        {two, "task=regress class_weight=balanced", HR_ERR_OPTION, "class_weight"},
        {two, "class_weight=7:2", HR_ERR_OPTION, "'7', which no row has"},
        {two, "class_weight=0:0,1:0", HR_ERR_DATA, "weight of zero"},
        {two, "bootstrap=false max_samples=1", HR_ERR_OPTION, "max_samples needs bootstrap"},
        {two, "splitter=random oob_score=true", HR_ERR_OPTION, "oob_score needs bootstrap"},
        {two, "max_samples=1e12", HR_ERR_OPTION, "draws"},
        {two, "monotonic_cst=1", HR_ERR_OPTION, "1 numbers for 2 columns"},
        {two, "monotonic_cst=1,0.5", HR_ERR_OPTION, "not 0.5"},
        {three, "monotonic_cst=1", HR_ERR_OPTION, "more than two classes"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(ctx,
                     try_forest(ctx, data_from_text(ctx, cases[i].rows), "%s", cases[i].settings),
                     cases[i].status, cases[i].cause);
    assert_fails(ctx,
                 try_forest(ctx, counting(ctx, (double[]){1.5, 2, 3, NAN}, HR_F64, 2, 2), EXACT),
                 HR_ERR_DATA, "row 1", "NaN");
    hr_data *wide = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, &(float){1}, HR_F32, 1, 3000000000, 0, 0, &wide));
    assert_ok(ctx, hr_data_set_target(ctx, keep_data(wide), &(float){1}, HR_F32, 1, 1));
    assert_fails(ctx, try_forest(ctx, wide, EXACT), HR_ERR_UNSUPPORTED, "3000000000");
    const hr_data *data = data_from_text(ctx, two);
    assert_fails(ctx, hr_model_decide(ctx, fit_forest(ctx, data, EXACT), data, SCRATCH(double, 2)),
                 HR_ERR_UNSUPPORTED, "no decision values");
    assert_fails(ctx, hr_model_apply(ctx, fit(ctx, data, ""), data, SCRATCH(int64_t, 2)),
                 HR_ERR_UNSUPPORTED, "no trees");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_task_is_inferred_and_the_reason_kept),
        TEST(one_class_or_one_row_gives_a_constant),
        TEST(targets_keep_their_digits_at_any_scale_and_offset),
        TEST(a_heavy_tail_is_followed),
        TEST(an_outlier_that_swamps_the_other_targets_is_warned_of),
        TEST(coarse_rounding_is_judged_by_the_distinct_targets),
        TEST(scores_hold_at_any_scale),
        TEST(each_output_has_its_own_classes),
        TEST(outputs_count_by_their_own_size),
        TEST(what_cannot_be_learned_is_refused_with_the_cause),
    };
    return RUN_DEVICE_TESTS(tests);
}
