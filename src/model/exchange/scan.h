/* Walking the lines and words of another library's model file, whose faults name their line. */
#pragma once

#include "core/context.h"
#include "io/token.h"

/* A place in the text. A copy can come back to it. */
typedef struct hr_scan {
    hr_context *ctx;
    const char *name;
    hr_token line; /* What is left of the current line, without its end. */
    hr_token rest; /* The lines after it. */
    int64_t number;
} hr_scan;

/* Starts before the first line. Nothing is read outside `text`. */
hr_scan hr_scan_of(hr_context *ctx, const char *name, hr_token text);

/* Moves to the next line that is not blank, if there is one. */
bool hr_scan_line(hr_scan *scan);

/* Takes the line's next word, which is empty at its end. */
hr_token hr_scan_word(hr_scan *scan);

int64_t hr_scan_count_words(hr_scan scan);

bool hr_word_is(hr_token word, const char *text);

/* HR_ERR_MODEL: "NAME, line N: " and the cause. */
#define hr_scan_fail(scan, ...)                                                                    \
    (hr_explain((scan)->ctx, __VA_ARGS__),                                                         \
     hr_fail((scan)->ctx, HR_ERR_MODEL, "%s, line %" PRId64 ": %s", (scan)->name, (scan)->number,  \
             hr_context_message((scan)->ctx)))

/* Read a word of the current line as a finite number, or as a whole one in [least, most]. */
hr_status hr_word_to_real(const hr_scan *scan, hr_token word, const char *what, double *value);
hr_status hr_word_to_int(const hr_scan *scan, hr_token word, const char *what, int64_t least,
                         int64_t most, int64_t *value);

/* Fails unless exactly `n` lines follow, of which the last has its end. `what` names them. */
hr_status hr_scan_expect_lines(hr_scan scan, int64_t n, const char *what);
