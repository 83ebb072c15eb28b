/* Reading a forest's options, with scikit-learn's meanings, into its plan. */
#include "forest/setup.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/limits.h"
#include "forest/forest.h"
#include "forest/score.h"
#include "tree/backend.h"
#include "tree/monotone.h"

/* What a word of the option `criterion` stands for. Friedman's criterion ranks cuts as squared
 * error does. */
static hr_criterion criterion_of(int word, bool classes) {
    switch (word) {
    case HR_CRITERION_GINI: return HR_GINI;
    case HR_CRITERION_ENTROPY:
    case HR_CRITERION_LOG_LOSS: return HR_ENTROPY;
    case HR_CRITERION_POISSON: return HR_POISSON;
    case HR_CRITERION_ABSOLUTE_ERROR: return HR_ABSOLUTE_ERROR;
    case HR_CRITERION_AUTO: return classes ? HR_GINI : HR_SQUARED_ERROR;
    default: return HR_SQUARED_ERROR;
    }
}

static bool is_for_classes(hr_criterion criterion) { return criterion <= HR_ENTROPY; }

hr_purpose hr_forest_purpose(const hr_options *options) {
    const int task = options->values[HR_FOREST_TASK].word;
    const int criterion = options->values[HR_FOREST_CRITERION].word;
    bool classes = task != HR_FOREST_REGRESS;
    if (task == HR_FOREST_INFER) classes = is_for_classes(criterion_of(criterion, true));
    return (hr_purpose){.task = classes ? HR_TASK_CLASSIFY : HR_TASK_REGRESS,
                        .open =
                            task == HR_FOREST_INFER && criterion == HR_CRITERION_AUTO &&
                            options->values[HR_FOREST_CLASS_WEIGHT].word == HR_CLASSES_UNWEIGHTED,
                        .earlier = options->values[HR_FOREST_WARM_START].model};
}

static hr_status check_task(hr_context *ctx, const hr_option_value *values,
                            const hr_forest_plan *plan) {
    const bool classes = plan->n_classes > 0;
    if (is_for_classes(plan->criterion) != classes)
        return hr_fail(ctx, HR_ERR_OPTION, "the criterion %s is not for %s, which takes %s",
                       values[HR_FOREST_CRITERION].text, classes ? "classification" : "regression",
                       classes ? "gini, entropy or log_loss"
                               : "squared_error, friedman_mse, poisson or absolute_error");
    if (!classes && values[HR_FOREST_CLASS_WEIGHT].word != HR_CLASSES_UNWEIGHTED)
        return hr_fail(ctx, HR_ERR_OPTION, "class_weight is not for regression");
    return HR_OK;
}

/* A link has 31 bits for a class or a position, and a tree may have a value for every cell of the
 * target. */
static hr_status check_size(hr_context *ctx, const hr_forest_plan *plan) {
    const int64_t n_cells = hr_product(plan->matrix->n_rows, plan->n_outputs);
    return hr_check_count(ctx, hr_forest_learner.noun, "rows times outputs", n_cells,
                          HR_FOREST_MAX_ROWS);
}

static int64_t count_features(const hr_option_value *option, int64_t n_cols, bool classes) {
    const double all = (double)n_cols;
    double n = option->is_share ? option->number * all : option->number;
    if (option->word == HR_FEATURES_AUTO) n = classes ? sqrt(all) : all;
    if (option->word == HR_FEATURES_SQRT) n = sqrt(all);
    if (option->word == HR_FEATURES_LOG2) n = log2(all);
    if (option->word == HR_FEATURES_ALL) n = all;
    return (int64_t)fmax(1.0, fmin(n, all));
}

/* More than there are is the same as one more. */
static int64_t count_rows(const hr_option_value *option, int64_t n_rows) {
    const double n = option->is_share ? ceil(option->number * (double)n_rows) : option->number;
    return (int64_t)fmin(n, (double)n_rows + 1);
}

static int64_t count_or(const hr_option_value *option, int64_t none) {
    return option->word == HR_NO_WORD && option->number < INT32_MAX ? (int64_t)option->number
                                                                    : none;
}

/* A decrease of impurity, as scikit-learn measures it, in the unit of hr_gain(). */
static double as_gain(const hr_forest_setup *setup, double decrease) {
    const double summed = decrease * (double)setup->plan.n_outputs;
    switch (setup->plan.criterion) {
    case HR_GINI: return summed;
    case HR_ENTROPY: return ldexp(summed, HR_ENTROPY_BITS);
    case HR_SQUARED_ERROR: return ldexp(summed, -2 * setup->unit_exponent);
    case HR_POISSON: return ldexp(summed, -setup->unit_exponent) / M_LN2;
    default: return ldexp(summed, -setup->unit_exponent);
    }
}

static void set_limits(const hr_option_value *values, hr_forest_setup *setup) {
    hr_forest_plan *plan = &setup->plan;
    const int64_t n_rows = plan->matrix->n_rows;
    plan->max_features =
        count_features(&values[HR_FOREST_MAX_FEATURES], plan->matrix->n_cols, plan->n_classes > 0);
    plan->min_varying = values[HR_FOREST_SKIP_CONSTANT].number != 0.0 ? plan->max_features : 1;
    plan->min_leaf_rows = count_rows(&values[HR_FOREST_MIN_SAMPLES_LEAF], n_rows);
    plan->min_split_rows =
        hr_max(count_rows(&values[HR_FOREST_MIN_SAMPLES_SPLIT], n_rows), 2 * plan->min_leaf_rows);
    plan->min_leaf_share = values[HR_FOREST_MIN_WEIGHT_FRACTION_LEAF].number;
    plan->bfs_threshold = values[HR_FOREST_BFS_THRESHOLD].word == HR_NO_WORD
                              ? (int64_t)values[HR_FOREST_BFS_THRESHOLD].number
                              : 0;

    /* Gains are floats, and one that equals a limit must not cross it by rounding. */
    plan->min_gain =
        as_gain(setup, values[HR_FOREST_MIN_IMPURITY_DECREASE].number) * (1.0 - FLT_EPSILON);
    setup->pruning = (hr_pruning){
        .max_leaves = count_or(&values[HR_FOREST_MAX_LEAF_NODES], INT64_MAX),
        .split_cost = as_gain(setup, values[HR_FOREST_CCP_ALPHA].number) * (1.0 + FLT_EPSILON)};
    plan->max_depth =
        hr_min(count_or(&values[HR_FOREST_MAX_DEPTH], INT32_MAX), setup->pruning.max_leaves - 1);
}

static hr_status set_monotone(hr_context *ctx, const hr_training *training,
                              hr_forest_setup *setup) {
    const hr_option_value *option = &training->options->values[HR_FOREST_MONOTONIC_CST];
    if (option->word == HR_NO_WORD && training->n_outputs > 1)
        return hr_fail(ctx, HR_ERR_OPTION, "monotonic_cst is not for several outputs");
    HR_CHECK(hr_monotone_read(ctx, training, option, &setup->monotone));
    if (setup->plan.n_classes != 1) setup->plan.monotone = setup->monotone;
    return HR_OK;
}

hr_status hr_forest_set_up(hr_context *ctx, const hr_training *training, hr_forest_setup *setup) {
    const hr_option_value *values = training->options->values;
    const hr_matrix *matrix = &training->data->matrix;
    const bool classes = training->classes != NULL;
    setup->plan = (hr_forest_plan){
        .matrix = matrix,
        .sparse = hr_matrix_is_sparse(matrix, matrix->n_cols),
        .categorical = training->categorical,
        .criterion = criterion_of(values[HR_FOREST_CRITERION].word, classes),
        .n_outputs = training->n_outputs,
        .n_classes = classes ? training->classes->names.n : 0,
        .class_starts = training->class_starts,
        .labels = training->row_class,
        .seed = (uint64_t)values[HR_FOREST_SEED].number,
        .random_cuts = values[HR_FOREST_SPLITTER].word == HR_SPLITTER_RANDOM,
    };
    HR_CHECK(check_task(ctx, values, &setup->plan));
    HR_CHECK(check_size(ctx, &setup->plan));
    HR_CHECK(set_monotone(ctx, training, setup));
    HR_CHECK(hr_forest_weigh_rows(ctx, training, setup));
    if (!classes) HR_CHECK(hr_forest_fix_targets(ctx, training, setup));
    set_limits(values, setup);
    return HR_OK;
}

void hr_forest_setup_clear(hr_context *ctx, hr_forest_setup *setup) {
    hr_free(ctx, setup->row_weights);
    hr_free(ctx, setup->chances);
    hr_free(ctx, setup->weights);
    hr_free(ctx, setup->targets);
    hr_free(ctx, setup->scales);
    hr_free(ctx, setup->monotone);
    *setup = (hr_forest_setup){0};
}
