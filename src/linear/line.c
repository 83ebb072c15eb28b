/* The line search: Newton's method on the slope, within a bracket. It reads only sheets, and never
 * compares two objectives, whose difference rounding would swamp. */
#include "core/memory.h"
#include "linear/newton.h"

/* A step is good if the slope there is within this share of that at the start. Past the least, that
 * must also seem to be within the second share of the step: a gentle slope may have risen for
 * long. */
static const double FLAT = 0.05, NEAR = 0.2;

/* Along a direction that changes nothing, rounding may leave a slope that never ends. */
static const double LONGEST_STEP = 32.0;

enum { MAX_PROBES = 40 };

typedef struct bracket {
    double low, high;
    double slope, curvature; /* At the step. */
} bracket;

static hr_status probe(hr_linear_batch *batch, const hr_climber *climbers, hr_step step,
                       bracket *brackets) {
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_climber *c = &climbers[p];
        const double softness = step == HR_PROBE ? c->loss_softness : c->penalty_softness;
        hr_batch_tell(batch, p, (hr_knobs){.a = c->t, .softness = softness});
    }
    HR_CHECK(hr_batch_step(batch, step));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        brackets[p].slope += hr_batch_sum(batch, p, 0);
        brackets[p].curvature += hr_batch_sum(batch, p, 1);
    }
    return HR_OK;
}

static void narrow(hr_climber *c, bracket *b) {
    const bool is_good =
        fabs(b->slope) <= -FLAT * c->slope && b->slope <= NEAR * c->t * b->curvature;
    c->is_busy &= !is_good && !(b->slope < 0.0 && c->t >= LONGEST_STEP);
    if (!c->is_busy) return;
    if (b->slope < 0.0) b->low = c->t;
    else b->high = c->t;
    const double guess = c->t - b->slope / b->curvature;
    const double high = fmin(b->high, 4.0 * c->t);
    const double middle = b->low > 0.0 ? sqrt(b->low * high) : 0.25 * high;
    c->t = guess > b->low && guess < high ? guess : middle;
}

static hr_status search(hr_linear_batch *batch, hr_climber *climbers, bracket *brackets) {
    bool any_busy = true;
    HR_CHECK(hr_batch_run(batch, (hr_pass){.from = HR_DIRECTION, .scores = HR_SHIFTS}));
    for (int n_probes = 0; any_busy && n_probes < MAX_PROBES; n_probes++) {
        HR_CHECK(probe(batch, climbers, HR_PROBE, brackets));
        HR_CHECK(probe(batch, climbers, HR_PROBE_PENALTY, brackets));
        any_busy = false;
        for (int64_t p = 0; p < batch->n_problems; p++) {
            narrow(&climbers[p], &brackets[p]);
            brackets[p].slope = brackets[p].curvature = 0.0;
            any_busy |= climbers[p].is_busy;
        }
    }
    for (int64_t p = 0; p < batch->n_problems; p++)
        if (climbers[p].is_busy) climbers[p].t = brackets[p].low;
    return HR_OK;
}

hr_status hr_newton_search(hr_linear_watch *watch, hr_climber *climbers) {
    hr_linear_batch *batch = watch->batch;
    bracket *brackets = NULL;
    HR_CHECK(HR_ALLOC(batch->ctx, &brackets, batch->n_problems));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        brackets[p] = (bracket){.high = INFINITY};
        climbers[p].is_busy = climbers[p].slope < 0.0;
        climbers[p].t = climbers[p].is_busy;
    }
    const hr_status status = search(batch, climbers, brackets);
    hr_free(batch->ctx, brackets);
    return status;
}
