/* Copies between ordinary host memory and the GPU. */
#include "backend/cuda/transfer.cuh"

#include <algorithm>
#include <string.h>

/* Below this the driver's own staging is as quick. */
enum { DIRECT_BYTES = 512 << 10, PIECE_BYTES = 64 << 10 };

hr_status hr_stage_take(hr_job *job, int64_t n_bytes, hr_stage **taken) {
    hr_gpu *gpu = job->gpu;
    hr_stage *stage = *taken = &gpu->stages[gpu->next_stage];
    gpu->next_stage = (gpu->next_stage + 1) % HR_N_STAGES;
    HR_CHECK(job->host->poll(job->ctx));
    HR_CUDA(job, cudaEventSynchronize(stage->copied));
    if (stage->n_bytes >= n_bytes) return HR_OK;

    HR_CUDA(job, cudaFreeHost(stage->memory));
    stage->memory = nullptr;
    stage->n_bytes = 0;
    HR_CUDA(job, cudaMallocHost(&stage->memory, hr_max(n_bytes, HR_STAGE_BYTES)));
    stage->n_bytes = hr_max(n_bytes, HR_STAGE_BYTES);
    return HR_OK;
}

hr_status hr_stage_send(hr_job *job, hr_stage *stage, void *device, int64_t n_bytes) {
    HR_CUDA(job,
            cudaMemcpyAsync(device, stage->memory, n_bytes, cudaMemcpyHostToDevice, job->stream));
    HR_CUDA(job, cudaEventRecord(stage->copied, job->stream));
    return HR_OK;
}

int hr_stage_threads(const hr_job *job, int64_t n_bytes) {
    return n_bytes < DIRECT_BYTES ? 1 : job->host->threads(job->ctx);
}

static void copy_on_all_threads(const hr_job *job, void *to, const void *from, int64_t n_bytes) {
#pragma omp parallel for num_threads(hr_stage_threads(job, n_bytes))
    for (int64_t at = 0; at < n_bytes; at += PIECE_BYTES)
        memcpy((char *)to + at, (const char *)from + at, hr_min(PIECE_BYTES, n_bytes - at));
}

hr_status hr_upload_bytes(hr_job *job, void *device, const void *host, int64_t n_bytes) {
    if (n_bytes < DIRECT_BYTES) {
        HR_CUDA(job, cudaMemcpyAsync(device, host, n_bytes, cudaMemcpyHostToDevice, job->stream));
        return HR_OK;
    }
    for (int64_t at = 0; at < n_bytes; at += HR_STAGE_BYTES) {
        const int64_t n = hr_min(HR_STAGE_BYTES, n_bytes - at);
        hr_stage *stage = nullptr;
        HR_CHECK(hr_stage_take(job, n, &stage));
        copy_on_all_threads(job, stage->memory, (const char *)host + at, n);
        HR_CHECK(hr_stage_send(job, stage, (char *)device + at, n));
    }
    return HR_OK;
}

/* Queues the copy of the bytes from `at` on, as many as fit, into the next stage. */
static hr_status fetch(hr_job *job, const void *device, int64_t at, int64_t n_bytes,
                       hr_stage **stage) {
    const int64_t n = hr_min(HR_STAGE_BYTES, n_bytes - at);
    HR_CHECK(hr_stage_take(job, n, stage));
    HR_CUDA(job, cudaMemcpyAsync((*stage)->memory, (const char *)device + at, n,
                                 cudaMemcpyDeviceToHost, job->stream));
    HR_CUDA(job, cudaEventRecord((*stage)->copied, job->stream));
    return HR_OK;
}

/* Gives the parts what they have of bytes [first, last), which are at `bytes`. */
static void hand_out(const hr_part *parts, const hr_part *end, const char *bytes, int64_t first,
                     int64_t last) {
    const hr_part *part = std::partition_point(
        parts, end, [=](const hr_part &earlier) { return earlier.last <= first; });
    for (; part < end && part->first < last; part++) {
        const int64_t at = hr_max(first, part->first);
        if (part->host)
            memcpy((char *)part->host + (at - part->first), bytes + (at - first),
                   hr_min(last, part->last) - at);
    }
}

hr_status hr_download_parts(hr_job *job, const hr_part *parts, int64_t n_parts,
                            const void *device) {
    const int64_t n_bytes = parts[n_parts - 1].last;
    hr_stage *next = nullptr;
    HR_CHECK(fetch(job, device, 0, n_bytes, &next));
    for (int64_t at = 0; at < n_bytes; at += HR_STAGE_BYTES) {
        const hr_stage *stage = next;
        const int64_t n = hr_min(HR_STAGE_BYTES, n_bytes - at);
        if (at + n < n_bytes) HR_CHECK(fetch(job, device, at + n, n_bytes, &next));
        HR_CUDA(job, cudaEventSynchronize(stage->copied));
#pragma omp parallel for num_threads(hr_stage_threads(job, n))
        for (int64_t i = 0; i < n; i += PIECE_BYTES)
            hand_out(parts, parts + n_parts, (const char *)stage->memory + i, at + i,
                     at + hr_min(n, i + PIECE_BYTES));
    }
    return HR_OK;
}

hr_status hr_download_bytes(hr_job *job, void *host, const void *device, int64_t n_bytes) {
    const hr_part whole = {host, 0, n_bytes};
    if (n_bytes >= DIRECT_BYTES) return hr_download_parts(job, &whole, 1, device);
    HR_CUDA(job, cudaMemcpyAsync(host, device, n_bytes, cudaMemcpyDeviceToHost, job->stream));
    HR_CUDA(job, cudaStreamSynchronize(job->stream));
    return HR_OK;
}
