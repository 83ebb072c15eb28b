/* What is wrong with a file. */
#include "io/faults.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"

static hr_status add(hr_context *ctx, hr_faults *faults, int64_t line, const char *message) {
    HR_CHECK(HR_RESIZE(ctx, &faults->lines, faults->messages.n + 1));
    faults->lines[faults->messages.n] = line;
    return hr_strings_add(ctx, &faults->messages, message);
}

hr_status hr_faults_add(hr_context *ctx, hr_faults *faults, const char *file, int64_t line,
                        const char *format, ...) {
    char message[1024];
    const int n = snprintf(message, sizeof message, "%.400s, line %" PRId64 ": ", file, line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + n, sizeof message - n, format, arguments);
    va_end(arguments);
    return add(ctx, faults, line, message);
}

hr_status hr_faults_add_failure(hr_context *ctx, hr_faults *faults, int64_t line) {
    return add(ctx, faults, line, hr_context_message(ctx));
}

static int by_line(const void *left, const void *right, void *lines) {
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    const int64_t *line = lines;
    return line[a] != line[b] ? (line[a] > line[b]) - (line[a] < line[b]) : (a > b) - (a < b);
}

hr_status hr_faults_sort(hr_context *ctx, hr_faults *faults) {
    const int64_t n = faults->messages.n;
    hr_status status = HR_OK;
    hr_faults sorted = {.n_unlisted = faults->n_unlisted};
    int64_t *order = NULL;
    HR_TRY(HR_ALLOC(ctx, &order, n));
    for (int64_t i = 0; i < n; i++) order[i] = i;
    qsort_r(order, n, sizeof *order, by_line, faults->lines);
    for (const int64_t *i = order; i < order + n; i++)
        HR_TRY(add(ctx, &sorted, faults->lines[*i], hr_strings_at(&faults->messages, *i)));
    hr_faults_clear(faults);
    *faults = sorted;
    sorted = (hr_faults){0};
done:
    hr_faults_clear(&sorted);
    hr_free(ctx, order);
    return status;
}

const char *hr_faults_first(const hr_faults *faults) {
    if (faults->messages.n == 0) return NULL;
    int64_t first = 0;
    for (int64_t i = 1; i < faults->messages.n; i++)
        if (faults->lines[i] < faults->lines[first]) first = i;
    return hr_strings_at(&faults->messages, first);
}

hr_status hr_faults_refuse(hr_context *ctx, const hr_faults *faults) {
    const char *message = hr_faults_first(faults);
    return message ? hr_fail(ctx, HR_ERR_DATA, "%s", message) : HR_OK;
}

void hr_faults_clear(hr_faults *faults) {
    hr_strings_clear(&faults->messages);
    free(faults->lines);
    *faults = (hr_faults){0};
}
