/* The part that each row plays: its weight, its fold, and the member that holds it out. */
#include "boost/boost.h"
#include "boost/setup.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/ranks.h"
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

/* Stores weights in the unit of the mean of those that are positive. */
static hr_status store_weights(hr_context *ctx, const double *given, int64_t n, float *weights,
                               double *mean) {
    int64_t n_positive = 0;
    for (int64_t row = 0; given && row < n; row++) n_positive += given[row] > 0.0;
    *mean = 1.0;
    if (given) {
        HR_CHECK(hr_ranks_add(ctx, &n_positive, 1));
        HR_CHECK(hr_ranks_mean(ctx, given, NULL, n, (double)n_positive, mean));
    }
    for (int64_t row = 0; row < n; row++) weights[row] = given ? (float)(given[row] / *mean) : 1.0F;
    return HR_OK;
}

static hr_status weigh(hr_context *ctx, const hr_boost_setup *setup, const hr_training *rows,
                       float *weights, double *unit) {
    const hr_option_value *by_class = &setup->values[HR_BOOST_CLASS_WEIGHT];
    double *given = NULL;
    hr_status status =
        hr_rows_weigh(ctx, setup->training, rows,
                      by_class->word == HR_BOOST_UNWEIGHTED ? NULL : by_class, &given);
    if (status == HR_OK)
        status = store_weights(ctx, given, rows->data->matrix.n_rows, weights, unit);
    hr_free(ctx, given);
    return status;
}

hr_status hr_boost_weigh_rows(hr_context *ctx, hr_boost_setup *setup) {
    const hr_training *training = setup->training;
    const hr_training *valid = training->valid;
    const int64_t n = setup->plan.n_training_rows;
    setup->weight_unit = 1.0;
    setup->n_weighted = setup->plan.n_all_rows;
    setup->total_weight = (double)setup->plan.n_all_rows;
    if (!training->data->weights && !(valid && valid->data->weights) &&
        setup->values[HR_BOOST_CLASS_WEIGHT].word == HR_BOOST_UNWEIGHTED)
        return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &setup->weights, setup->plan.n_rows));
    setup->plan.weights = setup->weights;
    double valid_unit = 1.0;
    HR_CHECK(weigh(ctx, setup, training, setup->weights, &setup->weight_unit));
    if (valid) HR_CHECK(weigh(ctx, setup, valid, setup->weights + n, &valid_unit));
    setup->n_weighted = 0;
    for (int64_t row = 0; row < n; row++) setup->n_weighted += setup->weights[row] > 0.0F;
    HR_CHECK(hr_ranks_add(ctx, &setup->n_weighted, 1));
    return hr_ranks_mean(ctx, NULL, setup->weights, n, 1.0, &setup->total_weight);
}

/* A random number that the rows of a group share. */
static double lot_of(const hr_boost_setup *setup, uint64_t key, int64_t row) {
    const hr_data *data = setup->training->data;
    return hr_random_unit(
        hr_random(key, data->groups ? data->groups[row] : setup->plan.first_row + row));
}

/* Deals the training rows out. `unfairness` is how far the worst member's part is from its due, as
 * a factor; that is infinite if it has no rows to hold, or none left to train on. */
static hr_status deal(hr_context *ctx, hr_boost_setup *setup, int number, double *unfairness) {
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
    HR_CHECK(hr_ranks_add(ctx, counts, n_members));
    *unfairness = 1.0;
    for (int member = 0; member < n_members; member++) {
        const double factor =
            (double)counts[member] / ((double)setup->n_weighted * setup->held_share);
        const bool is_useless = counts[member] == 0 || counts[member] == setup->n_weighted;
        *unfairness = fmax(*unfairness, is_useless ? INFINITY : fmax(factor, 1.0 / factor));
    }
    return HR_OK;
}

/* A few large groups can make a deal unfair. Sets `is_dealt` unless none will do. */
static hr_status deal_fairly(hr_context *ctx, hr_boost_setup *setup, bool *is_dealt) {
    int best = 0;
    double least = INFINITY;
    for (int number = 0; number < MAX_DEALS && least > 2.0; number++) {
        double unfairness = 0.0;
        HR_CHECK(deal(ctx, setup, number, &unfairness));
        if (unfairness < least) best = number;
        least = fmin(least, unfairness);
    }
    *is_dealt = isfinite(least);
    return least > 2.0 ? deal(ctx, setup, best, &least) : HR_OK;
}

static hr_status hold_out_training_rows(hr_context *ctx, hr_boost_setup *setup, bool *is_dealt) {
    hr_boost_plan *plan = &setup->plan;
    const int64_t n = setup->n_weighted;
    const int64_t n_searched = hr_max(1, (int64_t)plan->n_scores * plan->n_features);
    const int64_t n_wanted = hr_min(hr_ceil_div(ENSEMBLE_ROWS, n), ENSEMBLE_FEATURES / n_searched);
    const int32_t n_fewest = plan->n_members;
    if (setup->booster.n_members == 0)
        plan->n_members = (int32_t)hr_max(1, hr_min(HR_BOOST_FOLDS, n_wanted));
    const double share = plan->n_members == HR_BOOST_FOLDS
                             ? 1.0 / HR_BOOST_FOLDS
                             : fmax(LEAST_SHARE, fmin(USUAL_SHARE, ENOUGH_HELD_ROWS / (double)n));
    setup->held_share = fmin(hr_boost_inherit(setup, HR_HELD_SHARE, share), 1.0 / HR_BOOST_FOLDS);
    HR_CHECK(deal_fairly(ctx, setup, is_dealt));
    if (*is_dealt) return HR_OK;
    plan->n_members = n_fewest;
    HR_CHECK(deal_fairly(ctx, setup, is_dealt));
    if (*is_dealt) return HR_OK;
    hr_warn(ctx, HR_WARN_DATA,
            "the rows are in too few groups to hold any out, so nothing tells when to stop; give "
            "more groups, or an eval_set");
    return HR_OK;
}

/* The members take turns at the rows, or the groups, of eval_set. */
static void hold_out_valid_rows(hr_boost_setup *setup) {
    const hr_boost_plan *plan = &setup->plan;
    const hr_data *data = setup->training->valid->data;
    for (int64_t i = 0, row = plan->n_training_rows; row < plan->n_rows; i++, row++) {
        const uint64_t turn =
            data->groups ? data->groups[i] : setup->training->valid->first_row + i;
        setup->holders[row] =
            (uint8_t)(hr_boost_weight(setup, row) > 0.0 ? turn % plan->n_members : HR_NO_MEMBER);
    }
}

static hr_status weigh_held_rows(hr_context *ctx, hr_boost_setup *setup) {
    float *weights = NULL;
    for (int64_t row = 0; row < setup->plan.n_rows; row++)
        setup->n_own_held += setup->holders[row] != HR_NO_MEMBER;
    setup->n_held = setup->n_own_held;
    HR_CHECK(hr_ranks_add(ctx, &setup->n_held, 1));
    setup->held_weight = (double)setup->n_held;
    if (!setup->weights) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &weights, setup->n_own_held));
    for (int64_t row = 0, n = 0; row < setup->plan.n_rows; row++)
        if (setup->holders[row] != HR_NO_MEMBER) weights[n++] = setup->weights[row];
    const hr_status status =
        hr_ranks_mean(ctx, NULL, weights, setup->n_own_held, 1.0, &setup->held_weight);
    hr_free(ctx, weights);
    return status;
}

hr_status hr_boost_hold_out(hr_context *ctx, hr_boost_setup *setup) {
    hr_boost_plan *plan = &setup->plan;
    const int64_t n = plan->n_training_rows;
    HR_CHECK(HR_ALLOC(ctx, &setup->holders, plan->n_rows));
    HR_CHECK(HR_ALLOC(ctx, &setup->folds, n));
    plan->holders = setup->holders;
    plan->folds = setup->folds;
    plan->n_members = (int32_t)hr_max(1, setup->booster.n_members);
    bool is_dealt = false;
    if (setup->training->valid) hold_out_valid_rows(setup);
    else if (setup->values[HR_BOOST_EARLY_STOPPING].number != 0.0 &&
             setup->n_weighted >= LEAST_ROWS)
        HR_CHECK(hold_out_training_rows(ctx, setup, &is_dealt));
    if (!is_dealt) {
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

    const uint64_t key = hr_random(setup->seed, HR_STREAM_FOLDS);
#pragma omp parallel for num_threads(hr_threads_for(ctx, n))
    for (int64_t row = 0; row < n; row++)
        setup->folds[row] = (uint8_t)(lot_of(setup, key, row) * HR_BOOST_FOLDS);
    return weigh_held_rows(ctx, setup);
}
