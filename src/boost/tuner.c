/* Two prices set the size of a tree, and a split must pay the higher.
 *
 * One keeps a tree's gain near a fixed share of all that its rows could gain. So trees are small
 * while a few splits explain much, and add no detail that later ones would have to undo.
 *
 * The other, the caution, keeps noise out. The held-out rows say how much of the gain of the
 * marginal splits is real, and the caution falls or rises until that is a fixed share. */
#include "boost/tuner.h"

#include <float.h>

#include "core/memory.h"

/* The first price: the share of the potential that a tree aims to gain, and that a split must gain
 * in the first round. */
static const double GAIN_SHARE = 0.1;
static const double FIRST_PRICE_SHARE = 0.02;

/* The second: the real share that it aims at, and how fast its logarithm moves in a whole step. */
static const double REAL_SHARE = 0.1;
static const double CAUTION_RATE = 3.0;
static const double FIRST_CAUTION = 10.0;
static const double BLIND_CAUTION = 4.0; /* For good, if nothing is held out. */
static const double LEAST_CAUTION = 0.1;
static const double MOST_CAUTION = 100.0;

/* Below this caution even the weakest splits are real, and the check would only lose some. */
static const double CHECKING_CAUTION = 1.0;

/* A leaf's value is drawn towards 0 as if by so many rows. */
static const double RIDGE_ROWS = 4.0;

/* The share of the rows that a tree draws falls as they become more than enough. */
static const double MOST_DRAWN = 0.6;
static const double LEAST_DRAWN = 0.3;
static const double ENOUGH_DRAWN = 1e5;

/* Fewer rows are all drawn, their splits are not checked, and their ridge is less. */
static const double FEW_ROWS = 200.0;

/* The tally of a round has room for slopes this many times those of the last. */
static const float TALLY_ROOM = 4.0F;

/* Smaller slopes count as this large when a scale is chosen, which could overflow otherwise. */
static const double LEAST_SLOPE = 0x1p-90;

static double clamp(double x, double low, double high) { return fmin(fmax(x, low), high); }

hr_status hr_tuner_new(hr_context *ctx, const hr_boost_setup *setup, hr_tuner *tuner) {
    const hr_boost_plan *plan = &setup->plan;
    const double n_rows = (double)setup->n_weighted;
    /* A split of a few rows gains at most a dispersion for each. */
    const double caution = fmin(setup->n_held ? FIRST_CAUTION : BLIND_CAUTION, n_rows / 20.0);
    *tuner = (hr_tuner){.setup = setup,
                        .caution = hr_boost_inherit(setup, HR_CAUTION, caution),
                        .n_rows = n_rows * (1.0 - setup->held_share)};
    HR_CHECK(HR_ALLOC(ctx, &tuner->price_share, hr_count_lanes(plan)));
    for (int32_t l = 0; l < hr_count_lanes(plan); l++) tuner->price_share[l] = FIRST_PRICE_SHARE;
    return HR_OK;
}

static float scale_for(double most, int n_bits) {
    return (float)(ldexp(1.0, n_bits) / fmax(most, LEAST_SLOPE));
}

void hr_tune_tally(hr_boost_lane *lane) {
    const hr_slopes most = {hr_bits_float(lane->tally.most_g), hr_bits_float(lane->tally.most_h)};
    *lane = (hr_boost_lane){.tally_scale = {scale_for(most.g, HR_TALLY_BITS) / TALLY_ROOM,
                                            scale_for(most.h, HR_TALLY_BITS) / TALLY_ROOM}};
}

/* Half of the chances go by g, and half by h. */
void hr_tune_draw(const hr_tuner *tuner, uint64_t key, hr_boost_lane *lane) {
    const hr_slope_tally tally = lane->tally;
    const double n = tuner->n_rows;
    const double n_wanted =
        fmax(n * clamp(ENOUGH_DRAWN / n, LEAST_DRAWN, MOST_DRAWN), FEW_ROWS * FEW_ROWS / n);
    const double per_g = 0.5 * n_wanted * lane->tally_scale.g / (double)hr_max(1, tally.sum_g);
    const double per_h = 0.5 * n_wanted * lane->tally_scale.h / (double)hr_max(1, tally.sum_h);
    lane->draw = (hr_draw){
        .key = key,
        .chance = {(float)fmin(per_g, FLT_MAX), (float)fmin(per_h, FLT_MAX)},
        .scale = {scale_for(fmax(hr_bits_float(tally.most_g), 1.0 / per_g), HR_SLOPE_BITS),
                  scale_for(fmax(hr_bits_float(tally.most_h), 1.0 / per_h), HR_SLOPE_BITS)}};
}

/* What a tree with a leaf for every row would gain, were their h alike. */
static double potential_of(const hr_boost_lane *lane) {
    return lane->rule.dispersion * (double)lane->drawn.n_rows;
}

/* Where a score is a logarithm, the loss is far from its parabola after a step of 1. */
static bool is_logarithmic(const hr_boost_setup *setup) {
    return setup->training->task != HR_TASK_REGRESS || hr_loss_is_exponential(setup->plan.loss);
}

void hr_tune_rule(const hr_tuner *tuner, int32_t number, hr_boost_lane *lane) {
    const hr_boost_plan *plan = &tuner->setup->plan;
    const double h = (double)hr_max(1, lane->drawn.h);
    const double squares = (double)lane->drawn.squares * HR_SQUARE_DIVISOR * HR_SQUARE_DIVISOR;
    hr_tree_rule *rule = &lane->rule;
    rule->ridge = RIDGE_ROWS * fmin(1.0, tuner->n_rows / FEW_ROWS) * h /
                  (double)hr_max(1, lane->drawn.n_rows);
    rule->dispersion = squares / h;
    rule->price =
        fmax(tuner->caution * rule->dispersion, tuner->price_share[number] * potential_of(lane));
    rule->value_unit = (double)plan->step * lane->draw.scale.h / lane->draw.scale.g;
    rule->most_ratio = is_logarithmic(tuner->setup) ? 1.0 / rule->value_unit : INFINITY;
    rule->checks = tuner->caution > CHECKING_CAUTION && tuner->n_rows >= FEW_ROWS;
}

void hr_tuner_review(hr_tuner *tuner, const hr_boost_lane *lanes, const hr_yield *yields) {
    const hr_boost_setup *setup = tuner->setup;
    const int32_t n_lanes = hr_count_lanes(&setup->plan);
    int32_t n_cautious = 0;
    double promised = 0.0;
    double kept = 0.0;
    for (int32_t l = 0; l < n_lanes; l++) {
        const hr_boost_lane *lane = &lanes[l];
        const double potential = potential_of(lane);
        n_cautious += lane->rule.price <= tuner->caution * lane->rule.dispersion;
        promised += yields[l].marginal * hr_gain_unit(lane) * setup->plan.step;
        kept += hr_total_value(lane->held_gain);
        if (potential > 0.0)
            tuner->price_share[l] = lane->rule.price / potential *
                                    clamp(yields[l].all / potential / GAIN_SHARE, 0.5, 2.0);
    }
    if (setup->n_held == 0 || 2 * n_cautious <= n_lanes) return;
    const double n_trained = tuner->n_rows * setup->plan.n_members;
    const double real = promised > 0.0 ? kept / setup->held_weight / (promised / n_trained) : 1.0;
    const double change = CAUTION_RATE * setup->plan.step * clamp(REAL_SHARE - real, -1.0, 1.0);
    tuner->caution = clamp(tuner->caution * hr_exp(change), LEAST_CAUTION, MOST_CAUTION);
}
