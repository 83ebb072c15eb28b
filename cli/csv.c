/* Cells of CSV, which a spreadsheet may open. */
#include "csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "text.h"

static bool is_formula(const char *text) {
    if (*text == '\t' || *text == '\r') return true;
    text += strspn(text, " \t\r\n");
    if (*text == '=' || *text == '@') return true;
    if (*text != '+' && *text != '-') return false;
    double number = 0.0;
    if (hr_parse_real(text, &number) && isfinite(number)) return false;
    return text[1 + strspn(text + 1, "0123456789.,")] != '\0';
}

/* A spreadsheet may also part cells at semicolons or tabs, and so start a formula after one. */
static void write_cell(FILE *stream, const char *text, bool needs_apostrophe) {
    const bool quoted = strpbrk(text, ",;\t\"\r\n") || !*text;
    if (quoted) putc_unlocked('"', stream);
    if (needs_apostrophe) putc_unlocked('\'', stream);
    for (; *text; text++) {
        if (*text == '"') putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    if (quoted) putc_unlocked('"', stream);
}

void csv_write_text(FILE *stream, const char *text, bool on_terminal) {
    char *shown = on_terminal ? text_printable(text) : NULL;
    write_cell(stream, shown ? shown : text, is_formula(text));
    free(shown);
}
