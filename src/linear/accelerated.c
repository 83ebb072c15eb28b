/* Nesterov's accelerated gradient, with a proximal step for the penalty and backtracking.
 *
 * A step d of size tau stands if the loss's slope along it rises by at most |d|^2 / tau. Otherwise
 * the problem sits the iteration out, and tries a shorter one in the next. The momentum t / (t + 3)
 * starts again whenever a step goes against it (O'Donoghue and Candes, 2015). */
#include "core/memory.h"
#include "linear/solve.h"

static const double SHRINKING = 0.8;

/* A step that used under this share of its allowance makes the next one longer. */
static const double TIMID = 0.25, GROWING = 1.05;

typedef struct runner {
    double tau;
    double square, rise;
    int64_t n_steps; /* Since the momentum was lost. */
    bool turns;
} runner;

static hr_status propose(hr_linear_watch *watch, runner *runners) {
    hr_linear_batch *batch = watch->batch;
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = runners[p].tau});
    HR_CHECK(hr_batch_step(batch, HR_PROPOSE));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        runners[p].square = hr_batch_sum(batch, p, 0);
        runners[p].turns = hr_batch_sum(batch, p, 1) < 0.0;
        hr_batch_tell(batch, p, (hr_knobs){.a = 1.0});
    }
    HR_CHECK(hr_batch_run(batch,
                          (hr_pass){.from = HR_DIRECTION, .scores = HR_SHIFTS, .step = HR_PROBE}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        runners[p].rise = hr_batch_sum(batch, p, 0);
        hr_batch_tell(batch, p, (hr_knobs){.a = 0.0});
    }
    HR_CHECK(hr_batch_step(batch, HR_PROBE));
    for (int64_t p = 0; p < batch->n_problems; p++) runners[p].rise -= hr_batch_sum(batch, p, 0);
    return HR_OK;
}

/* The knobs of HR_COAST. */
static hr_knobs judge(runner *r) {
    const double used = hr_over(r->rise * r->tau, r->square);
    if (!(used <= 1.0)) {
        r->tau *= SHRINKING / fmin(used, 1e3);
        return (hr_knobs){0};
    }
    if (r->turns) r->n_steps = 0;
    const hr_knobs knobs = {.a = r->tau, .b = (double)r->n_steps / (double)(r->n_steps + 3)};
    r->n_steps++;
    if (used < TIMID && r->square > 0.0) r->tau *= GROWING;
    return knobs;
}

static hr_status run(hr_linear_watch *watch, runner *runners) {
    hr_linear_batch *batch = watch->batch;
    for (bool any_open = true;;) {
        for (int64_t p = 0; p < batch->n_problems; p++) hr_batch_tell(batch, p, (hr_knobs){0});
        HR_CHECK(hr_watch_measure(watch));
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_watch_decide(watch, p, batch->each[p].gap <= watch->tol);
        HR_CHECK(hr_watch_poll(watch, &any_open));
        if (!any_open) return HR_OK;
        HR_CHECK(propose(watch, runners));
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_batch_tell(batch, p, hr_is_open(watch, p) ? judge(&runners[p]) : (hr_knobs){0});
        HR_CHECK(hr_batch_step(batch, HR_COAST));
    }
}

/* The first step cannot be too long, by the trace of the Hessian. */
hr_status hr_solve_accelerated(hr_linear_watch *watch) {
    hr_linear_batch *batch = watch->batch;
    const double kappa = batch->plan.loss.family == HR_QUADRATIC ? batch->plan.loss.kappa : 2.0;
    runner *runners = NULL;
    HR_CHECK(HR_ALLOC_ZERO(batch->ctx, &runners, batch->n_problems));
    for (int64_t p = 0; p < batch->n_problems; p++)
        runners[p].tau = kappa / fmax(hr_whole_scale(batch, p), DBL_MIN);
    const hr_status status = run(watch, runners);
    hr_free(batch->ctx, runners);
    return status;
}
