/* The context, with the state of the call that is running. */
#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/context_state.h"
#include "core/system.h"

const char *hr_version(void) { return HR_VERSION; }

/* libgomp's child process would wait for ever on pool threads that the fork left behind. */
static void release_threads(void) { omp_pause_resource_all(omp_pause_soft); }
static void release_threads_at_fork(void) { pthread_atfork(release_threads, NULL, NULL); }

hr_status hr_context_new(hr_context **ctx) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!ctx) return HR_ERR_ARGUMENT;
    pthread_once(&once, release_threads_at_fork);

    hr_context *made = calloc(1, sizeof *made);
    *ctx = NULL;
    if (!made) return HR_ERR_MEMORY;
    pthread_mutex_init(&made->message_lock, NULL);
    hr_device_list_parse(made, "auto", &made->asked);
    made->n_threads = made->n_cores = hr_system_cores();
    const hr_status status = hr_options_from_table(made, &hr_context_options, &made->settings);
    if (status == HR_OK) *ctx = made;
    else free(made);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): a mate has none of its own. */
void hr_context_free(hr_context *ctx) {
    if (!ctx) return;
    hr_workers_close(ctx);
    hr_context_leave(ctx);
    for (int i = 0; i < HR_MAX_WORKERS - 1; i++) hr_context_free(ctx->mates[i]);
    if (!ctx->parent) hr_options_free(ctx->settings);
    pthread_mutex_destroy(&ctx->message_lock);
    free(ctx);
}

hr_status hr_context_branch(hr_context *ctx, hr_context **branch) {
    hr_context *made = *branch = calloc(1, sizeof *made);
    if (!made) return hr_fail(ctx, HR_ERR_MEMORY, "not enough host memory for a worker");
    pthread_mutex_init(&made->message_lock, NULL);
    made->parent = ctx;
    made->settings = ctx->settings;
    made->asked = ctx->asked;
    made->n_cores = ctx->n_cores;
    made->n_threads = ctx->n_threads;
    made->depth = 1;
    made->started = ctx->started;
    made->phase = ctx->phase;
    return HR_OK;
}

void hr_branch_set_threads(hr_context *branch, int n_threads) { branch->n_threads = n_threads; }
void hr_branch_resume(hr_context *branch) { atomic_store(&branch->interrupted, false); }

void hr_context_on_progress(hr_context *ctx, hr_progress_fn callback, void *user) {
    ctx->on_progress = callback;
    ctx->progress_user = user;
}

void hr_context_on_warning(hr_context *ctx, hr_warning_fn callback, void *user) {
    ctx->on_warning = callback;
    ctx->warning_user = user;
}

void hr_context_interrupt(hr_context *ctx) { atomic_store(&ctx->interrupted, true); }

const char *hr_context_message(const hr_context *ctx) {
    return ctx ? ctx->message : "there is no context";
}

int hr_threads(const hr_context *ctx) { return ctx->n_threads; }

double hr_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double hr_deadline(const hr_context *ctx) {
    const hr_option_value *limit = &ctx->settings->values[HR_SET_TIME_LIMIT];
    if (ctx->phase.is_open) return ctx->phase.deadline;
    return limit->word == HR_NO_WORD ? ctx->started + limit->number : INFINITY;
}

void hr_enter(hr_context *ctx) {
    if (ctx->depth++ > 0) return;
    ctx->caller = pthread_self();
    ctx->started = ctx->last_report = hr_now();
    ctx->progress = (hr_progress){.stage = "training", .fraction = -1.0};
    ctx->n_warned = 0;
}

hr_status hr_leave(hr_context *ctx, hr_status status) {
    if (--ctx->depth > 0) return status;
    ctx->bytes_held = ctx->bytes_allowed = 0;
    if (status == HR_INTERRUPTED) {
        atomic_store(&ctx->interrupted, false);
        hr_explain(ctx, "interrupted");
    }
    return status;
}

void hr_explain(hr_context *ctx, const char *format, ...) {
    char message[HR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&ctx->message_lock);
    (void)vsnprintf(message, sizeof message, format, arguments);
    memcpy(ctx->message, message, strlen(message) + 1);
    pthread_mutex_unlock(&ctx->message_lock);
    va_end(arguments);
}
