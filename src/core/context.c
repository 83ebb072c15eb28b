/* The context: run settings, and the state of the call that is running. */
#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/context_state.h"
#include "core/system.h"

#define REPORT_SECONDS 0.1

static const hr_option setting_rows[HR_N_SETTINGS] = {
    [HR_SET_DEVICE] = {.info = {.name = "device",
                                .type = HR_OPT_TEXT,
                                .default_text = "auto",
                                .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                .help = "Where to work: cpu, cuda, cuda:N, or auto, which takes a "
                                        "GPU when the job is large enough to gain from it. A list "
                                        "such as cuda:0,cuda:1, or all, shares the work out."}},
    [HR_SET_THREADS] = {.info = {.name = "threads",
                                 .alias = "n_jobs",
                                 .type = HR_OPT_INT,
                                 .default_text = "-1",
                                 .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                 .help = "CPU threads. -1 or 0 is every usable core, -2 all but "
                                         "one, and so on."},
                        .min = -1024,
                        .max = 1024},
    [HR_SET_MAX_MEMORY] = {.info = {.name = "max_memory",
                                    .type = HR_OPT_BYTES,
                                    .words = "auto",
                                    .default_text = "auto",
                                    .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                    .help = "The most memory to use, on the host and on the GPU "
                                            "each, such as 4G. auto is 90% of what is free."},
                           .min = 1,
                           .max = 0x1p62},
    [HR_SET_TIME_LIMIT] = {.info = {.name = "time_limit",
                                    .type = HR_OPT_REAL,
                                    .words = "none",
                                    .default_text = "none",
                                    .flags = HR_OPTION_UNSAVED,
                                    .help = "Seconds after which training stops and keeps the "
                                            "model it has reached."},
                           .min = 0,
                           .min_open = true,
                           .max = INFINITY},
};

const hr_option_table hr_context_options = {"context", setting_rows, HR_N_SETTINGS};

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

void hr_settle_threads(hr_context *ctx) {
    const int64_t asked = (int64_t)ctx->settings->values[HR_SET_THREADS].number;
    ctx->n_threads = (int)(asked > 0 ? asked : hr_max(1, ctx->n_cores + hr_min(0, asked + 1)));
}

hr_status hr_context_set(hr_context *ctx, const char *name, const char *value) {
    HR_REQUIRE(ctx, name && value);
    hr_device_list devices = ctx->asked;
    if (strcmp(name, setting_rows[HR_SET_DEVICE].info.name) == 0)
        HR_CHECK(hr_device_list_parse(ctx, value, &devices));
    HR_CHECK(hr_options_set(ctx, ctx->settings, name, value));
    ctx->asked = devices;
    hr_settle_threads(ctx);
    return HR_OK;
}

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

/* A fraction of the running part, as one of the whole call. */
static double overall(const hr_context *ctx, double fraction) {
    const hr_phase *phase = &ctx->phase;
    const double share = 1.0 - ctx->progress_before - ctx->progress_after;
    const double of_job = ctx->progress_before + fraction * share;
    return phase->is_open ? phase->from + of_job * (phase->to - phase->from) : of_job;
}

void hr_set_progress(hr_context *ctx, const char *stage, double fraction) {
    const double reached = overall(ctx, fraction);
    if (ctx->phase.is_open) ctx->progress.fraction = fmin(fmax(ctx->progress.fraction, reached), 1);
    else ctx->progress = (hr_progress){.stage = stage, .fraction = reached};
}

hr_phase hr_phase_begin(hr_context *ctx, double from, double to, double deadline) {
    hr_phase outer = ctx->phase;
    outer.bytes_held = ctx->bytes_held;
    hr_set_progress_part(ctx, 0.0, 1.0);
    ctx->phase = (hr_phase){.is_open = true,
                            .from = overall(ctx, from),
                            .to = overall(ctx, to),
                            .deadline = fmin(deadline, hr_deadline(ctx))};
    hr_set_progress(ctx, "training", 0.0);
    return outer;
}

void hr_phase_end(hr_context *ctx, hr_phase outer) {
    hr_set_progress_part(ctx, 0.0, 1.0);
    ctx->phase = outer;
    ctx->bytes_held = outer.bytes_held;
}

void hr_set_progress_part(hr_context *ctx, double from, double to) {
    ctx->progress_before = from;
    ctx->progress_after = 1.0 - to;
}

static bool is_cancelled_by_callback(hr_context *ctx) {
    if (!ctx->on_progress) return false;
    const double now = hr_now();
    if (now - ctx->last_report < REPORT_SECONDS) return false;
    ctx->last_report = now;
    return ctx->on_progress(ctx->progress_user, &ctx->progress) != 0;
}

hr_status hr_poll(hr_context *ctx) {
    for (; ctx->parent; ctx = ctx->parent)
        if (atomic_load(&ctx->interrupted)) return HR_INTERRUPTED;
    const bool is_interrupted = atomic_load(&ctx->interrupted);
    if (!pthread_equal(pthread_self(), ctx->caller)) return is_interrupted ? HR_INTERRUPTED : HR_OK;
    if (!is_interrupted && !hr_joint_is_alarmed(ctx) && !is_cancelled_by_callback(ctx))
        return HR_OK;
    hr_context_interrupt(ctx);
    hr_joint_alarm(ctx); /* This rank may only be waiting for the others. */
    return HR_INTERRUPTED;
}
