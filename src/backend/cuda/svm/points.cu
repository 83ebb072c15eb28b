/* Bringing rows into the form that the tensor cores read. */
#include "backend/cuda/svm/points.cuh"

#include <float.h>

#include "backend/cuda/block.cuh"
#include "backend/cuda/svm/tile.cuh"
#include "backend/cuda/transfer.cuh"

enum { ROWS_PER_BLOCK = 8, TOP_EXPONENT = 14 };

/* Makes `n` rows of floats the points from `first` on.
 * A warp owns a row, and reads it twice: for its scale, then to split it. Bound by memory. */
static __global__ void split_kernel(const float *rows, int64_t n, hr_points points, int64_t first,
                                    hr_findings *found) {
    const int64_t i = (int64_t)blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (i >= n) return;
    const float *row = rows + i * points.n_cols;

    float largest = 0.0F;
    for (int col = threadIdx.x; col < points.n_cols; col += WARP)
        largest = fmaxf(largest, fabsf(row[col]));
    largest = hr_warp_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
    const int exponent =
        max(ilogbf(fminf(largest, FLT_MAX)), FLT_MIN_EXP + TOP_EXPONENT) - TOP_EXPONENT;
    const float shrink = ldexpf(1.0F, -exponent);

    bool split = false;
    const int64_t start = (first + i) * points.pitch;
    for (int col = threadIdx.x; col < points.pitch; col += WARP) {
        const float x = col < points.n_cols ? row[col] * shrink : 0.0F;
        const __half hi = __float2half_rn(x);
        const __half lo = __float2half_rn(x - __half2float(hi));
        points.hi[start + col] = hi;
        points.lo[start + col] = lo;
        split |= __half2float(lo) != 0.0F;
    }
    split = __any_sync(ALL_LANES, split);
    if (threadIdx.x != 0) return;
    points.norms[first + i].scale = ldexpf(1.0F, exponent);
    if (split) found->split = 1;
}

/* Squared norms are the diagonal of the very product that gives the dots. Their rounding errors
 * then cancel in the distance of near-equal rows, and equal rows are exactly 0 apart. */
static __global__ void __launch_bounds__(TILE_THREADS) diagonal_kernel(hr_points points) {
    const int first = blockIdx.x * TILE;
    const auto row = [&](int i) { return first + min(i, points.n_rows - 1 - first); };
    hr_tile_products<true>(points, row, points, row, 1, [&](int, const hr_tile &dots) {
        hr_tile_for_each([&](int t, int s) {
            const int i = hr_tile_target(t);
            if (i != hr_tile_source(s) || i >= points.n_rows - first) return;
            hr_norm *norm = &points.norms[first + i];
            norm->squared = dots[t][s] * norm->scale * norm->scale;
        });
    });
}

int64_t hr_points_scratch_bytes(const hr_job *job) {
    const int64_t cap = job->host->memory_cap(job->ctx);
    return cap ? hr_min(HR_STAGE_BYTES, cap / 16) : (int64_t)HR_STAGE_BYTES;
}

hr_status hr_points_new(hr_job *job, const hr_dense_input &input, hr_findings *found,
                        hr_points *points) {
    const int64_t n_rows = input.n_rows;
    const int64_t n_cols = input.n_cols;
    *points = {};
    points->n_rows = (int)n_rows;
    points->n_cols = (int)n_cols;
    points->pitch = (int)hr_round_up(n_cols, HR_POINT_ALIGN);
    HR_CHECK(hr_job_alloc(job, &points->hi, 2 * n_rows * points->pitch));
    points->lo = points->hi + n_rows * points->pitch;
    HR_CHECK(hr_job_alloc(job, &points->norms, n_rows));

    const hr_block *mark = job->top;
    const int64_t step = hr_max(1, hr_points_scratch_bytes(job) / (n_cols * sizeof(float)));
    float *floats = nullptr;
    HR_CHECK(hr_job_alloc(job, &floats, hr_min(step, n_rows) * n_cols));
    for (int64_t at = 0; at < n_rows; at += step) {
        const int64_t n = hr_min(step, n_rows - at);
        const hr_grid grid = {(unsigned)hr_ceil_div(n, ROWS_PER_BLOCK), dim3(WARP, ROWS_PER_BLOCK)};
        HR_CHECK(hr_dense_read(job, input, at, n, floats, n_cols));
        HR_CHECK(hr_launch(job, "split_kernel", split_kernel, grid, floats, n, *points, at, found));
    }
    hr_job_release(job, mark);
    return hr_launch(job, "diagonal_kernel", diagonal_kernel,
                     hr_tile_grid(hr_ceil_div(n_rows, TILE)), *points);
}
