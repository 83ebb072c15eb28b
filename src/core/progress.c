/* How far the running call has come, as its callback is told when it polls. */
#include <math.h>

#include "core/context_state.h"

#define REPORT_SECONDS 0.1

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
