/* The scores of new dense rows, in double. */
#include "backend/cuda/dense.cuh"
#include "backend/cuda/linear/linear.cuh"
#include "backend/cuda/linear/room.cuh"

enum { WARPS = 8, SLAB_BYTES = 256 << 20 };

/* A warp owns a row, and takes a tile of its scores at a time. Its lanes share those and the
 * columns. The query's arrays are on the device. Bound by reading the coefficients from the cache.
 */
template <class Real>
static __global__ void score_kernel(hr_linear_query q, const Real *x, int tile) {
    const int64_t row = (int64_t)blockIdx.x * WARPS + hr_warp();
    if (row >= q.n_rows) return;
    for (int64_t first = 0; first < q.n_scores; first += tile) {
        const int64_t score = first + hr_lane() % tile;
        double sum = 0.0;
        for (int64_t c = hr_lane() / tile; score < q.n_scores && c < q.n_cols; c += WARP / tile)
            sum += x[row * q.n_cols + c] * q.coef[c * q.n_scores + score];
        for (int step = WARP / 2; step >= tile; step /= 2)
            sum += __shfl_xor_sync(ALL_LANES, sum, step);
        if (hr_lane() < tile && score < q.n_scores)
            q.scores[row * q.n_scores + score] = sum + q.intercepts[score];
    }
}

template <class Real> static hr_status predict(hr_job *job, const hr_linear_query &query) {
    hr_linear_query q = query;
    hr_dense_input input(job, q.rows, {q.first, q.first + q.n_rows}, q.n_cols);
    HR_CHECK(hr_dense_open(job, &input));
    HR_CHECK(hr_move_over(job, &q.coef, q.n_cols * q.n_scores));
    HR_CHECK(hr_move_over(job, &q.intercepts, q.n_scores));

    const int64_t cap = job->host->memory_cap(job->ctx);
    const int64_t n_bytes = cap ? hr_min(SLAB_BYTES, cap - job->bytes_held) : (int64_t)SLAB_BYTES;
    const int64_t row_bytes = q.n_cols * sizeof(Real) + q.n_scores * sizeof(double);
    const int64_t step = hr_min(query.n_rows, hr_max(1, n_bytes / row_bytes));
    Real *x = nullptr;
    HR_CHECK(hr_job_alloc(job, &x, step * q.n_cols));
    HR_CHECK(hr_job_alloc(job, &q.scores, step * q.n_scores));
    for (int64_t at = 0; at < query.n_rows; at += step) {
        q.n_rows = hr_min(step, query.n_rows - at);
        HR_CHECK(hr_dense_read(job, input, at, q.n_rows, x, q.n_cols));
        HR_CHECK(hr_launch(job, "score_kernel", score_kernel<Real>,
                           {(unsigned)hr_ceil_div(q.n_rows, WARPS), WARPS * WARP}, q, x,
                           hr_tile_for(q.n_scores)));
        HR_CHECK(hr_download(job, query.scores + at * q.n_scores, q.scores, q.n_rows * q.n_scores));
    }
    return HR_OK;
}

hr_status hr_cuda_linear_predict(const hr_worker *worker, const hr_linear_query *query) {
    return hr_job_run(worker, [&](hr_job *job) {
        return query->rows->dtype == HR_F32 ? predict<float>(job, *query)
                                            : predict<double>(job, *query);
    });
}
