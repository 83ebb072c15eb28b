/* The records and fields of delimited text: quotes, and records as a whole. */
#include "io/table/record.h"

#include <string.h>

/* The quote that closes a field, or NULL. `plain` says whether the field can be used as it is. */
static const char *find_closing(hr_cursor *cursor, const char *opening, bool *plain) {
    *plain = true;
    for (const char *p = opening + 1; p < cursor->last; p++) {
        if (*p > '"') continue;
        if (*p == '"' && p[1] != '"') return p;
        *plain = *plain && *p != '"' && *p != '\r';
        cursor->line += hr_is_line_end(p);
        p += *p == '"';
    }
    cursor->at = cursor->last;
    cursor->record_over = true;
    cursor->fault = HR_QUOTE_OPEN;
    return NULL;
}

static hr_token rewrite(hr_cursor *cursor, hr_token field) {
    char *first = cursor->spare;
    for (const char *p = field.first; p < field.last; p++) {
        p += *p == '"' || (p[0] == '\r' && p[1] == '\n');
        *cursor->spare++ = (char)(*p == '\r' ? '\n' : *p);
    }
    return (hr_token){first, cursor->spare};
}

hr_token hr_field_next_quoted(hr_cursor *cursor, const char *quote) {
    bool plain = true;
    const char *closing = find_closing(cursor, quote, &plain);
    if (!closing) return (hr_token){quote, quote};
    const char *end = closing + 1;
    for (; !hr_ends_field(cursor->dialect, *end); end++)
        if (!hr_is_blank(*end)) cursor->fault = HR_TEXT_AFTER_QUOTE;
    hr_field_leave(cursor, end);
    const hr_token field = {quote + 1, closing};
    return plain ? field : rewrite(cursor, field);
}

static bool opens_field(hr_dialect dialect, const char *record, const char *quote) {
    while (quote > record && hr_is_padding(dialect, quote[-1])) quote--;
    return dialect.quoting && (quote == record || quote[-1] == dialect.delimiter);
}

void hr_record_skip(hr_cursor *cursor) {
    for (const char *p = cursor->at;; p++) {
        p += strcspn(p, "\"\n\r");
        if (*p == '\n' || *p == '\r') {
            hr_field_leave(cursor, p);
            return;
        }
        bool plain = true;
        if (*p == '"' && opens_field(cursor->dialect, cursor->at, p))
            p = find_closing(cursor, p, &plain);
        if (!p) return;
    }
}

static const char *skip_empty_fields(hr_dialect dialect, const char *p) {
    for (;;) {
        if (*p == dialect.delimiter || hr_is_blank(*p)) p++;
        else if (dialect.quoting && p[0] == '"' && p[1] == '"' && p[2] != '"') p += 2;
        else return p;
    }
}

bool hr_record_is_blank(hr_dialect dialect, const char *first) {
    const char content = *skip_empty_fields(dialect, first);
    return content == '\n' || content == '\r';
}

bool hr_record_is_totals(hr_dialect dialect, const char *first) {
    static const char *const words[] = {"total",  "totals", "grand total", "subtotal", "sum",
                                        "totale", "totaal", "summe",       "gesamt"};
    const char *start = skip_empty_fields(dialect, first);
    start += *start == '"';
    for (int64_t i = 0; *start >= 'A' && i < HR_COUNT_OF(words); i++) {
        const char *p = hr_skip_word(start, words[i]);
        if (!p) continue;
        while (*p == ':' || *p == '"' || hr_is_padding(dialect, *p)) p++;
        if (hr_ends_field(dialect, *p)) return true;
    }
    return false;
}
