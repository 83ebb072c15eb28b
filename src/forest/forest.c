/* A trained forest: opening it, and asking it things. */
#include "forest/forest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "data/survey.h"
#include "tree/backend.h"
#include "tree/ensemble.h"

typedef struct forest {
    hr_ensemble trees;
    uint64_t identity;
    double depth; /* About that of a walk. */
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
    if (signature->n_cols > INT32_MAX)
        return hr_arrays_refuse(ctx, "transform/n_cols", "is too large");
    HR_CHECK(hr_ensemble_open(ctx, arrays, &f->trees));
    if (!signature->trusted) HR_CHECK(hr_ensemble_check(ctx, &f->trees));
    f->trees.divisor = (double)f->trees.n_trees;
    f->depth =
        1.0 + 1.3 * log2(1.0 + (double)f->trees.starts[f->trees.n_trees].split / f->trees.divisor);
    /* Two models never have the same address at the same time. */
    f->identity = hr_random(hr_random((uintptr_t)f, 0), (uint64_t)(hr_now() * 1e9));
    return HR_OK;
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

hr_status hr_forest_explain(hr_context *ctx, const hr_data *data, hr_status status) {
    if (status != HR_ERR_NUMERIC) return status;
    status = hr_data_check_floats(ctx, data);
    if (status == HR_ERR_DATA)
        return hr_fail(
            ctx, status,
            "%s; a forest takes finite numbers that fit float32, and NaN for a missing one",
            hr_context_message(ctx));
    return status != HR_OK
               ? status
               : hr_fail(ctx, HR_ERR_NUMERIC, "the data changed while it was being read");
}

static hr_cost cost_of(const forest *f, const hr_matrix *m) {
    /* Seconds for a step of a walk and to copy a byte; a GPU's gain over one thread, and its time
     * for the smallest job. */
    const double step = 4e-9, copy = 5e-11, gpu_gain = 300.0, gpu_least = 2e-4;
    const double walking = (double)m->n_rows * f->trees.divisor * f->depth * step;
    const hr_tree_start end = f->trees.starts[f->trees.n_trees];
    const double n_bytes = (double)m->n_rows * (double)f->trees.n_cols * sizeof(float) +
                           (double)end.split * sizeof(hr_split) +
                           (double)end.value * sizeof(double);
    return (hr_cost){walking, gpu_least + n_bytes * copy + walking / gpu_gain};
}

static hr_status predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction) {
    const forest *f = predictor;
    const hr_matrix *m = &prediction->data->matrix;
    hr_tree_query query = {&f->trees, f->identity, m, HR_TREE_MEANS, prediction->out};
    if (prediction->wanted == HR_WANT_LEAVES) query.output = HR_TREE_LEAVES;
    if (prediction->wanted == HR_WANT_PREDICTIONS && f->trees.n_classes > 0)
        query.output = HR_TREE_CLASSES;

    hr_worker worker;
    if (hr_matrix_is_sparse(m, f->trees.n_cols))
        worker = hr_worker_on_cpu(ctx, "only the CPU handles very sparse rows");
    else HR_CHECK(hr_worker_choose(ctx, m->gpu, cost_of(f, m), &worker));
    if (m->n_rows == 0) return HR_OK;
    return hr_forest_explain(ctx, prediction->data, worker.backend->tree->predict(&worker, &query));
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
    .derive = derive,
};
