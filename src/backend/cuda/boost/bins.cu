/* Binning the rows, a batch at a time, and dividing the features into strips. */
#include "backend/cuda/boost/fit.cuh"
#include "backend/cuda/dense.cuh"
#include "backend/cuda/host_array.cuh"

enum {
    BATCH_BYTES = 64 << 20,
    STRIP_CELLS = HR_WORD_BINS * HR_MAX_BINS,
    OTHER_SHARED_BYTES = 8 << 10 /* That a kernel may need beside its strip. */
};

/* A block owns 32 rows, a lane a row, and the warps take turns at the features. Bound by the
 * latency of the first-level cache, which serves the bisections. */
static __global__ void bin_kernel(hr_device_fit fit, const float *batch, int64_t n_cols,
                                  int64_t first, int64_t n_rows, int *infinite) {
    const int64_t i = (int64_t)blockIdx.x * WARP + hr_lane();
    if (i >= n_rows) return;
    const float *values = batch + i * n_cols;
    const int64_t row = first + i;
    for (int64_t c = hr_warp(); c < n_cols; c += HR_BOOST_WARPS)
        if (isinf(values[c])) *infinite = 1;
    for (int64_t f = hr_warp(); f < fit.plan.n_features; f += HR_BOOST_WARPS) {
        const hr_feature feature = fit.plan.features[f];
        const uint8_t bin = (uint8_t)hr_bin_of(feature, fit.plan.edges, values[feature.column]);
        fit.columns[f * fit.plan.n_rows + row] = bin;
        if (row < fit.plan.n_training_rows) fit.by_rows[row * fit.pitch + f] = bin;
    }
}

static hr_status bin_matrix(hr_boost_grower *g, const hr_matrix *m, int64_t n_cols, int64_t first) {
    hr_job *job = &g->job;
    const hr_block *mark = job->top;
    hr_dense_input input(job, m, {0, m->n_rows}, n_cols);
    HR_CHECK(hr_dense_open(job, &input));
    int *flag = nullptr;
    float *batch = nullptr;
    int64_t budget = 0;
    HR_CHECK(hr_job_alloc_zero(job, &flag, 1));
    HR_CHECK(hr_job_bytes_left(job, &budget));
    const int64_t n_fitting = hr_min(budget, BATCH_BYTES) / (n_cols * sizeof(float));
    const int64_t most = hr_min(m->n_rows, hr_max(1, n_fitting));
    HR_CHECK(hr_job_alloc(job, &batch, most * n_cols));
    for (int64_t at = 0; at < m->n_rows; at += most) {
        const int64_t n = hr_min(most, m->n_rows - at);
        HR_CHECK(hr_dense_read(job, input, at, n, batch, n_cols));
        HR_CHECK(hr_launch(job, "bin_kernel", bin_kernel,
                           {(unsigned)hr_ceil_div(n, WARP), HR_BOOST_THREADS}, g->fit, batch,
                           n_cols, first + at, n, flag));
    }
    int infinite = 0;
    HR_CHECK(hr_download(job, &infinite, flag, 1));
    hr_job_release(job, mark);
    return infinite ? HR_ERR_NUMERIC : HR_OK;
}

/* As many features as fit, less those that would have two strips load one word of a row. */
static hr_strip strip_from(const hr_boost_plan &plan, int32_t first, int64_t max_cells) {
    const auto cells_before = [&](int32_t f) {
        return f < plan.n_features ? plan.features[f].first_cell : plan.n_cells;
    };
    const int64_t end =
        hr_min(plan.n_features, (first / HR_WORD_BINS + (int64_t)HR_STRIP_WORDS) * HR_WORD_BINS);
    int32_t last = first + 1;
    while (last < end && cells_before(last + 1) - cells_before(first) <= max_cells) last++;
    if (last < plan.n_features && last - first >= HR_WORD_BINS) last -= last % HR_WORD_BINS;
    return {first, last - first, cells_before(first), cells_before(last) - cells_before(first)};
}

static hr_status make_strips(hr_boost_grower *g, const hr_boost_plan &plan) {
    hr_job *job = &g->job;
    hr_device_fit &fit = g->fit;
    int shared_bytes = 0;
    HR_CUDA(job, cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                        job->gpu->index));
    const int64_t max_cells =
        hr_min(STRIP_CELLS, (shared_bytes - OTHER_SHARED_BYTES) / sizeof(longlong2));
    g->shared_limit = max_cells * sizeof(longlong2);
    hr_host_array<hr_strip> strips(job);
    HR_CHECK(strips.alloc_zero(plan.n_features));
    for (int32_t first = 0; first < plan.n_features;) {
        const hr_strip strip = strips.items[fit.n_strips++] = strip_from(plan, first, max_cells);
        fit.max_strip_cells = (int32_t)hr_max(fit.max_strip_cells, strip.n_cells);
        first += strip.n_features;
    }
    return hr_upload(job, &fit.strips, strips.items, fit.n_strips);
}

hr_status hr_cuda_boost_bin(hr_boost_grower *g, const hr_boost_plan &plan) {
    hr_device_fit &fit = g->fit;
    const int64_t n_cols = plan.matrices[0]->n_cols;
    fit.pitch = hr_round_up(plan.n_features, HR_WORD_BINS);
    HR_CHECK(make_strips(g, plan));
    HR_CHECK(hr_job_alloc(&g->job, &fit.columns, plan.n_features * plan.n_rows));
    HR_CHECK(hr_job_alloc_zero(&g->job, &fit.by_rows, plan.n_training_rows * fit.pitch));
    HR_CHECK(bin_matrix(g, plan.matrices[0], n_cols, 0));
    return plan.matrices[1] ? bin_matrix(g, plan.matrices[1], n_cols, plan.n_training_rows) : HR_OK;
}
