/* Turning the records of a slice into cells. */
#include "io/table/slice.h"

#include <math.h>

#include "core/memory.h"
#include "io/dates.h"
#include "io/decimal.h"
#include "io/numbers.h"

static bool is_row(const hr_table_reader *in, const char *record) {
    return !hr_record_is_blank(in->dialect, record) &&
           !(in->totals == HR_TOTALS_SKIP && hr_record_is_totals(in->dialect, record));
}

void hr_table_slice_measure(const hr_table_reader *in, hr_table_slice *slice, int64_t most_rows) {
    hr_cursor cursor = {slice->first, slice->last, in->dialect, .line = 0};
    const char *end = slice->first;
    int64_t n_rows = 0;
    int64_t n_lines = 0;
    slice->empty_line = HR_NOWHERE;
    while (end < slice->limit && n_rows < most_rows) {
        hr_record_skip(&cursor);
        if (cursor.fault == HR_QUOTE_OPEN && !slice->is_final) break;
        if (is_row(in, end)) n_rows++;
        else if (slice->empty_line == HR_NOWHERE &&
                 (*end == in->dialect.delimiter || *end == '"') &&
                 hr_record_is_blank(in->dialect, end))
            slice->empty_line = n_lines;
        n_lines = cursor.line;
        end = cursor.at;
    }
    slice->end = end;
    slice->n_rows = n_rows;
    slice->n_lines = n_lines;
}

/* As hr_scan_decimal(), but NULL unless a word holds the number, without a sign, and its end. */
static inline const char *scan_short(const char *first, const char *last, double *value) {
    static const double powers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5};
    if (last - first < HR_SWAR_BYTES) return NULL;
    const uint64_t word = hr_swar_at(first);
    const uint64_t marks = hr_swar_mark_non_digits(word);
    if (!marks || *first == '-') return NULL;
    const unsigned n_whole = hr_swar_first_mark(marks);
    if (first[n_whole] != '.') {
        *value = (double)(int64_t)hr_swar_number(word, n_whole);
        return first + n_whole;
    }
    if (!(marks & (marks - 1))) return NULL;
    const unsigned n_digits = hr_swar_first_mark(marks & (marks - 1)) - 1;
    const uint64_t whole = (UINT64_C(1) << 8U * n_whole) - 1;
    const uint64_t digits = (word & whole) | (word >> 8U & ~whole);
    *value = (double)(int64_t)hr_swar_number(digits, n_digits) / powers[n_digits - n_whole];
    return first + n_digits + 1;
}

static inline const char *scan_number(const hr_table_column *column, const hr_cursor *cursor,
                                      double *cell) {
    if (column->has_long_numbers) return hr_scan_real(cursor->at, cursor->last, cell);
    const char *end = scan_short(cursor->at, cursor->last, cell);
    return end && hr_ends_field(cursor->dialect, *end)
               ? end
               : hr_scan_decimal(cursor->at, cursor->last, cell);
}

/* Most cells of most tables: a bare number with a point, read without first finding its end. */
static inline bool take_bare_number(const hr_table_column *column, hr_cursor *cursor, double *cell,
                                    hr_token *field) {
    const char *first = cursor->at;
    if (!column->reads_bare || (!hr_is_digit(*first) && *first != '-')) return false;
    const char *end = scan_number(column, cursor, cell);
    if (!end || !hr_ends_field(cursor->dialect, *end) || !hr_is_digit(end[-1])) return false;
    *field = (hr_token){first, end};
    if (column->may_be_code && (first[*first == '-'] == '0' || end - first > 15) &&
        hr_number_is_code(*field))
        return false;
    hr_field_leave(cursor, end);
    return true;
}

static bool read_value(const hr_table_reader *in, const hr_table_column *column, hr_token text,
                       double *cell) {
    if (column->kind != HR_NUMBERS && column->kind != HR_DATES) return false;
    if (in->own_gap_words && hr_table_is_gap(in, HR_WORDS, text)) return false;
    if (column->kind == HR_DATES) return hr_date_read(text, in->date_order, cell);
    if (column->may_be_code && hr_number_is_code(text)) return false;
    return hr_number_read(text, column->style, cell);
}

static void note_new_level(hr_context *ctx, hr_table_slice *slice, hr_new_level level) {
    if (slice->n_new_levels == slice->capacity) {
        const int64_t capacity = hr_max(64, 2 * slice->capacity);
        if (slice->status == HR_OK) slice->status = HR_RESIZE(ctx, &slice->new_levels, capacity);
        if (slice->status != HR_OK) return;
        slice->capacity = capacity;
    }
    slice->new_levels[slice->n_new_levels++] = level;
}

static inline bool take_level(const hr_new_level *sought) {
    if (!sought->levels->slots) return false;
    const hr_level_slot *slot = hr_levels_probe(sought->levels, sought->text, sought->hash);
    if (slot->number > 0) hr_cell_set_level(sought->cell, slot->number - 1);
    return slot->number > 0;
}

/* Searches among many levels were put off until here, where their cache misses can overlap. */
static void drop_known_levels(hr_table_slice *slice) {
    enum { N_STEPS = 3, GAP = 8 };
    hr_new_level *list = slice->new_levels;
    int64_t n_left = 0;
    for (int64_t i = 0; i < slice->n_new_levels; i++) {
        for (int step = 0; step < N_STEPS; step++) {
            const int64_t ahead = i + (int64_t)GAP * (N_STEPS - step);
            if (ahead < slice->n_new_levels)
                __builtin_prefetch(hr_levels_reach(list[ahead].levels, list[ahead].hash, step));
        }
        if (!take_level(&list[i])) list[n_left++] = list[i];
    }
    slice->n_new_levels = n_left;
}

typedef struct parser {
    hr_context *ctx;
    const hr_table_reader *in;
    const hr_grid *grid;
    hr_table_slice *slice;
    hr_cursor cursor;
} parser;

static inline hr_token take_cell(parser *p, hr_table_column *column, double *cell) {
    hr_token field;
    if (take_bare_number(column, &p->cursor, cell, &field)) return field;
    field = hr_field_next(&p->cursor);
    const hr_token text = hr_trim(field);
    if (column->kind != HR_WORDS && read_value(p->in, column, text, cell)) return field;
    const hr_new_level sought = {text, (uint32_t)hr_hash_text(text), &column->levels, cell};
    if (hr_levels_are_many(sought.levels) || !take_level(&sought))
        note_new_level(p->ctx, p->slice, sought);
    return field;
}

/* Takes the fields past the last column, and says whether they are just trailing delimiters. */
static bool take_surplus(const hr_table_reader *in, hr_cursor *cursor, int64_t *n_fields) {
    bool empty = true;
    for (; !cursor->record_over; ++*n_fields)
        if (hr_token_size(hr_trim(hr_field_next(cursor))) > 0) empty = false;
    return empty && (*n_fields <= hr_max(in->n_fields, in->usual_width) || !in->may_end_in_gap);
}

/* A bad record keeps its row, with gaps, so that the rows after it stay in their places. */
static void blank_out(parser *p, int64_t row, hr_token *texts) {
    const hr_table_reader *in = p->in;
    for (int64_t i = 0; i < in->n_features; i++) p->grid->features[row * in->n_features + i] = NAN;
    for (int64_t i = 0; i < in->n_answers; i++) p->grid->answers[row * in->n_answers + i] = NAN;
    for (int64_t i = 0; i < in->n_targets + in->n_kept; i++) texts[i] = hr_token_of("");
}

static void take_row(parser *p, int64_t row, hr_token *texts) {
    const hr_table_reader *in = p->in;
    hr_table_slice *slice = p->slice;
    const int64_t line = p->grid->lines[row] = p->cursor.line;
    const int64_t n_new_levels = slice->n_new_levels;
    double *features = p->grid->features + row * in->n_features;
    double *answers = p->grid->answers + row * in->n_answers;
    p->cursor.fault = HR_QUOTES_FINE;
    p->cursor.record_over = false;

    int64_t n = 0;
    for (; n < in->n_fields && !p->cursor.record_over; n++) {
        hr_table_column *column = &in->columns[n];
        double *cell = (column->role == HR_ROLE_FEATURE ? features : answers) + column->slot;
        const hr_token field =
            column->role == HR_ROLE_NONE ? hr_field_next(&p->cursor) : take_cell(p, column, cell);
        if (column->role == HR_ROLE_TARGET) texts[column->label_slot] = hr_trim(field);
        if (column->kept_slot != HR_NOWHERE) texts[in->n_targets + column->kept_slot] = field;
    }
    if (take_surplus(in, &p->cursor, &n) && n >= in->n_fields && !p->cursor.fault) return;
    if (slice->n_bad < HR_MOST_BAD_RECORDS)
        slice->bad[slice->n_bad] = (hr_bad_record){line, n, p->cursor.fault};
    slice->n_bad++;
    slice->n_new_levels = n_new_levels;
    blank_out(p, row, texts);
}

void hr_table_slice_parse(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                          hr_table_slice *slice) {
    parser p = {ctx,
                in,
                grid,
                slice,
                {slice->first, slice->last, in->dialect, slice->first_line, .spare = slice->spare}};
    slice->n_new_levels = slice->n_bad = slice->n_totals = 0;
    for (int64_t i = 0; i < slice->n_rows; i++) {
        while (!is_row(in, p.cursor.at)) hr_record_skip(&p.cursor);
        if (in->totals == HR_TOTALS_AUTO && hr_record_is_totals(in->dialect, p.cursor.at)) {
            slice->n_totals++;
            slice->totals_line = p.cursor.line;
        }
        take_row(&p, slice->first_row + i, slice->texts + i * (in->n_targets + in->n_kept));
    }
    drop_known_levels(slice);
}
