/* An array in host memory, counted against the budget and freed at the end of its scope. */
#pragma once

#include "backend/cuda/gpu.cuh"

template <class T> struct hr_host_array {
    hr_job *job;
    T *items = nullptr;

    explicit hr_host_array(hr_job *owner) : job(owner) {}
    hr_host_array(const hr_host_array &) = delete;
    hr_host_array &operator=(const hr_host_array &) = delete;
    ~hr_host_array() { job->host->free(job->ctx, items); }

    hr_status alloc_zero(int64_t count) {
        return job->host->alloc(job->ctx, count, sizeof(T), true, &items);
    }
};
