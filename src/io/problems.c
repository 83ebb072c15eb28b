/* What is wrong with a file. */
#include "io/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"

static hr_status add(hr_context *ctx, hr_problems *problems, int64_t line, const char *message) {
    HR_CHECK(HR_RESIZE(ctx, &problems->lines, problems->messages.n + 1));
    problems->lines[problems->messages.n] = line;
    return hr_strings_add(ctx, &problems->messages, message);
}

hr_status hr_problems_add(hr_context *ctx, hr_problems *problems, const char *file, int64_t line,
                          const char *format, ...) {
    char message[1024];
    const int n = snprintf(message, sizeof message, "%.400s, line %" PRId64 ": ", file, line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + n, sizeof message - n, format, arguments);
    va_end(arguments);
    return add(ctx, problems, line, message);
}

hr_status hr_problems_add_failure(hr_context *ctx, hr_problems *problems, int64_t line) {
    return add(ctx, problems, line, hr_context_message(ctx));
}

static int by_line(const void *left, const void *right, void *lines) {
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    const int64_t *line = lines;
    return line[a] != line[b] ? (line[a] > line[b]) - (line[a] < line[b]) : (a > b) - (a < b);
}

hr_status hr_problems_sort(hr_context *ctx, hr_problems *problems) {
    const int64_t n = problems->messages.n;
    hr_status status = HR_OK;
    hr_problems sorted = {.n_unlisted = problems->n_unlisted};
    int64_t *order = NULL;
    HR_TRY(HR_ALLOC(ctx, &order, n));
    for (int64_t i = 0; i < n; i++) order[i] = i;
    qsort_r(order, n, sizeof *order, by_line, problems->lines);
    for (const int64_t *i = order; i < order + n; i++)
        HR_TRY(add(ctx, &sorted, problems->lines[*i], hr_strings_at(&problems->messages, *i)));
    hr_problems_clear(problems);
    *problems = sorted;
    sorted = (hr_problems){0};
done:
    hr_problems_clear(&sorted);
    hr_free(ctx, order);
    return status;
}

const char *hr_problems_first(const hr_problems *problems) {
    if (problems->messages.n == 0) return NULL;
    int64_t first = 0;
    for (int64_t i = 1; i < problems->messages.n; i++)
        if (problems->lines[i] < problems->lines[first]) first = i;
    return hr_strings_at(&problems->messages, first);
}

hr_status hr_problems_refuse(hr_context *ctx, const hr_problems *problems) {
    const char *message = hr_problems_first(problems);
    return message ? hr_fail(ctx, HR_ERR_DATA, "%s", message) : HR_OK;
}

void hr_problems_clear(hr_problems *problems) {
    hr_strings_clear(&problems->messages);
    free(problems->lines);
    *problems = (hr_problems){0};
}
