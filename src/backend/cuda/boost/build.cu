/* The histograms of large nodes. */
#include "backend/cuda/boost/histogram.cuh"

enum { BUILD_THREADS = 512 };

/* A block owns one strip of a piece of a node's rows, and adds that to the node's slot. */
static __global__ void __launch_bounds__(BUILD_THREADS) build_kernel(hr_device_fit fit, int depth) {
    extern __shared__ uint32_t words[];
    const hr_wave_lists lists = hr_lists_at(fit, depth);
    const int64_t n_tasks = (int64_t)fit.counts->waves[depth].n_builds * fit.n_strips;
    for (int64_t task = blockIdx.x; task < n_tasks; task += gridDim.x) {
        const hr_piece piece = lists.builds[task / fit.n_strips];
        const hr_strip strip = fit.strips[task % fit.n_strips];
        const hr_bud &bud = fit.nodes.buds[piece.node];
        const hr_shared_cells cells = {words, strip.n_cells};
        hr_cells_build(fit, strip, hr_rows_of(fit, bud, 0) + piece.first,
                       min(fit.build_rows, bud.n_own - piece.first), cells);
        longlong2 *slot = lists.histograms + (int64_t)piece.owner * fit.plan.n_cells;
        for (int cell = hr_thread(); cell < strip.n_cells; cell += BUILD_THREADS) {
            const longlong2 sums = hr_cell_get(cells, cell);
            if (sums.y == 0) continue;
            atomicAdd((unsigned long long *)&slot[strip.first_cell + cell].x, sums.x);
            atomicAdd((unsigned long long *)&slot[strip.first_cell + cell].y, sums.y);
        }
        __syncthreads();
    }
}

hr_status hr_launch_build(hr_boost_grower *g, int depth) {
    return hr_launch(&g->job, "build_kernel", build_kernel, hr_grid_by_strips(g, BUILD_THREADS),
                     g->fit, depth);
}
