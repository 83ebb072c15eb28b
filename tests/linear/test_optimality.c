/* Every form of linear model reaches the least of its objective, in whatever way it is trained. */
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/isa.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/linear_case.h"
#include "support/ranks.h"
#include "support/scratch.h"

/* A small C keeps the first-order solvers brief. */
#define TIGHT "C=0.2 tol=1e-6 "

static const char *const penalties[] = {"l2", "l1", "elasticnet l1_ratio=0.3", "none"};

static sample clean_rows_of(int64_t n_classes) {
    return SAMPLE(.n_rows = 130, .n_cols = 4, .n_classes = n_classes, .values = VALUES_FLOAT,
                  .zeros = 0.3, .weighted = true);
}

/* No two classes can be separated, so there is a least objective even without a penalty. */
static sample rows_of(int64_t n_classes) {
    const sample s = clean_rows_of(n_classes);
    for (int64_t i = 0; i < s.n_rows; i += 5) s.y[i] = (double)(i % n_classes);
    return s;
}

static void check(hr_context *ctx, const sample *s, const char *settings) {
    assert_solved(fit_linear(ctx, sample_dense(ctx, s), settings), s);
}

/* With each penalty, and each solver that takes it. */
static void check_form(hr_context *ctx, const sample *s, const char *loss, const char *scheme) {
    const bool is_logistic = strcmp(loss, "logistic") == 0;
    const bool is_smooth = is_logistic || strstr(loss, "squared") || strstr(loss, "huber");
    for (int64_t i = 0; i < (is_smooth ? HR_COUNT_OF(penalties) : 1); i++) {
        const char *form = scratch_text(TIGHT "epsilon=0.1 huber_width=0.3 loss=%s multi_class=%s "
                                              "penalty=%s",
                                        loss, scheme, penalties[i]);
        check(ctx, s, form);
        if (is_smooth) check(ctx, s, scratch_text("%s solver=accelerated", form));
        if (i == 0 && !is_logistic && strcmp(scheme, "crammer-singer") != 0)
            check(ctx, s, scratch_text("%s solver=bb", form));
    }
}

static void two_classes_the_rest_and_pairs(void **state) {
    static const char *const losses[] = {"squared-hinge", "hinge", "huber-hinge", "logistic"};
    const sample two = rows_of(2), three = rows_of(3), four = rows_of(4);
    for (int64_t i = 0; i < HR_COUNT_OF(losses); i++) {
        check_form(*state, &two, losses[i], "ovr");
        check_form(*state, &three, losses[i], "ovr");
        check_form(*state, &four, losses[i], "ovo");
    }
}

static void all_classes_at_once(void **state) {
    for (int64_t k = 2; k <= 3; k++) {
        const sample s = rows_of(k);
        check_form(*state, &s, "hinge", "crammer-singer");
        check_form(*state, &s, "logistic", "multinomial");
    }
}

/* At zero weights every row is on the straight part of these losses. */
static void newton_may_start_without_curvature(void **state) {
    const sample three = clean_rows_of(3), four = clean_rows_of(4);
    check(*state, &three, TIGHT "penalty=none loss=huber-hinge huber_width=0.3");
    check(*state, &four, TIGHT "penalize_intercept=false loss=hinge multi_class=ovo");
}

static void regression(void **state) {
    const sample s = rows_of(2);
    sample_make_targets(&s);
    check_form(*state, &s, "epsilon-insensitive", "ovr");
    check_form(*state, &s, "squared-epsilon-insensitive", "ovr");
}

static void one_class(void **state) {
    const sample s = SAMPLE(.n_rows = 90, .n_cols = 4, .n_classes = 1, .offset = 2, .weighted = 1);
    check(*state, &s, TIGHT "loss=one-class nu=0.1");
    check(*state, &s, TIGHT "loss=one-class nu=0.7");
}

static void intercepts_class_weights_and_standardised_columns(void **state) {
    static const char *const forms[] = {"loss=hinge", "multi_class=ovo penalty=l1",
                                        "multi_class=crammer-singer", "multi_class=multinomial"};
    static const char *const changes[] = {"fit_intercept=false", "penalize_intercept=false",
                                          "penalize_intercept=true intercept_scaling=5",
                                          "standardize=true", "standardize=true layout=csr"};
    const sample s = rows_of(3);
    const hr_data *data = sample_csr(*state, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(forms) * HR_COUNT_OF(changes); i++) {
        const char *settings =
            scratch_text(TIGHT "class_weight=0:3,2:0.5 %s %s", forms[i % HR_COUNT_OF(forms)],
                         changes[i / HR_COUNT_OF(forms)]);
        assert_least(fit_linear(*state, data, settings), &s, (double[]){3, 1, 0.5}, 1e-10);
    }
}

static void each_pair_takes_an_alpha_among_its_best(void **state) {
    enum { N_ALPHAS = 3, N_PAIRS = 6 };
    const sample s = rows_of(4);
    const hr_model *model =
        fit_linear(*state, sample_dense(*state, &s),
                   TIGHT "loss=huber-hinge multi_class=ovo standardize=true alphas=0.001,0.1,10");
    const double *errors = model_values(model, "report/cv_errors");
    const double *alphas = model_values(model, "report/alphas");
    const double *chosen = model_values(model, "report/alpha");
    assert_solved(model, &s);
    for (int64_t pair = 0; pair < N_PAIRS; pair++) {
        double least = 1, product = 1, n_best = 0;
        for (int64_t a = 0; a < N_ALPHAS; a++) least = fmin(least, errors[a * N_PAIRS + pair]);
        for (int64_t a = 0; a < N_ALPHAS; a++)
            if (near(errors[a * N_PAIRS + pair], least, 1e-12)) product *= alphas[a], n_best++;
        assert_near(chosen[pair] / pow(product, 1 / n_best), 1, 1e-12);
    }
}

/* A column whose slope is well short of the penalty's has a weight of 0, and not nearly 0. */
static void the_zeros_of_l1_are_exact(void **state) {
    static const char *const forms[] = {"loss=squared-hinge", "loss=logistic", "solver=accelerated",
                                        "penalty=elasticnet", "loss=huber-hinge"};
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 12, .n_classes = 2, .values = VALUES_FLOAT);
    /* These columns' slopes are at most C x rows x 1e-3 x the loss's, which is about 2: 0.08. */
    for (int64_t i = 0; i < s.n_rows * s.n_cols; i += 2) s.x[i] /= 1024;
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(forms); i++) {
        const hr_data *data = (i % 2 ? sample_floats : sample_dense)(*state, &s);
        const hr_model *model =
            fit_linear(*state, data, scratch_text("C=0.2 penalty=l1 %s", forms[i / 2]));
        const double *coef = model_values(model, "learner/coef");
        assert_least(model, &s, NULL, 1e-5); /* Scores in float. */
        for (int64_t j = 0; j < s.n_cols; j += 2) assert_near(coef[j], 0, 0);
    }
}

/* ---- The same problem, by other ways ---- */

static const char *const mixed_forms[] = {"loss=logistic",
                                          "multi_class=ovo standardize=true",
                                          "multi_class=multinomial penalty=l1",
                                          "solver=bb",
                                          "solver=accelerated",
                                          "multi_class=crammer-singer"};

/* Each objective is within tol = 1e-4 of the least. */
static void assert_same_objective(const hr_model *got, const hr_model *want) {
    assert_string_equal(model_text(got, "report/stop_reason"), "converged");
    assert_near(total_objective(got) / total_objective(want), 1, 1e-4);
}

/* On a CPU, auto starts these with coordinate descent. */
static void sparse_rows_with_many_classes(void **state) {
    static const char *const forms[] = {"loss=hinge", "loss=squared-hinge", "loss=huber-hinge"};
    const sample wide = WIDE_SAMPLE(.n_rows = 90, .n_cols = 120, .n_classes = 18);
    const sample tall = rows_of(3);
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(forms); i++) {
        const sample *s = i % 2 ? &wide : &tall;
        const hr_model *model = fit_linear(*state, sample_csr(*state, s),
                                           scratch_text(TIGHT "layout=csr %s", forms[i / 2]));
        assert_string_equal(model_text(model, "report/solver"),
                            testing_gpu() ? "newton" : "coordinate+newton");
        assert_solved(model, s);
    }
}

static void layouts_agree(void **state) {
    static const char *const layouts[] = {"dense", "csr", "ellpack-r", "ertilp", "sertilp"};
    hr_context *ctx = *state;
    const sample s = WIDE_SAMPLE(.n_rows = 130, .n_cols = 200, .n_classes = 3);
    const hr_data *sets[] = {sample_csr(ctx, &s), sample_floats(ctx, &s)};
    for (int64_t f = 0; f < HR_COUNT_OF(mixed_forms); f++) {
        const hr_model *want = fit_linear(ctx, sets[0], scratch_text("C=0.1 %s", mixed_forms[f]));
        assert_string_equal(model_text(want, "report/layout"), "csr");
        for (int64_t l = 0; l < HR_COUNT_OF(layouts); l++) {
            const hr_model *got =
                fit_linear(ctx, sets[(f + l) % 2],
                           scratch_text("C=0.1 %s layout=%s", mixed_forms[f], layouts[l]));
            assert_string_equal(model_text(got, "report/layout"), layouts[l]);
            assert_same_objective(got, want);
        }
    }
}

/* `whole` makes the data set whose view is trained on. */
static void check_views(hr_context *ctx, hr_data *(*whole)(hr_context *, const sample *)) {
    enum { N_TAKEN = 70 };
    static const char *const forms[] = {"layout=dense", "layout=csr",
                                        "multi_class=ovo layout=dense",
                                        "multi_class=ovo standardize=true precision=float"};
    const sample s = rows_of(3);
    int64_t *rows = SCRATCH(int64_t, N_TAKEN);
    for (int64_t i = 0; i < N_TAKEN; i++) rows[i] = i * i % s.n_rows;
    const sample taken = sample_take(&s, rows, N_TAKEN);
    const hr_data *copy = sample_dense(ctx, &taken);
    hr_data *view = NULL;
    assert_ok(ctx, hr_data_view(ctx, whole(ctx, &s), rows, N_TAKEN, &view));
    keep_data(view);
    for (int64_t f = 0; f < HR_COUNT_OF(forms); f++) {
        const hr_model *model = fit_linear(ctx, view, forms[f]);
        assert_least(model, &taken, NULL, 1e-5); /* Scores in float. */
        assert_all_near(decide(ctx, model, view), decide(ctx, model, copy), 3L * N_TAKEN, 1e-12);
    }
}

static void a_view_is_its_rows(void **state) {
    check_views(*state, sample_floats);
    check_views(*state, sample_csr);
}

static void rows_may_be_in_gpu_memory(void **state) {
    if (testing_gpu()) check_views(*state, rows_on_gpu);
}

/* Large enough to be shared among threads. Two iterations use every step. */
static void threads_and_reruns_change_no_bit(void **state) {
    static const char *const threads[] = {"1", "2", "7"};
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 40, .n_classes = 3, .zeros = 0.5);
    const hr_data *sets[] = {sample_floats(ctx, &s), sample_csr(ctx, &s)};
    const char *before = scratch_text("%s", hr_isa_requested()->key);
    for (int rank = 0; hr_isa_available(rank) && (rank == 0 || !testing_gpu()); rank++) {
        setenv("HEDGEROW_CPU", hr_isa_available(rank)->key, 1);
        for (int64_t f = 0; f < HR_COUNT_OF(mixed_forms); f++) {
            const int64_t set = (f + rank) % 2;
            const char *settings =
                scratch_text("max_iter=2 %s layout=%s", mixed_forms[f], set ? "csr" : "dense");
            uint64_t prints[HR_COUNT_OF(threads)];
            for (int64_t t = 0; t < HR_COUNT_OF(threads); t++) {
                assert_ok(ctx, hr_context_set(ctx, "threads", threads[t]));
                prints[t] = hr_model_fingerprint(fit_linear(ctx, sets[set], settings));
                if (prints[t] != prints[0])
                    fail_msg("%s differs on %s threads", settings, threads[t]);
            }
        }
    }
    setenv("HEDGEROW_CPU", before, 1);
}

/* The threads' shares of 150 lanes differ with their number. */
static void threads_change_no_bit_of_many_sparse_classes(void **state) {
    const sample s = WIDE_SAMPLE(.n_rows = 600, .n_cols = 400, .n_classes = 150);
    const hr_data *data = sample_csr(*state, &s);
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    const uint64_t want = hr_model_fingerprint(fit_linear(*state, data, "max_iter=3 layout=csr"));
    assert_ok(*state, hr_context_set(*state, "threads", "5"));
    assert_true(hr_model_fingerprint(fit_linear(*state, data, "max_iter=3 layout=csr")) == want);
}

/* ---- Rows that are spread over two ranks ---- */

static hr_model *fit_in_parts(hr_context *ctx, const sample *s, const char *settings) {
    const int64_t starts[] = {0, s->n_rows / 3, s->n_rows};
    rank_part parts[2];
    for (int r = 0; r < 2; r++) {
        const sample part = {starts[r + 1] - starts[r], s->n_cols, sample_row(s, starts[r]),
                             s->y + starts[r], s->weights + starts[r]};
        hr_data *data = sample_dense(ctx, &part);
        assert_ok(ctx, hr_data_set_part(ctx, data));
        parts[r] = (rank_part){learner_options(ctx, "linear", settings), .data = data};
    }
    return fit_on_ranks(parts, 2);
}

static void two_ranks_solve_the_problem_of_all_rows(void **state) {
    const sample s = rows_of(3);
    for (int64_t f = 0; f < HR_COUNT_OF(mixed_forms); f++) {
        const char *settings = scratch_text("C=0.2 %s", mixed_forms[f]);
        const hr_model *model = fit_in_parts(*state, &s, settings);
        assert_solved(model, &s);
        assert_same_objective(model, fit_linear(*state, sample_dense(*state, &s), settings));
    }
    assert_solved(fit_in_parts(*state, &s, "multi_class=ovo alphas=0.01,1"), &s);
    assert_solved(fit_in_parts(*state, &s, "loss=epsilon-insensitive"), &s);
    assert_solved(fit_in_parts(*state, &s, "loss=one-class"), &s);
}

static void two_ranks_balance_the_classes_of_all_rows(void **state) {
    const sample s = rows_of(3);
    assert_same_objective(fit_in_parts(*state, &s, "class_weight=balanced"),
                          fit_linear(*state, sample_dense(*state, &s), "class_weight=balanced"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(two_classes_the_rest_and_pairs),
        TEST(all_classes_at_once),
        TEST(newton_may_start_without_curvature),
        TEST(regression),
        TEST(one_class),
        TEST(intercepts_class_weights_and_standardised_columns),
        TEST(each_pair_takes_an_alpha_among_its_best),
        TEST(the_zeros_of_l1_are_exact),
        TEST(sparse_rows_with_many_classes),
        TEST(layouts_agree),
        TEST(a_view_is_its_rows),
        TEST(rows_may_be_in_gpu_memory),
        TEST(threads_and_reruns_change_no_bit),
        TEST(threads_change_no_bit_of_many_sparse_classes),
        TEST(two_ranks_solve_the_problem_of_all_rows),
        TEST(two_ranks_balance_the_classes_of_all_rows),
    };
    return RUN_DEVICE_TESTS(tests);
}
