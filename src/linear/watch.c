/* The gap is Fenchel and Young's, for the dual point that the loss's slopes make. With an L2
 * penalty on every weight it is a proof. A pure L1 penalty or a free weight needs an estimate. */
#include "linear/watch.h"

#include "core/ranks.h"

/* See size_of(). Without any penalty, classes that can be separated have no least objective. */
static const double LEAST_SHARE = 1e-6, SEPARATED_SHARE = 1e-2;

/* The least curvature that a free weight is taken to have, as a share of its scale. Columns far
 * from 0 have very little along their differences. */
static const double INTERCEPT_CURVATURE = 1e-6, FREE_CURVATURE = 1e-14;

/* A gap that falls to this share of its least is a gain. */
static const double GAINFUL = 0.9;

/* What a gap is a share of. With a free weight the least objective may be 0, so this is at least a
 * tiny part of that of zero weights. For one class that is 0 too, and the scale stands in. */
static double size_of(const hr_linear_watch *watch, int64_t problem, double objective) {
    const hr_linear_setup *setup = watch->batch->setup;
    const hr_linear_problem *own = &watch->batch->each[problem];
    if (watch->is_rough) return fmax(objective, own->mass);
    if (setup->kind == HR_ONE_CLASS_LOSS)
        return fmax(fabs(objective),
                    LEAST_SHARE * pow(setup->values[HR_LINEAR_NU].number, 2.0) * own->scale);
    if (!hr_is_free(setup->penalties[1])) return objective;
    if (hr_is_free(setup->penalties[0]) && setup->training->classes)
        return fmax(objective, SEPARATED_SHARE * own->mass);
    const double unit = setup->kind == HR_SQUARED_INSENSITIVE ? setup->target_size : 1.0;
    const double first = own->mass * setup->target_size * unit;
    return fmax(objective, LEAST_SHARE * LEAST_SHARE * first);
}

hr_status hr_watch_record(hr_linear_watch *watch, int64_t problem, double objective, double gap) {
    hr_linear_problem *own = &watch->batch->each[problem];
    hr_record *record = &watch->records[problem];
    const double resolution = watch->batch->dtype == HR_F32 ? 1e-7 : 1e-14;
    if (!isfinite(objective) || isnan(gap)) return HR_ERR_NUMERIC;
    if (!hr_is_open(watch, problem)) return HR_OK;
    const double size = size_of(watch, problem, objective);
    own->objective = objective;
    /* An objective that is all but 0 is all but the least, except for one class. */
    if (objective >= 0.0 && objective <= watch->tol * size &&
        watch->batch->setup->kind != HR_ONE_CLASS_LOSS)
        gap = fmin(gap, objective);
    const double remembered = objective - record->bound + resolution * size;
    own->gap = hr_over(fmax(remembered >= 0.0 ? fmin(gap, remembered) : gap, 0.0), size);
    const double bound = objective - gap - resolution * fabs(objective);
    if (watch->batch->plan.penalties[1].l2 > 0.0 || gap <= watch->tol * size) {
        if (bound > record->bound + resolution * size) record->last_gain = own->n_iter;
        record->bound = fmax(record->bound, bound);
    }
    if (objective < record->least_objective - resolution * size) {
        record->least_objective = objective;
        record->last_gain = own->n_iter;
    }
    if (own->gap < GAINFUL * record->least_gap) {
        record->least_gap = own->gap;
        record->last_gain = own->n_iter;
    }
    return HR_OK;
}

/* The dual point must have no slope along a free intercept. Taking that out moves the gradient of
 * the columns by the slope times a mean row, which is no longer than this. */
static double row_length(const hr_linear_batch *batch, int64_t problem) {
    const hr_linear_problem *own = &batch->each[problem];
    return sqrt(hr_over(own->scale / batch->plan.loss.span, own->mass));
}

/* From the sums of HR_MEASURE. Where the gradient exceeds an L1 penalty, the dual point must shrink
 * by that share. This costs about the share of the penalty, and its square of the loss. */
static double gap_of_weights(const hr_linear_batch *batch, int64_t problem, double loss) {
    const double gap = fmax(hr_batch_sum(batch, problem, 1), 0.0);
    const double excess = sqrt(hr_batch_sum(batch, problem, 2));
    const double l2 = batch->each[problem].rho * batch->plan.penalties[0].l2;
    if (l2 > 0.0) return pow(sqrt(gap) + excess / sqrt(2.0 * l2), 2.0);
    const double share = excess / batch->each[problem].rho;
    return gap + 2.0 * excess * sqrt(hr_batch_sum(batch, problem, 3)) + share * share * loss;
}

hr_status hr_watch_measure(hr_linear_watch *watch) {
    hr_linear_batch *batch = watch->batch;
    const bool is_held = !hr_is_free(batch->plan.penalties[0]);
    HR_CHECK(hr_batch_run(
        batch,
        (hr_pass){.from = HR_WEIGHTS, .scores = HR_SCORES, .step = HR_SLOPES, .to = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        watch->records[p].known_part = hr_batch_sum(batch, p, 0);
        watch->records[p].row_gap = hr_batch_sum(batch, p, 1);
        hr_batch_tell(batch, p,
                      is_held ? (hr_knobs){.a = row_length(batch, p), .b = INTERCEPT_CURVATURE}
                              : (hr_knobs){.b = FREE_CURVATURE});
    }
    HR_CHECK(hr_batch_step(batch, HR_MEASURE));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const double loss = watch->records[p].known_part;
        if (isnan(hr_batch_sum(batch, p, 1))) return HR_ERR_NUMERIC;
        HR_CHECK(hr_watch_record(watch, p, loss + hr_batch_sum(batch, p, 0),
                                 watch->records[p].row_gap + gap_of_weights(batch, p, loss)));
    }
    return HR_OK;
}

/* A problem gets one iteration even after the deadline, or if its first weights are within the
 * tolerance: with a tiny C, so are zeros, which predict nothing. */
void hr_watch_decide(hr_linear_watch *watch, int64_t problem, bool is_solved) {
    hr_linear_problem *own = &watch->batch->each[problem];
    if (!hr_is_open(watch, problem)) return;
    if (is_solved && (own->n_iter > 0 || own->gap == 0.0)) own->ending = HR_ENDED_CONVERGED;
    else if (own->n_iter >= watch->max_iter) own->ending = HR_ENDED_MAX_ITER;
    else if (own->n_iter > 0 && watch->is_late) own->ending = HR_ENDED_TIME_LIMIT;
    else if (own->n_iter - watch->records[problem].last_gain > watch->patience ||
             own->n_iter >= watch->stalling_iter)
        own->ending = HR_ENDED_STALLED;
    else own->n_iter++;
}

hr_status hr_watch_poll(hr_linear_watch *watch, bool *any_open) {
    hr_context *ctx = watch->batch->ctx;
    double widest = 0.0;
    *any_open = false;
    for (int64_t p = 0; p < watch->batch->n_problems; p++) {
        *any_open |= hr_is_open(watch, p);
        widest = fmax(widest, watch->records[p].least_gap);
    }
    hr_set_progress(ctx, "training", hr_clip(log(widest) / log(fmin(watch->tol, 0.5)), 0.0, 1.0));
    return hr_watch_tick(watch);
}

hr_status hr_watch_tick(hr_linear_watch *watch) {
    hr_context *ctx = watch->batch->ctx;
    HR_CHECK(hr_poll(ctx));
    return hr_ranks_are_late(ctx, hr_deadline(ctx), &watch->is_late);
}
