/* Users' bytes as text. */
#include "text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "process.h"

/* The C library also decodes the longer sequences that UTF-8 once had. */
static bool is_unicode(wchar_t c) { return c <= 0x10FFFF; }

static bool is_printable(wchar_t c) {
    const bool reorders_the_line = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return iswprint((wint_t)c) && !reorders_the_line;
}

static char *escape(const char *bytes, bool (*keep)(wchar_t)) {
    const char *end = bytes + strlen(bytes);
    char *text = need(malloc(strlen("\\xNN") * (end - bytes) + 1));
    char *out = text;
    while (bytes < end) {
        wchar_t c = 0;
        const ptrdiff_t length = (ptrdiff_t)mbrtowc(&c, bytes, end - bytes, &(mbstate_t){0});
        if (length > 0 && keep(c)) {
            out = mempcpy(out, bytes, length);
            bytes += length;
        } else {
            out += sprintf(out, "\\x%02x", (unsigned char)*bytes++);
        }
    }
    *out = '\0';
    return text;
}

char *text_valid(const char *bytes) { return escape(bytes, is_unicode); }

char *text_printable(const char *bytes) { return escape(bytes, is_printable); }

int text_width(const char *text) {
    const size_t capacity = strlen(text) + 1;
    wchar_t *wide = need(calloc(capacity, sizeof *wide));
    const int width = wcswidth(wide, mbstowcs(wide, text, capacity));
    free(wide);
    return width;
}

const char **text_list(const hr_array *array) {
    const char *text = array->values;
    const char *end = text + array->n_values;
    const char **list = need(calloc(end - text + 1, sizeof *list)); /* A string takes a byte. */
    for (int64_t i = 0; text < end; text += strlen(text) + 1) list[i++] = text;
    return list;
}
