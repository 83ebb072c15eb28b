/* The part that each row plays: its weight, its fold, and the member that holds it out. */
#include "boost/boost.h"
#include "boost/setup.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "data/row_weights.h"

enum {
    /* Members are added until they have this many rows between them, or this much to search. */
    ENSEMBLE_ROWS = 60000,
    ENSEMBLE_FEATURES = 1 << 14,

    ENOUGH_HELD_ROWS = 1 << 14,
    LEAST_ROWS = 40, /* Fewer are all needed for training. */
    MAX_DEALS = 64
};

static const double LEAST_SHARE = 0.025, USUAL_SHARE = 0.1;

/* Stores one source's weights, in the unit of the training rows' mean. */
static hr_status weigh(hr_context *ctx, hr_boost_setup *setup, const hr_training *rows,
                       float *weights) {
    const hr_option_value *by_class = &setup->values[HR_BOOST_CLASS_WEIGHT];
    const int64_t n = rows->data->matrix.n_rows;
    double *given = NULL;
    const hr_status status =
        hr_rows_weigh(ctx, setup->training, rows,
                      by_class->word == HR_BOOST_UNWEIGHTED ? NULL : by_class, &given);
    double mean = 1.0;
    int64_t n_positive = 0;
    for (int64_t row = 0; status == HR_OK && given && row < n; row++)
        if (given[row] > 0.0 && n_positive++ == 0) mean = given[row];
        else if (given[row] > 0.0) mean += (given[row] - mean) / (double)n_positive;
    for (int64_t row = 0; status == HR_OK && row < n; row++)
        weights[row] = given ? (float)(given[row] / mean) : 1.0F;
    if (rows == setup->training) setup->weight_unit = mean;
    hr_free(ctx, given);
    return status;
}

hr_status hr_boost_weigh_rows(hr_context *ctx, hr_boost_setup *setup) {
    const hr_training *training = setup->training;
    const hr_training *valid = training->valid;
    setup->weight_unit = 1.0;
    if (!training->data->weights && !(valid && valid->data->weights) &&
        setup->values[HR_BOOST_CLASS_WEIGHT].word == HR_BOOST_UNWEIGHTED)
        return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &setup->weights, setup->plan.n_rows));
    setup->plan.weights = setup->weights;
    HR_CHECK(weigh(ctx, setup, training, setup->weights));
    return valid ? weigh(ctx, setup, valid, setup->weights + setup->plan.n_training_rows) : HR_OK;
}

/* A random number that the rows of a group share. */
static double lot_of(const hr_boost_setup *setup, uint64_t key, int64_t row) {
    const hr_data *data = setup->training->data;
    return hr_random_unit(hr_random(key, data->groups ? data->groups[row] : data->first_row + row));
}

/* Deals the training rows out. Returns how far the worst member's part is from its due, as a
 * factor; that is infinite if it has no rows to hold, or none left to train on. */
static double deal(hr_context *ctx, hr_boost_setup *setup, int number) {
    const uint64_t key = hr_random(hr_random(setup->seed, HR_STREAM_HOLDING), number);
    const int64_t n = setup->plan.n_training_rows;
    const int n_members = setup->plan.n_members;
    int64_t counts[HR_BOOST_FOLDS + 1] = {0};
#pragma omp parallel for num_threads(hr_threads_for(ctx, n)) reduction(+ : counts)
    for (int64_t row = 0; row < n; row++) {
        const int member = (int)fmin(lot_of(setup, key, row) / setup->held_share, n_members);
        const bool counted = hr_boost_weight(setup, row) > 0.0;
        setup->holders[row] = counted && member < n_members ? (uint8_t)member : HR_NO_MEMBER;
        counts[member] += counted;
    }
    int64_t all = 0;
    for (int member = 0; member <= n_members; member++) all += counts[member];
    double worst = 1.0;
    for (int member = 0; member < n_members; member++) {
        if (counts[member] == 0 || counts[member] == all) return INFINITY;
        const double factor = (double)counts[member] / ((double)all * setup->held_share);
        worst = fmax(worst, fmax(factor, 1.0 / factor));
    }
    return worst;
}

/* A few large groups can make a deal unfair. Returns false if none will do. */
static bool deal_fairly(hr_context *ctx, hr_boost_setup *setup) {
    int best = 0;
    double least = INFINITY;
    for (int number = 0; number < MAX_DEALS; number++) {
        const double factor = deal(ctx, setup, number);
        if (factor <= 2.0) return true;
        if (factor < least) best = number;
        least = fmin(least, factor);
    }
    return isfinite(deal(ctx, setup, best));
}

static bool hold_out_training_rows(hr_context *ctx, hr_boost_setup *setup) {
    hr_boost_plan *plan = &setup->plan;
    int64_t n = 0;
    for (int64_t row = 0; row < plan->n_training_rows; row++)
        n += hr_boost_weight(setup, row) > 0.0;
    if (n < LEAST_ROWS) return false;

    const int64_t n_searched = hr_max(1, (int64_t)plan->n_scores * plan->n_features);
    const int64_t n_wanted = hr_min(hr_ceil_div(ENSEMBLE_ROWS, n), ENSEMBLE_FEATURES / n_searched);
    const int32_t n_fewest = plan->n_members;
    if (setup->booster.n_members == 0)
        plan->n_members = (int32_t)hr_max(1, hr_min(HR_BOOST_FOLDS, n_wanted));
    const double share = plan->n_members == HR_BOOST_FOLDS
                             ? 1.0 / HR_BOOST_FOLDS
                             : fmax(LEAST_SHARE, fmin(USUAL_SHARE, ENOUGH_HELD_ROWS / (double)n));
    setup->held_share = fmin(hr_boost_inherit(setup, HR_HELD_SHARE, share), 1.0 / HR_BOOST_FOLDS);
    if (deal_fairly(ctx, setup)) return true;
    plan->n_members = n_fewest;
    if (deal_fairly(ctx, setup)) return true;
    hr_warn(ctx, HR_WARN_DATA,
            "the rows are in too few groups to hold any out, so nothing tells when to stop; give "
            "more groups, or an eval_set");
    return false;
}

hr_status hr_boost_hold_out(hr_context *ctx, hr_boost_setup *setup) {
    hr_boost_plan *plan = &setup->plan;
    const int64_t n = plan->n_training_rows;
    HR_CHECK(HR_ALLOC(ctx, &setup->holders, plan->n_rows));
    HR_CHECK(HR_ALLOC(ctx, &setup->folds, n));
    plan->holders = setup->holders;
    plan->folds = setup->folds;
    plan->n_members = (int32_t)hr_max(1, setup->booster.n_members);
    if (setup->training->valid || setup->values[HR_BOOST_EARLY_STOPPING].number == 0.0 ||
        !hold_out_training_rows(ctx, setup)) {
        setup->held_share = 0.0;
        memset(setup->holders, HR_NO_MEMBER, n);
    }
    setup->booster.n_members = plan->n_members;
    if (setup->held_share > 0.0 && setup->values[HR_BOOST_WARM_START].model &&
        hr_boost_inherit(setup, HR_HELD_SHARE, 0.0) == 0.0)
        hr_warn(ctx, HR_WARN_DATA,
                "the booster of warm_start held no training rows out, so this fit may stop and "
                "calibrate on rows that its trees have learned, and be overconfident; give an "
                "eval_set");

    const int64_t *groups = setup->training->valid ? setup->training->valid->data->groups : NULL;
    for (int64_t row = n; row < plan->n_rows; row++) {
        const uint64_t turn = groups ? groups[row - n] : row;
        setup->holders[row] =
            (uint8_t)(hr_boost_weight(setup, row) > 0.0 ? turn % plan->n_members : HR_NO_MEMBER);
    }
    for (int64_t row = 0; row < plan->n_rows; row++) {
        if (setup->holders[row] == HR_NO_MEMBER) continue;
        setup->n_held++;
        setup->held_weight += hr_boost_weight(setup, row);
    }
    const uint64_t key = hr_random(setup->seed, HR_STREAM_FOLDS);
#pragma omp parallel for num_threads(hr_threads_for(ctx, n))
    for (int64_t row = 0; row < n; row++)
        setup->folds[row] = (uint8_t)(lot_of(setup, key, row) * HR_BOOST_FOLDS);
    return HR_OK;
}
