/* The inside of a context, for src/core alone. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/context.h"
#include "core/options.h"
#include "core/worker.h"

enum { HR_SET_DEVICE, HR_SET_THREADS, HR_SET_MAX_MEMORY, HR_SET_TIME_LIMIT, HR_N_SETTINGS };
enum { HR_MAX_GPUS = 64, HR_MESSAGE_BYTES = 2048, HR_DEVICE_NAME_BYTES = 32 };

/* What the `device` setting holds when it is not a GPU's number. */
enum { HR_DEVICE_CPU = -1, HR_DEVICE_AUTO = -2 };

struct hr_context {
    hr_options *settings;
    int device;
    int n_cores, n_threads;
    hr_collective collective;

    hr_progress_fn on_progress;
    hr_warning_fn on_warning;
    void *progress_user, *warning_user;

    /* The running call. */
    int depth;
    pthread_t caller;
    double started, last_report;
    hr_progress progress;
    double progress_before, progress_after; /* The shares of the job around its running part. */
    atomic_bool interrupted;
    int64_t bytes_held;
    int64_t bytes_allowed; /* 0 until the system has been asked. */

    const hr_module *module;
    pid_t module_process; /* A forked child cannot use its parent's GPU workers. */
    void *gpu_states[HR_MAX_GPUS];

    char message[HR_MESSAGE_BYTES];
    char used_device[HR_DEVICE_NAME_BYTES], used_because[HR_MESSAGE_BYTES];
    hr_device described;
    char described_name[HR_DEVICE_NAME_BYTES];
    hr_gpu_description description;
};

void hr_workers_close(hr_context *ctx);
