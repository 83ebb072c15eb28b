/* Settling the leaves of a round's trees, and adding them to the scores. */
#include "backend/cuda/boost/fit.cuh"
#include "boost/residuals.h"

enum { QUANTILE_THREADS = 1024 };

/* The whole block sums the weights of a leaf's residuals. Bound by the latency of memory. */
static __device__ void weigh_leaf(const hr_device_fit &fit, const hr_bud &bud, int64_t *weights) {
    const hr_boost_plan &plan = fit.plan;
    const hr_drawn *rows = hr_rows_of(fit, bud, 0);
    const float *y = plan.targets + bud.lane % plan.n_scores * plan.n_rows;
    const float *scores = fit.scores + bud.lane * plan.n_rows;
    for (int bin = hr_thread(); bin < HR_RESIDUAL_BINS; bin += QUANTILE_THREADS) weights[bin] = 0;
    __syncthreads();
    for (int32_t i = hr_thread(); i < bud.n_own; i += QUANTILE_THREADS) {
        const int bin = hr_residual_bin(y[rows[i].row] - scores[rows[i].row]);
        atomicAdd((unsigned long long *)&weights[bin], hr_drawn_h(rows[i]));
    }
    __syncthreads();
}

/* A block owns a leaf, here and in the next kernel. */
static __global__ void __launch_bounds__(QUANTILE_THREADS) quantile_kernel(hr_device_fit fit) {
    __shared__ int64_t weights[HR_RESIDUAL_BINS];
    const hr_boost_plan &plan = fit.plan;
    for (int64_t node = blockIdx.x; node < fit.n_lanes + fit.counts->n_children;
         node += gridDim.x) {
        if (fit.nodes.twigs[node].cut.feature != HR_NO_FEATURE) continue;
        const hr_bud &bud = fit.nodes.buds[node];
        weigh_leaf(fit, bud, weights);
        if (hr_thread() == 0)
            fit.nodes.twigs[node].value =
                hr_quantile_value(&plan, &fit.lanes[bud.lane].rule, &bud, weights);
        __syncthreads();
    }
}

static __global__ void __launch_bounds__(QUANTILE_THREADS)
    residual_kernel(hr_device_fit fit, int32_t first, int64_t *out) {
    __shared__ int64_t weights[HR_RESIDUAL_BINS];
    const int32_t node = first + (int32_t)blockIdx.x;
    if (fit.nodes.twigs[node].cut.feature != HR_NO_FEATURE) return;
    weigh_leaf(fit, fit.nodes.buds[node], weights);
    for (int bin = hr_thread(); bin < HR_RESIDUAL_BINS; bin += QUANTILE_THREADS)
        out[blockIdx.x * HR_RESIDUAL_BINS + bin] = weights[bin];
}

hr_status hr_launch_quantiles(hr_boost_grower *g) {
    return hr_launch(&g->job, "quantile_kernel", quantile_kernel,
                     {(unsigned)g->n_blocks, QUANTILE_THREADS}, g->fit);
}

hr_status hr_cuda_boost_weigh_residuals(hr_boost_grower *g, const hr_thicket *thicket,
                                        int32_t first, int32_t n, int64_t *weights) {
    hr_job *job = &g->job;
    const hr_block *mark = job->top;
    int64_t *out = nullptr;
    if (first == 0) HR_CHECK(hr_send_thicket(g, thicket));
    HR_CHECK(hr_job_alloc_zero(job, &out, n * HR_RESIDUAL_BINS));
    HR_CHECK(hr_launch(job, "residual_kernel", residual_kernel, {(unsigned)n, QUANTILE_THREADS},
                       g->fit, first, out));
    HR_CHECK(hr_download(job, weights, out, n * HR_RESIDUAL_BINS));
    hr_job_release(job, mark);
    return HR_OK;
}

static __device__ const hr_twig *find_leaf(const hr_device_fit &fit, int32_t node, int64_t row) {
    for (;;) {
        const hr_twig *twig = &fit.nodes.twigs[node];
        const int4 head = __ldg((const int4 *)twig);
        const hr_bin_cut cut = {head.x, (uint16_t)head.y, (uint16_t)(head.y >> 16)};
        if (cut.feature == HR_NO_FEATURE) return twig;
        const int bin = __ldg(fit.columns + cut.feature * fit.plan.n_rows + row);
        node = head.z + hr_cut_side(cut, &twig->right, bin);
    }
}

/* A thread strides over the rows of one lane. Bound by the first-level cache, which serves two
 * loads for every step. */
static __global__ void walk_kernel(hr_device_fit fit) {
    const hr_boost_plan &plan = fit.plan;
    const hr_row_stride mine = hr_stride_among(fit.n_lanes);
    hr_total gain = {};
    for (int64_t row = mine.first; row < plan.n_rows; row += mine.step) {
        const int64_t at = mine.owner * plan.n_rows + row;
        const hr_twig *leaf = find_leaf(fit, mine.owner, row);
        fit.scores[at] += leaf->value;
        if (plan.holders[row] == mine.owner / plan.n_scores)
            hr_total_add(&gain, -(double)fit.g[at] * leaf->marginal);
    }
    hr_block_add(&fit.lanes[mine.owner].held_gain, gain);
}

hr_status hr_launch_walk(hr_boost_grower *g) {
    return hr_launch(&g->job, "walk_kernel", walk_kernel, hr_grid_by_rows(g, g->fit.n_lanes, 1),
                     g->fit);
}

hr_status hr_cuda_boost_harvest(hr_boost_grower *g, const hr_thicket *thicket) {
    HR_CHECK(hr_send_trees(g, thicket));
    HR_CHECK(hr_launch_walk(g));
    return hr_fetch_lanes(g, thicket->lanes);
}
