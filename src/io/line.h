/* Lines of text in memory. A line ends with LF, CRLF or a lone CR. These functions take whole
 * lines, so the end of a line stops every scan and none needs a bound. */
#pragma once

#include "io/token.h"

/* In bytes of UTF-8, with its end. It bounds what text without line ends makes us hold. */
enum { HR_LONGEST_LINE = 1 << 27 };

/* The last byte of a line. Where that is a CR, the byte after it can be read. */
static inline bool hr_is_line_end(const char *p) {
    return *p == '\n' || (*p == '\r' && p[1] != '\n');
}

/* Whether only a comment or the end of the line is left. */
static inline bool hr_is_line_over(char c) { return c == '\n' || c == '\r' || c == '#'; }

static inline bool hr_is_blank(char c) { return c == ' ' || c == '\t'; }

static inline bool hr_is_space(char c) { return hr_is_blank(c) || c == '\n' || c == '\r'; }

static inline const char *hr_skip_blanks(const char *p) {
    while (hr_is_blank(*p)) p++;
    return p;
}

/* Text without the spaces around it, the no-break ones included. */
static inline hr_token hr_trim(hr_token text) {
    while (text.first < text.last) {
        const bool two = hr_token_size(text) >= 2;
        if (hr_is_space(*text.first)) text.first++;
        else if (hr_is_space(text.last[-1])) text.last--;
        else if (two && text.first[0] == '\xc2' && text.first[1] == '\xa0') text.first += 2;
        else if (two && text.last[-2] == '\xc2' && text.last[-1] == '\xa0') text.last -= 2;
        else break;
    }
    return text;
}

/* Where a line's content begins. Files that were joined have a byte-order mark on later lines. */
static inline const char *hr_line_content(const char *line) {
    const bool marked = line[0] == '\xef' && line[1] == '\xbb' && line[2] == '\xbf';
    return hr_skip_blanks(marked ? line + 3 : line);
}

/* The start of the line after the one that holds `p`. */
static inline const char *hr_next_line(const char *p) {
    while (!hr_is_line_end(p)) p++;
    return p + 1;
}

/* Where `word` ends if the text at `p` starts with it, in any case of ASCII letters; else NULL.
 * strncasecmp() would follow the host's locale. */
static inline const char *hr_skip_word(const char *p, const char *word) {
    for (; *word; p++, word++)
        if (hr_ascii_lower(*p) != hr_ascii_lower(*word) || *p == '\n') return NULL;
    return p;
}

/* From `p` to the next blank or the end of the line. */
static inline hr_token hr_word_at(const char *p) {
    hr_token word = {p, p};
    while (!hr_is_space(*word.last)) word.last++;
    return word;
}
