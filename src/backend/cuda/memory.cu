/* A job's stack of device memory, drawn from the worker's pool. */
#include "backend/cuda/gpu.cuh"

struct hr_block {
    hr_block *below;
    void *memory;
    int64_t n_bytes;
};

hr_status hr_job_bytes_left(hr_job *job, int64_t *n_bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    uint64_t pooled = 0;
    HR_CUDA(job, cudaMemGetInfo(&free_bytes, &total_bytes));
    HR_CUDA(job,
            cudaMemPoolGetAttribute(job->gpu->pool, cudaMemPoolAttrReservedMemCurrent, &pooled));
    const int64_t reachable = (int64_t)(free_bytes + pooled) / 10 * 9;
    const int64_t cap = job->host->memory_cap(job->ctx);
    *n_bytes = hr_max(0, (cap ? hr_min(cap, reachable) : reachable) - job->bytes_held);
    return HR_OK;
}

static hr_status refuse(hr_job *job, int64_t n_bytes) {
    int64_t left = 0;
    cudaGetLastError();
    HR_CHECK(hr_job_bytes_left(job, &left));
    job->host->explain(job->ctx,
                       "not enough GPU memory on cuda:%d: at least %" PRId64
                       " more bytes are needed beside the %" PRId64 " in use, and %" PRId64
                       " are available%s",
                       job->gpu->index, n_bytes, job->bytes_held, left,
                       job->host->memory_cap(job->ctx) ? " under max_memory" : "");
    return HR_ERR_MEMORY;
}

hr_status hr_job_alloc_bytes(hr_job *job, int64_t n_bytes, void **memory) {
    const int64_t cap = job->host->memory_cap(job->ctx);
    if (n_bytes > (cap ? cap : INT64_MAX / 2) - job->bytes_held) return refuse(job, n_bytes);

    hr_block *block = nullptr;
    HR_CHECK(job->host->alloc(job->ctx, 1, sizeof *block, true, &block));
    block->below = job->top;
    job->top = block;
    const cudaError_t error =
        cudaMallocFromPoolAsync(memory, hr_max(n_bytes, 1), job->gpu->pool, job->stream);
    if (error == cudaErrorMemoryAllocation) return refuse(job, n_bytes);
    HR_CHECK(hr_job_check(job, error, "an allocation"));
    block->memory = *memory;
    block->n_bytes = n_bytes;
    job->bytes_held += n_bytes;
    return HR_OK;
}

void hr_job_release(hr_job *job, const hr_block *mark) {
    while (job->top != mark) {
        hr_block *block = job->top;
        if (block->memory) cudaFreeAsync(block->memory, job->stream);
        job->bytes_held -= block->n_bytes;
        job->top = block->below;
        job->host->free(job->ctx, block);
    }
}

void hr_job_forget(hr_job *job) {
    if (job->gpu->kept.memory) cudaFreeAsync(job->gpu->kept.memory, job->stream);
    job->gpu->kept = {};
}

void *hr_job_recall(hr_job *job, uint64_t identity) {
    const hr_kept_model &kept = job->gpu->kept;
    const int64_t cap = job->host->memory_cap(job->ctx);
    if (kept.identity != identity || (cap && job->bytes_held + kept.n_bytes > cap))
        hr_job_forget(job);
    job->bytes_held += kept.n_bytes;
    return kept.memory;
}

void hr_job_keep(hr_job *job, uint64_t identity) {
    hr_block *block = job->top;
    job->gpu->kept = {block->memory, block->n_bytes, identity};
    job->top = block->below;
    job->host->free(job->ctx, block);
}
