/* The records and fields of delimited text (RFC 4180). A quote opens a field only as its first
 * character after any blanks; elsewhere it is text, as in 5" pipe. The text is whole lines, so the
 * end of a line stops every scan but that for a closing quote. */
#pragma once

#include "io/line.h"
#include "io/table/swar.h"

typedef struct hr_dialect {
    char delimiter;
    bool quoting;
} hr_dialect;

typedef enum hr_quote_fault { HR_QUOTES_FINE, HR_QUOTE_OPEN, HR_TEXT_AFTER_QUOTE } hr_quote_fault;

typedef struct hr_cursor {
    const char *at, *last;
    hr_dialect dialect;
    int64_t line;         /* Counts the line ends passed. */
    bool record_over;     /* Whether the last field ended its record. */
    hr_quote_fault fault; /* Stays until the caller resets it. */
    char *spare; /* Room for as many bytes as the text has, taken by fields that are rewritten. */
} hr_cursor;

static inline bool hr_is_padding(hr_dialect dialect, char c) {
    return hr_is_blank(c) && c != dialect.delimiter;
}

static inline bool hr_ends_field(hr_dialect dialect, char c) {
    return c == dialect.delimiter || c == '\n' || c == '\r';
}

/* Moves past the delimiter or the line end at `end`. */
static inline void hr_field_leave(hr_cursor *cursor, const char *end) {
    cursor->record_over = *end != cursor->dialect.delimiter;
    cursor->line += cursor->record_over;
    cursor->at = end + 1 + (end[0] == '\r' && end[1] == '\n');
}

static inline const char *hr_field_end(const hr_cursor *cursor, const char *p) {
    for (; cursor->last - p >= HR_SWAR_BYTES; p += HR_SWAR_BYTES) {
        const uint64_t word = hr_swar_at(p);
        const uint64_t ends = hr_swar_mark_equal(word, cursor->dialect.delimiter) |
                              hr_swar_mark_equal(word, '\n') | hr_swar_mark_equal(word, '\r');
        if (ends) return p + hr_swar_first_mark(ends);
    }
    while (!hr_ends_field(cursor->dialect, *p)) p++;
    return p;
}

hr_token hr_field_next_quoted(hr_cursor *cursor, const char *quote);

/* The next field, without its quotes or the blanks outside them. Doubled quotes become single, and
 * line ends become LF. */
static inline hr_token hr_field_next(hr_cursor *cursor) {
    const hr_dialect dialect = cursor->dialect;
    const char *first = cursor->at;
    while (hr_is_padding(dialect, *first)) first++;
    if (*first == '"' && dialect.quoting) return hr_field_next_quoted(cursor, first);
    const char *last = hr_field_end(cursor, first);
    hr_field_leave(cursor, last);
    while (last > first && hr_is_blank(last[-1])) last--;
    return (hr_token){first, last};
}

/* Moves past a record, much faster than by its fields. It notes only HR_QUOTE_OPEN. */
void hr_record_skip(hr_cursor *cursor);

/* Whether the record at `first` has only empty fields. */
bool hr_record_is_blank(hr_dialect dialect, const char *first);

/* Whether the first thing in it is a word such as "Total". */
bool hr_record_is_totals(hr_dialect dialect, const char *first);
