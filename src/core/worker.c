/* Finding the worker for a job: the CPU, or a GPU through the CUDA module. */
#include "core/worker.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/context_state.h"
#include "core/memory.h"
#include "core/module.h"
#include "core/system.h"

/* Loading the driver and the module, and making a CUDA context. */
#define GPU_START_SECONDS 0.4

static const hr_module_kind cuda = {
    "CUDA", "libhedgerow_cuda.so", "hr_cuda_module", "HEDGEROW_CUDA_MODULE", "nvcc", HR_ERR_DEVICE};

static hr_status load_module(hr_context *ctx) {
    if (ctx->module && ctx->module_process != getpid())
        return hr_fail(ctx, HR_ERR_DEVICE,
                       "CUDA cannot be used in a process forked after it was started; create "
                       "processes with the 'spawn' start method");
    if (ctx->module) return HR_OK;

    const void *module = NULL;
    HR_CHECK(hr_module_load(ctx, &cuda, &module));
    ctx->module = module;
    ctx->module_process = getpid();
    return HR_OK;
}

static hr_status describe_gpu(hr_context *ctx, int64_t gpu) {
    HR_CHECK(load_module(ctx));
    HR_CHECK(
        ctx->module->describe(&hr_module_host, ctx, (int)hr_min(gpu, INT_MAX), &ctx->description));
    if (gpu < HR_MAX_GPUS) return HR_OK;
    return hr_fail(ctx, HR_ERR_DEVICE, "only the first %d GPUs can be used", HR_MAX_GPUS);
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
    hr_name_device(ctx->described_name, (int)index - 1);
    ctx->described =
        (hr_device){ctx->described_name, found->text, found->memory_bytes, found->n_cores};
    *device = &ctx->described;
    return HR_OK;
}

/* The state of a copy of a GPU, or NULL if it is not started. */
static void *gpu_state(const hr_context *ctx, int gpu, int copy) {
    for (int i = 0; i < ctx->n_gpus; i++)
        if (ctx->gpus[i].gpu == gpu && ctx->gpus[i].copy == copy && ctx->module_process == getpid())
            return ctx->gpus[i].state;
    return NULL;
}

static hr_status start_gpu(hr_context *ctx, int gpu, int copy) {
    void *state = NULL;
    HR_CHECK(describe_gpu(ctx, gpu));
    HR_CHECK(HR_RESIZE(ctx, &ctx->gpus, ctx->n_gpus + 1));
    HR_CHECK(ctx->module->open(&hr_module_host, ctx, gpu, &state));
    ctx->gpus[ctx->n_gpus++] = (hr_started_gpu){gpu, copy, state};
    return HR_OK;
}

hr_status hr_worker_start(hr_context *ctx, int device, int copy, hr_worker *worker) {
    *worker = (hr_worker){ctx, &hr_cpu_backend, NULL};
    if (device == HR_DEVICE_CPU) return HR_OK;
    const hr_status status = gpu_state(ctx, device, copy) ? HR_OK : start_gpu(ctx, device, copy);
    if (status != HR_OK)
        return hr_fail(ctx, status, "cannot use cuda:%d: %s", device, ctx->message);
    *worker = (hr_worker){ctx, &ctx->module->backend, gpu_state(ctx, device, copy)};
    return HR_OK;
}

hr_status hr_worker_on_gpu(hr_context *ctx, int gpu, hr_worker *worker) {
    return hr_worker_start(ctx, gpu, 0, worker);
}

void hr_workers_close(hr_context *ctx) {
    for (int i = 0; i < ctx->n_gpus; i++)
        if (ctx->module_process == getpid()) ctx->module->close(ctx->gpus[i].state);
    free(ctx->gpus);
}

static hr_status take(hr_context *ctx, int device, const char *reason, hr_worker *worker) {
    HR_CHECK(hr_worker_start(ctx, device, 0, worker));
    hr_name_device(ctx->used_device, device);
    (void)snprintf(ctx->used_because, sizeof ctx->used_because, "%s", reason);
    return HR_OK;
}

hr_worker hr_worker_on_cpu(hr_context *ctx, const char *reason) {
    hr_worker worker;
    take(ctx, HR_DEVICE_CPU, reason, &worker);
    return worker;
}

double hr_cpu_seconds(const hr_context *ctx, hr_cost cost) {
    const double serial = fmin(cost.cpu_seconds, cost.serial_seconds);
    return serial + (cost.cpu_seconds - serial) / (double)hr_min(ctx->n_threads, ctx->n_cores);
}

static bool names_no_gpu(const hr_context *ctx) {
    return ctx->asked.kind != HR_DEVICES_NAMED ||
           strcmp(ctx->settings->values[HR_SET_DEVICE].text, "cuda") == 0;
}

/* The ranks of one machine take in turn the GPUs of a list or, if none is named, all that it has.
 */
int hr_own_gpu(hr_context *ctx) {
    const hr_device_list *list = &ctx->asked;
    const int turn = ctx->joint.channel ? ctx->joint.channel->n_before : 0;
    int gpus[HR_MAX_WORKERS];
    int n = 0;
    if (turn == 0 || hr_device_list_gpu(list) == HR_DEVICE_CPU) return hr_device_list_gpu(list);
    if (names_no_gpu(ctx))
        for (; n <= turn && describe_gpu(ctx, n) == HR_OK; n++) gpus[n] = n;
    else
        for (int i = 0; i < list->n; i++)
            if (list->devices[i] != HR_DEVICE_CPU) gpus[n++] = list->devices[i];
    return n > 0 ? gpus[turn % n] : 0;
}

static hr_status take_the_faster(hr_context *ctx, hr_cost cost, hr_worker *worker) {
    static const char large[] = "the job is large enough to gain from a GPU";
    const int gpu =
        ctx->n_gpus > 0 || hr_cpu_seconds(ctx, cost) > GPU_START_SECONDS ? hr_own_gpu(ctx) : 0;
    const bool started = gpu_state(ctx, gpu, 0) != NULL;
    if (hr_cpu_seconds(ctx, cost) <= cost.gpu_seconds + (started ? 0.0 : GPU_START_SECONDS))
        return take(ctx, HR_DEVICE_CPU, "the job is too small to gain from a GPU", worker);
    if (ctx->asked.kind == HR_DEVICES_NAMED) return take(ctx, gpu, large, worker);
    if (!started && describe_gpu(ctx, gpu) != HR_OK)
        return take(ctx, HR_DEVICE_CPU, ctx->message, worker);
    if (take(ctx, gpu, large, worker) == HR_OK) return HR_OK;
    hr_warn(ctx, HR_WARN_DEVICE, "%s; using the CPU", ctx->message);
    return take(ctx, HR_DEVICE_CPU, ctx->message, worker);
}

hr_status hr_worker_choose(hr_context *ctx, int data_gpu, hr_cost cost, hr_worker *worker) {
    const hr_device_list *list = &ctx->asked;
    const char *asked = ctx->settings->values[HR_SET_DEVICE].text;
    const int gpu = hr_device_list_gpu(list);
    if (data_gpu == HR_ON_HOST)
        return gpu != HR_DEVICE_CPU && hr_device_list_has(list, HR_DEVICE_CPU)
                   ? take_the_faster(ctx, cost, worker)
                   : take(ctx, hr_own_gpu(ctx), "it was asked for", worker);
    if (names_no_gpu(ctx) || hr_device_list_has(list, data_gpu))
        return take(ctx, data_gpu, "the data is there", worker);
    return hr_fail(ctx, HR_ERR_DEVICE, "the data is on cuda:%d, but device is %s", data_gpu, asked);
}

const char *hr_context_device(const hr_context *ctx) { return ctx->used_device; }
const char *hr_context_device_reason(const hr_context *ctx) { return ctx->used_because; }
