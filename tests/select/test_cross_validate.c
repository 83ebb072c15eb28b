/* Cross-validation against separate fits. */
#include "searching.h"

enum { FOLDS = 3 };

static double evaluated(hr_context *ctx, const hr_model *model, const hr_data *data,
                        const char *metric) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_model_evaluate(ctx, model, data, &scores));
    return *reals(keep_arrays(scores), metric);
}

/* Trees must match to rounding; a batch of other learners may stop elsewhere within `tol`. */
static void assert_as_separate_fits(hr_context *ctx, const char *learner, const char *settings,
                                    const hr_data *data, const char *metric, double tol) {
    const hr_options *options = learner_options(ctx, learner, settings);
    const hr_arrays *results =
        validate(ctx, scratch_text("folds=3 out_of_fold=true scoring=%s", metric), options, data);
    double scores[FOLDS];
    double mean = 0.0;
    double variance = 0.0;
    for (int64_t s = 0; s < FOLDS; s++) {
        const hr_model *model = fit_options(ctx, fold_rows(ctx, data, results, s, false), options);
        scores[s] = evaluated(ctx, model, fold_rows(ctx, data, results, s, true), metric);
        mean += scores[s] / FOLDS;
    }
    for (int64_t s = 0; s < FOLDS; s++) variance += pow(scores[s] - mean, 2) / FOLDS;
    assert_all_near(reals(results, "scores"), scores, FOLDS, tol);
    assert_near(*reals(results, "mean"), mean, tol);
    assert_near(*reals(results, "std"), sqrt(variance), tol);
}

static void classifiers_score_as_separate_fits(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 6, .n_classes = 3, .weighted = true);
    const hr_data *data = sample_dense(ctx, &s);
    assert_as_separate_fits(ctx, "forest", "n_estimators=10", data, "accuracy", 1e-14);
    assert_as_separate_fits(ctx, "boost", "budget=0.4", data, "log_loss", 1e-14);
    assert_as_separate_fits(ctx, "svm", "C=2 tol=1e-5", sample_csr(ctx, &s), "accuracy", 0.002);
    assert_as_separate_fits(ctx, "linear", "loss=logistic tol=1e-8", data, "log_loss", 0.002);
}

static void regressions_score_as_separate_fits(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 6, .n_classes = 3, .weighted = true);
    sample_make_targets(&s);
    hr_data *data = sample_dense(ctx, &s);
    assert_as_separate_fits(ctx, "forest", "n_estimators=10", data, "r2", 1e-14);
    assert_as_separate_fits(ctx, "svm", "type=epsilon-svr", data, "mae", 0.002);

    int64_t *queries = SCRATCH(int64_t, s.n_rows);
    for (int64_t row = 0; row < s.n_rows; row++) queries[row] = row % 20, s.y[row] = fabs(s.y[row]);
    data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_groups(ctx, data, queries, s.n_rows));
    assert_as_separate_fits(ctx, "boost", "task=rank budget=0.4", data, "ndcg", 1e-14);
}

static void several_outputs_score_as_separate_fits(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 5, .n_classes = 3);
    hr_data *data = sample_dense(ctx, &s);
    double *y = SCRATCH(double, 2 * s.n_rows);
    for (int64_t row = 0; row < s.n_rows; row++) {
        y[2 * row] = row == 7 ? -5 : s.y[row]; /* One fold lacks the first class of all. */
        y[2 * row + 1] = sample_row(&s, row)[0] > 0;
    }
    assert_ok(ctx, hr_data_set_target(ctx, data, y, HR_F64, s.n_rows, 2));
    assert_as_separate_fits(ctx, "forest", "n_estimators=10", data, "accuracy", 1e-14);
    assert_as_separate_fits(ctx, "boost", "budget=0.4", data, "log_loss", 1e-14);
    assert_as_separate_fits(ctx, "forest", "n_estimators=10 task=regress", data, "rmse", 1e-14);

    /* The second output is a threshold on a column, which decision values order all but exactly. */
    const hr_options *boost = learner_options(ctx, "boost", "budget=0.4");
    assert_true(*reals(validate(ctx, "scoring=roc_auc", boost, data), "mean") > 0.75);
}

static void one_class_models_are_scored_by_signs_if_there_are_any(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 4, .n_classes = 3);
    const hr_options *options = svm_options(ctx, "type=one-class nu=0.2 gamma=0.3");
    hr_arrays *results = validate(ctx, "", options, sample_dense(ctx, &s));
    assert_string_equal(words(results, "metrics"), "outlier_fraction ");
    assert_fails(ctx, hr_tune(ctx, NULL, options, sample_dense(ctx, &s), &results, NULL),
                 HR_ERR_DATA, "-1 for an outlier");

    for (int64_t row = 0; row < s.n_rows; row++) {
        s.y[row] = row % 10 ? 1 : -1;
        for (int64_t c = 0; s.y[row] < 0 && c < s.n_cols; c++)
            sample_row(&s, row)[c] = 3.0 * sin((double)(row * (c + 2))) + 4.0;
    }
    const hr_data *data = sample_dense(ctx, &s);
    assert_as_separate_fits(ctx, "svm", "type=one-class tol=1e-6", data, "accuracy", 0.002);
    assert_as_separate_fits(ctx, "svm", "type=one-class tol=1e-6", data, "outlier_fraction", 0.002);
    assert_true(*reals(validate(ctx, "scoring=roc_auc", options, data), "mean") > 0.8);
}

static void a_precomputed_kernel_is_cut_by_rows_and_columns(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 330, .n_cols = 5, .n_classes = 3);
    sample gram = {s.n_rows, s.n_rows, SCRATCH(double, s.n_rows *s.n_rows), s.y, NULL};
    for (int64_t i = 0; i < s.n_rows * s.n_rows; i++)
        for (int64_t c = 0; c < s.n_cols; c++)
            gram.x[i] += sample_row(&s, i / s.n_rows)[c] * sample_row(&s, i % s.n_rows)[c];
    const hr_options *options = svm_options(ctx, "kernel=precomputed tol=1e-6");
    const hr_arrays *want =
        validate(ctx, "", svm_options(ctx, "kernel=linear tol=1e-6"), sample_dense(ctx, &s));
    hr_arrays *got = validate(ctx, "", options, sample_dense(ctx, &gram));
    assert_string_equal(words(got, "metrics"), "accuracy balanced_accuracy f1 roc_auc pr_auc ");
    assert_all_near(reals(got, "mean"), reals(want, "mean"), 5, 0.002);
    assert_fails(ctx, hr_cross_validate(ctx, NULL, options, sample_dense(ctx, &s), &got),
                 HR_ERR_SHAPE, "330 x 5");
}

static void a_class_of_one_row_warns_and_keeps_its_column(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "0 1:0\n0 1:1\n0 1:2\n0 1:3\n0 1:4\n1 1:5\n");
    const hr_arrays *results =
        validate(ctx, "out_of_fold=true", svm_options(ctx, "probability=true"), data);
    const double *p = reals(results, "probabilities");
    for (int64_t row = 0; row < 6; row++) assert_near(p[2 * row] + p[2 * row + 1], 1.0, 1e-9);
    assert_near(p[2 * 5 + 1], 0.0, 0.0);

    const warning_log *log = log_warnings(ctx);
    validate(ctx, "", learner_options(ctx, "forest", "n_estimators=2"),
             data_from_text(ctx, "a 1:0\na 1:1\na 1:2\na 1:3\na 1:4\nb 1:5\nb 1:6\n"));
    assert_int_equal(log->count[HR_WARN_DATA], 1);
    assert_contains(log->last[HR_WARN_DATA], "class b has 2 rows");
}

static void classes_keep_their_numbers_where_training_lacks_one(void **state) {
    hr_context *ctx = *state;
    const hr_data *data =
        data_from_text(ctx, "b 1:-2\nb 1:-1\nc 1:1\nc 1:2\na 1:0.1\nb 1:-3\nc 1:3\n");
    hr_search *search = new_search(ctx, "out_of_fold=true scoring=roc_auc");
    assert_ok(
        ctx, hr_search_add_split(ctx, search, (int64_t[]){0, 1, 2, 3}, 4, (int64_t[]){4, 5, 6}, 3));
    const char *const losses[] = {"loss=hinge", "loss=logistic"};
    for (int64_t i = 0; i < HR_COUNT_OF(losses); i++) {
        hr_arrays *results = NULL;
        assert_ok(ctx, hr_cross_validate(ctx, search, learner_options(ctx, "linear", losses[i]),
                                         data, &results));
        keep_arrays(results);
        assert_string_equal(words(results, "classes"), "a b c ");
        assert_true(isnan(reals(results, "predictions")[0]));
        assert_all_near(reals(results, "predictions") + 5, (double[]){1, 2}, 2, 0.0);
        assert_near(*reals(results, "mean"), (0.5 + 1 + 1) / 3, 1e-15); /* All tie for "a". */
        assert_int_equal(hr_arrays_find(results, "probabilities") != NULL, i);
    }
}

static void a_fold_has_the_task_of_the_whole(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 3, .n_classes = 2);
    for (int64_t row = 0; row < s.n_rows; row++) s.y[row] = row % 3 == 0; /* Trees disagree. */
    s.y[99] = 0.5; /* Without this row the target is two classes. */
    const hr_arrays *results =
        validate(ctx, "out_of_fold=true shuffle=false",
                 learner_options(ctx, "forest", "n_estimators=20"), sample_dense(ctx, &s));
    int64_t n_fractions = 0;
    for (int64_t row = 80; row < 100; row++)
        n_fractions += fmod(reals(results, "predictions")[row], 1.0) != 0.0;
    assert_string_equal(words(results, "metrics"), "rmse mae r2 ");
    assert_true(n_fractions > 0);
}

static void mistakes_are_named(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 3, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_options *svm = svm_options(ctx, "");
    hr_arrays *results = NULL;
    hr_search *search = NULL;
    assert_fails(ctx, hr_search_new(ctx, learner_options(ctx, "search", "scoring=f1,auc"), &search),
                 HR_ERR_OPTION, "'auc'", "roc_auc");
    assert_fails(ctx, hr_search_new(ctx, svm, &search), HR_ERR_ARGUMENT, "'svm'");
    const struct {
        const char *settings, *cause;
        hr_status status;
    } cases[] = {{"scoring=rmse", "choose from accuracy", HR_ERR_OPTION},
                 {"scoring=log_loss", "probability set to true", HR_ERR_UNSUPPORTED},
                 {"folds=41", "at least 41 rows", HR_ERR_DATA},
                 {"folds=40 scoring=roc_auc", "undefined on all", HR_ERR_DATA},
                 {"split=grouped", "no groups", HR_ERR_DATA}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(
            ctx, hr_cross_validate(ctx, new_search(ctx, cases[i].settings), svm, data, &results),
            cases[i].status, cases[i].cause);

    search = new_search(ctx, "");
    assert_ok(ctx, hr_search_add_split(ctx, search, (int64_t[]){0, 1}, 2, (int64_t[]){40}, 1));
    assert_fails(ctx, hr_cross_validate(ctx, search, svm, data, &results), HR_ERR_ARGUMENT,
                 "row 40 of 40");
    sample_row(&s, 33)[1] = NAN;
    assert_fails(ctx, hr_cross_validate(ctx, NULL, svm, data, &results), HR_ERR_DATA, "row 33");
    assert_null(results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(classifiers_score_as_separate_fits),
        TEST(regressions_score_as_separate_fits),
        TEST(several_outputs_score_as_separate_fits),
        TEST(one_class_models_are_scored_by_signs_if_there_are_any),
        TEST(a_precomputed_kernel_is_cut_by_rows_and_columns),
        TEST(a_class_of_one_row_warns_and_keeps_its_column),
        TEST(classes_keep_their_numbers_where_training_lacks_one),
        TEST(a_fold_has_the_task_of_the_whole),
        TEST(mistakes_are_named),
    };
    return RUN_DEVICE_TESTS(tests);
}
