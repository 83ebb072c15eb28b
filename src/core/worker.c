/* Finding the worker for a job: the CPU, or a GPU through the CUDA module. */
#include "core/worker.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/context_state.h"
#include "core/memory.h"
#include "core/system.h"

#define MODULE_FILE "libhedgerow_cuda.so"

/* Loading the driver and the module, and making a CUDA context. */
#define GPU_START_SECONDS 0.5

static const hr_host host = {
    .explain = hr_explain,
    .set_progress = hr_set_progress,
    .poll = hr_poll,
    .threads = hr_threads,
    .now = hr_now,
    .memory_cap = hr_memory_cap,
    .alloc = hr_alloc,
    .free = hr_free,
};

/* HEDGEROW_CUDA_MODULE, or else the module beside the file that holds this code. */
static void find_module(char path[PATH_MAX]) {
    const char *named = secure_getenv("HEDGEROW_CUDA_MODULE");
    Dl_info self = {.dli_fname = ""};
    dladdr(&host, &self);
    const char *slash = strrchr(self.dli_fname, '/');
    const int folder_length = slash ? (int)(slash + 1 - self.dli_fname) : 0;
    if (named) (void)snprintf(path, PATH_MAX, "%s", named);
    else (void)snprintf(path, PATH_MAX, "%.*s" MODULE_FILE, folder_length, self.dli_fname);
}

/* The module is never unloaded: the CUDA runtime inside it has exit handlers. */
static hr_status load_module(hr_context *ctx) {
    if (ctx->module && ctx->module_process != getpid())
        return hr_fail(ctx, HR_ERR_DEVICE,
                       "CUDA cannot be used in a process forked after it was started; create "
                       "processes with the 'spawn' start method");
    if (ctx->module) return HR_OK;

    char path[PATH_MAX];
    find_module(path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library && access(path, F_OK) != 0)
        return hr_fail(ctx, HR_ERR_DEVICE,
                       "the CUDA module %s is missing; a plain 'make' builds it if nvcc is "
                       "installed",
                       path);
    if (!library)
        return hr_fail(ctx, HR_ERR_DEVICE, "the CUDA module cannot be loaded: %s",
                       dlerror()); /* NOLINT(concurrency-mt-unsafe): per thread in glibc. */
    const hr_module *module = dlsym(library, "hr_cuda_module");
    if (!module || module->abi != HR_MODULE_ABI || strcmp(module->version, HR_VERSION) != 0)
        return hr_fail(ctx, HR_ERR_DEVICE, "%s is not the CUDA module of hedgerow " HR_VERSION,
                       path);
    ctx->module = module;
    ctx->module_process = getpid();
    return HR_OK;
}

static hr_status describe_gpu(hr_context *ctx, int64_t gpu) {
    HR_CHECK(load_module(ctx));
    HR_CHECK(ctx->module->describe(&host, ctx, (int)hr_min(gpu, INT_MAX), &ctx->description));
    if (gpu < HR_MAX_GPUS) return HR_OK;
    return hr_fail(ctx, HR_ERR_DEVICE, "only the first %d GPUs can be used", HR_MAX_GPUS);
}

static void name_device(char name[HR_DEVICE_NAME_BYTES], int64_t device) {
    if (device == HR_DEVICE_CPU) (void)snprintf(name, HR_DEVICE_NAME_BYTES, "cpu");
    else (void)snprintf(name, HR_DEVICE_NAME_BYTES, "cuda:%" PRId64, device);
}

hr_status hr_context_describe(hr_context *ctx, int64_t index, const hr_device **device) {
    HR_REQUIRE(ctx, index >= 0 && device);
    hr_gpu_description *found = &ctx->description;
    if (index == 0) {
        (void)snprintf(found->text, sizeof found->text, "CPU, %s", hr_cpu_vector_name());
        found->memory_bytes = hr_system_memory();
        found->n_cores = ctx->n_cores;
    } else {
        HR_CHECK(describe_gpu(ctx, index - 1));
    }
    name_device(ctx->described_name, index - 1);
    ctx->described =
        (hr_device){ctx->described_name, found->text, found->memory_bytes, found->n_cores};
    *device = &ctx->described;
    return HR_OK;
}

static bool gpu_is_started(const hr_context *ctx, int gpu) {
    return gpu < HR_MAX_GPUS && ctx->gpu_states[gpu] && ctx->module_process == getpid();
}

hr_status hr_worker_on_gpu(hr_context *ctx, int gpu, hr_worker *worker) {
    if (!gpu_is_started(ctx, gpu)) {
        hr_status status = describe_gpu(ctx, gpu);
        if (status == HR_OK) status = ctx->module->open(&host, ctx, gpu, &ctx->gpu_states[gpu]);
        if (status != HR_OK)
            return hr_fail(ctx, status, "cannot use cuda:%d: %s", gpu, ctx->message);
    }
    *worker = (hr_worker){ctx, &ctx->module->backend, ctx->gpu_states[gpu]};
    return HR_OK;
}

void hr_workers_close(hr_context *ctx) {
    for (int gpu = 0; gpu < HR_MAX_GPUS; gpu++)
        if (gpu_is_started(ctx, gpu)) ctx->module->close(ctx->gpu_states[gpu]);
}

static hr_status take(hr_context *ctx, int device, const char *reason, hr_worker *worker) {
    if (device == HR_DEVICE_CPU) *worker = (hr_worker){ctx, &hr_cpu_backend, NULL};
    else HR_CHECK(hr_worker_on_gpu(ctx, device, worker));
    name_device(ctx->used_device, device);
    (void)snprintf(ctx->used_because, sizeof ctx->used_because, "%s", reason);
    return HR_OK;
}

static hr_status take_the_faster(hr_context *ctx, hr_cost cost, hr_worker *worker) {
    const bool started = gpu_is_started(ctx, 0);
    const double cpu_seconds = cost.cpu_seconds / (double)hr_min(ctx->n_threads, ctx->n_cores);
    if (cpu_seconds <= cost.gpu_seconds + (started ? 0.0 : GPU_START_SECONDS))
        return take(ctx, HR_DEVICE_CPU, "the job is too small to gain from a GPU", worker);
    if (!started && describe_gpu(ctx, 0) != HR_OK)
        return take(ctx, HR_DEVICE_CPU, ctx->message, worker);
    if (take(ctx, 0, "the job is large enough to gain from a GPU", worker) == HR_OK) return HR_OK;
    hr_warn(ctx, HR_WARN_DEVICE, "%s; using the CPU", ctx->message);
    return take(ctx, HR_DEVICE_CPU, ctx->message, worker);
}

hr_status hr_worker_choose(hr_context *ctx, int data_gpu, hr_cost cost, hr_worker *worker) {
    const bool automatic = ctx->device == HR_DEVICE_AUTO;
    const char *asked = ctx->settings->values[HR_SET_DEVICE].text;
    if (data_gpu == HR_ON_HOST)
        return automatic ? take_the_faster(ctx, cost, worker)
                         : take(ctx, ctx->device, "it was asked for", worker);
    /* "cuda" names no GPU in particular. */
    if (automatic || ctx->device == data_gpu || strcmp(asked, "cuda") == 0)
        return take(ctx, data_gpu, "the data is there", worker);
    return hr_fail(ctx, HR_ERR_DEVICE, "the data is on cuda:%d, but device is %s", data_gpu, asked);
}

const char *hr_context_device(const hr_context *ctx) { return ctx->used_device; }
const char *hr_context_device_reason(const hr_context *ctx) { return ctx->used_because; }
