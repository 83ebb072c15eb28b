/* The gap is Fenchel and Young's, for the dual point that the loss's slopes make. With an L2
 * penalty on every weight it is a proof. A pure L1 penalty and a free weight each need an estimate.
 */
#include "linear/watch.h"

#include "core/context.h"

/* See size_of(). Without any penalty, classes that can be separated have no least objective. */
static const double LEAST_SHARE = 1e-6, SEPARATED_SHARE = 1e-2;

/* A gap that falls to this share of its least is a gain. */
static const double GAINFUL = 0.9;

/* What a gap is a share of. With a free weight the least objective may be 0, so this is at least a
 * tiny part of that of zero weights. For one class that is 0 too, and the scale stands in. */
static double size_of(const hr_linear_watch *watch, int64_t problem, double objective) {
    const hr_linear_setup *setup = watch->batch->setup;
    const hr_linear_problem *own = &watch->batch->each[problem];
    if (setup->kind == HR_ONE_CLASS_LOSS) return fmax(fabs(objective), LEAST_SHARE * own->scale);
    if (setup->penalties[1].l1 + setup->penalties[1].l2 > 0.0) return objective;
    if (setup->penalties[0].l1 + setup->penalties[0].l2 == 0.0 && setup->training->classes)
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
    own->gap = hr_over(fmax(fmin(gap, objective - record->bound + resolution * size), 0.0), size);
    const double bound = objective - gap - resolution * fabs(objective);
    if (bound > record->bound + resolution * size) record->last_gain = own->n_iter;
    record->bound = fmax(record->bound, bound);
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

hr_status hr_watch_measure(hr_linear_watch *watch) {
    hr_linear_batch *batch = watch->batch;
    HR_CHECK(hr_batch_run(
        batch,
        (hr_pass){.from = HR_WEIGHTS, .scores = HR_SCORES, .step = HR_SLOPES, .to = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        watch->records[p].known_part = hr_batch_sum(batch, p, 0);
        watch->records[p].row_gap = hr_batch_sum(batch, p, 1);
    }
    HR_CHECK(hr_batch_step(batch, HR_MEASURE));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_record *record = &watch->records[p];
        const double objective = record->known_part + hr_batch_sum(batch, p, 0);
        /* Where the gradient exceeds an L1 penalty, the dual point must shrink by that share. This
         * costs about the share of the penalty, and its square of the loss. */
        const double excess = sqrt(hr_batch_sum(batch, p, 2));
        const double share = excess / batch->each[p].rho;
        const double shrinking =
            2.0 * excess * sqrt(hr_batch_sum(batch, p, 3)) + share * share * record->known_part;
        HR_CHECK(hr_watch_record(watch, p, objective,
                                 record->row_gap + hr_batch_sum(batch, p, 1) + shrinking));
    }
    return HR_OK;
}

/* Even after the deadline a problem gets one iteration, so that the model is of some use. */
void hr_watch_decide(hr_linear_watch *watch, int64_t problem, bool is_solved) {
    hr_linear_problem *own = &watch->batch->each[problem];
    if (!hr_is_open(watch, problem)) return;
    if (is_solved) own->ending = HR_ENDED_CONVERGED;
    else if (own->n_iter >= watch->max_iter) own->ending = HR_ENDED_MAX_ITER;
    else if (own->n_iter > 0 && watch->is_late) own->ending = HR_ENDED_TIME_LIMIT;
    else if (own->n_iter - watch->records[problem].last_gain > watch->patience)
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
    return hr_is_past(ctx, hr_deadline(ctx), &watch->is_late);
}

hr_status hr_is_past(hr_context *ctx, double deadline, bool *is_past) {
    double n_late = hr_now() > deadline;
    if (isfinite(deadline)) HR_CHECK(hr_context_collective(ctx)->sum(ctx, &n_late, 1));
    *is_past = n_late > 0.0;
    return HR_OK;
}
