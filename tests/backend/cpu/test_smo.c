/* The inner solver of each instruction set that this machine has, against plain C in double. */
#include "backend/cpu/svm/smo.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

/* Each step rounds f by a unit in the last place; this allows for a hundred of those. */
#define DRIFT HR_BY_PRECISION(1e-5, 2e-14)

/* Within one sign, nothing could move from 0. */
static double start_of(const hr_subproblem *p, int64_t i) {
    return p->by_sign ? p->bound[i] / 2 : 0.0;
}

/* An RBF kernel of random points in a square, with no ties in f. */
static hr_subproblem random_problem(int64_t n, int64_t max_steps, bool by_sign) {
    const int64_t stride = hr_round_up(n, HR_MAX_LANES);
    hr_real *tile = SCRATCH(hr_real, n * stride);
    hr_real *f = SCRATCH(hr_real, n);
    double *bound = SCRATCH(double, n);
    double *x = SCRATCH(double, 2 * n);
    uint64_t seed = n;
    for (int64_t i = 0; i < n; i++) {
        x[i] = random_between(&seed, -3, 3);
        x[n + i] = random_between(&seed, -3, 3);
        bound[i] = (i % 2 ? -1 : 1) * random_between(&seed, 0.5, 2);
        f[i] = (hr_real)((i % 2 ? 1 : -1) * random_between(&seed, 0.5, 1.5));
        for (int64_t j = 0; j <= i; j++)
            tile[i * stride + j] = tile[j * stride + i] =
                (hr_real)exp(-pow(x[i] - x[j], 2) - pow(x[n + i] - x[n + j], 2));
    }
    const hr_subproblem p = {n,     tile,     stride, bound, by_sign, f, SCRATCH(double, n),
                             1e-3F, max_steps};
    for (int64_t i = 0; i < n; i++) p.beta[i] = start_of(&p, i);
    return p;
}

static double kernel(const hr_subproblem *p, int64_t i, int64_t j) {
    return p->tile[i * p->stride + j];
}

static double gradient(const hr_subproblem *p, int64_t i) {
    double f = p->f[i];
    for (int64_t j = 0; j < p->n; j++) f += kernel(p, i, j) * (p->beta[j] - start_of(p, j));
    return f;
}

static double room_up(const hr_subproblem *p, int64_t i) {
    return fmax(p->bound[i], 0) - p->beta[i];
}
static double room_down(const hr_subproblem *p, int64_t i) {
    return p->beta[i] - fmin(p->bound[i], 0);
}

static void take_plain_step(const hr_subproblem *p) {
    int64_t i = -1;
    for (int64_t t = 0; t < p->n; t++)
        if (room_up(p, t) > 1e-12 && (i < 0 || gradient(p, t) < gradient(p, i))) i = t;
    int64_t j = i;
    double best_gain = 0.0;
    double step = 0.0;
    for (int64_t t = 0; t < p->n; t++) {
        const double slope = gradient(p, t) - gradient(p, i);
        const double wanted = slope / (kernel(p, i, i) + kernel(p, t, t) - 2 * kernel(p, i, t));
        if (room_down(p, t) > 1e-12 && slope > 0 && slope * wanted > best_gain) {
            best_gain = slope * wanted;
            step = fmin(wanted, fmin(room_up(p, i), room_down(p, t)));
            j = t;
        }
    }
    p->beta[i] += step;
    p->beta[j] -= step;
}

/* Only the first few: a full step leaves two gradients tied, and rounding then picks the road. */
static void the_first_steps_are_those_of_plain_smo(void **state) {
    (void)state;
    enum { N = 203, N_STEPS = 12 };
    const hr_subproblem want = random_problem(N, N_STEPS, false);
    for (int step = 0; step < N_STEPS; step++) take_plain_step(&want);
    for (int rank = 0; hr_isa_available(rank); rank++) {
        const hr_subproblem got = random_problem(N, N_STEPS, false);
        assert_int_equal(hr_isa_available(rank)->smo->descend(&got).n_steps, N_STEPS);
        for (int i = 0; i < N; i++) assert_near(got.beta[i], want.beta[i], DRIFT);
    }
}

static void check_solution(const hr_subproblem *p, hr_descent descent) {
    double lowest[] = {INFINITY, INFINITY};
    double highest[] = {-INFINITY, -INFINITY};
    double sum[] = {0.0, 0.0};
    double objective = 0.0;
    for (int64_t i = 0; i < p->n; i++) {
        const int side = p->by_sign && p->bound[i] < 0;
        const double f = gradient(p, i);
        const double move = p->beta[i] - start_of(p, i);
        assert_true(room_up(p, i) >= 0 && room_down(p, i) >= 0);
        if (room_up(p, i) > 0) lowest[side] = fmin(lowest[side], f);
        if (room_down(p, i) > 0) highest[side] = fmax(highest[side], f);
        objective += move * (f + p->f[i]) / 2;
        sum[side] += move;
    }
    for (int side = 0; side < 2; side++) {
        assert_true(highest[side] - lowest[side] < p->tol + 10 * DRIFT);
        assert_near(sum[side], 0.0, 1e-11);
    }
    /* The gain is a sum in double of up to a million terms. */
    assert_near(descent.gain, -objective, (DRIFT + 1e-12) * fabs(objective));
}

static void check_every_size(bool by_sign) {
    const int64_t sizes[] = {1, 2, 15, 16, 17, 203, HR_MAX_WORKING_SET};
    for (int rank = 0; hr_isa_available(rank); rank++) {
        for (int64_t s = 0; s < HR_COUNT_OF(sizes); s++) {
            const hr_subproblem problem = random_problem(sizes[s], 1000000, by_sign);
            check_solution(&problem, hr_isa_available(rank)->smo->descend(&problem));
        }
    }
}

static void it_closes_the_gap_and_reports_the_gain(void **state) {
    (void)state;
    check_every_size(false);
}

static void by_sign_it_closes_both_gaps_and_keeps_both_sums(void **state) {
    (void)state;
    check_every_size(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_first_steps_are_those_of_plain_smo),
        TEST(it_closes_the_gap_and_reports_the_gain),
        TEST(by_sign_it_closes_both_gaps_and_keeps_both_sums),
    };
    return RUN_TESTS(tests);
}
