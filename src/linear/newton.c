/* Newton's method, with conjugate gradients and a line search on the scores.
 *
 * A hinge or an L1 penalty has no Hessian, so its kinks are rounded off about multipliers (see
 * linear/losses.h). Once a step gains little beside the gap that this leaves, the multipliers are
 * renewed and the kinks sharpened: the semismooth Newton augmented Lagrangian method of Li, Sun and
 * Toh (2018), here on the primal. */
#include "linear/newton.h"

#include "core/memory.h"

/* The multipliers are renewed once a step promises less than this share of the gap that they leave.
 * A loss's are the less forgiving. */
static const double PENALTY_READY = 0.03, LOSS_READY = 0.001;

/* That gap is small enough at this share of the tolerance. */
static const double SMALL_GAP = 0.2;

/* Sharper kinks need fewer renewals and more conjugate gradients, so they stay as they are once
 * those take more than so many steps. */
static const double LOSS_SHARPENING = 0.5, PENALTY_SHARPENING = 0.7;
enum { EASY_STEPS = 30 };

static const double FIRST_PENALTY_SOFTNESS = 20.0;

/* The damping follows the steps: it rises by what a short one lacks, and falls after any other. */
static const double FIRST_DAMPING = 1e-4, LEAST_RAISED_DAMPING = 1e-9;
static const double SHORT_STEP = 0.3, MOST_RAISING = 10.0, LOWERING = 0.2;

/* About the size of the scores. Those of one class are at most nu times the scale. */
static double first_softness(const hr_linear_batch *batch, int64_t problem) {
    const hr_linear_setup *setup = batch->setup;
    if (!hr_loss_has_kinks(&setup->loss)) return 0.0;
    if (setup->kind != HR_ONE_CLASS_LOSS) return setup->target_size;
    const double most = setup->values[HR_LINEAR_NU].number * batch->each[problem].scale;
    return most > 0.0 ? 0.01 * most : 1.0;
}

static double gap_of_kinks(const hr_linear_watch *watch, int64_t problem, const hr_climber *c) {
    return watch->records[problem].row_gap + c->penalty_gap;
}

static bool is_small(const hr_linear_watch *watch, int64_t problem, double gap) {
    return gap <= SMALL_GAP * watch->tol * fabs(watch->batch->each[problem].objective);
}

/* A solution with an L1 penalty has a last iteration, to be pruned. Its whole gap falls only with
 * renewals, however small the kinks' part. */
static void plan_renewal(const hr_linear_watch *watch, int64_t problem, hr_climber *c) {
    const double gap = gap_of_kinks(watch, problem, c);
    const double ready = c->loss_softness > 0.0 ? LOSS_READY : PENALTY_READY;
    const double promise = -0.5 * fmax(c->t, 1.0) * c->slope;
    const bool helps = watch->batch->plan.penalties[0].l1 > 0.0 || !is_small(watch, problem, gap);
    c->is_pruned = hr_is_open(watch, problem) && watch->batch->each[problem].gap <= watch->tol;
    c->relaxes = c->is_pruned || (hr_is_open(watch, problem) && helps && promise <= ready * gap);
}

static void adapt(const hr_linear_watch *watch, int64_t problem, hr_climber *c) {
    /* With less, rounding would push the weights far along directions that change nothing. */
    const double least = watch->batch->dtype == HR_F32 ? FLT_EPSILON : 1e3 * DBL_EPSILON;
    const double raised = fmax(c->damping, LEAST_RAISED_DAMPING) / fmax(c->t, 1.0 / MOST_RAISING);
    c->damping = hr_clip(c->t < SHORT_STEP ? raised : LOWERING * c->damping, least, 1.0);
    if (!c->relaxes || c->n_steps > EASY_STEPS ||
        is_small(watch, problem, gap_of_kinks(watch, problem, c)))
        return;
    c->loss_softness *= LOSS_SHARPENING;
    c->penalty_softness *= PENALTY_SHARPENING;
}

/* Takes the steps, and renews the multipliers of the problems that are ready. */
static hr_status move(hr_linear_watch *watch, hr_climber *climbers) {
    hr_linear_batch *batch = watch->batch;
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = climbers[p].t, .b = 1.0});
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_MOVE, .operand = HR_DIRECTION}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        hr_climber *c = &climbers[p];
        plan_renewal(watch, p, c);
        hr_batch_tell(batch, p,
                      (hr_knobs){.a = c->t, .b = c->relaxes, .softness = c->loss_softness});
    }
    if (hr_loss_has_kinks(&batch->plan.loss)) HR_CHECK(hr_batch_step(batch, HR_RELAX));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        hr_climber *c = &climbers[p];
        hr_batch_tell(
            batch, p,
            (hr_knobs){.a = c->is_pruned, .b = c->relaxes, .softness = c->penalty_softness});
        adapt(watch, p, c);
    }
    return batch->plan.penalties[0].l1 > 0.0 ? hr_batch_step(batch, HR_RELAX_PENALTY) : HR_OK;
}

static hr_status climb(hr_linear_watch *watch, hr_climber *climbers) {
    hr_linear_batch *batch = watch->batch;
    const bool has_l1 = batch->plan.penalties[0].l1 > 0.0;
    for (bool any_open = true;;) {
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_batch_tell(batch, p, (hr_knobs){.softness = climbers[p].loss_softness});
        HR_CHECK(hr_watch_measure(watch));
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_watch_decide(watch, p,
                            batch->each[p].gap <= watch->tol && (!has_l1 || climbers[p].is_pruned));
        HR_CHECK(hr_watch_poll(watch, &any_open));
        if (!any_open) return HR_OK;
        HR_CHECK(hr_newton_direct(watch, climbers));
        HR_CHECK(hr_newton_search(watch, climbers));
        HR_CHECK(move(watch, climbers));
    }
}

hr_status hr_solve_newton(hr_linear_watch *watch) {
    hr_linear_batch *batch = watch->batch;
    hr_climber *climbers = NULL;
    HR_CHECK(HR_ALLOC(batch->ctx, &climbers, batch->n_problems));
    for (int64_t p = 0; p < batch->n_problems; p++)
        climbers[p] = (hr_climber){.loss_softness = first_softness(batch, p),
                                   .penalty_softness = FIRST_PENALTY_SOFTNESS,
                                   .damping = FIRST_DAMPING};
    const hr_status status = climb(watch, climbers);
    hr_free(batch->ctx, climbers);
    return status;
}
