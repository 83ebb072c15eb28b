/* Walking the lines and words of another library's model file. */
#include "model/exchange/scan.h"

#include <math.h>
#include <string.h>

#include "core/number.h"
#include "io/line.h"

hr_scan hr_scan_of(hr_context *ctx, const char *name, hr_token text) {
    static const char mark[] = "\xef\xbb\xbf";
    const int64_t length = sizeof mark - 1;
    if (hr_token_size(text) >= length && memcmp(text.first, mark, length) == 0)
        text.first += length;
    return (hr_scan){.ctx = ctx, .name = name, .line = {text.first, text.first}, .rest = text};
}

static void skip_blanks(hr_token *line) {
    while (line->first < line->last && hr_is_blank(*line->first)) line->first++;
}

bool hr_scan_line(hr_scan *scan) {
    const char *const end = scan->rest.last;
    for (int64_t number = scan->number + 1; scan->rest.first < end; number++) {
        const char *p = scan->rest.first;
        while (p < end && *p != '\n' && *p != '\r') p++;
        hr_token line = {scan->rest.first, p};
        if (p < end && *p == '\r') p++;
        if (p < end && *p == '\n') p++;
        scan->rest.first = p;
        skip_blanks(&line);
        if (hr_token_size(line) == 0) continue;
        scan->line = line;
        scan->number = number;
        return true;
    }
    return false;
}

hr_token hr_scan_word(hr_scan *scan) {
    hr_token *line = &scan->line;
    skip_blanks(line);
    const char *first = line->first;
    while (line->first < line->last && !hr_is_blank(*line->first)) line->first++;
    return (hr_token){first, line->first};
}

int64_t hr_scan_count_words(hr_scan scan) {
    int64_t n = 0;
    while (hr_token_size(hr_scan_word(&scan)) > 0) n++;
    return n;
}

bool hr_word_is(hr_token word, const char *text) {
    const size_t length = strlen(text);
    return hr_token_size(word) == (int64_t)length && memcmp(word.first, text, length) == 0;
}

hr_status hr_word_to_real(const hr_scan *scan, hr_token word, const char *what, double *value) {
    if (hr_scan_real(word.first, word.last, value) == word.last && isfinite(*value)) return HR_OK;
    return hr_scan_fail(scan, "%s must be a finite number, not %s", what, hr_quote(word).text);
}

hr_status hr_word_to_int(const hr_scan *scan, hr_token word, const char *what, int64_t least,
                         int64_t most, int64_t *value) {
    if (hr_scan_int(word.first, word.last, value) == word.last && *value >= least && *value <= most)
        return HR_OK;
    return hr_scan_fail(scan, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %s",
                        what, least, most, hr_quote(word).text);
}

hr_status hr_scan_expect_lines(hr_scan scan, int64_t n, const char *what) {
    for (int64_t i = 0; i < n; i++)
        if (!hr_scan_line(&scan))
            return hr_scan_fail(
                &scan, "the file is truncated: it ends after %" PRId64 " of %" PRId64 " %s", i, n,
                what);
    if (scan.line.last == scan.rest.last)
        return hr_scan_fail(&scan, "the line has no end, so the file may be truncated");
    if (!hr_scan_line(&scan)) return HR_OK;
    return hr_scan_fail(&scan, "more follows the %" PRId64 " %s that the header announces", n,
                        what);
}
