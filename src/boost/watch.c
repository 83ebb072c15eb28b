/* When the held-out loss has stopped falling. */
#include "boost/watch.h"

#include "boost/boost.h"
#include "core/memory.h"

/* The patience is as many rounds as make this many whole steps. */
static const double PATIENT_STEPS = 3.0;

/* A gain is worth having if it is this share of the loss, or of all gains so far if that is less,
 * as with a loss that has an offset. Neither counts as less than a share of the first loss. */
static const double WORTHWHILE = 1e-3, NEGLIGIBLE = 1e-4;

/* In working units a row's loss starts at about 1. Far more on average is an offset or the part of
 * outliers, which a robust loss never wins back, and against which every gain would be negligible.
 */
static const double MOST_FIRST_LOSS = 16.0;

static double size_of_first(const hr_boost_setup *setup, double loss) {
    if (loss == 0.0) return 1.0;
    if (setup->plan.loss == HR_LOSS_LOG || setup->plan.loss == HR_LOSS_SQUARED) return fabs(loss);
    return fmin(fabs(loss), MOST_FIRST_LOSS * setup->held_weight);
}

hr_status hr_watch_new(hr_context *ctx, const hr_boost_setup *setup, hr_watch *watch) {
    const hr_option_value *patience = &setup->values[HR_BOOST_N_ITER_NO_CHANGE];
    const double n_rounds =
        patience->word == HR_NO_WORD ? patience->number : round(PATIENT_STEPS / setup->plan.step);
    *watch = (hr_watch){.setup = setup, .patience = (int64_t)n_rounds};
    return HR_ALLOC(ctx, &watch->first_losses, setup->plan.n_outputs);
}

void hr_watch_clear(hr_context *ctx, hr_watch *watch) {
    hr_free(ctx, watch->first_losses);
    hr_free(ctx, watch->curve);
    *watch = (hr_watch){0};
}

hr_status hr_watch_note(hr_context *ctx, hr_watch *watch, const double *losses) {
    const hr_boost_setup *setup = watch->setup;
    const int64_t round = watch->n_points;
    if (round == watch->capacity) {
        HR_CHECK(HR_RESIZE(ctx, &watch->curve, 2 * round + 64));
        watch->capacity = 2 * round + 64;
    }
    double mean = 0.0;
    double figure = 0.0;
    for (int32_t o = 0; o < setup->plan.n_outputs; o++) {
        if (round == 0) watch->first_losses[o] = size_of_first(setup, losses[o]);
        mean += losses[o] / setup->held_weight * setup->units[o].loss / setup->plan.n_outputs;
        figure += losses[o] / watch->first_losses[o];
    }
    watch->curve[watch->n_points++] = mean;
    if (round == 0) watch->first = watch->least = watch->milestone = figure;
    if (figure < watch->least) {
        watch->least = figure;
        watch->best_round = round;
    }
    const double size = fmin(fabs(watch->milestone), watch->first - watch->milestone);
    if (figure < watch->milestone - WORTHWHILE * fmax(size, NEGLIGIBLE)) {
        watch->milestone = figure;
        watch->milestone_round = round;
    }
    return HR_OK;
}
