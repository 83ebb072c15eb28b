/* Bringing rows to the GPU in the form that the tensor cores read. */
#include "backend/cuda/svm/points.cuh"

#include <float.h>

#include "backend/cuda/block.cuh"
#include "backend/cuda/matrix.cuh"
#include "backend/cuda/svm/tile.cuh"
#include "backend/cuda/transfer.cuh"

enum { ROWS_PER_BLOCK = 8, TOP_EXPONENT = 14, MAX_COLS = 1 << 30 };

/* Every thread that sets one of these stores the same value. */
struct findings {
    int split, not_finite;
};

/* Packs `rows`, less `shift` if there is one, as the points from `first` on.
 * A warp owns a row, and reads it twice: for its scale, then to split it. Bound by memory. */
static __global__ void split_kernel(hr_device_rows rows, const double *shift, hr_points points,
                                    int64_t first, findings *found) {
    const int64_t row = (int64_t)blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows.n_rows) return;
    const auto value = [&](int col) {
        if (col >= points.n_cols) return 0.0F;
        if (!shift) return ((const float *)rows.values)[row * rows.row_stride + col];
        return (float)(hr_device_at(rows, row, col) - shift[col]);
    };

    float largest = 0.0F;
    for (int col = threadIdx.x; col < points.n_cols; col += WARP)
        largest = fmaxf(largest, fabsf(value(col)));
    largest = hr_warp_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
    const int exponent =
        max(ilogbf(fminf(largest, FLT_MAX)), FLT_MIN_EXP + TOP_EXPONENT) - TOP_EXPONENT;
    const float shrink = ldexpf(1.0F, -exponent);

    bool split = false;
    const int64_t start = (first + row) * points.pitch;
    for (int col = threadIdx.x; col < points.pitch; col += WARP) {
        const float x = value(col) * shrink;
        const __half hi = __float2half_rn(x);
        const __half lo = __float2half_rn(x - __half2float(hi));
        points.hi[start + col] = hi;
        points.lo[start + col] = lo;
        split |= __half2float(lo) != 0.0F;
    }
    split = __any_sync(ALL_LANES, split);
    if (threadIdx.x != 0) return;
    points.norms[first + row].scale = ldexpf(1.0F, exponent);
    if (split) found->split = 1;
}

/* Squared norms are the diagonal of the very product that gives the dots. Their rounding errors
 * then cancel in the distance of near-equal rows, and equal rows are exactly 0 apart. */
static __global__ void __launch_bounds__(TILE_THREADS)
    norm_kernel(hr_points points, findings *found) {
    const int first = blockIdx.x * TILE;
    const auto row = [&](int i) { return first + min(i, points.n_rows - 1 - first); };
    hr_tile_products<true>(points, row, points, row, 1, [&](int, const hr_tile &dots) {
        hr_tile_for_each([&](int t, int s) {
            const int i = hr_tile_target(t);
            if (i != hr_tile_source(s) || i >= points.n_rows - first) return;
            hr_norm *norm = &points.norms[first + i];
            norm->squared = dots[t][s] * norm->scale * norm->scale;
            if (!isfinite(norm->squared)) found->not_finite = 1;
        });
    });
}

static hr_status split_rows(hr_job *job, const hr_device_rows &rows, const double *shift,
                            const hr_points &points, int64_t first, findings *found) {
    const unsigned n_blocks = (unsigned)hr_ceil_div(rows.n_rows, ROWS_PER_BLOCK);
    return hr_launch(job, "split_kernel", split_kernel, {n_blocks, dim3(WARP, ROWS_PER_BLOCK)},
                     rows, shift, points, first, found);
}

static hr_status split_device_rows(hr_job *job, const hr_matrix *matrix, int64_t first,
                                   const double *shift, const hr_points &points, findings *found) {
    hr_device_rows rows;
    double *device_shift = nullptr;
    HR_CHECK(hr_device_rows_of(job, matrix, first, points.n_rows, &rows));
    HR_CHECK(hr_upload(job, &device_shift, shift, points.n_cols));
    return split_rows(job, rows, device_shift, points, 0, found);
}

/* The threads that fill a stage also shift and narrow, so any layout crosses the bus as floats. */
static hr_status split_host_rows(hr_job *job, const hr_matrix *matrix, int64_t first,
                                 const double *shift, const hr_points &points, findings *found) {
    const int64_t n_cols = points.n_cols;
    const int64_t row_bytes = n_cols * sizeof(float);
    const int64_t step = hr_min(points.n_rows, hr_max(1, hr_points_scratch_bytes(job) / row_bytes));
    float *arrived = nullptr;
    HR_CHECK(hr_job_alloc(job, &arrived, step * n_cols));
    for (int64_t at = 0; at < points.n_rows; at += step) {
        const int64_t n = hr_min(step, points.n_rows - at);
        hr_stage *stage = nullptr;
        HR_CHECK(hr_stage_take(job, n * row_bytes, &stage));
        float *staged = (float *)stage->memory;
#pragma omp parallel for num_threads(hr_stage_threads(job, n *row_bytes))
        for (int64_t i = 0; i < n; i++)
            hr_matrix_read_row(matrix, first + at + i, n_cols, shift, staged + i * n_cols);
        HR_CHECK(hr_stage_send(job, stage, arrived, n * row_bytes));
        const hr_device_rows rows = {arrived, HR_F32, n, n_cols, n_cols, 1, nullptr};
        HR_CHECK(split_rows(job, rows, nullptr, points, at, found));
    }
    return HR_OK;
}

int64_t hr_points_scratch_bytes(const hr_job *job) {
    const int64_t cap = job->host->memory_cap(job->ctx);
    return cap ? hr_min(HR_STAGE_BYTES, cap / 16) : (int64_t)HR_STAGE_BYTES;
}

hr_status hr_points_new(hr_job *job, const hr_matrix *matrix, int64_t first, int64_t n_rows,
                        const hr_svm_source *like, hr_points *points) {
    const int64_t n_cols = like->matrix->n_cols;
    if (n_cols > MAX_COLS) {
        job->host->explain(job->ctx, "the GPU takes at most %d columns, and there are %" PRId64,
                           MAX_COLS, n_cols);
        return HR_ERR_UNSUPPORTED;
    }
    *points = {};
    points->n_rows = (int)n_rows;
    points->n_cols = (int)n_cols;
    points->pitch = (int)hr_round_up(n_cols, HR_POINT_ALIGN);
    HR_CHECK(hr_job_alloc(job, &points->hi, 2 * n_rows * points->pitch));
    points->lo = points->hi + n_rows * points->pitch;
    HR_CHECK(hr_job_alloc(job, &points->norms, n_rows));
    if (n_rows == 0) return HR_OK;

    const hr_block *mark = job->top;
    findings *on_device = nullptr;
    findings found;
    HR_CHECK(hr_job_alloc_zero(job, &on_device, 1));
    const auto split = matrix->gpu == HR_ON_HOST ? split_host_rows : split_device_rows;
    HR_CHECK(split(job, matrix, first, like->shift, *points, on_device));
    const hr_grid grid = hr_tile_grid(hr_ceil_div(n_rows, TILE));
    HR_CHECK(hr_launch(job, "norm_kernel", norm_kernel, grid, *points, on_device));
    HR_CHECK(hr_download(job, &found, on_device, 1));
    hr_job_release(job, mark);
    points->split = found.split;
    return found.not_finite ? HR_ERR_NUMERIC : HR_OK;
}
