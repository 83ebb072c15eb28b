/* Features that forests are known to get wrong: close, missing, absent, categorical, rare. */
#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

#define EXACT "bootstrap=false n_estimators=3"

static hr_data *column(hr_context *ctx, int64_t n_rows, double *x, double *y) {
    return sample_dense(ctx, &(sample){n_rows, 1, x, y, NULL});
}

static void assert_fits_exactly(hr_context *ctx, const hr_data *data, const double *classes) {
    static const char *const splitters[] = {"best", "random"};
    for (int i = 0; i < 2; i++) {
        const hr_model *model =
            fit_forest(ctx, data, EXACT " task=classify splitter=%s", splitters[i]);
        assert_all_near(predict(ctx, model, data), classes, hr_data_n_rows(data), 0);
        assert_all_near(predict(ctx, reload(ctx, model), data), classes, hr_data_n_rows(data), 0);
    }
}

static void neighbouring_floats_are_told_apart(void **state) {
    double y[] = {0, 1};
    double pairs[][2] = {{1.0000001F, 1.0000002F}, {3e38, 3.4e38}, {-3e38, 3e38}, {0, 0x1p-149}};
    for (int64_t i = 0; i < HR_COUNT_OF(pairs); i++)
        assert_fits_exactly(*state, column(*state, 2, pairs[i], y), y);
    const hr_data *one_float = column(*state, 2, (double[]){1, 1.00000001}, y);
    assert_all_near(predict_proba(*state, fit_forest(*state, one_float, EXACT), one_float),
                    (double[]){0.5, 0.5, 0.5, 0.5}, 4, 0);
}

static void missing_values_are_learned_or_follow_the_larger_side(void **state) {
    hr_context *ctx = *state;
    double y[] = {0, 0, 1, 1};
    assert_fits_exactly(ctx, column(ctx, 4, (double[]){1, 2, NAN, NAN}, y), y);
    const hr_data *missing = column(ctx, 1, (double[]){NAN}, NULL);
    for (int side = 0; side < 2; side++) {
        const hr_data *whole = column(ctx, 3, (double[]){1, 2, 3}, y + side);
        assert_near(predict(ctx, fit_forest(ctx, whole, EXACT), missing)[0], side, 0);
    }
}

static void an_absent_entry_is_zero(void **state) {
    hr_context *ctx = *state;
    const sample s = {2, 2, (double[]){0, 1, 2, 0}, (double[]){0, 1}, NULL};
    const hr_data *layouts[] = {sample_dense(ctx, &s), sample_csr(ctx, &s),
                                data_from_text(ctx, "0 2:1\n1 1:2\n"),
                                data_from_text(ctx, "0 1:0 2:1\n1 1:2 2:0\n"), NULL};
    const hr_model *model = fit_forest(ctx, layouts[0], EXACT);
    for (const hr_data *const *data = layouts; *data; data++) {
        assert_same_trees(fit_forest(ctx, *data, EXACT), model);
        assert_all_near(predict(ctx, model, *data), s.y, 2, 0);
    }
    assert_near(predict(ctx, model, data_from_text(ctx, "1:2\n"))[0], 1, 0);
    assert_near(predict(ctx, model, data_from_text(ctx, "2:1 70:5\n"))[0], 0, 0);
}

static void wide_rows_take_memory_for_their_entries_alone(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "1 1:1\n-1 2000000000:1\n");
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "32M"));
    assert_fits_exactly(ctx, data, (double[]){1, 0});
    hr_arrays *derived = NULL;
    assert_fails(
        ctx, hr_model_derive(ctx, fit_forest(ctx, data, EXACT), "feature_importances", &derived),
        HR_ERR_MEMORY, "16000000000");
}

static void no_signal_is_lost_to_bins_or_depth(void **state) {
    enum { N = 10000 };
    double *x = SCRATCH(double, N), *y = SCRATCH(double, N);
    for (int row = 0; row < N; row++) x[row] = y[row] = row % 2000 == 77;
    assert_fits_exactly(*state, column(*state, N, x, y), y);
    for (int row = 0; row < N; row++) x[row] = row, y[row] = row % 2;
    assert_fits_exactly(*state, column(*state, 6, x, y), y);
    assert_fits_exactly(*state, column(*state, 100, x, y), y);
}

/* 256 bins miss 41% of 300 stripes; exact splits miss only between neighbours, about 0.8%. */
static void fine_stripes_are_learned(void **state) {
    enum { N = 20000 };
    double *x = SCRATCH(double, 2 * N), *y = SCRATCH(double, 2 * N);
    uint64_t seed = 0;
    for (int row = 0; row < 2 * N; row++) {
        x[row] = random_between(&seed, 0, 300);
        y[row] = (int)x[row] % 2;
    }
    const hr_model *model = fit_forest(*state, column(*state, N, x, y), "n_estimators=5");
    assert_true(accuracy(*state, model, column(*state, N, x + N, y + N)) > 0.985);
}

static void infinite_values_are_refused_with_their_place(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 900, .n_cols = 3, .n_classes = 2);
    const hr_model *model = fit_forest(ctx, sample_dense(ctx, &s), EXACT);
    static const double bad[] = {INFINITY, -1e39};
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++) {
        sample_row(&s, 801)[2] = bad[i];
        const hr_data *data = i ? sample_csr(ctx, &s) : sample_dense(ctx, &s);
        assert_fails(ctx, try_forest(ctx, data, EXACT), HR_ERR_DATA, "row 801, column 2");
        assert_fails(ctx, hr_model_predict(ctx, model, data, SCRATCH(double, s.n_rows)),
                     HR_ERR_DATA, "row 801, column 2");
    }
}

#define NAMES(...) (const char *[]){__VA_ARGS__}, HR_COUNT_OF(((const char *[]){__VA_ARGS__}))

static hr_data *categorical(hr_context *ctx, hr_data *data, int64_t at, const char *const *names,
                            int64_t n_names) {
    assert_ok(ctx, hr_data_set_categories(ctx, data, at, names, n_names));
    return data;
}

/* One split must part red and white from blue and black, which no threshold on codes does. */
static void categories_are_matched_by_name(void **state) {
    hr_context *ctx = *state;
    const sample s = {5, 2, (double[]){7, 0, 7, 1, 7, 2, 7, 3, 7, NAN}, (double[]){1, 0, 1, 0, 1},
                      NULL};
    const hr_data *data =
        categorical(ctx, sample_dense(ctx, &s), 1, NAMES("red", "blue", "white", "black"));
    const hr_model *model = reload(ctx, fit_forest(ctx, data, EXACT " max_depth=1"));
    assert_all_near(predict(ctx, model, data), s.y, s.n_rows, 0);
    for (int sparse = 0; sparse < 2; sparse++) {
        hr_data *later = sparse ? sample_csr(ctx, &s) : sample_dense(ctx, &s);
        categorical(ctx, later, 1, NAMES("blue", "green", "black", "red"));
        assert_all_near(predict(ctx, model, later), (double[]){0, 1, 0, 1, 1}, s.n_rows, 0);
    }
}

static void pruning_keeps_the_sets_of_the_splits_that_stay(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 3, .n_classes = 3);
    for (int64_t i = 0; i < s.n_rows * s.n_cols; i++) s.x[i] = floor(2.5 * (s.x[i] + 1));
    hr_data *data = categorical(ctx, sample_dense(ctx, &s), 2, NAMES("a", "b", "c", "d", "e"));
    categorical(ctx, data, 0, NAMES("v", "w", "x", "y", "z"));
    const hr_model *full = fit_forest(ctx, data, EXACT " max_features=all");
    assert_same_trees(fit_forest(ctx, data, EXACT " max_features=all max_leaf_nodes=999"), full);
    /* Splits that gain nothing have children with their parent's shares. */
    const hr_model *pruned = fit_forest(ctx, data, EXACT " max_features=all ccp_alpha=1e-9");
    assert_all_near(predict_proba(ctx, reload(ctx, pruned), data), predict_proba(ctx, full, data),
                    3 * s.n_rows, 1e-12);
}

static void bad_categories_are_refused(void **state) {
    hr_context *ctx = *state;
    double x[] = {0, 1}, y[] = {0, 1}, out[2];
    const hr_data *named = categorical(ctx, column(ctx, 2, x, y), 0, NAMES("a", "b"));
    const hr_data *short_list = categorical(ctx, column(ctx, 2, x, y), 0, NAMES("a"));
    const hr_model *model = fit_forest(ctx, named, EXACT);
    assert_fails(ctx, try_forest(ctx, short_list, EXACT), HR_ERR_DATA, "row 1", "categories");
    assert_fails(ctx, hr_model_predict(ctx, model, short_list, out), HR_ERR_DATA, "row 1");
    assert_fails(ctx,
                 try_forest(ctx, categorical(ctx, column(ctx, 2, x, y), 0, NAMES("a", "a")), EXACT),
                 HR_ERR_DATA, "'a' twice");
    assert_fails(ctx, hr_model_predict(ctx, model, column(ctx, 2, x, y), out), HR_ERR_SHAPE,
                 "was categorical");
    assert_fails(ctx,
                 hr_model_predict(ctx, fit_forest(ctx, column(ctx, 2, x, y), EXACT), named, out),
                 HR_ERR_SHAPE, "held numbers");
    assert_fails(ctx, try_forest(ctx, named, "monotonic_cst=1"), HR_ERR_OPTION, "categorical");
}

static void monotone_columns_move_the_answer_one_way(void **state) {
    enum { N_STEPS = 40 };
    hr_context *ctx = *state;
    static const char *const settings[] = {"task=classify", "task=regress max_leaf_nodes=20",
                                           "criterion=absolute_error ccp_alpha=0.002"};
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 3, .n_classes = 2);
    const sample line = SAMPLE(.n_rows = 20 * N_STEPS, .n_cols = 3, .n_classes = 1);
    for (int64_t row = 0; row < line.n_rows; row++) {
        const double step = 2.0 * (double)(row % N_STEPS) / N_STEPS - 1;
        sample_row(&line, row)[0] = step;
        sample_row(&line, row)[1] = sample_row(&s, row / N_STEPS)[1];
        sample_row(&line, row)[2] = -step;
    }
    for (int64_t row = 0; row < s.n_rows; row++)
        s.y[row] = (sample_row(&s, row)[0] > sample_row(&s, row)[2]) ^ (row % 5 == 0);
    for (int64_t i = 0; i < HR_COUNT_OF(settings); i++) {
        const hr_model *model = fit_forest(ctx, sample_dense(ctx, &s),
                                           "n_estimators=5 monotonic_cst=1,0,-1 %s", settings[i]);
        const int64_t width = answer_width(model);
        const double *last = forest_answers(ctx, model, sample_dense(ctx, &line)) + width - 1;
        for (int64_t row = 1; row < line.n_rows; row++)
            assert_true(row % N_STEPS == 0 || last[row * width] >= last[(row - 1) * width] - 1e-12);
        assert_true(last[(N_STEPS - 1) * width] > last[0] + 0.3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(neighbouring_floats_are_told_apart),
        TEST(missing_values_are_learned_or_follow_the_larger_side),
        TEST(an_absent_entry_is_zero),
        TEST(wide_rows_take_memory_for_their_entries_alone),
        TEST(no_signal_is_lost_to_bins_or_depth),
        TEST(fine_stripes_are_learned),
        TEST(infinite_values_are_refused_with_their_place),
        TEST(categories_are_matched_by_name),
        TEST(pruning_keeps_the_sets_of_the_splits_that_stay),
        TEST(bad_categories_are_refused),
        TEST(monotone_columns_move_the_answer_one_way),
    };
    return RUN_DEVICE_TESTS(tests);
}
