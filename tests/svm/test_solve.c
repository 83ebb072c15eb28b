/* A back end solves batches of general dual problems, not only those of classification. */
#include <string.h>

#include "core/context.h"
#include "data/data.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"
#include "svm/backend.h"

enum { N_ROWS = 1300, N_COLS = 11, MAX_PROBLEMS = 16, MAX_VARIABLES = 2 * N_ROWS * MAX_PROBLEMS };
enum { MANY_ROWS = 4200 }; /* Enough for a GPU to shrink its problems. */
enum { WIDE_RBF, NARROW_RBF, OTHER_ROWS_POLY, N_SOURCES };
static const double TOL = 1e-3;

/* A batch under construction, and each of its problems as the oracle sees it. */
typedef struct fixture {
    sample rows, other_rows;
    hr_svm_source sources[N_SOURCES];
    hr_dual_problem problems[MAX_PROBLEMS];
    hr_dual_state states[MAX_PROBLEMS];
    oracle_dual duals[MAX_PROBLEMS];
    oracle_verdict starts[MAX_PROBLEMS];
    int32_t row[MAX_VARIABLES];
    double bound[MAX_VARIABLES], linear[MAX_VARIABLES], beta[MAX_VARIABLES], f[MAX_VARIABLES];
    hr_dual_batch batch;
} fixture;

static const oracle_kernel ORACLE_KERNELS[N_SOURCES] = {
    {"rbf", 0.125, 0, 0}, {"rbf", 1, 0, 0}, {"poly", 0.25, 1, 2}};

static fixture *fixture_of(hr_context *ctx, int64_t n_rows) {
    fixture *fx = SCRATCH(fixture, 1);
    fx->rows = SAMPLE(.n_rows = n_rows, .n_cols = N_COLS, .n_classes = 2);
    fx->other_rows = SAMPLE(.n_rows = 200, .n_cols = 3, .n_classes = 2, .seed = 1);
    const hr_matrix *matrix = &sample_dense(ctx, &fx->rows)->matrix;
    const hr_matrix *other = &sample_dense(ctx, &fx->other_rows)->matrix;
    const double *shift = SCRATCH(double, N_COLS);
    fx->sources[WIDE_RBF] =
        (hr_svm_source){matrix, shift, .kernel = hr_kernel_of(HR_RBF, 0.125, 0, 0)};
    fx->sources[NARROW_RBF] =
        (hr_svm_source){matrix, shift, .kernel = hr_kernel_of(HR_RBF, 1, 0, 0)};
    fx->sources[OTHER_ROWS_POLY] =
        (hr_svm_source){other, shift, .kernel = hr_kernel_of(HR_POLY, 0.25, 1, 2)};
    fx->batch = (hr_dual_batch){.sources = fx->sources,
                                .n_sources = N_SOURCES,
                                .problems = fx->problems,
                                .states = fx->states,
                                .row = fx->row,
                                .bound = fx->bound,
                                .beta = fx->beta,
                                .f = fx->f,
                                .deadline = INFINITY,
                                .shrinking = true,
                                .cache_bytes = 4 << 20};
    return fx;
}

static fixture *fixture_new(hr_context *ctx) { return fixture_of(ctx, N_ROWS); }

/* Opens a problem, which add_variable() then extends, and returns its rows. */
static const sample *add_problem(fixture *fx, int source) {
    const int64_t p = fx->batch.n_problems++, first = fx->batch.n_variables;
    fx->problems[p] = (hr_dual_problem){.first = first, .source = source};
    fx->states[p] = (hr_dual_state){.tol = TOL, .max_steps = INT64_MAX};
    fx->duals[p] = (oracle_dual){.kernel = ORACLE_KERNELS[source],
                                 .rows = source == OTHER_ROWS_POLY ? &fx->other_rows : &fx->rows,
                                 .row = fx->row + first,
                                 .bound = fx->bound + first,
                                 .linear = fx->linear + first,
                                 .beta = fx->beta + first};
    return fx->duals[p].rows;
}

static void add_variable(fixture *fx, int32_t row, double bound, double linear, double start) {
    const int64_t p = fx->batch.n_problems - 1, v = fx->batch.n_variables++;
    fx->duals[p].n = ++fx->problems[p].n;
    fx->row[v] = row;
    fx->bound[v] = bound;
    fx->linear[v] = linear;
    fx->beta[v] = start;
}

/* Classification, listed backwards, that holds out every third row from `fold` on. */
static void add_fold(fixture *fx, int source, int fold, double c) {
    const sample *s = add_problem(fx, source);
    for (int32_t row = (int32_t)s->n_rows - 1; row >= 0; row--) {
        const double sign = 2 * s->y[row] - 1;
        add_variable(fx, row, row % 3 == fold ? 0 : sign * c, -sign, 0);
    }
}

/* Epsilon-regression, in which each row has two variables. */
static void add_regression(fixture *fx, int source, int32_t n_rows) {
    const sample *s = add_problem(fx, source);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int32_t row = 0; row < n_rows; row++) {
            const double target = sin(3 * sample_row(s, row)[0]) + s->y[row];
            add_variable(fx, row, 2.0 * sign, 0.1 * sign - target, 0);
        }
    }
}

/* A one-class problem: every bound is positive, and the start is not zero. */
static void add_one_class(fixture *fx, int source, double total) {
    const sample *s = add_problem(fx, source);
    for (int32_t row = 0; row < s->n_rows; row++)
        add_variable(fx, row, 1, 0, fmin(fmax(total - row, 0), 1));
}

/* A nu-classifier: each sign starts with its first variables full, up to its own total. */
static void add_nu(fixture *fx, int source, double positive_total, double negative_total) {
    const sample *s = add_problem(fx, source);
    double left[] = {negative_total, positive_total};
    for (int32_t row = 0; row < s->n_rows; row++) {
        const int class = (int)s->y[row];
        const double sign = 2 * class - 1, bound = row % 7 ? 1 : 0;
        const double start = fmin(left[class], bound);
        left[class] -= start;
        add_variable(fx, row, sign * bound, 0, sign * start);
    }
}

/* The gap and the sum of beta among a problem's variables of one sign, or of both if that is 0. */
typedef struct side {
    double gap, sum;
} side;

static side judge_side(const oracle_dual *dual, const double *gradient, int sign) {
    double highest = -INFINITY, lowest = INFINITY, sum = 0;
    for (int64_t v = 0; v < dual->n; v++) {
        if (sign * dual->bound[v] < 0) continue;
        if (dual->beta[v] > fmin(dual->bound[v], 0)) highest = fmax(highest, gradient[v]);
        if (dual->beta[v] < fmax(dual->bound[v], 0)) lowest = fmin(lowest, gradient[v]);
        sum += dual->beta[v];
    }
    return (side){fmax(highest - lowest, 0), sum};
}

static void solve(hr_context *ctx, fixture *fx) {
    for (int64_t p = 0; p < fx->batch.n_problems; p++) fx->starts[p] = oracle_judge(&fx->duals[p]);
    memcpy(fx->f, fx->linear, fx->batch.n_variables * sizeof *fx->f);
    hr_worker worker;
    hr_enter(ctx);
    assert_ok(ctx, hr_worker_choose(ctx, HR_ON_HOST, (hr_cost){1, 1, 0}, &worker));
    hr_dual_scale *scale = &fx->batch.scale;
    *scale = (hr_dual_scale){fx->batch.n_problems, fx->batch.n_variables, 0};
    for (int64_t p = 0; p < scale->n_problems; p++)
        scale->largest = hr_max(scale->largest, fx->batch.problems[p].n);
    assert_ok(ctx, hr_leave(ctx, worker.backend->svm->solve(&worker, &fx->batch)));
}

/* Whatever ended the problem, its point is feasible and its gradient and state belong to it. */
static void assert_ended(const fixture *fx, int64_t p, hr_dual_stop stop) {
    const double slack = 2e-4; /* What float kernel values can add up to in a gradient. */
    const hr_dual_state *s = &fx->states[p];
    const oracle_verdict v = oracle_judge(&fx->duals[p]);
    const double gap = fmax(judge_side(&fx->duals[p], v.gradient, fx->batch.by_sign).gap,
                            judge_side(&fx->duals[p], v.gradient, -fx->batch.by_sign).gap);
    const double gain = fx->starts[p].objective - v.objective;
    assert_int_equal(s->stop, stop);
    for (int64_t i = 0; i < fx->duals[p].n; i++) {
        const double beta = fx->duals[p].beta[i], bound = fx->duals[p].bound[i];
        assert_true(fmin(bound, 0) <= beta && beta <= fmax(bound, 0));
    }
    assert_near(v.sum_beta, fx->starts[p].sum_beta, 1e-9);
    assert_all_near(fx->f + fx->problems[p].first, v.gradient, fx->problems[p].n, slack);
    assert_near(fmax(s->gap, 0), gap, 2 * slack);
    assert_near(s->gain, gain, 1e-3 * gain);
    if (stop == HR_DUAL_CONVERGED) assert_true(s->gap < s->tol);
}

static void assert_solves(hr_context *ctx, fixture *fx) {
    solve(ctx, fx);
    for (int64_t p = 0; p < fx->batch.n_problems; p++) assert_ended(fx, p, HR_DUAL_CONVERGED);
}

static void a_grid_of_folds_costs_and_gammas(void **state) {
    fixture *fx = fixture_new(*state);
    for (int fold = 0; fold < 3; fold++) {
        for (int source = WIDE_RBF; source <= NARROW_RBF; source++) {
            add_fold(fx, source, fold, 0.25);
            add_fold(fx, source, fold, 4);
        }
    }
    assert_solves(*state, fx);
}

static void rows_that_appear_twice(void **state) {
    fixture *fx = fixture_new(*state);
    add_regression(fx, WIDE_RBF, 700);
    add_regression(fx, NARROW_RBF, 40);
    assert_solves(*state, fx);
}

static void a_start_that_is_not_zero(void **state) {
    fixture *fx = fixture_new(*state);
    add_one_class(fx, WIDE_RBF, 130.5);
    assert_solves(*state, fx);
}

static void by_sign_each_sign_keeps_its_own_sum(void **state) {
    /* The last two have a sign that cannot move: it is empty, or full. */
    static const double totals[][2] = {{200.5, 200.5}, {30, 120.25}, {0, 50}, {50, N_ROWS}};
    for (int shrinking = 0; shrinking < 2; shrinking++) {
        fixture *fx = fixture_new(*state);
        fx->batch.by_sign = true;
        fx->batch.shrinking = shrinking;
        double sums[HR_COUNT_OF(totals) + 1];
        for (int p = 0; p < HR_COUNT_OF(totals); p++)
            add_nu(fx, p % 2 ? NARROW_RBF : WIDE_RBF, totals[p][0], totals[p][1]);
        add_nu(fx, OTHER_ROWS_POLY, 20, 20);
        for (int p = 0; p < HR_COUNT_OF(sums); p++)
            sums[p] = judge_side(&fx->duals[p], fx->linear, 1).sum;
        assert_solves(*state, fx);
        for (int p = 0; p < HR_COUNT_OF(sums); p++) {
            assert_true(fx->states[p].n_steps > 0);
            assert_near(judge_side(&fx->duals[p], fx->linear, 1).sum, sums[p], 1e-9);
        }
    }
}

static void problems_of_every_kind_over_different_matrices(void **state) {
    fixture *fx = fixture_new(*state);
    add_problem(fx, WIDE_RBF);
    add_fold(fx, OTHER_ROWS_POLY, 0, 1);
    add_regression(fx, WIDE_RBF, 100);
    add_problem(fx, OTHER_ROWS_POLY);
    add_one_class(fx, NARROW_RBF, 20);
    add_regression(fx, OTHER_ROWS_POLY, 200);
    add_problem(fx, NARROW_RBF);
    add_variable(fx, 7, 1, -1, 0);
    add_problem(fx, NARROW_RBF);
    assert_solves(*state, fx);
}

static void only_an_empty_problem(void **state) {
    fixture *fx = fixture_new(*state);
    add_problem(fx, WIDE_RBF);
    assert_solves(*state, fx);
}

static void each_problem_has_limits_of_its_own(void **state) {
    fixture *fx = fixture_new(*state);
    for (int i = 0; i < 3; i++) add_fold(fx, WIDE_RBF, 0, 4);
    fx->states[0].max_steps = 50;
    fx->states[1].tol = 1e-5;
    solve(*state, fx);
    assert_ended(fx, 0, HR_DUAL_MAX_ITER);
    assert_int_equal(fx->states[0].n_steps, 50);
    assert_ended(fx, 1, HR_DUAL_CONVERGED);
    assert_ended(fx, 2, HR_DUAL_CONVERGED);
}

static void past_the_deadline_each_problem_still_has_a_round(void **state) {
    fixture *fx = fixture_new(*state);
    for (int i = 0; i < 3; i++) add_regression(fx, NARROW_RBF, N_ROWS);
    fx->batch.deadline = hr_now();
    solve(*state, fx);
    for (int p = 0; p < 3; p++) {
        assert_ended(fx, p, HR_DUAL_RUNNING);
        assert_true(fx->states[p].n_steps > 0);
    }
}

static void shrunk_problems_come_back_whole(void **state) {
    fixture *fx = fixture_of(*state, MANY_ROWS);
    add_fold(fx, WIDE_RBF, 0, 8);
    add_fold(fx, WIDE_RBF, 0, 8);
    add_one_class(fx, WIDE_RBF, 300.5);
    solve(*state, fx);
    assert_ended(fx, 0, HR_DUAL_CONVERGED);
    assert_ended(fx, 2, HR_DUAL_CONVERGED);

    /* The same problem beside others, and stopped late. */
    const int64_t n_steps = fx->states[0].n_steps;
    fixture *again = fixture_of(*state, MANY_ROWS);
    add_fold(again, WIDE_RBF, 0, 8);
    add_fold(again, WIDE_RBF, 0, 8);
    add_fold(again, NARROW_RBF, 1, 1);
    again->states[1].max_steps = n_steps * 9 / 10;
    solve(*state, again);
    assert_memory_equal(again->beta, fx->beta, MANY_ROWS * sizeof *fx->beta);
    assert_ended(again, 1, HR_DUAL_MAX_ITER);

    /* Shrinking did take place, since the gradient rounds otherwise without it. */
    fixture *plain = fixture_of(*state, MANY_ROWS);
    plain->batch.shrinking = false;
    add_fold(plain, WIDE_RBF, 0, 8);
    assert_solves(*state, plain);
    assert_memory_not_equal(plain->f, fx->f, MANY_ROWS * sizeof *fx->f);
}

static void each_sign_shrinks_about_its_own_centre(void **state) {
    fixture *fx = fixture_of(*state, MANY_ROWS);
    fx->batch.by_sign = true;
    add_nu(fx, WIDE_RBF, 600.5, 400);
    assert_solves(*state, fx);
}

/* The tolerance cannot be met, so the deadline or a stall ends a problem that has long shrunk. */
static void a_shrunk_problem_is_made_whole_at_the_deadline(void **state) {
    fixture *fx = fixture_of(*state, MANY_ROWS);
    add_fold(fx, OTHER_ROWS_POLY, 0, 1);
    assert_solves(*state, fx); /* Starts the device. */
    fx = fixture_of(*state, MANY_ROWS);
    add_fold(fx, WIDE_RBF, 0, 8);
    fx->states[0].tol = 1e-300;
    fx->batch.deadline = hr_now() + 0.015;
    solve(*state, fx);
    assert_ended(fx, 0, fx->states[0].stop == HR_DUAL_STALLED ? HR_DUAL_STALLED : HR_DUAL_RUNNING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_grid_of_folds_costs_and_gammas),
        TEST(rows_that_appear_twice),
        TEST(a_start_that_is_not_zero),
        TEST(by_sign_each_sign_keeps_its_own_sum),
        TEST(problems_of_every_kind_over_different_matrices),
        TEST(only_an_empty_problem),
        TEST(each_problem_has_limits_of_its_own),
        TEST(past_the_deadline_each_problem_still_has_a_round),
        TEST(shrunk_problems_come_back_whole),
        TEST(each_sign_shrinks_about_its_own_centre),
        TEST(a_shrunk_problem_is_made_whole_at_the_deadline),
    };
    return RUN_DEVICE_TESTS(tests);
}
