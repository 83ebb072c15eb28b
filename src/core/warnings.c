/* Warnings: which of them are given, and passing them on between ranks. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/context_state.h"
#include "core/ranks.h"

void hr_set_many_fits(hr_context *ctx, bool are_many) { ctx->many_fits = are_many; }
bool hr_has_many_fits(const hr_context *ctx) { return ctx->many_fits; }
int64_t hr_count_unconverged(const hr_context *ctx) { return ctx->n_unconverged; }

/* Warnings of one format differ only in their numbers. */
static bool is_withheld(hr_context *ctx, hr_warning kind, const char *format) {
    if (kind == HR_WARN_CONVERGENCE) {
        ctx->n_unconverged++;
        return true;
    }
    for (int64_t i = 0; i < ctx->n_warned; i++)
        if (ctx->warned[i] == format) return true;
    if (ctx->n_warned < HR_MAX_WARNED) ctx->warned[ctx->n_warned++] = format;
    return false;
}

void hr_warn(hr_context *ctx, hr_warning kind, const char *format, ...) {
    if (ctx->many_fits && is_withheld(ctx, kind, format)) return;
    char record[1 + HR_MESSAGE_BYTES] = {(char)('0' + kind)};
    char *message = record + 1;
    char *rest = stpcpy(message, ctx->many_fits && kind == HR_WARN_DATA ? "on a fold, " : "");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rest, HR_MESSAGE_BYTES - (rest - message), format, arguments);
    va_end(arguments);
    if (ctx->on_warning) ctx->on_warning(ctx->warning_user, kind, message);
    if (ctx->joint.depth > 0) (void)hr_strings_add(ctx, &ctx->joint.warnings, record);
}

static bool is_among(const hr_strings *list, int64_t n, const char *text) {
    for (int64_t i = 0; i < n; i++)
        if (strcmp(hr_strings_at(list, i), text) == 0) return true;
    return false;
}

hr_status hr_warnings_relay(hr_context *ctx) {
    const hr_strings *own = &ctx->joint.warnings;
    hr_strings all = {0};
    const hr_status status = hr_ranks_gather_strings(ctx, own, &all);
    for (int64_t i = 0; ctx->on_warning && i < all.n; i++) {
        const char *record = hr_strings_at(&all, i);
        if (!is_among(own, own->n, record) && !is_among(&all, i, record))
            ctx->on_warning(ctx->warning_user, (hr_warning)(*record - '0'), record + 1);
    }
    hr_strings_clear(&all);
    return status;
}
