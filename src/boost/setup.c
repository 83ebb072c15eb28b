/* Reading boosting's options and data into its plan. */
#include "boost/setup.h"

#include "boost/boost.h"
#include "boost/purpose.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/limits.h"

enum {
    MAX_SCORES = 1 << 20,
    MAX_LEAVES = 8192,

    /* What a wave sends among the ranks, within bounds on its nodes. */
    WAVE_CELLS = 1 << 20,
    LEAST_WAVE = 4,
    MOST_WAVE = 256
};

double hr_boost_inherit(const hr_boost_setup *setup, const char *name, double absent) {
    const hr_model *earlier = setup->values[HR_BOOST_WARM_START].model;
    const hr_array *array = earlier ? hr_arrays_find(hr_model_arrays(earlier), name) : NULL;
    if (!array || array->dtype != HR_F64 || array->n_values != 1) return absent;
    const double value = *(const double *)array->values;
    return value > 0.0 && isfinite(value) ? value : absent;
}

hr_status hr_boost_blame(hr_context *ctx, const hr_boost_setup *setup, const hr_training *source,
                         hr_status status) {
    if (source == setup->training || (status != HR_ERR_DATA && status != HR_ERR_NUMERIC))
        return status;
    return hr_fail(ctx, status, "eval_set: %s", hr_context_message(ctx));
}

static hr_boost_plan begin_plan(const hr_boost_setup *setup) {
    const hr_training *training = setup->training;
    const hr_matrix *matrix = &training->data->matrix;
    const hr_matrix *valid = training->valid ? &training->valid->data->matrix : NULL;
    const hr_loss_kind loss = setup->booster.loss;
    const double power = loss == HR_LOSS_TWEEDIE ? setup->values[HR_BOOST_POWER].number
                                                 : 1.0 + (loss == HR_LOSS_GAMMA);
    return (hr_boost_plan){.matrices = {matrix, valid},
                           .n_rows = matrix->n_rows + (valid ? valid->n_rows : 0),
                           .n_training_rows = matrix->n_rows,
                           .n_all_rows = matrix->n_rows,
                           .first_row = training->first_row,
                           .n_scores = (int32_t)setup->booster.trees.n_outputs,
                           .n_outputs = (int32_t)training->n_outputs,
                           .loss = loss,
                           .quantile = loss == HR_LOSS_ABSOLUTE
                                           ? 0.5F
                                           : (float)setup->values[HR_BOOST_QUANTILE].number,
                           .power = (float)power,
                           .step = (float)hr_exp(-M_LN10 * setup->values[HR_BOOST_BUDGET].number)};
}

/* The rows of an eval_set count, and so do those of other ranks. */
static hr_status check_size(hr_context *ctx, const hr_boost_setup *setup) {
    const char *noun = hr_boost_learner.noun;
    const int64_t n_rows = hr_max(setup->plan.n_rows, setup->plan.n_all_rows);
    HR_CHECK(hr_check_count(ctx, noun, "rows", n_rows, hr_boost_learner.most_rows));
    HR_CHECK(hr_check_count(ctx, noun, "classes or outputs", setup->booster.trees.n_outputs,
                            MAX_SCORES));
    return hr_check_count(ctx, noun, "members", setup->booster.n_members, HR_BOOST_FOLDS);
}

hr_status hr_boost_set_up(hr_context *ctx, const hr_training *training, const hr_arrays *arrays,
                          hr_boost_setup *setup) {
    const hr_option_value *values = training->options->values;
    const hr_model *earlier = values[HR_BOOST_WARM_START].model;
    hr_boost_plan *plan = &setup->plan;
    hr_loss_kind loss = HR_LOSS_AUTO;
    HR_CHECK(hr_boost_loss(ctx, training, &loss));
    *setup = (hr_boost_setup){.training = training,
                              .values = values,
                              .seed = (uint64_t)values[HR_BOOST_SEED].number,
                              .booster = hr_booster_shape(training, loss)};
    if (earlier) HR_CHECK(hr_booster_start_from(ctx, earlier, arrays, &setup->booster));
    *plan = begin_plan(setup);
    HR_CHECK(hr_ranks_add(ctx, &plan->n_all_rows, 1));
    HR_CHECK(check_size(ctx, setup));

    HR_CHECK(hr_boost_weigh_rows(ctx, setup));
    HR_CHECK(hr_boost_find_features(ctx, setup));
    HR_CHECK(hr_boost_constrain(ctx, setup));
    HR_CHECK(hr_boost_hold_out(ctx, setup));
    const int64_t n_numbered = INT32_MAX / 2 / hr_count_lanes(plan);
    plan->max_leaves = (int32_t)hr_min(hr_min(MAX_LEAVES, n_numbered), plan->n_all_rows);
    if (hr_has_other_ranks(ctx))
        plan->shared_wave =
            (int32_t)hr_max(LEAST_WAVE, hr_min(MOST_WAVE, WAVE_CELLS / (1 + plan->n_cells)));
    return hr_boost_fix_targets(ctx, setup);
}

void hr_boost_setup_clear(hr_context *ctx, hr_boost_setup *setup) {
    void *arrays[] = {setup->units,  setup->base,   setup->outputs, setup->features,
                      setup->groups, setup->edges,  setup->targets, setup->weights,
                      setup->bases,  setup->scores, setup->holders, setup->folds};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    *setup = (hr_boost_setup){0};
}
