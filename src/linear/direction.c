/* Newton's direction, by preconditioned conjugate gradients that stop early.
 *
 * The preconditioner is D + m m' / h, of hr_step_prepare(). By Sherman and Morrison, it turns a
 * residual r into (r - a m) / D, where a = m'D^-1 r / (h + m'D^-1 m). */
#include "core/context.h"
#include "core/memory.h"
#include "linear/newton.h"

/* It stops once the residual's norm is down to the first of these shares. The second will do if the
 * last step gained under the third of the mean of all (Nash and Sofer, 1990). */
static const double SOLVED = 1e-3, ROUGHLY_SOLVED = 0.05, SLOWING = 0.5;

/* Rough directions may be what keeps a problem from its end. So each iteration past the usual
 * number allows one more step towards this share. */
static const double THOROUGHLY_SOLVED = 1e-7;

/* Rough solutions come in large batches, which all wait for the longest run. So that is kept short,
 * and ends once the gap promises to be this share of the tolerance. */
static const double AMPLE = 0.1;

enum { ROUGH_STEPS = 40, USUAL_ITERATIONS = 15, MAX_STEPS = 500 };

/* Of a lane. Those of a problem's first lane hold for the whole. */
typedef struct conjugation {
    double divisor; /* Of a. */
    double a;
    double norm, first_norm, last_norm; /* r' times the preconditioned r. */
} conjugation;

/* From the sums of HR_PREPARE or HR_ADVANCE. */
static double norm_of(const hr_linear_batch *batch, int64_t problem, conjugation *lanes) {
    const int64_t span = batch->plan.loss.span;
    double norm = 0.0;
    for (int64_t l = problem * span; l < (problem + 1) * span; l++) {
        lanes[l].a = hr_over(batch->sums[l].of[1], lanes[l].divisor);
        norm += batch->sums[l].of[0] - lanes[l].a * batch->sums[l].of[1];
    }
    return norm;
}

static hr_status prepare(hr_linear_watch *watch, hr_climber *climbers, conjugation *lanes) {
    hr_linear_batch *batch = watch->batch;
    const int64_t span = batch->plan.loss.span;
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = hr_is_open(watch, p)});
    HR_CHECK(
        hr_batch_run(batch, (hr_pass){.step = HR_WEIGH, .to = HR_MEANS, .is_curved = span == 1}));
    HR_CHECK(hr_batch_squares(batch, HR_INVERSE, span == 1));
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p,
                      (hr_knobs){.a = hr_batch_sum(batch, p, 0),
                                 .b = climbers[p].damping,
                                 .softness = climbers[p].penalty_softness});
    HR_CHECK(hr_batch_step(batch, HR_PREPARE));
    for (int64_t l = 0; l < batch->plan.n_lanes; l++)
        lanes[l].divisor = batch->knobs[l].a + batch->sums[l].of[2];
    for (int64_t p = 0; p < batch->n_problems; p++) {
        conjugation *own = &lanes[p * span];
        own->norm = own->first_norm = norm_of(batch, p, lanes);
        own->last_norm = INFINITY;
        if (!isfinite(own->norm)) return HR_ERR_NUMERIC;
        climbers[p].penalty_gap = hr_batch_sum(batch, p, 3);
        climbers[p].is_busy = hr_is_open(watch, p) && own->norm > 0.0;
        climbers[p].slope = 0.0;
    }
    return HR_OK;
}

/* Makes the next search direction, and its image under the Hessian. */
static hr_status aim(hr_linear_batch *batch, const hr_climber *climbers, const conjugation *lanes) {
    const int64_t span = batch->plan.loss.span;
    for (int64_t l = 0; l < batch->plan.n_lanes; l++) {
        const conjugation *own = &lanes[l - l % span];
        batch->knobs[l].a = lanes[l].a;
        batch->knobs[l].b = climbers[l / span].is_busy ? own->norm / own->last_norm : 0.0;
    }
    HR_CHECK(hr_batch_step(batch, HR_AIM));
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = climbers[p].is_busy});
    HR_CHECK(hr_batch_run(batch, (hr_pass){.from = HR_SEARCH,
                                           .scores = HR_SHIFTS,
                                           .step = HR_BEND,
                                           .to = HR_IMAGE,
                                           .is_curved = true}));
    return hr_batch_step(batch, HR_CURVE);
}

static hr_status advance(const hr_linear_watch *watch, hr_climber *climbers, conjugation *lanes,
                         int n_steps, bool *any_busy) {
    hr_linear_batch *batch = watch->batch;
    const int64_t span = batch->plan.loss.span;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const double curvature = hr_batch_sum(batch, p, 0);
        if (!isfinite(curvature)) return HR_ERR_NUMERIC;
        climbers[p].is_busy &= curvature > 0.0;
        hr_batch_tell(
            batch, p,
            (hr_knobs){.a = climbers[p].is_busy ? lanes[p * span].norm / curvature : 0.0});
    }
    HR_CHECK(hr_batch_step(batch, HR_ADVANCE));
    *any_busy = false;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        hr_climber *c = &climbers[p];
        conjugation *own = &lanes[p * span];
        if (!c->is_busy) continue;
        const double gain = batch->knobs[p * span].a * own->norm;
        c->slope -= gain;
        own->last_norm = own->norm;
        own->norm = norm_of(batch, p, lanes);
        const double left = own->norm / own->first_norm;
        const bool is_thorough = n_steps < batch->each[p].n_iter - USUAL_ITERATIONS;
        c->is_busy = is_thorough ? left > THOROUGHLY_SOLVED
                                 : left > SOLVED && (left > ROUGHLY_SOLVED ||
                                                     n_steps * gain > -SLOWING * c->slope);
        if (watch->is_rough)
            c->is_busy &= n_steps < ROUGH_STEPS && batch->each[p].gap * left > AMPLE * watch->tol;
        c->n_steps = n_steps;
        *any_busy |= c->is_busy;
    }
    return HR_OK;
}

static hr_status conjugate(hr_linear_watch *watch, hr_climber *climbers, conjugation *lanes) {
    HR_CHECK(prepare(watch, climbers, lanes));
    bool any_busy = true;
    for (int n_steps = 1; any_busy && n_steps <= MAX_STEPS; n_steps++) {
        HR_CHECK(aim(watch->batch, climbers, lanes));
        HR_CHECK(advance(watch, climbers, lanes, n_steps, &any_busy));
        HR_CHECK(hr_watch_tick(watch));
        any_busy &= !watch->is_late;
    }
    return HR_OK;
}

hr_status hr_newton_direct(hr_linear_watch *watch, hr_climber *climbers) {
    conjugation *lanes = NULL;
    HR_CHECK(HR_ALLOC_ZERO(watch->batch->ctx, &lanes, watch->batch->plan.n_lanes));
    const hr_status status = conjugate(watch, climbers, lanes);
    hr_free(watch->batch->ctx, lanes);
    return status;
}
