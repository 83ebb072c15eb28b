/* Adding a round's trees to the scores, and handing them over. */
#include "backend/cuda/boost/fit.cuh"
#include "boost/residuals.h"

enum { QUANTILE_THREADS = 1024 };

/* A block owns a leaf. Bound by the latency of memory. */
static __global__ void __launch_bounds__(QUANTILE_THREADS) quantile_kernel(hr_device_fit fit) {
    __shared__ int64_t weights[HR_RESIDUAL_BINS];
    const hr_boost_plan &plan = fit.plan;
    for (int64_t node = blockIdx.x; node < fit.n_lanes + fit.counts->n_children;
         node += gridDim.x) {
        if (fit.nodes.twigs[node].cut.feature != HR_NO_FEATURE) continue;
        const hr_bud &bud = fit.nodes.buds[node];
        const hr_drawn *rows = hr_rows_of(fit, bud, 0);
        const float *y = plan.targets + bud.lane % plan.n_scores * plan.n_rows;
        const float *scores = fit.scores + bud.lane * plan.n_rows;
        for (int bin = hr_thread(); bin < HR_RESIDUAL_BINS; bin += QUANTILE_THREADS)
            weights[bin] = 0;
        __syncthreads();
        for (int32_t i = hr_thread(); i < bud.n_rows; i += QUANTILE_THREADS) {
            const int bin = hr_residual_bin(y[rows[i].row] - scores[rows[i].row]);
            atomicAdd((unsigned long long *)&weights[bin], hr_drawn_h(rows[i]));
        }
        __syncthreads();
        if (hr_thread() == 0)
            fit.nodes.twigs[node].value =
                hr_quantile_value(&plan, &fit.lanes[bud.lane].rule, &bud, weights);
        __syncthreads();
    }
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

static hr_status fetch_twigs(hr_boost_grower *g) {
    hr_job *job = &g->job;
    int32_t n_children = 0;
    HR_CHECK(hr_download(job, &n_children, &g->fit.counts->n_children, 1));
    const int64_t n = g->fit.n_lanes + n_children;
    if (n > g->twig_capacity) {
        job->host->free(job->ctx, g->twigs);
        g->twigs = nullptr;
        g->twig_capacity = n + n / 2;
        HR_CHECK(job->host->alloc(job->ctx, g->twig_capacity, sizeof *g->twigs, false, &g->twigs));
    }
    return hr_download(job, g->twigs, g->fit.nodes.twigs, n);
}

hr_status hr_cuda_boost_harvest(hr_boost_grower *g, hr_boost_lane *lanes, hr_harvest *trees) {
    if (hr_loss_is_pinball(g->fit.plan.loss))
        HR_CHECK(hr_launch(&g->job, "quantile_kernel", quantile_kernel,
                           {(unsigned)g->n_blocks, QUANTILE_THREADS}, g->fit));
    HR_CHECK(hr_launch(&g->job, "walk_kernel", walk_kernel, hr_grid_by_rows(g, g->fit.n_lanes, 1),
                       g->fit));
    HR_CHECK(fetch_twigs(g));
    *trees = {g->twigs, 1};
    return hr_fetch_lanes(g, lanes);
}
