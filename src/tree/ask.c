/* Putting a query about trees to the worker that suits it. */
#include "tree/ask.h"

#include "core/context.h"
#include "core/random.h"
#include "data/value_check.h"
#include "tree/ensemble.h"

/* Two ensembles never have the same address at the same time. */
uint64_t hr_trees_new_identity(const hr_ensemble *trees) {
    return hr_random(hr_random((uintptr_t)trees, 0), (uint64_t)(hr_now() * 1e9));
}

hr_status hr_trees_check_rows(hr_context *ctx, const hr_data *data) {
    const hr_status status = hr_data_check_floats(ctx, data);
    if (status != HR_ERR_DATA) return status;
    return hr_fail(ctx, status,
                   "%s; trees take finite numbers that fit float32, and NaN for a missing one",
                   hr_context_message(ctx));
}

hr_status hr_trees_explain(hr_context *ctx, const hr_data *data, hr_status status) {
    if (status != HR_ERR_NUMERIC) return status;
    status = hr_trees_check_rows(ctx, data);
    return status != HR_OK
               ? status
               : hr_fail(ctx, HR_ERR_NUMERIC, "the data changed while it was being read");
}

static hr_cost cost_of(const hr_ensemble *trees, const hr_matrix *m) {
    /* Seconds for a step of a walk and to copy a byte; a GPU's gain over one thread, and its time
     * for the smallest job; and the CPU's gain over walking where trees take turns. */
    const double step = 4e-9, copy = 5e-11, gpu_gain = 300.0, gpu_least = 1.2e-4, turns_gain = 10.0;
    const double serial = 1e-3;
    const hr_tree_start end = trees->starts[trees->n_trees];
    const double walking =
        (double)m->n_rows * (double)trees->n_trees * hr_ensemble_depth(trees) * step;
    const double n_bytes = (double)m->n_rows * (double)trees->n_cols * sizeof(float) +
                           (double)end.split * sizeof(hr_split) +
                           (double)end.value * sizeof(double);
    return (hr_cost){trees->take_turns ? walking / turns_gain : walking,
                     gpu_least + n_bytes * copy + walking / gpu_gain, serial};
}

hr_status hr_trees_ask(hr_context *ctx, const hr_ensemble *trees, uint64_t identity,
                       const hr_data *data, hr_tree_output output, void *out) {
    const hr_matrix *m = &data->matrix;
    hr_worker worker;
    if (hr_matrix_is_sparse(m, trees->n_cols))
        worker = hr_worker_on_cpu(ctx, "only the CPU handles very sparse rows");
    else HR_CHECK(hr_worker_choose(ctx, m->gpu, cost_of(trees, m), &worker));
    if (m->n_rows == 0) return HR_OK;
    const hr_tree_query query = {trees, identity, m, output, out};
    return hr_trees_explain(ctx, data, worker.backend->tree->predict(&worker, &query));
}
