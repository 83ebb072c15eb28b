/* Why a record or a cell of a table cannot be read, and what would settle it. */
#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/dates.h"
#include "io/numbers.h"
#include "io/table/table.h"

hr_status hr_table_refuse_quotes(hr_context *ctx, const hr_table_reader *in, int64_t line,
                                 hr_quote_fault fault) {
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": %s; a quote inside quotes must be doubled, or give "
                   "--no-quoting if quotes are plain text in this file",
                   in->name, line,
                   fault == HR_QUOTE_OPEN ? "a quote is opened and never closed"
                                          : "a field goes on after its closing quote");
}

hr_status hr_table_refuse_width(hr_context *ctx, const hr_table_reader *in, int64_t line,
                                int64_t n_fields) {
    const hr_quoted delimiter =
        hr_quote((hr_token){&in->dialect.delimiter, &in->dialect.delimiter + 1});
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": the row has %" PRId64 " field%s where %" PRId64
                   " are expected; %s, or give --delimiter if that is not %s",
                   in->name, line, n_fields, n_fields == 1 ? "" : "s", in->n_fields,
                   n_fields > in->n_fields ? "put quotes around a cell that holds the delimiter"
                                           : "complete or remove the row",
                   in->dialect.delimiter == '\t' ? "tab" : delimiter.text);
}

/* A cause and its remedy. Where `names_column`, the column's name completes it. */
typedef struct cause {
    const char *text;
    bool names_column;
} cause;

static cause number_cause(const hr_table_column *column, hr_token cell) {
    const unsigned styles = hr_number_styles(cell);
    if (styles == HR_ALL_STYLES)
        return (cause){"has a leading zero or more digits than a number keeps, so the column looks "
                       "like codes; correct it, or give --categorical",
                       true};
    if (styles == (HR_COMMA_STYLES | HR_POINT_GROUPED) && column->style != HR_COMMA)
        return (cause){"is ambiguous; give --thousands , if the comma parts thousands, or "
                       "--decimal , if it starts a fraction",
                       false};
    if (styles == (HR_POINT_STYLES | HR_COMMA_GROUPED))
        return (cause){"is ambiguous; give --thousands . if the point parts thousands, or "
                       "--decimal . if it starts a fraction",
                       false};
    if (styles)
        return (cause){"has another decimal mark than the column's other numbers or --decimal; "
                       "correct it, or give --categorical",
                       true};
    const bool ornate = hr_number_ornament(cell) != HR_NO_ORNAMENT;
    if (column->role == HR_ROLE_WEIGHT || column->trained)
        return (cause){"is not a number, as this column must be; correct it, or give it to "
                       "--na-values if it marks a gap",
                       false};
    if (ornate)
        return (cause){"is a number with a sign or a unit beside it; save the column as plain "
                       "numbers, or give --categorical",
                       true};
    return (cause){"is not a number, though others in the column are; correct it, give it to "
                   "--na-values if it marks a gap, or give --categorical",
                   true};
}

static cause date_cause(const hr_table_reader *in, const hr_table_column *column, hr_token cell) {
    hr_date_order shown = HR_ORDER_UNKNOWN;
    if (!hr_date_fits(cell, &shown))
        return column->trained
                   ? (cause){"is not a date, as this column must be; correct it, or "
                             "give it to --na-values if it marks a gap",
                             false}
                   : (cause){"is not a date, though others in the column are; correct it, "
                             "give it to --na-values if it marks a gap, or give "
                             "--categorical",
                             true};
    if (in->date_order == HR_ORDER_UNKNOWN)
        return (cause){"is ambiguous; give --date-order day-first or --date-order month-first",
                       false};
    return (cause){shown == HR_DAY_FIRST
                       ? "has its day first, but other dates or --date-order have the month first"
                       : "has its month first, but other dates or --date-order have the day first",
                   false};
}

static cause cause_of(const hr_table_reader *in, const hr_table_column *column, hr_token cell) {
    if (memchr(cell.first, 0, hr_token_size(cell)))
        return (cause){"has a zero byte; remove it, or give --encoding if this is UTF-16", false};
    if (!hr_token_is_text(cell))
        return (cause){"is not UTF-8 text; give the file's --encoding, such as CP1252", false};
    if (cell.first == cell.last)
        return (cause){"is empty, but every row needs a value there; fill it in or remove the row",
                       false};
    if (hr_table_is_gap(in, column->kind, cell))
        return (cause){"marks a gap, but every row needs a value there; remove the row or, if the "
                       "word is a value, list the words for a gap without it in --na-values",
                       false};
    if (column->kind == HR_NUMBERS) return number_cause(column, cell);
    if (column->kind == HR_DATES) return date_cause(in, column, cell);
    return (cause){"has a control character, which a label cannot", false};
}

static hr_status explain(hr_context *ctx, const hr_table_reader *in, const hr_table_column *column,
                         hr_token cell, int64_t line, cause why, hr_faults *faults) {
    static const char *const roles[] = {"", "", "target ", "weight ", "group "};
    const hr_quoted name = hr_column_quote(in, column);
    return hr_faults_add(ctx, faults, in->name, line, "%s in the %scolumn %s %s%s%s",
                         cell.first == cell.last ? "the cell" : hr_quote(cell).text,
                         roles[column->role], name.text, why.text, why.names_column ? " " : "",
                         why.names_column ? name.text : "");
}

/* A fault that fills a column must not hide its other ones, so each has a share of the list. */
enum { MOST_OF_A_TEXT = 5, MOST_OF_A_CAUSE = 20, MOST_LISTED = 100 };

static int count_alike(const cause *listed, int n_listed, cause why) {
    int n = 0;
    for (int i = 0; i < n_listed; i++) n += listed[i].text == why.text;
    return n;
}

hr_status hr_table_list_faults(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                               const hr_table_column *column, hr_faults *faults) {
    hr_status status = HR_OK;
    cause listed[MOST_LISTED];
    int n_listed = 0;
    int64_t *n_seen = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &n_seen, column->levels.texts.n));
    for (int64_t row = 0; row < grid->n_rows; row++) {
        double *cell = hr_grid_cell(in, grid, row, column);
        const int64_t level = hr_cell_level(cell);
        if (level == HR_NO_LEVEL) continue;
        *cell = NAN;
        faults->n_unlisted++;
        if (n_seen[level]++ >= MOST_OF_A_TEXT || n_listed == MOST_LISTED) continue;
        const hr_token text = hr_level_text(&column->levels, level);
        const cause why = cause_of(in, column, text);
        if (count_alike(listed, n_listed, why) == MOST_OF_A_CAUSE) continue;
        listed[n_listed++] = why;
        HR_TRY(explain(ctx, in, column, text, grid->lines[row], why, faults));
    }
    faults->n_unlisted -= n_listed;
done:
    hr_free(ctx, n_seen);
    return status;
}
