/* A row predictor gives what the prediction of a whole data set does, and refuses what that does.
 */
#include <float.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support/fit.h"
#include "support/harness.h"
#include "support/row_cases.h"
#include "support/sample.h"
#include "support/scratch.h"

static void assert_rows_give(const row_case *c, hr_row_predictor *predictor, const double *want) {
    /* Only an SVM adds in another order, and in double where a data set has floats. */
    const double tol = strcmp(hr_model_learner(c->model), "svm") == 0 ? 2e-4 : 0.0;
    const int64_t width = hr_row_predictor_n_answers(predictor);
    const int64_t n_cols = hr_model_n_cols(c->model);
    double *got = SCRATCH(double, width);
    for (int64_t row = 0; row < hr_data_n_rows(c->data); row++) {
        const char *const *texts = c->texts ? c->texts + row * n_cols : NULL;
        assert_int_equal(hr_row_predict(predictor, c->numbers + row * n_cols, texts, got), HR_OK);
        for (int64_t i = 0; i < width; i++)
            if (!near(got[i], want[row * width + i], tol))
                fail_msg("%s, row %" PRId64 ": got %.17g, want %.17g", c->name, row, got[i],
                         want[row * width + i]);
    }
}

static void assert_same_answers(hr_context *ctx, const row_case *c) {
    const hr_model *model = c->model;
    assert_rows_give(c, row_predictor(ctx, model, HR_ANSWER_PREDICTION),
                     predict(ctx, model, c->data));
    if (hr_model_n_decisions(model) > 0)
        assert_rows_give(c, row_predictor(ctx, model, HR_ANSWER_DECISIONS),
                         decide(ctx, model, c->data));
    if (hr_model_n_probabilities(model) > 0)
        assert_rows_give(c, row_predictor(ctx, model, HR_ANSWER_PROBABILITIES),
                         predict_proba(ctx, model, c->data));
}

static void every_kind_of_model_answers_as_for_a_data_set(void **state) {
    row_case c;
    for (int64_t i = 0; row_case_at(*state, i, &c); i++) assert_same_answers(*state, &c);
}

static void intervals_are_those_of_a_data_set(void **state) {
    hr_context *ctx = *state;
    const row_case c = row_case_of_table(ctx, "boost", "", "price");
    double *want = SCRATCH(double, 2 * hr_data_n_rows(c.data));
    hr_row_predictor *predictor = NULL;
    assert_ok(ctx, hr_model_predict_interval(ctx, c.model, c.data, 0.8, want));
    assert_fails(ctx, hr_row_predictor_new_interval(ctx, c.model, 0.9999, &predictor),
                 HR_ERR_UNSUPPORTED, "too few rows");
    assert_null(predictor);
    assert_ok(ctx, hr_row_predictor_new_interval(ctx, c.model, 0.8, &predictor));
    assert_int_equal(hr_row_predictor_n_answers(predictor), 2);
    assert_rows_give(&c, predictor, want);
    hr_row_predictor_free(predictor);
}

/* Too many for tables of sides, beside a column that has them. */
static void thousands_of_categories_are_found(void **state) {
    enum { N_ROWS = 3000, N_COLS = 2 };
    const int64_t n_levels[N_COLS] = {1500, 7};
    const sample s = {N_ROWS, N_COLS, SCRATCH(double, (int64_t)N_ROWS *N_COLS),
                      SCRATCH(double, N_ROWS), NULL};
    const char **texts = SCRATCH(const char *, (int64_t)N_ROWS *N_COLS);
    const char **names = SCRATCH(const char *, n_levels[0]);
    for (int64_t code = 0; code < n_levels[0]; code++) names[code] = scratch_text("%" PRId64, code);
    for (int64_t i = 0; i < s.n_rows * N_COLS; i++) {
        const int64_t code = i / N_COLS % n_levels[i % N_COLS];
        s.x[i] = i % 101 ? (double)code : NAN;
        texts[i] = i % 101 ? names[code] : NULL;
        s.y[i / N_COLS] += sin((double)code);
    }
    hr_data *data = sample_dense(*state, &s);
    for (int64_t c = 0; c < N_COLS; c++)
        assert_ok(*state, hr_data_set_categories(*state, data, c, names, n_levels[c]));
    const hr_options *options = learner_options(*state, "forest", "n_estimators=3 max_depth=5");
    const row_case c = {"categories", fit_options(*state, data, options), data, s.x, texts};
    assert_same_answers(*state, &c);
}

static void an_imported_model_of_one_class_gives_it(void **state) {
    static const char text[] = "svm_type c_svc\nkernel_type linear\nnr_class 1\ntotal_sv 0\nrho\n"
                               "label 7\nnr_sv 0\nSV\n";
    hr_model *model = NULL;
    double answer = -1.0;
    assert_ok(*state, hr_model_load_buffer(*state, text, sizeof text - 1, &model));
    hr_row_predictor *predictor = row_predictor(*state, keep_model(model), HR_ANSWER_PREDICTION);
    assert_int_equal(hr_row_predict(predictor, (double[]){3.0}, NULL, &answer), HR_OK);
    assert_string_equal(hr_model_class_name(model, (int64_t)answer), "7");
}

static void assert_refused(hr_context *ctx, const hr_model *model, const double *numbers,
                           const char *const *texts, hr_status status, const char *cause) {
    hr_row_predictor *predictor = row_predictor(ctx, model, HR_ANSWER_PREDICTION);
    double answer = 0.0;
    assert_int_equal(hr_row_predict(predictor, numbers, texts, &answer), status);
    assert_contains(hr_row_predictor_message(predictor), cause);
}

static void a_bad_cell_of_a_table_is_named(void **state) {
    hr_context *ctx = *state;
    const char *const gaps[N_TABLE_COLUMNS] = {0};
    for (int64_t i = 0; hr_learner_name(i); i++) {
        const hr_model *m = row_case_of_table(ctx, hr_learner_name(i), "", "price").model;
        assert_refused(ctx, m, (double[N_TABLE_COLUMNS]){INFINITY}, gaps, HR_ERR_DATA,
                       "column 'area' is infinite");
        assert_refused(ctx, m, (double[N_TABLE_COLUMNS]){1e300}, gaps, HR_ERR_DATA,
                       "column 'area' is too large");
        assert_refused(ctx, m, (double[N_TABLE_COLUMNS]){0}, (const char *[N_TABLE_COLUMNS]){"12"},
                       HR_ERR_DATA, "column 'area' takes a number");
        assert_refused(ctx, m, (double[N_TABLE_COLUMNS]){0}, NULL, HR_ERR_ARGUMENT,
                       "column 'town' holds categories");
        assert_refused(ctx, m, NULL, gaps, HR_ERR_ARGUMENT, "column 'area' needs numbers");
    }
}

static void what_a_learner_cannot_take_is_refused(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 2, .n_classes = 2);
    sample_fold_signs(&s);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *model = fit(ctx, data, "kernel=chi2");
    assert_refused(ctx, model, (double[]){1.0, NAN}, NULL, HR_ERR_DATA, "column 1 is a gap");
    assert_refused(ctx, model, (double[]){1.0, -1.0}, NULL, HR_ERR_DATA, "column 1 is negative");
    assert_refused(ctx, fit(ctx, data, "kernel=poly"), (double[]){1e200, 1e200}, NULL,
                   HR_ERR_NUMERIC, "overflowed");

    hr_row_predictor *predictor = NULL;
    assert_fails(ctx, hr_row_predictor_new(ctx, model, HR_ANSWER_PROBABILITIES, &predictor),
                 HR_ERR_UNSUPPORTED, "no probabilities");
    assert_fails(ctx, hr_row_predictor_new_interval(ctx, model, 0.9, &predictor),
                 HR_ERR_UNSUPPORTED, "no intervals");
    assert_fails(ctx, hr_row_predictor_new(ctx, model, 3, &predictor), HR_ERR_ARGUMENT, "answer");
}

/* As it is in a program that was built with -ffast-math. */
static void a_caller_that_flushes_denormals_gets_the_same_leaf(void **state) {
#ifdef __x86_64__
    enum { FLUSHING = _MM_FLUSH_ZERO_ON | 0x40 };
    const sample s = {2, 1, (double[]){0.0, FLT_MIN / 4.0}, (double[]){0.0, 1.0}, NULL};
    const hr_options *options = learner_options(*state, "forest", "bootstrap=false");
    const hr_model *model = fit_options(*state, sample_dense(*state, &s), options);
    hr_row_predictor *predictor = row_predictor(*state, model, HR_ANSWER_PREDICTION);
    const unsigned usual = _mm_getcsr();
    double answer = 0.0;
    _mm_setcsr(usual | FLUSHING);
    const hr_status status = hr_row_predict(predictor, &s.x[1], NULL, &answer);
    const unsigned afterwards = _mm_getcsr();
    _mm_setcsr(usual);
    assert_int_equal(status, HR_OK);
    assert_near(answer, 1.0, 0.0);
    assert_int_equal(afterwards & FLUSHING, FLUSHING);
#else
    (void)state;
    skip_because("the mode is only changed on x86-64");
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_model_answers_as_for_a_data_set),
        TEST(intervals_are_those_of_a_data_set),
        TEST(thousands_of_categories_are_found),
        TEST(an_imported_model_of_one_class_gives_it),
        TEST(a_bad_cell_of_a_table_is_named),
        TEST(what_a_learner_cannot_take_is_refused),
        TEST(a_caller_that_flushes_denormals_gets_the_same_leaf),
    };
    return RUN_TESTS(tests);
}
