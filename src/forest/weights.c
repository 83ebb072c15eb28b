/* The weights of rows and classes, as chances of being drawn or as whole numbers. */
#include "core/context.h"
#include "core/memory.h"
#include "data/row_weights.h"
#include "forest/draw.h"
#include "forest/forest.h"
#include "forest/setup.h"

/* Scaled weights sum to less than 2 to these powers, before each is rounded. */
enum { WEIGHT_BITS = 30, CHANCE_BITS = 62 };

/* A sum of weights that cannot overflow: `scaled` times 2 to the power `exponent`. */
typedef struct total {
    double scaled;
    int exponent;
    bool whole, even; /* Whether all the weights are whole numbers, and all the same. */
} total;

static total sum_weights(const double *weights, int64_t n) {
    total t = {.whole = true, .even = true};
    double largest = 0.0;
    for (int64_t i = 0; i < n; i++) {
        largest = weights[i] > largest ? weights[i] : largest;
        t.whole &= weights[i] == trunc(weights[i]);
        t.even &= weights[i] == weights[0];
    }
    frexp(largest, &t.exponent);
    for (int64_t i = 0; i < n; i++) t.scaled += ldexp(weights[i], -t.exponent);
    int carry = 0;
    t.scaled = frexp(t.scaled, &carry);
    t.exponent += carry;
    return t;
}

/* A weight times a power of two, as the nearest whole number that is 0 only if the weight is. */
static int64_t in_fixed_point(double weight, int shift) {
    return weight == 0.0 ? 0 : hr_max(1, llrint(ldexp(weight, shift)));
}

static hr_status set_draws(hr_context *ctx, const hr_option_value *option, total t,
                           hr_forest_setup *setup) {
    hr_forest_plan *plan = &setup->plan;
    const int64_t n_rows = plan->matrix->n_rows;
    double n_draws = option->word == HR_NO_WORD ? option->number : (double)n_rows;
    if (option->is_share) n_draws = fmax(1.0, floor(ldexp(option->number * t.scaled, t.exponent)));
    if (n_draws > HR_FOREST_MAX_ROWS)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "max_samples asks for %g draws, and a tree takes at most %d", n_draws,
                       HR_FOREST_MAX_ROWS);
    if (option->is_share && setup->row_weights &&
        n_draws < fmin(10.0, option->number * (double)n_rows - 1))
        hr_warn(ctx, HR_WARN_DATA,
                "max_samples is a share of the total weight, so each tree draws only %g of %" PRId64
                " rows; give it as a count",
                n_draws, n_rows);
    setup->most_weight = plan->n_draws = (int64_t)n_draws;
    if (plan->balance_draws) plan->cover_unit = n_draws / HR_BALANCED_WEIGHT;
    if (t.even) return HR_OK;

    HR_CHECK(HR_ALLOC(ctx, &setup->chances, n_rows));
    uint64_t sum = 0;
    for (int64_t row = 0; row < n_rows; row++)
        setup->chances[row] = sum +=
            (uint64_t)in_fixed_point(setup->row_weights[row], CHANCE_BITS - t.exponent);
    plan->chances = setup->chances;
    return HR_OK;
}

static hr_status set_weights(hr_context *ctx, total t, hr_forest_setup *setup) {
    enum { MOST_COVER_EXPONENT = 90 }; /* Covers are floats. */
    hr_forest_plan *plan = &setup->plan;
    setup->most_weight = plan->matrix->n_rows;
    if (!setup->row_weights) return HR_OK;

    /* Whole weights stay as they are, and so act exactly as repeated rows do. */
    const int shift = t.whole && t.exponent <= WEIGHT_BITS ? 0 : WEIGHT_BITS - t.exponent;
    plan->cover_unit =
        ldexp(1.0, (int)hr_max(-MOST_COVER_EXPONENT, hr_min(-shift, MOST_COVER_EXPONENT)));
    HR_CHECK(HR_ALLOC(ctx, &setup->weights, plan->matrix->n_rows));
    setup->most_weight = 0;
    for (int64_t row = 0; row < plan->matrix->n_rows; row++)
        setup->most_weight += setup->weights[row] =
            (int32_t)in_fixed_point(setup->row_weights[row], shift);
    plan->weights = setup->weights;
    return HR_OK;
}

hr_status hr_forest_weigh_rows(hr_context *ctx, const hr_training *training,
                               hr_forest_setup *setup) {
    const hr_option_value *values = training->options->values;
    const hr_option_value *option = &values[HR_FOREST_BOOTSTRAP];
    hr_forest_plan *plan = &setup->plan;
    const bool bootstrap = option->word == HR_NO_WORD ? option->number != 0.0 : !plan->random_cuts;
    if (!bootstrap && values[HR_FOREST_MAX_SAMPLES].word == HR_NO_WORD)
        return hr_fail(ctx, HR_ERR_OPTION, "max_samples needs bootstrap to be true");
    if (!bootstrap && values[HR_FOREST_OOB_SCORE].number != 0.0)
        return hr_fail(ctx, HR_ERR_OPTION, "oob_score needs bootstrap to be true");
    plan->cover_unit = 1.0;
    plan->balance_draws = bootstrap && plan->n_outputs == 1 &&
                          values[HR_FOREST_CLASS_WEIGHT].word == HR_CLASSES_BALANCED_SUBSAMPLE;

    const hr_option_value *by_class = &values[HR_FOREST_CLASS_WEIGHT];
    if (plan->balance_draws || by_class->word == HR_CLASSES_UNWEIGHTED) by_class = NULL;
    HR_CHECK(hr_rows_weigh(ctx, training, training, by_class, &setup->row_weights));
    total t = {.scaled = (double)plan->matrix->n_rows, .even = true};
    if (setup->row_weights) t = sum_weights(setup->row_weights, plan->matrix->n_rows);
    return bootstrap ? set_draws(ctx, &values[HR_FOREST_MAX_SAMPLES], t, setup)
                     : set_weights(ctx, t, setup);
}
