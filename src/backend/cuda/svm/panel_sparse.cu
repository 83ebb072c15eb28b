/* The sparse part of a panel.
 *
 * A tile of 128 sources is spread out over just the columns that it has, each of which gets a slot
 * with the 128 values side by side. Targets are then read in their own layout: an entry whose
 * column has no slot is passed over, and any other is multiplied with its slot by a whole warp.
 * Terms are added in the order of the columns, so every layout gives the same bits. */
#include <initializer_list>

#include "backend/cuda/quad.cuh"
#include "backend/cuda/svm/panel.cuh"
#include "backend/cuda/svm/product.cuh"

enum { TILE = 4 * WARP, ROWS_PER_BLOCK = 8, TARGETS = 32, AT_ONCE = 4, CLAIMED = -1 };

/* One tile's share of an hr_spread. Slots count from 1, since a cleared column has none. */
template <class Real> struct spread_tile {
    int32_t *slot_of, *n_used;
    hr_quad<Real> *values;

    __device__ spread_tile(const hr_spread &spread, int tile)
        : slot_of(spread.slot_of + tile * (spread.n_cols + 1)), n_used(slot_of + spread.n_cols),
          values((hr_quad<Real> *)spread.values + tile * spread.n_slots * WARP) {}

    __device__ hr_quad<Real> *slot(int32_t number) const {
        return values + (number - INT64_C(1)) * WARP;
    }
};

/* A warp owns a source. The first pass gives slots to columns and fills them with zeros; which
 * slot a column gets is a race, and changes no result. The second puts the values in. */
template <class Product, bool FIRST_PASS>
static __global__ void spread_kernel(hr_rows rows, hr_list sources, int first, hr_spread spread) {
    using Real = typename Product::Real;
    const int i = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (first + i >= sources.size()) return;
    const spread_tile<Real> tile(spread, i / TILE);
    const hr_sparse_row row =
        hr_sparse_row_of(&rows.sparse, rows.first_sparse + sources[first + i]);
    for (int32_t j = threadIdx.x; j < row.length; j += WARP) {
        const int64_t entry = hr_sparse_slot(row, j);
        int32_t *slot = &tile.slot_of[rows.sparse.columns[entry]];
        if (!FIRST_PASS) {
            const Real value = ((const Real *)rows.sparse.values)[entry];
            ((Real *)tile.slot(*slot))[i % TILE] = Product::operand(value);
        } else if (atomicCAS(slot, 0, CLAIMED) == 0) {
            const int32_t number = atomicAdd(tile.n_used, 1) + 1;
            const Real zero = Product::operand(0);
            for (int q = 0; q < WARP; q++) tile.slot(number)[q] = {zero, zero, zero, zero};
            atomicExch(slot, number);
        }
    }
}

/* Adds the entries that lanes hold, in the order of the lanes, to the sums of their rows.
 * RUN lanes share a row, and `sums` is this lane's quad for the warp's first. */
template <class Product, int RUN, class Real>
static __device__ void add_entries(const spread_tile<Real> &tile, int32_t slot, Real operand,
                                   hr_quad<Real> (*sums)[WARP + 1]) {
    const int lane = threadIdx.x % WARP;
    for (unsigned waiting = __ballot_sync(ALL_LANES, slot != 0); waiting;) {
        int holder[AT_ONCE];
        hr_quad<Real> sources[AT_ONCE];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++) {
            holder[e] = __ffs(waiting) - 1;
            waiting &= waiting - 1;
            if (holder[e] >= 0)
                sources[e] = tile.slot(__shfl_sync(ALL_LANES, slot, holder[e]))[lane];
        }
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++) {
            if (holder[e] < 0) break;
            const Real x = __shfl_sync(ALL_LANES, operand, holder[e]);
            hr_quad<Real> &sum = sums[holder[e] / RUN][lane];
            sum =
                hr_each([&](Real own, Real z) { return Product::add(own, z, x); }, sum, sources[e]);
        }
    }
}

/* A block owns 32 targets and one tile. RUN neighbouring threads read a target, each PREFETCH
 * entries ahead. Bound by the load units: a matching entry moves its slot and its sums. */
template <class Product, int RUN, int PREFETCH>
static __global__ void __launch_bounds__(TARGETS *RUN)
    sparse_kernel(hr_rows rows, hr_spread spread, hr_panel panel, int first, bool add) {
    using Real = typename Product::Real;
    __shared__ hr_quad<Real> sums[TARGETS][WARP + 1];
    const int first_target = blockIdx.x * TARGETS;
    const int first_source = first + blockIdx.y * TILE;
    const int n_targets = panel.targets.size() - first_target;
    const int n_sources = min(panel.sources.size() - first_source, TILE);
    if (n_targets <= 0 || n_sources <= 0) return;
    const spread_tile<Real> tile(spread, blockIdx.y);
    const int lane = threadIdx.x % WARP;
    const int warp = threadIdx.x / WARP;
    const int target = threadIdx.x / RUN;
    const int offset = threadIdx.x % RUN;

    hr_sparse_row row = {};
    if (target < n_targets)
        row = hr_sparse_row_of(&rows.sparse,
                               rows.first_sparse + panel.targets[first_target + target]);
    const int64_t stride = rows.sparse.layout == HR_SPARSE_CSR ? RUN : row.stride;
    auto *warp_sums = &sums[warp * (WARP / RUN)];
    for (int r = 0; r < WARP / RUN; r++) warp_sums[r][lane] = {};

    const int n_runs = (hr_warp_max(row.length) + RUN - 1) / RUN;
    for (int run = 0; run < n_runs; run += PREFETCH) {
        int32_t slot[PREFETCH];
        Real value[PREFETCH];
#pragma unroll
        for (int p = 0; p < PREFETCH; p++) {
            const bool present = (int64_t)(run + p) * RUN + offset < row.length;
            const int64_t entry = row.first + (run + p) * stride + offset;
            slot[p] = present ? tile.slot_of[rows.sparse.columns[entry]] : 0;
            value[p] = present ? ((const Real *)rows.sparse.values)[entry] : 0;
        }
#pragma unroll
        for (int p = 0; p < PREFETCH; p++)
            add_entries<Product, RUN>(tile, slot[p], Product::operand(value[p]), warp_sums);
    }
    __syncthreads();

    if (lane >= n_targets) return;
    Real *out = (Real *)panel.out + first_source * panel.pitch + first_target + lane;
#pragma unroll 8
    for (int s = warp; s < n_sources; s += RUN)
        out[s * panel.pitch] = (add ? out[s * panel.pitch] : 0) + ((const Real *)sums[lane])[s];
}

template <class Product>
static hr_status multiply(hr_job *job, const hr_rows &targets, const hr_spread &spread,
                          const hr_panel &panel, int first, int n_tiles) {
    const dim3 blocks((unsigned)hr_ceil_div(panel.targets.n, TARGETS), n_tiles);
    const auto launch = [&](auto kernel, unsigned run) {
        return hr_launch(job, "sparse_kernel", kernel, {blocks, TARGETS * run}, targets, spread,
                         panel, first, targets.points.hi || targets.plain);
    };
    switch (targets.sparse.layout) {
    case HR_SPARSE_CSR: return launch(sparse_kernel<Product, 8, 4>, 8);
    case HR_SPARSE_ELLPACK_R: return launch(sparse_kernel<Product, 1, 1>, 1);
    default:
        return launch(sparse_kernel<Product, HR_ELLPACK_RUN, HR_ELLPACK_PREFETCH>, HR_ELLPACK_RUN);
    }
}

hr_status hr_panel_add_sparse(hr_job *job, const hr_rows &sources, const hr_rows &targets,
                              const hr_spread &spread, const hr_panel &panel) {
    return hr_with_product(sources, [&](auto product) {
        using Product = decltype(product);
        for (int first = 0; first < panel.sources.n; first += spread.n_tiles * TILE) {
            const int n_tiles =
                (int)hr_min(spread.n_tiles, hr_ceil_div(panel.sources.n - first, TILE));
            const hr_grid grid = {dim3(n_tiles * TILE / ROWS_PER_BLOCK),
                                  dim3(WARP, ROWS_PER_BLOCK)};
            HR_CUDA(job,
                    cudaMemsetAsync(spread.slot_of, 0,
                                    n_tiles * (spread.n_cols + 1) * sizeof(int32_t), job->stream));
            for (const auto pass : {spread_kernel<Product, true>, spread_kernel<Product, false>})
                HR_CHECK(hr_launch(job, "spread_kernel", pass, grid, sources, panel.sources, first,
                                   spread));
            HR_CHECK(multiply<Product>(job, targets, spread, panel, first, n_tiles));
        }
        return HR_OK;
    });
}

hr_status hr_spread_new(hr_job *job, const hr_sparse *host, int64_t n_bytes, hr_spread *spread) {
    *spread = {};
    if (!host) return HR_OK;
    int64_t longest = 0;
    for (int64_t row = 0; row < host->n_rows; row++) longest = hr_max(longest, host->lengths[row]);
    spread->n_cols = host->n_cols;
    spread->n_slots = hr_min(host->n_cols, TILE * longest);
    const int64_t value_bytes = spread->n_slots * TILE * hr_dtype_size(host->dtype);
    const int64_t tile_bytes = value_bytes + (host->n_cols + 1) * sizeof(int32_t);
    spread->n_tiles = (int)hr_max(1, hr_min(HR_PANEL_SOURCES / TILE, n_bytes / tile_bytes));
    HR_CHECK(hr_job_alloc(job, &spread->slot_of, spread->n_tiles * (host->n_cols + 1)));
    return hr_job_alloc_bytes(job, spread->n_tiles * value_bytes, &spread->values);
}
