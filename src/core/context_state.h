/* The inside of a context, for src/core alone. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/channel.h"
#include "core/context.h"
#include "core/crew.h"
#include "core/joint.h"
#include "core/options.h"

enum { HR_SET_DEVICE, HR_SET_THREADS, HR_SET_MAX_MEMORY, HR_SET_TIME_LIMIT, HR_N_SETTINGS };
enum { HR_MAX_GPUS = 64, HR_MESSAGE_BYTES = 2048, HR_MAX_WARNED = 32 };

/* The `device` setting. "auto" and "all" list the CPU and GPU 0. */
typedef struct hr_device_list {
    enum { HR_DEVICES_NAMED, HR_DEVICES_AUTO, HR_DEVICES_ALL } kind;
    int n, devices[HR_MAX_WORKERS];
} hr_device_list;

/* A GPU that is named twice has two of these, with `copy` 0 and 1. */
typedef struct hr_started_gpu {
    int gpu, copy;
    void *state;
} hr_started_gpu;

/* The other ranks, and the joint call that is running. */
typedef struct hr_joint {
    hr_channel *channel; /* NULL without any. */
    bool is_gang;        /* They are threads, of which the user knows nothing. */
    hr_sharing sharing;
    hr_traffic traffic;
    hr_strings warnings; /* Of the running call, each after a digit for its kind. */
    int depth, n_withdrawals;
    int64_t n_calls; /* So far. It is also the level of an alarm in the running one. */
    double last_listened;
    bool is_alarmed, has_raised;
    hr_status failure; /* That all ranks know of, with its message. HR_ERR_RANKS is for good. */
    char message[HR_MESSAGE_BYTES];
} hr_joint;

struct hr_context {
    hr_context *parent; /* Of a branch, which borrows its settings and its budget. */
    hr_options *settings;
    hr_device_list asked;
    int n_cores;
    atomic_int n_threads;
    hr_joint joint;

    hr_progress_fn on_progress;
    hr_warning_fn on_warning;
    void *progress_user, *warning_user;

    /* The running call. */
    int depth;
    pthread_t caller;
    double started, last_report;
    hr_progress progress;
    double progress_before, progress_after; /* The shares of the job around its running part. */
    hr_phase phase;
    bool many_fits;
    int64_t n_unconverged, n_warned;
    const char *warned[HR_MAX_WARNED]; /* The formats of the warnings that those fits gave. */
    atomic_bool interrupted;
    _Atomic int64_t bytes_held;
    _Atomic int64_t bytes_allowed; /* 0 until the system has been asked. */

    const hr_module *module;
    pid_t module_process; /* A forked child cannot use its parent's GPU workers. */
    hr_started_gpu *gpus;
    int n_gpus;
    hr_context *mates[HR_MAX_WORKERS - 1]; /* The other ranks of its gangs so far. */

    pthread_mutex_t message_lock;
    char message[HR_MESSAGE_BYTES];
    char used_device[HR_MAX_WORKERS * HR_DEVICE_NAME_BYTES], used_because[HR_MESSAGE_BYTES];
    hr_device described;
    char described_name[HR_DEVICE_NAME_BYTES];
    hr_gpu_description description;
};

/* Sets the number of threads, from the setting and the cores. */
void hr_settle_threads(hr_context *ctx);

/* Waits for all ranks, which must have come on the same business, of the same size. */
typedef enum hr_business {
    HR_ENDING,
    HR_TRADING,
    HR_GATHERING,
    HR_LISTING,
    HR_REDUCING, /* Plus the hr_reduction. */
    HR_N_BUSINESSES = HR_REDUCING + HR_EITHER_BITS + 1
} hr_business;
hr_status hr_joint_meet(hr_context *ctx, hr_business business, int64_t n_bytes);

/* Interrupts the other ranks, if a joint call is running. Only on the calling thread. */
void hr_joint_alarm(hr_context *ctx);

/* Whether another rank has failed in the running call. Only on the calling thread. */
bool hr_joint_is_alarmed(hr_context *ctx);

/* Gives the warnings of the other ranks that this one has not given itself. */
hr_status hr_warnings_relay(hr_context *ctx);

hr_status hr_device_list_parse(hr_context *ctx, const char *text, hr_device_list *list);
bool hr_device_list_has(const hr_device_list *list, int device);

/* The first GPU of the list, or else HR_DEVICE_CPU. */
int hr_device_list_gpu(const hr_device_list *list);

/* The same for this rank, which may start the driver. */
int hr_own_gpu(hr_context *ctx);

/* The worker of the CPU, or of a copy of a GPU. */
hr_status hr_worker_start(hr_context *ctx, int device, int copy, hr_worker *worker);
void hr_workers_close(hr_context *ctx);
