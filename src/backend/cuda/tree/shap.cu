/* SHAP values, a batch of rows at a time. The frames of a walk are in device memory, so a tree may
 * be of any depth. */
#include "backend/cuda/dense.cuh"
#include "backend/cuda/transfer.cuh"
#include "backend/cuda/tree/tree.cuh"
#include "backend/cuda/warp.cuh"

enum {
    BLOCK_WARPS = 4,
    WARPS_PER_MULTIPROCESSOR = 16, /* Few enough for their last frames to stay in the L2 cache. */
    BATCH_BYTES = 256 << 20,
    MOST_FRAME_BYTES = 1 << 30
};

/* Rows times the plan's work. An interrupt waits for these. */
constexpr int64_t BATCH_WORK = INT64_C(1) << 36;

static_assert(int{HR_SHAP_LANES} == int{WARP}, "a thread has one lane");

struct shap_batch {
    int64_t n_rows, n_cols;
    float *rows; /* Row-major, as are the sums. */
    hr_shap_sum *sums;

    int64_t n_warps;
    hr_shap_frame *frames;       /* The plan's n_frames for each warp. */
    unsigned long long *n_taken; /* Of the tasks. */
};

/* A task is one pass for 32 rows. Each warp takes the next until none is left, with a row for each
 * thread. All threads take the same steps, and touch only their own lane of the warp's frames
 * (coalesced). Bound by the L2 cache, which holds those. The atomics add integers. */
static __global__ void __launch_bounds__(BLOCK_WARPS *WARP)
    shap_kernel(hr_shap_plan plan, shap_batch part) {
    const int64_t warp = (int64_t)blockIdx.x * BLOCK_WARPS + hr_warp();
    if (warp >= part.n_warps) return; /* A whole warp leaves, so the full mask below is safe. */
    hr_shap_rows rows = {hr_lane(), 1, part.frames + warp * plan.n_frames, nullptr, 0, 1, nullptr};
    hr_shap_prepare(rows);
    const int64_t n_groups = hr_ceil_div(part.n_rows, WARP);
    for (;;) {
        unsigned long long taken = 0;
        if (hr_lane() == 0) taken = atomicAdd(part.n_taken, 1ULL);
        const int64_t task = (int64_t)__shfl_sync(ALL_LANES, taken, 0);
        if (task >= n_groups * plan.n_passes) return;
        const hr_shap_pass *pass = plan.passes + task / n_groups;
        const int64_t row = task % n_groups * WARP + hr_lane();
        if (row >= part.n_rows) continue;
        rows.values = part.rows + row * part.n_cols;
        rows.sums = part.sums + row * plan.n_outputs * plan.run;
        hr_shap_walk(&plan, pass, 0, pass->n_steps, rows);
    }
}

static hr_status upload_plan(hr_job *job, const hr_shap_query *query, hr_shap_plan *plan) {
    const hr_ensemble *trees = query->trees;
    *plan = *query->plan;
    HR_CHECK(hr_move_over(job, &plan->steps, plan->n_steps));
    HR_CHECK(hr_move_over(job, &plan->passes, plan->n_passes));
    const int64_t n_set_words = trees->starts[trees->n_trees].set_word;
    if (n_set_words == 0) {
        plan->categorical = nullptr; /* No split asks about such a column. */
        return HR_OK;
    }
    HR_CHECK(hr_move_over(job, &plan->categorical, trees->n_cols));
    return hr_move_over(job, &plan->sets, n_set_words);
}

/* Allocates for as many warps and rows as are worth having at once. Each may have half of the
 * budget, but there is at least one. */
static hr_status alloc_batch(hr_job *job, const hr_shap_query *query, shap_batch *part) {
    const hr_shap_plan *plan = query->plan;
    const int64_t n_sums = plan->n_outputs * plan->run;
    const int64_t row_bytes = query->trees->n_cols * sizeof(float) + n_sums * sizeof(hr_shap_sum);
    const int64_t warp_bytes = plan->n_frames * sizeof(hr_shap_frame);
    int64_t budget = 0;
    HR_CHECK(hr_job_alloc(job, &part->n_taken, 1));
    HR_CHECK(hr_job_bytes_left(job, &budget));

    const int64_t most_warps =
        hr_max(1, hr_min(job->gpu->n_multiprocessors * (int64_t)WARPS_PER_MULTIPROCESSOR,
                         hr_min(budget / 2, MOST_FRAME_BYTES) / warp_bytes));
    const int64_t n_groups =
        hr_max(hr_ceil_div(most_warps, plan->n_passes), BATCH_WORK / plan->work / WARP);
    const int64_t n_fitting = hr_max(1, hr_min(budget / 2, BATCH_BYTES) / row_bytes);
    part->n_rows = hr_min(query->matrix->n_rows, hr_min(n_groups * WARP, n_fitting));
    part->n_cols = query->trees->n_cols;
    part->n_warps = hr_min(most_warps, hr_ceil_div(part->n_rows, WARP) * plan->n_passes);
    HR_CHECK(hr_job_alloc(job, &part->frames, part->n_warps * plan->n_frames));
    HR_CHECK(hr_job_alloc(job, &part->rows, part->n_rows * part->n_cols));
    return hr_job_alloc_bytes(job, part->n_rows * n_sums * sizeof(hr_shap_sum),
                              (void **)&part->sums);
}

static hr_status add_terms(hr_job *job, const hr_shap_query *query) {
    const hr_matrix *matrix = query->matrix;
    hr_shap_plan plan;
    HR_CHECK(upload_plan(job, query, &plan));
    hr_dense_input input(job, matrix, {0, matrix->n_rows}, query->trees->n_cols);
    HR_CHECK(hr_dense_open(job, &input));
    shap_batch part = {};
    HR_CHECK(alloc_batch(job, query, &part));

    const int64_t n_sums = plan.n_outputs * plan.run;
    const hr_grid grid = {(unsigned)hr_ceil_div(part.n_warps, BLOCK_WARPS), BLOCK_WARPS * WARP};
    for (int64_t first = 0; first < matrix->n_rows; first += part.n_rows) {
        job->host->set_progress(job->ctx, "predicting", (double)first / (double)matrix->n_rows);
        HR_CHECK(job->host->poll(job->ctx));
        part.n_rows = hr_min(part.n_rows, matrix->n_rows - first);
        hr_shap_sum *sums = query->sums + first * n_sums;
        const int64_t n_bytes = part.n_rows * n_sums * sizeof *sums;
        HR_CHECK(hr_dense_read(job, input, first, part.n_rows, part.rows, part.n_cols));
        HR_CHECK(hr_upload_bytes(job, part.sums, sums, n_bytes));
        HR_CUDA(job, cudaMemsetAsync(part.n_taken, 0, sizeof *part.n_taken, job->stream));
        HR_CHECK(hr_launch(job, "shap_kernel", shap_kernel, grid, plan, part));
        HR_CHECK(hr_download_bytes(job, sums, part.sums, n_bytes));
    }
    return HR_OK;
}

hr_status hr_cuda_tree_shap(const hr_worker *worker, const hr_shap_query *query) {
    return hr_job_run(worker, [&](hr_job *job) { return add_terms(job, query); });
}
