/* A started GPU, and one job on it. */
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include "core/worker.h"

enum { HR_N_STAGES = 3, HR_MAX_WATCHED = 16384 };

/* What a worker's events mark. Those that are two take turns. */
enum {
    HR_EVENT_PRODUCED,
    HR_EVENT_PACE,
    HR_EVENT_BATCH = HR_EVENT_PACE + 2,
    HR_N_EVENTS = HR_EVENT_BATCH + 2
};

/* A pinned buffer that copies pass through: several times as fast as from ordinary memory. */
struct hr_stage {
    void *memory;
    int64_t n_bytes;
    cudaEvent_t copied;
};

/* The copy of a model, which saves a run of predictions from sending it again. */
struct hr_kept_model {
    void *memory;
    int64_t n_bytes;
    uint64_t identity;
};

/* A worker's state. It keeps allocations between jobs, and perhaps the last one's model. */
struct hr_gpu {
    const hr_host *host;
    int index, n_multiprocessors;
    cudaStream_t stream;
    cudaStream_t side_stream; /* For copies beside the work; its kernels go first. */
    cudaMemPool_t pool;
    hr_stage stages[HR_N_STAGES];
    int next_stage;
    cudaEvent_t events[HR_N_EVENTS];
    int next_pace;
    float *watched; /* HR_MAX_WATCHED values that kernels write straight into host memory. */
    hr_kept_model kept;
};

struct hr_block;

/* One back-end operation. Its device memory is a stack, emptied when the job ends. */
struct hr_job {
    hr_gpu *gpu;
    hr_context *ctx;
    const hr_host *host;
    cudaStream_t stream;
    hr_block *top;
    int64_t bytes_held;
    CUcontext callers_context;
};

hr_status hr_gpu_describe(const hr_host *host, hr_context *ctx, int index, hr_gpu_description *out);
hr_status hr_gpu_open(const hr_host *host, hr_context *ctx, int index, void **state);
void hr_gpu_close(void *state);

/* Makes the GPU current. hr_job_end() must follow, even on failure: it waits for the stream,
 * restores the caller's CUDA context and returns `status`, or the failure of the queued work. */
hr_status hr_job_begin(const hr_worker *worker, hr_job *job);
hr_status hr_job_end(hr_job *job, hr_status status);

/* The kept model's memory, which then counts as the job's, if it has this identity and fits the
 * budget. Otherwise it is freed, and this returns null. */
void *hr_job_recall(hr_job *job, uint64_t identity);
void hr_job_forget(hr_job *job);

/* After a recall that failed, makes the job's latest allocation the kept model. */
void hr_job_keep(hr_job *job, uint64_t identity);

/* A job that does not mean to recall the kept model starts by freeing it. */
enum hr_keeping { HR_FREE_MODEL, HR_KEEP_MODEL };

template <class Work>
hr_status hr_job_run(const hr_worker *worker, Work work, hr_keeping keeping = HR_FREE_MODEL) {
    hr_job job;
    const hr_status status = hr_job_begin(worker, &job);
    if (status == HR_OK && keeping == HR_FREE_MODEL) hr_job_forget(&job);
    return hr_job_end(&job, status == HR_OK ? work(&job) : status);
}

/* Turns a CUDA error into a status and a message; `what` names the step that met it. */
hr_status hr_job_check(hr_job *job, cudaError_t error, const char *what);
#define HR_CUDA(job, call) HR_CHECK(hr_job_check(job, call, #call))

struct hr_grid {
    dim3 blocks, threads;
    size_t shared_bytes = 0; /* With the static part, sm_75 has 64 KB. */
    /* If launches differ, the most that any asks for: workers on one GPU share a kernel's limit. */
    size_t shared_limit = shared_bytes;
};

template <class... Parameters, class... Arguments>
hr_status hr_launch(hr_job *job, const char *name, void (*kernel)(Parameters...), hr_grid grid,
                    Arguments... arguments) {
    if (grid.shared_bytes > 0)
        HR_CUDA(job, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          (int)grid.shared_limit));
    kernel<<<grid.blocks, grid.threads, grid.shared_bytes, job->stream>>>(arguments...);
    return hr_job_check(job, cudaGetLastError(), name);
}

/* Waits for the work that was queued before the last call, and polls for an interrupt. Called
 * between pieces of work, it keeps the host one piece ahead: the GPU is never idle, nor far behind.
 */
hr_status hr_job_pace(hr_job *job);

/* Makes later work of the job wait for what is now queued on the stream that produces `matrix`. */
hr_status hr_job_await(hr_job *job, const hr_matrix *matrix);

/* Device memory, counted against `max_memory`. hr_job_release() frees all that was allocated
 * since `job->top` was `mark`. */
hr_status hr_job_alloc_bytes(hr_job *job, int64_t n_bytes, void **memory);
void hr_job_release(hr_job *job, const hr_block *mark);
hr_status hr_job_bytes_left(hr_job *job, int64_t *n_bytes);

template <class T> hr_status hr_job_alloc(hr_job *job, T **array, int64_t count) {
    return hr_job_alloc_bytes(job, hr_product(count, sizeof(T)), (void **)array);
}

template <class T> hr_status hr_job_alloc_zero(hr_job *job, T **array, int64_t count) {
    HR_CHECK(hr_job_alloc(job, array, count));
    HR_CUDA(job, cudaMemsetAsync(*array, 0, count * sizeof(T), job->stream));
    return HR_OK;
}
