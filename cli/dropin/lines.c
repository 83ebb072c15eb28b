/* LIBSVM text, a line at a time. */
#include "lines.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "io/line.h"
#include "tool.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static void skip_spaces(lines *in) {
    while (in->at < in->end && is_space(*in->at)) in->at++;
}

static bool ends_word(const lines *in, const char *at) { return at == in->end || is_space(*at); }

/* As getline(), which would take all memory for a line without an end. Gives 0 at the file's. */
static size_t read_line(lines *in) {
    size_t length = 0;
    for (int c = 0; c != '\n' && (c = getc_unlocked(in->file)) != EOF;) {
        if (length == HR_LONGEST_LINE)
            quit("%s, line %" PRId64 ": a line may have at most %d bytes, and this one has more",
                 in->path, in->number + 1, HR_LONGEST_LINE);
        if (length + 1 >= in->capacity) {
            in->capacity = 2 * length + BUFSIZ;
            in->text = need(realloc(in->text, in->capacity));
        }
        in->text[length++] = (char)c;
    }
    if (length > 0) in->text[length] = '\0';
    return length;
}

bool lines_next(lines *in) {
    const size_t length = read_line(in);
    stop_if_signalled();
    if (ferror(in->file)) quit("can't read file %s: %s", in->path, strerror(errno));
    if (length == 0) return false;
    in->number++;
    in->at = in->text;
    in->end = in->text + length;
    if (in->number == 1 && strncmp(in->at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        in->at += strlen(BYTE_ORDER_MARK);
    in->next_index = in->min_index;
    return true;
}

static bool take_real(lines *in, double *value) {
    skip_spaces(in);
    const char *first = in->at;
    in->at = hr_scan_real(first, in->end, value);
    if (!in->at || !ends_word(in, in->at)) {
        char *stop = NULL;
        *value = strtod(first, &stop); /* Far slower, but it also knows hexadecimal. */
        in->at = stop;
    }
    return in->at != first && ends_word(in, in->at) && isfinite(*value);
}

bool lines_label(lines *in, double *label) { return take_real(in, label); }

bool lines_entry(lines *in, int64_t *index, double *value) {
    skip_spaces(in);
    if (in->at == in->end || *in->at == '#') return false;
    const char *colon = hr_scan_int(in->at, in->end, index);
    if (!colon || *colon != ':' || *index < in->next_index || *index > INT32_MAX) lines_refuse(in);
    in->at = colon + 1;
    in->next_index = *index + 1;
    if (!take_real(in, value)) lines_refuse(in);
    return true;
}

void lines_refuse(const lines *in) { quit("Wrong input format at line %" PRId64, in->number); }
