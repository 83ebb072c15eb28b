/* A trained booster: opening it, and what it says of itself. */
#include "boost/boost.h"

#include <stdlib.h>
#include <string.h>

#include "boost/classes.h"
#include "boost/predict.h"
#include "boost/temperature.h"
#include "core/context.h"
#include "core/memory.h"
#include "tree/ask.h"

static hr_status open_booster(hr_context *ctx, const hr_arrays *arrays,
                              const hr_signature *signature, void **predictor) {
    hr_boost_predictor *model = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &model, 1));
    *predictor = model;
    HR_CHECK(hr_booster_open(ctx, arrays, signature, &model->booster));
    model->identity = hr_trees_new_identity(&model->booster.trees);
    if (signature->purpose.task == HR_TASK_CLASSIFY)
        return hr_temperatures_open(ctx, arrays, signature->n_outputs, &model->temperatures);
    return hr_intervals_open(ctx, arrays, signature->n_outputs, &model->intervals);
}

static const hr_booster *booster_of(const void *predictor) {
    return &((const hr_boost_predictor *)predictor)->booster;
}

static int64_t count_decisions(const void *predictor, const hr_options *options) {
    (void)options;
    const hr_booster *booster = booster_of(predictor);
    return booster->class_starts ? booster->trees.n_outputs : 0;
}

static int64_t count_probabilities(const void *predictor) {
    const hr_booster *booster = booster_of(predictor);
    return booster->class_starts ? booster->class_starts[booster->n_outputs] : 0;
}

static int64_t count_trees(const void *predictor) { return booster_of(predictor)->trees.n_trees; }

/* What a split counts for. */
typedef enum measure { BY_GAIN, BY_COVER, BY_COUNT, N_MEASURES } measure;

static double measure_split(const hr_tree *tree, int64_t split, measure by) {
    if (by == BY_GAIN) return tree->gains[split];
    if (by == BY_COUNT) return 1.0;
    return (double)tree->covers[hr_child_node(split, 0)] + tree->covers[hr_child_node(split, 1)];
}

/* Each column's share of the total over all splits, or zeros if that is 0. */
static void share_out(const hr_ensemble *trees, measure by, double *shares) {
    memset(shares, 0, trees->n_cols * sizeof *shares);
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        for (int64_t s = 0; s < tree.n_splits; s++)
            shares[hr_split_column(tree.splits[s])] += measure_split(&tree, s, by);
    }
    double total = 0.0;
    for (int64_t c = 0; c < trees->n_cols; c++) total += shares[c];
    for (int64_t c = 0; total > 0.0 && c < trees->n_cols; c++) shares[c] /= total;
}

static hr_status derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays) {
    static const char *const names[N_MEASURES] = {[BY_GAIN] = "feature_importances",
                                                  [BY_COVER] = "cover_importances",
                                                  [BY_COUNT] = "count_importances"};
    const hr_ensemble *trees = &booster_of(predictor)->trees;
    for (measure by = BY_GAIN; by < N_MEASURES; by++) {
        if (strcmp(name, names[by]) != 0) continue;
        double *shares = NULL;
        HR_CHECK(hr_arrays_add(ctx, arrays, name, HR_F64, HR_VECTOR(trees->n_cols), &shares));
        share_out(trees, by, shares);
        return HR_OK;
    }
    return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                   "a booster can derive '%s', '%s' and '%s', but not '%s'", names[BY_GAIN],
                   names[BY_COVER], names[BY_COUNT], name);
}

const hr_learner hr_boost_learner = {
    .options = &hr_boost_options,
    .noun = "boosting",
    .most_rows = INT32_MAX - (1 << 16), /* Back ends count past the last row by up to a chunk. */
    .most_cols = INT32_MAX,
    .regression_hint = "set task to regress",
    .several_outputs = true,
    .ranks = true,
    .has_intervals = true,
    .has_log_loss = true,
    .shares_rows = true,
    .purpose = hr_boost_purpose,
    .train = hr_boost_train,
    .count_shares = hr_boost_count_shares,
    .open = open_booster,
    .close = free,
    .n_decisions = count_decisions,
    .n_probabilities = count_probabilities,
    .n_trees = count_trees,
    .predict = hr_boost_predict,
    .plan_row = hr_boost_plan_row,
    .predict_row = hr_boost_predict_row,
    .derive = derive,
};
