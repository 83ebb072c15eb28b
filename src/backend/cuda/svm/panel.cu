/* The dense part of a panel. */
#include "backend/cuda/svm/panel.cuh"

#include "backend/cuda/quad.cuh"
#include "backend/cuda/svm/product.cuh"
#include "backend/cuda/svm/tile.cuh"

/* A block owns one tile. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2)
    points_kernel(hr_points sources, hr_points targets, hr_panel panel) {
    const int first_target = blockIdx.x * TILE;
    const int first_source = blockIdx.y * TILE;
    const int n_targets = panel.targets.size() - first_target;
    const int n_sources = panel.sources.size() - first_source;
    if (n_targets <= 0 || n_sources <= 0) return;
    const auto target = [&](int i) { return panel.targets[first_target + min(i, n_targets - 1)]; };
    const auto source = [&](int i) { return panel.sources[first_source + min(i, n_sources - 1)]; };
    float *out = (float *)panel.out + first_source * panel.pitch + first_target;

    hr_tile_products<SPLIT>(targets, target, sources, source, 1, [&](int, hr_tile &values) {
        hr_tile_apply(
            hr_kernel_of(HR_LINEAR, 0.0, 0.0, 0),
            [&](int t) { return targets.norms[target(hr_tile_target(t))]; },
            [&](int s) { return sources.norms[source(hr_tile_source(s))]; }, values);
        hr_tile_for_each([&](int t, int s) {
            if (hr_tile_target(t) < n_targets && hr_tile_source(s) < n_sources)
                out[hr_tile_source(s) * panel.pitch + hr_tile_target(t)] = values[t][s];
        });
    });
}

static hr_status from_points(hr_job *job, const hr_points &sources, const hr_points &targets,
                             const hr_panel &panel) {
    const hr_grid grid =
        hr_tile_grid(hr_ceil_div(panel.targets.n, TILE), hr_ceil_div(panel.sources.n, TILE));
    const auto kernel = sources.split || targets.split ? points_kernel<true> : points_kernel<false>;
    return hr_launch(job, "points_kernel", kernel, grid, sources, targets, panel);
}

enum { SIDE = 64, DEPTH = HR_PLAIN_ALIGN, SIDE_THREADS = SIDE / 4 };

/* A block owns 64 x 64 products and a thread 4 x 4, with 16 columns at a time in shared memory,
 * transposed. Those are summed apart, which keeps the rounding of wide rows small.
 * Bound by the reciprocals for chi-square, and otherwise by the rate of doubles. */
template <class Product>
static __global__ void __launch_bounds__(SIDE_THREADS *SIDE_THREADS)
    plain_kernel(const void *sources, const void *targets, int64_t pitch, hr_panel panel) {
    using Real = typename Product::Real;
    using quad = hr_quad<Real>;
    __shared__ quad staged[2][DEPTH][SIDE_THREADS];
    const int first_target = blockIdx.x * SIDE;
    const int first_source = blockIdx.y * SIDE;
    const int n_targets = panel.targets.size() - first_target;
    const int n_sources = panel.sources.size() - first_source;
    if (n_targets <= 0 || n_sources <= 0) return;

    /* A thread loads four columns of one row of each side. */
    const int row = threadIdx.x % SIDE;
    const int part = threadIdx.x / SIDE;
    const Real *from[2] = {
        (const Real *)sources + panel.sources[first_source + min(row, n_sources - 1)] * pitch,
        (const Real *)targets + panel.targets[first_target + min(row, n_targets - 1)] * pitch};
    const int s = threadIdx.x / SIDE_THREADS;
    const int t = threadIdx.x % SIDE_THREADS;

    quad sums[4] = {};
    for (int64_t col = 4 * part; col < pitch; col += DEPTH) {
#pragma unroll
        for (int side = 0; side < 2; side++) {
            const quad x = hr_each(Product::operand, *(const quad *)(from[side] + col));
            Real *to = (Real *)staged[side][4 * part] + row;
            to[0] = x.x, to[SIDE] = x.y, to[2 * SIDE] = x.z, to[3 * SIDE] = x.w;
        }
        __syncthreads();
        quad parts[4] = {};
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++) {
            const quad a = staged[0][k][s];
            const quad b = staged[1][k][t];
            const auto add = [&](quad &sum, Real x) {
                sum = hr_each([&](Real own, Real z) { return Product::add(own, x, z); }, sum, b);
            };
            add(parts[0], a.x), add(parts[1], a.y), add(parts[2], a.z), add(parts[3], a.w);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums[i] = hr_each([](Real sum, Real part) { return sum + part; }, sums[i], parts[i]);
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (4 * s + i >= n_sources) break;
        Real *out = (Real *)panel.out + (first_source + 4 * s + i) * panel.pitch + first_target;
        const Real values[4] = {sums[i].x, sums[i].y, sums[i].z, sums[i].w};
#pragma unroll
        for (int j = 0; j < 4; j++)
            if (4 * t + j < n_targets) out[4 * t + j] = values[j];
    }
}

static hr_status from_plain(hr_job *job, const hr_rows &sources, const hr_rows &targets,
                            const hr_panel &panel) {
    const dim3 blocks((unsigned)hr_ceil_div(panel.targets.n, SIDE),
                      (unsigned)hr_ceil_div(panel.sources.n, SIDE));
    return hr_with_product(sources, [&](auto product) {
        return hr_launch(job, "plain_kernel", plain_kernel<decltype(product)>,
                         {blocks, SIDE_THREADS * SIDE_THREADS}, sources.plain, targets.plain,
                         sources.pitch, panel);
    });
}

hr_status hr_panel_compute(hr_job *job, const hr_rows &sources, const hr_rows &targets,
                           const hr_spread &spread, const hr_panel &panel) {
    /* Rows with no columns at all take the plain kernel too, which then writes zeros. */
    if (sources.points.hi) HR_CHECK(from_points(job, sources.points, targets.points, panel));
    else if (sources.plain || !sources.sparse.starts)
        HR_CHECK(from_plain(job, sources, targets, panel));
    return sources.sparse.starts ? hr_panel_add_sparse(job, sources, targets, spread, panel)
                                 : HR_OK;
}
