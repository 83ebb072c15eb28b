/* Copies between ordinary host memory and the GPU, through a ring of pinned stages. All threads
 * fill or drain one stage while another is on the bus. */
#pragma once

#include "backend/cuda/gpu.cuh"

enum { HR_STAGE_BYTES = 4 << 20 };

/* The next stage of the ring, idle and of at least `n_bytes`. Polls for an interrupt. */
hr_status hr_stage_take(hr_job *job, int64_t n_bytes, hr_stage **stage);

/* Queues the copy of a filled stage. */
hr_status hr_stage_send(hr_job *job, hr_stage *stage, void *device, int64_t n_bytes);

/* The threads worth waking to fill or drain so many bytes. */
int hr_stage_threads(const hr_job *job, int64_t n_bytes);

/* An upload is finished with `host` when it returns, and a download has filled it. */
hr_status hr_upload_bytes(hr_job *job, void *device, const void *host, int64_t n_bytes);
hr_status hr_download_bytes(hr_job *job, void *host, const void *device, int64_t n_bytes);

/* Bytes [first, last) of a device array, and where they go; nowhere if `host` is null. */
struct hr_part {
    void *host;
    int64_t first, last;
};

/* Downloads parts that are in order, and that leave little of the array out. */
hr_status hr_download_parts(hr_job *job, const hr_part *parts, int64_t n_parts, const void *device);

/* Allocates a device array that starts as a copy of `host`. */
template <class T> hr_status hr_upload(hr_job *job, T **device, const void *host, int64_t count) {
    HR_CHECK(hr_job_alloc(job, device, count));
    return hr_upload_bytes(job, (void *)*device, host, count * sizeof(T));
}

/* Replaces a host array, if there is one, by a copy on the GPU. */
template <class T> hr_status hr_move_over(hr_job *job, const T **array, int64_t count) {
    const T *host = *array;
    return host ? hr_upload(job, array, host, count) : HR_OK;
}

template <class T> hr_status hr_download(hr_job *job, T *host, const T *device, int64_t count) {
    return hr_download_bytes(job, host, device, count * sizeof(T));
}
