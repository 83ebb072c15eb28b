/* What a column's levels show about it: its kind, and how its numbers or dates are written.
 * Ranks that each read a part settle all this together. */
#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "io/dates.h"
#include "io/numbers.h"
#include "io/table/table.h"

/* Counts of cells. */
typedef struct census {
    int64_t n_filled, n_numbers, n_dates, n_symbols, n_units;
    int64_t n_whole, n_codes;       /* Among the numbers. */
    int64_t n_texts, n_value_texts; /* Different ones, and those that are numbers or dates. */
    hr_token unit;                  /* The first cell that has one. */
} census;

static void count_level(census *c, hr_token text, int64_t n) {
    hr_date_order shown = HR_ORDER_UNKNOWN;
    const unsigned styles = hr_number_styles(text);
    c->n_filled += n;
    c->n_texts++;
    if (styles) {
        c->n_numbers += n;
        c->n_value_texts++;
        c->n_whole += styles == HR_ALL_STYLES ? n : 0;
        c->n_codes += hr_number_is_code(text) ? n : 0;
    } else if (hr_date_fits(text, &shown)) {
        c->n_dates += n;
        c->n_value_texts++;
    } else {
        const hr_ornament ornament = hr_number_ornament(text);
        if (ornament == HR_UNIT && c->n_units == 0) c->unit = text;
        c->n_symbols += ornament == HR_SYMBOL ? n : 0;
        c->n_units += ornament == HR_UNIT ? n : 0;
    }
}

static hr_status take_census(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                             const hr_table_column *column, census *c) {
    int64_t *counts = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &counts, column->levels.texts.n));
    for (int64_t row = 0; row < grid->n_rows; row++) {
        const int64_t level = hr_cell_level(hr_grid_cell(in, grid, row, column));
        if (level != HR_NO_LEVEL) counts[level]++;
    }
    for (int64_t level = 0; level < column->levels.texts.n; level++) {
        const hr_token text = hr_level_text(&column->levels, level);
        if (!hr_table_is_gap(in, HR_UNDECIDED, text)) count_level(c, text, counts[level]);
    }
    hr_free(ctx, counts);
    return hr_ranks_add(ctx, (int64_t *)c, offsetof(census, unit) / sizeof(int64_t));
}

enum { VALUES_PER_WORD = 9, MOST_CELLS_PER_CODE = 20 };

/* A column is of numbers or dates if half of its cells are, or nearly all of its different texts,
 * as where most cells say "unknown". Its other cells are then faults, as is a rare 07. */
static hr_cell_kind kind_of(const census *c, hr_role role) {
    if (c->n_filled == 0) return HR_UNDECIDED;
    if (MOST_CELLS_PER_CODE * c->n_codes >= c->n_filled && c->n_whole == c->n_numbers)
        return HR_WORDS;
    if (2 * (c->n_numbers + c->n_symbols) >= c->n_filled) return HR_NUMBERS;
    const bool few_words = c->n_value_texts >= VALUES_PER_WORD * (c->n_texts - c->n_value_texts);
    if (few_words && c->n_numbers > c->n_dates) return HR_NUMBERS;
    return (few_words || 2 * c->n_dates >= c->n_filled) && role == HR_ROLE_FEATURE ? HR_DATES
                                                                                   : HR_WORDS;
}

static hr_status settle_kind(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                             hr_table_column *column, bool is_sample) {
    census c = {0};
    HR_CHECK(take_census(ctx, in, grid, column, &c));
    const hr_cell_kind kind = kind_of(&c, column->role);
    const int64_t n_values = hr_max(c.n_numbers, c.n_dates);
    const bool mixed = n_values < c.n_filled && 10 * n_values > c.n_filled;
    if (is_sample && mixed) return HR_OK;
    column->kind = kind;
    column->guessed_words = kind == HR_WORDS && c.n_codes == 0;
    column->may_be_code = kind == HR_NUMBERS && c.n_whole == c.n_numbers;
    if (kind == HR_WORDS && 2 * c.n_units > c.n_filled && c.unit.first) {
        const hr_quoted name = hr_column_quote(in, column);
        hr_warn(ctx, HR_WARN_DATA,
                "%s: the column %s has numbers with a unit, such as %s, and is read as categories; "
                "remove the unit, or confirm it with --categorical %s",
                in->name, name.text, hr_quote(c.unit).text, name.text);
    }
    return HR_OK;
}

/* In a sorted file, the first rows may be the only ones with words. */
static void warn_of_late_numbers(hr_context *ctx, const hr_table_reader *in,
                                 hr_table_column *column) {
    const int64_t n_texts = column->levels.texts.n;
    int64_t n_words = 0;
    for (int64_t level = 0; level < n_texts; level++) {
        n_words += !hr_number_styles(hr_level_text(&column->levels, level));
        if (n_texts - n_words < VALUES_PER_WORD * n_words) return;
    }
    if (n_texts < VALUES_PER_WORD) return;
    column->guessed_words = false;
    const hr_quoted name = hr_column_quote(in, column);
    hr_warn(ctx, HR_WARN_DATA,
            "%s: the column %s is read as categories, as its first rows have words, but later ones "
            "have numbers; give the words to --na-values if they mark gaps, or confirm it with "
            "--categorical %s",
            in->name, name.text, name.text);
}

/* Keeps the styles that read the column's numbers. One that would leave none is a fault later. */
static void narrow_styles(const hr_table_reader *in, hr_table_column *column) {
    for (int64_t level = 0; level < column->levels.texts.n; level++) {
        const hr_token text = hr_level_text(&column->levels, level);
        const unsigned styles = hr_number_styles(text);
        if (!(styles & column->styles) || hr_table_is_gap(in, HR_NUMBERS, text)) continue;
        /* Only a cell such as 1,234.5 proves it: among 2.5 and 3.75, 1,234 may be a slip. */
        column->grouping = column->grouping || !(styles & HR_PLAIN_STYLES);
        column->styles &= styles;
    }
}

/* What one rank's cells show of how a column is written. */
typedef struct finding {
    unsigned styles;
    bool grouping;
    hr_date_order date_order;
} finding;

/* As if the cells of all ranks had come, in their order. */
static hr_status pool_findings(hr_context *ctx, hr_table_reader *in) {
    finding *all = NULL;
    int64_t n = in->n_fields;
    HR_CHECK(HR_ALLOC(ctx, &all, n));
    for (int64_t f = 0; f < n; f++)
        all[f] = (finding){in->columns[f].styles, in->columns[f].grouping, in->date_order};
    const hr_status status = HR_GATHER(ctx, &all, &n);
    in->date_order = HR_ORDER_UNKNOWN;
    for (int64_t i = 0; i < n; i++) {
        hr_table_column *column = &in->columns[i % in->n_fields];
        if (i < in->n_fields) column->styles = all[i].styles;
        else if (column->styles & all[i].styles) column->styles &= all[i].styles;
        column->grouping = column->grouping || all[i].grouping;
        if (!in->date_order) in->date_order = all[i].date_order;
    }
    hr_free(ctx, all);
    return status;
}

static void note_marks(hr_table_reader *in, const hr_table_column *column) {
    if (!(column->styles & HR_COMMA_STYLES)) in->marks_seen |= HR_POINT;
    if (!(column->styles & HR_POINT_STYLES)) in->marks_seen |= HR_COMMA;
}

/* The decimal mark that the rest of the file suggests, as a plain style; or 0. Other columns may
 * only confirm the mark that is usual, since "1,2" can be a list and 2.1 a version. */
static unsigned likely_mark(const hr_table_reader *in, unsigned styles) {
    const char delimiter = in->dialect.delimiter;
    const bool is_stated = in->trained_styles != HR_ALL_STYLES;
    const bool is_comma = is_stated ? !(in->trained_styles & HR_POINT_STYLES) : delimiter == ';';
    const unsigned usual = is_comma ? HR_COMMA : HR_POINT;
    if (in->marks_seen) return in->marks_seen == usual ? usual : 0;
    if (is_stated) return usual;
    /* With tabs, whole numbers can wait for a sign. */
    return !is_comma && (delimiter == ',' || styles != HR_ALL_STYLES) ? usual : 0;
}

static void choose_style(const hr_table_reader *in, hr_table_column *column) {
    enum { LONG_NUMBER = 17 }; /* Bytes, with a point and a terminator. */
    unsigned styles = column->styles;
    if ((styles & HR_POINT_STYLES) && (styles & HR_COMMA_STYLES)) {
        const unsigned mark = likely_mark(in, styles);
        styles &= mark == HR_POINT ? HR_POINT_STYLES : mark == HR_COMMA ? HR_COMMA_STYLES : 0;
    }
    const bool stated = styles == in->allowed_styles || styles == in->trained_styles;
    if (styles & HR_PLAIN_STYLES) column->style = styles & HR_PLAIN_STYLES;
    else if (styles && (column->grouping || stated)) column->style = styles;
    else if (styles && styles == column->styles)
        column->style = styles == HR_POINT_GROUPED ? HR_POINT : HR_COMMA;
    else return;
    column->styles = styles;
    const hr_strings *texts = &column->levels.texts;
    if (texts->n_bytes > LONG_NUMBER * texts->n) column->has_long_numbers = true;
    column->reads_bare = !(column->style & HR_COMMA_STYLES) && !in->own_gap_words;
}

static void find_date_order(hr_context *ctx, hr_table_reader *in, const hr_table_column *column) {
    for (int64_t level = 0; !in->date_order && level < column->levels.texts.n; level++) {
        const hr_token text = hr_level_text(&column->levels, level);
        hr_date_fits(text, &in->date_order);
        if (!in->date_order || !in->trained_order || in->date_order == in->trained_order) continue;
        const char *first = in->date_order == HR_DAY_FIRST ? "day" : "month";
        hr_warn(ctx, HR_WARN_DATA,
                "%s: %s has its %s first, unlike the dates in training, so all dates of this file "
                "are read that way; correct it, or confirm it with --date-order %s-first",
                in->name, hr_quote(text).text, first, first);
    }
}

/* Among numbers it would be a fault, but a table of words alone shows no other sign. */
static void warn_of_second_header(hr_context *ctx, const hr_table_reader *in,
                                  hr_table_column *column) {
    const hr_token name = hr_token_of(hr_strings_at(&in->field_names, column - in->columns));
    if (!in->has_header || column->warned || hr_levels_find(&column->levels, name) == HR_NO_LEVEL)
        return;
    column->warned = true;
    hr_warn(
        ctx, HR_WARN_DATA,
        "%s: the target %s has its own name as a label; if the header is repeated, remove that row",
        in->name, hr_quote(name).text);
}

/* If one of several targets is text, all are. */
static void unite_targets(hr_table_reader *in) {
    const hr_table_column *end = in->columns + in->n_fields;
    bool any_text = false;
    for (const hr_table_column *column = in->columns; column < end; column++)
        any_text = any_text || (column->role == HR_ROLE_TARGET && column->kind == HR_WORDS);
    in->like->table.reading.text_target = any_text;
}

hr_status hr_table_settle(hr_context *ctx, hr_table_reader *in, const hr_grid *grid,
                          bool is_sample) {
    hr_table_column *end = in->columns + in->n_fields;
    for (hr_table_column *column = in->columns; column < end; column++) {
        if (column->role == HR_ROLE_NONE) continue;
        HR_CHECK(hr_poll(ctx));
        if (column->kind == HR_UNDECIDED) HR_CHECK(settle_kind(ctx, in, grid, column, is_sample));
        if (column->guessed_words) warn_of_late_numbers(ctx, in, column);
        if (column->kind == HR_NUMBERS) narrow_styles(in, column);
        if (column->kind == HR_DATES) find_date_order(ctx, in, column);
        if (column->kind == HR_WORDS && column->role == HR_ROLE_TARGET)
            warn_of_second_header(ctx, in, column);
    }
    if (hr_has_other_ranks(ctx)) HR_CHECK(pool_findings(ctx, in));
    for (hr_table_column *column = in->columns; column < end; column++)
        if (column->role != HR_ROLE_NONE && column->kind == HR_NUMBERS) note_marks(in, column);
    for (hr_table_column *column = in->columns; column < end; column++)
        if (column->kind == HR_NUMBERS) choose_style(in, column);
    if (!in->date_order) in->date_order = in->trained_order;
    in->like->table.reading.date_order = in->date_order;
    unite_targets(in);
    return HR_OK;
}
