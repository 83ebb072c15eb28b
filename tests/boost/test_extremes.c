/* Values, targets, weights and options at or past the edge give a sound model or a clear error. */
#include <string.h>

#include "boost/purpose.h"
#include "support/boost_case.h"
#include "support/harness.h"
#include "support/scratch.h"

#define BRIEF "budget=0.5 max_iter=8 "

enum { N_ROWS = 400, N_COLS = 6, CONSTANT_COLUMN = 5 };

#define SMALL_CASE(ctx, ...) BOOST_CASE(ctx, BRIEF, __VA_ARGS__, .n_rows = N_ROWS, .n_cols = N_COLS)

static const hr_loss_kind REGRESSIONS[] = {
    HR_LOSS_SQUARED, HR_LOSS_ABSOLUTE, HR_LOSS_QUANTILE, HR_LOSS_ADAPTIVE_HUBER,
    HR_LOSS_HUBER,   HR_LOSS_POISSON,  HR_LOSS_GAMMA,    HR_LOSS_TWEEDIE};

static double *targets_of(const hr_data *data) { return data->target.numbers; }

static void set_value(const hr_data *data, int64_t row, int64_t column, double x) {
    const hr_matrix *m = &data->matrix;
    const int64_t at = m->layout == HR_CSR ? hr_csr_row(m, row).first + column /* No zeros. */
                                           : row * m->row_stride + column * m->col_stride;
    hr_set_real((void *)m->values, m->dtype, at, x);
}

/* The predictions for the training rows, from a model that has been through its file. */
static const double *fit_and_predict(hr_context *ctx, const boost_case *c) {
    const double *values = predict(ctx, reload(ctx, fit_case(ctx, c)), c->data);
    for (int64_t row = 0; row < c->spec.n_rows; row++) assert_true(isfinite(values[row]));
    return values;
}

/* ---- Errors ---- */

/* A column that no tree could use is read all the same. */
static void an_infinite_value_is_refused_with_its_place(void **state) {
    hr_context *ctx = *state;
    static const struct {
        case_layout layout;
        int64_t column;
        double value;
    } cases[] = {{CASE_FLOATS, 0, INFINITY},
                 {CASE_FLOATS, CONSTANT_COLUMN, -INFINITY},
                 {CASE_DOUBLES, 3, 1e39},
                 {CASE_CSR, 0, -INFINITY}};
    for (int64_t i = 0; i < 4 * HR_COUNT_OF(cases); i++) {
        const bool in_valid = i % 2;
        const case_layout layout = cases[i / 4].layout;
        const boost_case c =
            SMALL_CASE(ctx, .layout = layout, .valid_layout = layout, .n_valid = 90);
        if (i % 4 >= 2)
            assert_ok(ctx, hr_options_set_model(ctx, c.options, "warm_start", fit_case(ctx, &c)));
        set_value(in_valid ? c.valid : c.data, 81, cases[i / 4].column, cases[i / 4].value);
        const int64_t named = cases[i / 4].column + (layout == CASE_CSR);
        assert_fails(ctx, try_case(ctx, &c), HR_ERR_DATA,
                     scratch_text("row 81, column %" PRId64, named));
        assert_int_equal(strstr(hr_context_message(ctx), "eval_set: ") != NULL, in_valid);
    }
}

static void a_target_outside_its_loss_is_refused_with_its_place(void **state) {
    hr_context *ctx = *state;
    static const struct {
        hr_loss_kind loss;
        double target;
        const char *fault;
    } cases[] = {{HR_LOSS_POISSON, -1, "-1 is negative"},    {HR_LOSS_TWEEDIE, -1e-300, "negative"},
                 {HR_LOSS_GAMMA, 0, "0 is not positive"},    {HR_LOSS_GAMMA, -2, "not positive"},
                 {HR_LOSS_SQUARED, -1e308, "sums overflow"}, {HR_LOSS_SQUARED, NAN, "NaN"},
                 {HR_LOSS_LISTNET, INFINITY, "infinite"}};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(cases); i++) {
        const bool in_valid = i % 2;
        const boost_case c = SMALL_CASE(ctx, cases[i / 2].loss, .n_valid = 90);
        targets_of(in_valid ? c.valid : c.data)[81] = cases[i / 2].target;
        assert_fails(ctx, try_case(ctx, &c), HR_ERR_DATA, "row 81:", cases[i / 2].fault);
        assert_int_equal(strstr(hr_context_message(ctx), "eval_set: ") != NULL, in_valid);
    }
    const boost_case c = SMALL_CASE(ctx, HR_LOSS_POISSON);
    memset(targets_of(c.data), 0, N_ROWS * sizeof(double));
    assert_fails(ctx, try_case(ctx, &c), HR_ERR_DATA, "every target is 0", "poisson");
}

static void bad_groups_of_columns_are_refused(void **state) {
    hr_context *ctx = *state;
    static const char *const cases[][2] = {
        {"0,1;", "not '0,1;'"}, {";0", "such as"},         {"0,,1", "such as"},
        {"0 1", "such as"},     {"age", "not 'age'"},      {"1.5", "such as"},
        {"0;6", "column 6"},    {"-1", "run from 0 to 5"}, {"99999999999999999999", "0 to 5"}};
    const boost_case c = SMALL_CASE(ctx, HR_LOSS_SQUARED);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        assert_ok(ctx, hr_options_set(ctx, c.options, "interaction_cst", cases[i][0]));
        assert_fails(ctx, try_case(ctx, &c), HR_ERR_OPTION, "interaction_cst", cases[i][1]);
    }
    assert_ok(ctx, hr_options_set(ctx, c.options, "interaction_cst", "0,1;3"));
    const uint64_t want = hr_model_fingerprint(fit_case(ctx, &c));
    assert_ok(ctx, hr_options_set(ctx, c.options, "interaction_cst", "5; 1 ,0, 0"));
    assert_int_equal(hr_model_fingerprint(fit_case(ctx, &c)), want);
}

/* What a custom loss spoils: one of its three results, for one row or for all. */
typedef struct fault {
    int result;
    int64_t row;
    double value;
    const char *message;
} fault;

enum { EVERY_ROW = -1 };

static int faulty(void *user, int64_t n_rows, const double *targets, const double *scores,
                  double *loss, double *gradient, double *hessian) {
    const fault *f = user;
    double *results[] = {loss, gradient, hessian};
    pseudo_huber(NULL, n_rows, targets, scores, loss, gradient, hessian);
    for (int64_t row = 0; row < n_rows; row++)
        if (f->row == row || f->row == EVERY_ROW) results[f->result][row] = f->value;
    return 0;
}

static void a_custom_loss_must_give_usable_numbers(void **state) {
    hr_context *ctx = *state;
    fault faults[] = {{0, 81, NAN, "row 81: at the score"},
                      {0, EVERY_ROW, INFINITY, "the loss inf"},
                      {1, 81, NAN, "the gradient nan"},
                      {1, 81, -INFINITY, "the gradient -inf"},
                      {2, 81, NAN, "the hessian nan"},
                      {2, 81, -1, "the hessian -1"},
                      {2, EVERY_ROW, 0, "the hessian 0 for every row"},
                      {1, N_ROWS + 7, NAN, "eval_set: row 7:"}};
    const boost_case c = SMALL_CASE(ctx, HR_LOSS_CUSTOM, .n_valid = 90);
    for (int64_t i = 0; i < HR_COUNT_OF(faults); i++) {
        assert_ok(ctx, hr_options_set_callback(ctx, c.options, "custom_loss", (hr_callback)faulty,
                                               &faults[i]));
        assert_fails(ctx, try_case(ctx, &c), HR_ERR_NUMERIC, "custom_loss", faults[i].message);
    }
}

/* ---- Models ---- */

/* Whether or not they help, slopes give trees that load. */
static void a_custom_loss_may_give_a_row_slopes_of_any_size(void **state) {
    hr_context *ctx = *state;
    static const double sizes[] = {1e-300, 1e-42, 1e-30, 1e-10, 1e10, 1e30, 1e100};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(sizes); i++) {
        const boost_case c = BOOST_CASE(ctx, BRIEF "early_stopping=false", HR_LOSS_CUSTOM,
                                        .n_rows = N_ROWS, .n_cols = 2, .weighted = true);
        fault f = {1 + (int)(i % 2), 81, sizes[i / 2], NULL};
        assert_ok(ctx,
                  hr_options_set_callback(ctx, c.options, "custom_loss", (hr_callback)faulty, &f));
        c.data->weights[81] = 8.0;
        fit_and_predict(ctx, &c);
    }
}

/* Sound while all rows have one score, which is when the units are chosen. */
static int exploding(void *user, int64_t n_rows, const double *targets, const double *scores,
                     double *loss, double *gradient, double *hessian) {
    pseudo_huber(user, n_rows, targets, scores, loss, gradient, hessian);
    for (int64_t row = 0; row < n_rows; row++)
        if (scores[row] != scores[0]) gradient[row] = 1e100;
    return 0;
}

static void slopes_that_outgrow_their_units_are_an_error(void **state) {
    hr_context *ctx = *state;
    const boost_case c = SMALL_CASE(ctx, HR_LOSS_CUSTOM);
    assert_ok(ctx,
              hr_options_set_callback(ctx, c.options, "custom_loss", (hr_callback)exploding, NULL));
    assert_fails(ctx, try_case(ctx, &c), HR_ERR_NUMERIC, "overflowed");
}

static double mean_error(const double *predictions, const double *targets, double unit) {
    double sum = 0.0;
    for (int64_t row = 0; row < N_ROWS; row++) sum += fabs(predictions[row] - targets[row]) / unit;
    return sum / N_ROWS;
}

/* Rounding makes other trees, so only their errors can be compared, and loosely. */
static void targets_of_any_scale_are_learned_alike(void **state) {
    hr_context *ctx = *state;
    static const double scales[] = {1, 1e-200, 1e200, 1e-300, 1e290};
    for (int64_t i = 0; i < HR_COUNT_OF(REGRESSIONS); i++) {
        double errors[HR_COUNT_OF(scales)];
        for (int64_t s = 0; s < HR_COUNT_OF(scales); s++) {
            const boost_case c = SMALL_CASE(ctx, REGRESSIONS[i]);
            assert_ok(ctx, hr_options_set(ctx, c.options, "delta", scratch_text("%g", scales[s])));
            for (int64_t row = 0; row < N_ROWS; row++) targets_of(c.data)[row] *= scales[s];
            errors[s] = mean_error(fit_and_predict(ctx, &c), targets_of(c.data), scales[s]);
            assert_near(errors[s], errors[0], 0.25 * errors[0]);
        }
    }
}

static void constant_targets_are_predicted(void **state) {
    hr_context *ctx = *state;
    for (int64_t i = 0; i < HR_COUNT_OF(REGRESSIONS); i++) {
        const boost_case c = SMALL_CASE(ctx, REGRESSIONS[i], .weighted = i % 2);
        for (int64_t row = 0; row < N_ROWS; row++) targets_of(c.data)[row] = 0.3;
        assert_near(mean_error(fit_and_predict(ctx, &c), targets_of(c.data), 0.3), 0, 1e-6);
    }
}

static void one_wild_target_gives_a_finite_model(void **state) {
    hr_context *ctx = *state;
    for (int64_t i = 0; i < 3 * HR_COUNT_OF(REGRESSIONS); i++) {
        const boost_case c =
            SMALL_CASE(ctx, REGRESSIONS[i / 3], .n_valid = i % 3 == 2 ? 90 : 0, .weighted = true);
        targets_of(c.valid ? c.valid : c.data)[81] = i % 3 ? 1e200 : 1e-200;
        fit_and_predict(ctx, &c);
    }
}

/* A power of two changes no rounding, and so nothing but the covers. */
static void weights_of_any_scale_give_the_same_predictions(void **state) {
    hr_context *ctx = *state;
    static const double scales[] = {0x1p-1000, 0x1p1015};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(scales); i++) {
        const boost_case c = SMALL_CASE(ctx, .n_classes = i % 2 ? 3 : 0, .weighted = true);
        const hr_model *want = fit_case(ctx, &c);
        for (int64_t row = 0; row < N_ROWS; row++) c.data->weights[row] *= scales[i / 2];
        const hr_model *model = reload(ctx, fit_case(ctx, &c));
        double *(*answer)(hr_context *, const hr_model *, const hr_data *) =
            i % 2 ? predict_proba : predict;
        assert_all_near(answer(ctx, model, c.data), answer(ctx, want, c.data),
                        N_ROWS * hr_max(1, c.spec.n_classes), 0);
    }
}

static void some_rows_may_have_nearly_all_the_weight(void **state) {
    hr_context *ctx = *state;
    static const double heavy[] = {1e6, 1e30, 1e44, 1e300};
    for (hr_loss_kind loss = HR_LOSS_LOG; loss <= HR_LOSS_CUSTOM; loss++) {
        for (int64_t i = 0; i < HR_COUNT_OF(heavy); i++) {
            const boost_case c =
                SMALL_CASE(ctx, loss, .n_classes = loss == HR_LOSS_LOG ? 3 : 0, .weighted = true);
            for (int64_t row = 0; row < N_ROWS; row += i % 2 ? N_ROWS : 50) {
                c.data->weights[row] = heavy[i];
                targets_of(c.data)[row] = 1.0;
            }
            fit_and_predict(ctx, &c);
        }
    }
}

static void what_is_in_a_row_of_weight_0_changes_no_tree(void **state) {
    hr_context *ctx = *state;
    for (hr_loss_kind loss = HR_LOSS_SQUARED; loss <= HR_LOSS_CUSTOM; loss++) {
        const boost_case c = SMALL_CASE(ctx, loss, .weighted = true);
        const uint64_t want = hr_model_fingerprint(fit_case(ctx, &c));
        for (int64_t row = 0; row < N_ROWS; row++) {
            if (c.data->weights[row] > 0.0) continue;
            targets_of(c.data)[row] = 1e200;
            for (int64_t column = 0; column < N_COLS; column++)
                set_value(c.data, row, column, column % 2 ? NAN : (double)row);
        }
        if (hr_model_fingerprint(fit_case(ctx, &c)) != want) fail_msg("%s", hr_loss_name(loss));
    }
}

static void options_at_the_ends_of_their_ranges(void **state) {
    hr_context *ctx = *state;
    static const char *const settings[] = {"budget=1e-9", "budget=4.999",
                                           "quantile=1e-300 delta=1e-300 power=1.0000000001",
                                           "quantile=0.9999999999 delta=1e300 power=1.9999999999"};
    for (int64_t i = 0; i < HR_COUNT_OF(REGRESSIONS); i++) {
        for (int64_t s = 0; s < HR_COUNT_OF(settings); s++) {
            const boost_case c = BOOST_CASE(ctx, scratch_text("max_iter=4 %s", settings[s]),
                                            REGRESSIONS[i], .n_rows = N_ROWS, .n_cols = 2);
            fit_and_predict(ctx, &c);
        }
    }
}

/* The scores grow for as long as the fit goes on, until the slopes vanish. */
static void classes_that_a_cut_parts_stay_parted(void **state) {
    hr_context *ctx = *state;
    for (int64_t n_classes = 2; n_classes <= 3; n_classes++) {
        const boost_case c = BOOST_CASE(ctx, "budget=0.01 early_stopping=false max_iter=200",
                                        .n_classes = n_classes, .n_rows = 200, .n_cols = 1);
        for (int64_t row = 0; row < 200; row++) set_value(c.data, row, 0, targets_of(c.data)[row]);
        assert_near(accuracy(ctx, reload(ctx, fit_case(ctx, &c)), c.data), 1.0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_infinite_value_is_refused_with_its_place),
        TEST(a_target_outside_its_loss_is_refused_with_its_place),
        TEST(bad_groups_of_columns_are_refused),
        TEST(a_custom_loss_must_give_usable_numbers),
        TEST(a_custom_loss_may_give_a_row_slopes_of_any_size),
        TEST(slopes_that_outgrow_their_units_are_an_error),
        TEST(targets_of_any_scale_are_learned_alike),
        TEST(constant_targets_are_predicted),
        TEST(one_wild_target_gives_a_finite_model),
        TEST(weights_of_any_scale_give_the_same_predictions),
        TEST(some_rows_may_have_nearly_all_the_weight),
        TEST(what_is_in_a_row_of_weight_0_changes_no_tree),
        TEST(options_at_the_ends_of_their_ranges),
        TEST(classes_that_a_cut_parts_stay_parted),
    };
    return RUN_DEVICE_TESTS(tests);
}
