/* A trained forest: opening it, and asking it things. */
#include "forest/forest.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "forest/plan.h"
#include "tree/ask.h"
#include "tree/ensemble.h"
#include "tree/shap.h"

typedef struct forest {
    hr_ensemble trees;
    uint64_t identity;
} forest;

static hr_status open_forest(hr_context *ctx, const hr_arrays *arrays,
                             const hr_signature *signature, void **predictor) {
    forest *f = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &f, 1));
    *predictor = f;
    f->trees = (hr_ensemble){.n_cols = signature->n_cols,
                             .n_outputs = signature->n_outputs,
                             .n_classes = signature->n_classes,
                             .class_starts = signature->class_starts,
                             .categorical = signature->categorical};
    HR_CHECK(hr_ensemble_open(ctx, arrays, &f->trees));
    if (!signature->trusted) HR_CHECK(hr_ensemble_check(ctx, &f->trees));
    f->trees.divisor = (double)f->trees.n_trees;
    f->identity = hr_trees_new_identity(&f->trees);
    return HR_OK;
}

const hr_ensemble *hr_forest_trees(const void *predictor) {
    return &((const forest *)predictor)->trees;
}

static int64_t count_decisions(const void *predictor, const hr_options *options) {
    (void)predictor, (void)options;
    return 0;
}

static int64_t count_probabilities(const void *predictor) {
    return ((const forest *)predictor)->trees.n_classes;
}
static int64_t count_trees(const void *predictor) {
    return ((const forest *)predictor)->trees.n_trees;
}

static hr_status predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction) {
    const forest *f = predictor;
    if (prediction->wanted == HR_WANT_SHAP)
        return hr_trees_shap(ctx, &f->trees, prediction->players, NULL, prediction->data,
                             prediction->out);
    hr_tree_output output = HR_TREE_MEANS;
    if (prediction->wanted == HR_WANT_LEAVES) output = HR_TREE_LEAVES;
    if (prediction->wanted == HR_WANT_PREDICTIONS && f->trees.n_classes > 0)
        output = HR_TREE_CLASSES;
    return hr_trees_ask(ctx, &f->trees, f->identity, prediction->data, output, prediction->out);
}

typedef struct row_work {
    const hr_ensemble *trees;
    bool gives_classes;
    double means[];
} row_work;

static hr_status plan_row(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                          hr_row_plan *plan) {
    const hr_ensemble *trees = hr_forest_trees(predictor);
    row_work *p = NULL;
    HR_CHECK(HR_ALLOC_WITH_DOUBLES(ctx, &p, hr_ensemble_width(trees)));
    p->trees = trees;
    p->gives_classes = prediction->wanted == HR_WANT_PREDICTIONS && trees->n_classes > 0;
    plan->own = p;
    return hr_cpu_tree_walker_new(ctx, trees, &plan->backend);
}

static hr_status predict_row(const hr_row_plan *plan, const double *features, double *out) {
    row_work *p = plan->own;
    hr_cpu_tree_row(plan->backend, features, p->gives_classes ? p->means : out);
    for (int64_t o = 0; p->gives_classes && o < p->trees->n_outputs; o++)
        out[o] = (double)hr_likeliest_class(p->trees, o, p->means, 1);
    return HR_OK;
}

static hr_status derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays) {
    const hr_ensemble *trees = &((const forest *)predictor)->trees;
    if (strcmp(name, "feature_importances") != 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a forest can derive 'feature_importances', but not '%s'", name);
    double *shares = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, name, HR_F64, HR_VECTOR(trees->n_cols), &shares));
    hr_ensemble_importances(trees, shares);
    return HR_OK;
}

const hr_learner hr_forest_learner = {
    .options = &hr_forest_options,
    .noun = "a forest",
    .most_rows = HR_FOREST_MAX_ROWS,
    .most_cols = INT32_MAX,
    .regression_hint = "set task to regress",
    .several_outputs = true,
    .purpose = hr_forest_purpose,
    .train = hr_forest_train,
    .open = open_forest,
    .close = free,
    .n_decisions = count_decisions,
    .n_probabilities = count_probabilities,
    .n_trees = count_trees,
    .predict = predict,
    .plan_row = plan_row,
    .predict_row = predict_row,
    .derive = derive,
};
