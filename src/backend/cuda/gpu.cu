/* Finding, starting and stopping a GPU. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/gpu.cuh"
#include "data/matrix.h"

/* The pool hands anything above this back to the driver after a job. */
static const uint64_t KEPT_BYTES = UINT64_C(2) << 30;

/* A forked child fails to count the GPUs or, if its parent had counted them, to select one. */
static const char FORKED[] =
    "CUDA cannot start; in a process forked after it was started, use the 'spawn' start method";

/* The caller may be using CUDA too, on another GPU or on none. cudaSetDevice() cannot put that
 * back without starting a GPU, so the driver's own calls do. The runtime has loaded it by now. */
template <class Function> static Function *driver_function(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return (Function *)dlsym(driver, name);
}

static CUcontext current_context() {
    static auto *const get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
    CUcontext context = nullptr;
    get(&context);
    return context;
}

static void restore_context(CUcontext context) {
    static auto *const set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
    set(context);
}

/* Any driver of the runtime's major version runs machine code, but PTX needs its minor one too. */
static bool is_driver_too_old(cudaError_t error) {
    return error == cudaErrorInsufficientDriver || error == cudaErrorUnsupportedPtxVersion ||
           error == cudaErrorCallRequiresNewerDriver;
}

static void explain_old_driver(const hr_host *host, hr_context *ctx, cudaError_t error) {
    const int needed =
        CUDART_VERSION - (error == cudaErrorInsufficientDriver) * (CUDART_VERSION % 1000);
    int driver = 0;
    cudaDriverGetVersion(&driver);
    host->explain(
        ctx,
        "the NVIDIA driver is too old: it supports CUDA %d.%d, and this build needs CUDA %d.%d",
        driver / 1000, driver % 1000 / 10, needed / 1000, needed % 1000 / 10);
}

static hr_status explain_no_gpu(const hr_host *host, hr_context *ctx, cudaError_t error) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (error == cudaErrorInitializationError) host->explain(ctx, "%s", FORKED);
    else if (driver == 0) host->explain(ctx, "no NVIDIA driver is installed");
    else if (is_driver_too_old(error)) explain_old_driver(host, ctx, error);
    else if (error == cudaErrorNoDevice && getenv("CUDA_VISIBLE_DEVICES"))
        host->explain(ctx, "no GPU is visible with CUDA_VISIBLE_DEVICES='%s'",
                      getenv("CUDA_VISIBLE_DEVICES"));
    else host->explain(ctx, "%s", cudaGetErrorString(error));
    return HR_ERR_DEVICE;
}

hr_status hr_gpu_describe(const hr_host *host, hr_context *ctx, int index,
                          hr_gpu_description *out) {
    int n_gpus = 0;
    cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceCount(&n_gpus);
    if (error == cudaSuccess && index >= n_gpus) {
        host->explain(ctx, "there %s %d GPU%s, numbered from 0", n_gpus == 1 ? "is" : "are", n_gpus,
                      n_gpus == 1 ? "" : "s");
        return HR_ERR_DEVICE;
    }
    if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, index);
    if (error != cudaSuccess) return explain_no_gpu(host, ctx, error);
    snprintf(out->text, sizeof out->text, "%s, sm_%d%d", properties.name, properties.major,
             properties.minor);
    out->memory_bytes = (int64_t)properties.totalGlobalMem;
    out->n_cores = properties.multiProcessorCount;
    return HR_OK;
}

static __global__ void empty_kernel() {}

static hr_status start(hr_job *job) {
    hr_gpu *gpu = job->gpu;
    cudaFuncAttributes attributes;
    HR_CHECK(hr_job_check(job, cudaFuncGetAttributes(&attributes, empty_kernel),
                          "loading code for this GPU (sm_75 or later is needed)"));
    HR_CUDA(job, cudaDeviceGetAttribute(&gpu->n_multiprocessors, cudaDevAttrMultiProcessorCount,
                                        gpu->index));
    HR_CUDA(job, cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    HR_CUDA(job, cudaStreamCreateWithPriority(&gpu->side_stream, cudaStreamNonBlocking, -1));

    cudaMemPoolProps pool = {};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location.type = cudaMemLocationTypeDevice;
    pool.location.id = gpu->index;
    uint64_t kept = KEPT_BYTES;
    HR_CUDA(job, cudaMemPoolCreate(&gpu->pool, &pool));
    HR_CUDA(job, cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &kept));

    for (hr_stage &stage : gpu->stages)
        HR_CUDA(job, cudaEventCreateWithFlags(&stage.copied, cudaEventDisableTiming));
    for (cudaEvent_t &event : gpu->events)
        HR_CUDA(job, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    HR_CUDA(job, cudaMallocHost(&gpu->watched, HR_MAX_WATCHED * sizeof *gpu->watched));
    return HR_OK;
}

hr_status hr_gpu_open(const hr_host *host, hr_context *ctx, int index, void **state) {
    hr_gpu *gpu = nullptr;
    HR_CHECK(host->alloc(ctx, 1, sizeof *gpu, true, &gpu));
    gpu->host = host;
    gpu->index = index;
    const hr_worker worker = {ctx, nullptr, gpu};
    hr_job job;
    hr_status status = hr_job_begin(&worker, &job);
    if (status == HR_OK) status = start(&job);
    restore_context(job.callers_context);
    if (status == HR_OK) *state = gpu;
    else hr_gpu_close(gpu);
    return status;
}

/* Failures here have nobody to go to, and at process exit the runtime may be gone already. */
void hr_gpu_close(void *state) {
    hr_gpu *gpu = (hr_gpu *)state;
    const CUcontext callers_context = current_context();
    if (cudaSetDevice(gpu->index) == cudaSuccess) {
        for (hr_stage &stage : gpu->stages) {
            cudaFreeHost(stage.memory);
            if (stage.copied) cudaEventDestroy(stage.copied);
        }
        for (cudaEvent_t event : gpu->events)
            if (event) cudaEventDestroy(event);
        cudaFreeHost(gpu->watched);
        cudaFree(gpu->kept.memory);
        if (gpu->pool) cudaMemPoolDestroy(gpu->pool);
        if (gpu->side_stream) cudaStreamDestroy(gpu->side_stream);
        if (gpu->stream) cudaStreamDestroy(gpu->stream);
        restore_context(callers_context);
    }
    cudaGetLastError();
    free(gpu);
}

hr_status hr_job_check(hr_job *job, cudaError_t error, const char *what) {
    if (error == cudaSuccess) return HR_OK;
    cudaGetLastError(); /* Or the next launch would be blamed for it. */
    if (error == cudaErrorInitializationError) job->host->explain(job->ctx, "%s", FORKED);
    else if (is_driver_too_old(error)) explain_old_driver(job->host, job->ctx, error);
    else
        job->host->explain(job->ctx, "cuda:%d: %s, in %s", job->gpu->index,
                           cudaGetErrorString(error), what);
    return error == cudaErrorMemoryAllocation ? HR_ERR_MEMORY : HR_ERR_DEVICE;
}

hr_status hr_job_begin(const hr_worker *worker, hr_job *job) {
    hr_gpu *gpu = (hr_gpu *)worker->state;
    *job = hr_job{gpu, worker->ctx, gpu->host, gpu->stream, nullptr, 0, current_context()};
    HR_CUDA(job, cudaSetDevice(gpu->index));
    return HR_OK;
}

hr_status hr_job_end(hr_job *job, hr_status status) {
    hr_job_release(job, nullptr);
    const cudaError_t error = cudaStreamSynchronize(job->stream);
    if (status == HR_OK) status = hr_job_check(job, error, "the work that was queued");
    restore_context(job->callers_context);
    return status;
}

hr_status hr_job_pace(hr_job *job) {
    hr_gpu *gpu = job->gpu;
    HR_CUDA(job, cudaEventRecord(gpu->events[HR_EVENT_PACE + gpu->next_pace], job->stream));
    gpu->next_pace = 1 - gpu->next_pace;
    HR_CUDA(job, cudaEventSynchronize(gpu->events[HR_EVENT_PACE + gpu->next_pace]));
    return job->host->poll(job->ctx);
}

hr_status hr_job_await(hr_job *job, const hr_matrix *matrix) {
    cudaEvent_t produced = job->gpu->events[HR_EVENT_PRODUCED];
    HR_CUDA(job, cudaEventRecord(produced, (cudaStream_t)matrix->stream));
    HR_CUDA(job, cudaStreamWaitEvent(job->stream, produced));
    return HR_OK;
}
