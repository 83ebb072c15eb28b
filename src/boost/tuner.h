/* What takes the place of tuning: the rules of each round's trees, from how the last ones did. */
#pragma once

#include "boost/lane.h"
#include "boost/setup.h"

/* What a lane's last tree gained, in the units of its drawn rows. */
typedef struct hr_yield {
    double all;
    double marginal; /* By splits of under twice the price. */
} hr_yield;

typedef struct hr_tuner {
    const hr_boost_setup *setup;
    double caution;      /* The least price of a split, in dispersions. */
    double *price_share; /* For each lane, of all that its rows could gain. */
    double n_rows;       /* That a member trains on. */
} hr_tuner;

#define HR_CAUTION "report/caution"

/* The caller frees price_share, also on failure. */
hr_status hr_tuner_new(hr_context *ctx, const hr_boost_setup *setup, hr_tuner *tuner);

/* In the order of a round. Each sets up what the back end's next operation reads and adds to. */
void hr_tune_tally(hr_boost_lane *lane);
void hr_tune_draw(const hr_tuner *tuner, uint64_t key, hr_boost_lane *lane);
void hr_tune_rule(const hr_tuner *tuner, int32_t number, hr_boost_lane *lane);

/* Learns from a round. */
void hr_tuner_review(hr_tuner *tuner, const hr_boost_lane *lanes, const hr_yield *yields);

/* The working loss that a unit of a lane's gain stands for. */
static inline double hr_gain_unit(const hr_boost_lane *lane) {
    const double g_scale = lane->draw.scale.g;
    return lane->draw.scale.h / (g_scale * g_scale);
}
