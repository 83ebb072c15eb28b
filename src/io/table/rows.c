/* Reading a table's rows, a block of text at a time. A block is cut at line ends into slices, which
 * all threads measure as if none began inside quotes. Going through them in order then shows which
 * did, and those are measured again. All threads then parse slices straight into their places. */
#include "core/context.h"
#include "core/memory.h"
#include "io/table/slice.h"

enum {
    SAMPLE_CELLS = 1 << 17,
    FEWEST_SAMPLE_ROWS = 64,
    LONGEST_SAMPLE = 1 << 24,
    MOST_ABSENT_CELLS = 1 << 20, /* Of a block. */
};

typedef struct block {
    hr_table_slice *slices;
    int64_t n_slices, most_slices;
    int64_t n_rows, n_bytes;
    char *spare;
    hr_token *texts;
} block;

static void block_free(hr_context *ctx, block *b) {
    for (int64_t s = 0; b->slices && s < b->most_slices; s++) hr_free(ctx, b->slices[s].new_levels);
    hr_free(ctx, b->slices);
    hr_free(ctx, b->spare);
    hr_free(ctx, b->texts);
}

/* Cuts and measures the records that start in the first `size` bytes of `text`. */
static void measure(hr_context *ctx, const hr_table_reader *in, hr_token text, int64_t size,
                    block *b) {
    const char *limit = text.first + hr_min(size, hr_token_size(text));
    b->n_slices = 0;
    for (const char *p = text.first; p < limit; b->n_slices++) {
        hr_table_slice *slice = &b->slices[b->n_slices];
        slice->first = p;
        slice->limit = p = hr_next_line(p + hr_min(HR_SLICE_BYTES, limit - p) - 1);
        slice->last = text.last;
        slice->is_final = hr_text_is_over(&in->text);
    }
#pragma omp parallel for num_threads(hr_threads(ctx)) schedule(dynamic) if (b->n_slices > 1)
    for (int64_t s = 0; s < b->n_slices; s++) hr_table_slice_measure(in, &b->slices[s], INT64_MAX);

    const char *end = text.first;
    b->n_rows = 0;
    for (int64_t s = 0; s < b->n_slices; s++) {
        hr_table_slice *slice = &b->slices[s];
        if (slice->first != end) {
            slice->first = end;
            hr_table_slice_measure(in, slice, INT64_MAX);
        }
        end = slice->end;
        b->n_rows += slice->n_rows;
        if (end < slice->limit) b->n_slices = s + 1;
    }
    b->n_bytes = end - text.first;
}

/* Takes whole records that start before byte `end`: at least one, unless the text is over. */
static hr_status next_block(hr_context *ctx, hr_table_reader *in, int64_t end, block *b) {
    b->most_slices = hr_text_block_bytes(ctx) / HR_SLICE_BYTES;
    if (!b->slices) HR_CHECK(HR_ALLOC_ZERO(ctx, &b->slices, b->most_slices));
    const int64_t size = hr_min(end - in->text.offset, hr_text_block_bytes(ctx));
    for (int64_t reach = size;; reach = hr_min(2 * reach, HR_LONGEST_LINE)) {
        hr_token text = {0};
        HR_CHECK(hr_text_next(ctx, &in->text, reach, &text));
        measure(ctx, in, text, size, b);
        hr_text_give_back(&in->text, hr_token_size(text) - b->n_bytes);
        if (b->n_bytes > 0 || text.first == text.last) return HR_OK;
        if (reach == HR_LONGEST_LINE)
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s, line %" PRId64 ": a quote is opened and not closed within the %d "
                           "bytes that a row may have; give --no-quoting if quotes are plain text "
                           "in this file",
                           in->name, in->text.line, HR_LONGEST_LINE);
    }
}

/* Even a row that is too short gets all its cells, so short rows under a wide header would take
 * memory by the square of their text. A whole row has a byte for each cell. */
static hr_status check_cells(hr_context *ctx, const hr_table_reader *in, const block *b) {
    if (b->n_rows * in->n_fields <= b->n_bytes + MOST_ABSENT_CELLS) return HR_OK;
    const char *first = b->slices->first;
    hr_cursor cursor = {first, first + b->n_bytes, in->dialect, in->text.line, .spare = b->spare};
    while (cursor.at < cursor.last) {
        const bool is_blank = hr_record_is_blank(in->dialect, cursor.at);
        const int64_t line = cursor.line;
        int64_t n = 0;
        for (cursor.record_over = false; !cursor.record_over; n++) hr_field_next(&cursor);
        if (!is_blank && n < in->n_fields) return hr_table_refuse_width(ctx, in, line, n);
    }
    return HR_OK;
}

/* The first block's rows show how many all of the text has. Growing would copy on one thread, and
 * would go without huge pages. */
static hr_status make_room(hr_context *ctx, const hr_table_reader *in, const block *b,
                           hr_grid *grid) {
    const int64_t needed = grid->n_rows + b->n_rows;
    if (needed <= grid->capacity) return HR_OK;
    if (grid->features) return hr_grid_resize(ctx, in, grid, needed + needed / 4);
    grid->capacity = needed;
    if (grid->n_bytes > b->n_bytes) {
        const int64_t row_bytes = (in->n_features + in->n_answers + 1) * (int64_t)sizeof(double);
        const double guess = 1.25 * (double)needed * (double)grid->n_bytes / (double)b->n_bytes;
        grid->capacity =
            hr_max(needed, hr_min((int64_t)guess, hr_memory_left(ctx) / 2 / row_bytes));
    }
    HR_CHECK(HR_ALLOC(ctx, &grid->features, hr_product(grid->capacity, in->n_features)));
    HR_CHECK(HR_ALLOC(ctx, &grid->answers, hr_product(grid->capacity, in->n_answers)));
    return HR_ALLOC(ctx, &grid->lines, grid->capacity);
}

hr_status hr_grid_resize(hr_context *ctx, const hr_table_reader *in, hr_grid *grid,
                         int64_t capacity) {
    HR_CHECK(HR_RESIZE(ctx, &grid->features, hr_product(capacity, in->n_features)));
    HR_CHECK(HR_RESIZE(ctx, &grid->answers, hr_product(capacity, in->n_answers)));
    HR_CHECK(HR_RESIZE(ctx, &grid->lines, capacity));
    grid->capacity = capacity;
    return HR_OK;
}

static hr_status parse(hr_context *ctx, const hr_table_reader *in, block *b, hr_grid *grid) {
    const int64_t n_texts = in->n_targets + in->n_kept;
    HR_CHECK(HR_RESIZE(ctx, &b->spare, b->n_bytes));
    HR_CHECK(check_cells(ctx, in, b));
    HR_CHECK(make_room(ctx, in, b, grid));
    HR_CHECK(HR_RESIZE(ctx, &b->texts, b->n_rows * n_texts));
    for (int64_t s = 0, row = 0, line = in->text.line; s < b->n_slices; s++) {
        hr_table_slice *slice = &b->slices[s];
        slice->first_row = grid->n_rows + row;
        slice->first_line = line;
        slice->spare = b->spare + (slice->first - b->slices->first);
        slice->texts = b->texts + row * n_texts;
        row += slice->n_rows;
        line += slice->n_lines;
    }
#pragma omp parallel for num_threads(hr_threads(ctx)) schedule(dynamic) if (b->n_slices > 1)
    for (int64_t s = 0; s < b->n_slices; s++) hr_table_slice_parse(ctx, in, grid, &b->slices[s]);
    grid->n_rows += b->n_rows;
    return HR_OK;
}

/* In the order of the file, so that levels have the same numbers however it was cut. */
static hr_status add_levels(hr_context *ctx, const hr_table_slice *slice) {
    enum { AHEAD = 8 }; /* A column of identifiers misses the cache at every cell. */
    HR_CHECK(slice->status);
    for (int64_t i = 0; i < slice->n_new_levels; i++) {
        const hr_new_level *fresh = &slice->new_levels[i];
        if (i + AHEAD < slice->n_new_levels)
            __builtin_prefetch(hr_levels_reach(fresh[AHEAD].levels, fresh[AHEAD].hash, 0));
        int64_t level = 0;
        HR_CHECK(hr_levels_add(ctx, fresh->levels, fresh->text, &level));
        hr_cell_set_level(fresh->cell, level);
    }
    return HR_OK;
}

static hr_status add_texts(hr_context *ctx, const hr_table_reader *in, const hr_table_slice *slice,
                           hr_grid *grid) {
    const hr_token *text = slice->texts;
    for (int64_t row = slice->first_row; row < slice->first_row + slice->n_rows; row++) {
        for (int64_t i = 0; i < in->n_targets; i++, text++)
            HR_CHECK(hr_strings_add_span(ctx, &grid->labels, text->first, hr_token_size(*text)));
        for (int64_t i = 0; i < in->n_kept; i++, text++) {
            HR_CHECK(hr_text_refuse_binary(ctx, &in->text, grid->lines[row], *text));
            HR_CHECK(hr_strings_add_span(ctx, &grid->kept, text->first, hr_token_size(*text)));
        }
    }
    return HR_OK;
}

static hr_status add_faults(hr_context *ctx, hr_table_reader *in, const hr_table_slice *slice) {
    in->n_totals += slice->n_totals;
    if (slice->n_totals > 0) in->totals_line = slice->totals_line;
    const int64_t n_listed = hr_min(slice->n_bad, HR_MOST_BAD_RECORDS - in->n_bad_listed);
    for (const hr_bad_record *bad = slice->bad; bad < slice->bad + n_listed; bad++) {
        const hr_status status = bad->quotes
                                     ? hr_table_refuse_quotes(ctx, in, bad->line, bad->quotes)
                                     : hr_table_refuse_width(ctx, in, bad->line, bad->n_fields);
        if (!in->lists_faults) return status;
        HR_CHECK(hr_faults_add_failure(ctx, in->faults, bad->line));
    }
    in->n_bad_listed += n_listed;
    in->faults->n_unlisted += slice->n_bad - n_listed;
    return HR_OK;
}

/* Spreadsheets save blank rows so, but it shifts a model's answers against the rows of the file. */
static void warn_of_empty_row(hr_context *ctx, hr_table_reader *in, const hr_table_slice *slice) {
    if (!in->has_schema || in->has_warned_of_empty_row || slice->empty_line == HR_NOWHERE) return;
    in->has_warned_of_empty_row = true;
    hr_warn(ctx, HR_WARN_DATA,
            "%s, line %" PRId64
            ": rows like this, whose cells are all empty, are passed over and get no prediction",
            in->name, slice->first_line + slice->empty_line);
}

hr_status hr_table_read_rows(hr_context *ctx, hr_table_reader *in, int64_t end, hr_grid *grid) {
    hr_status status = HR_OK;
    block b = {0};
    while (in->text.offset < end && !hr_text_is_over(&in->text)) {
        HR_TRY(next_block(ctx, in, end, &b));
        HR_TRY(parse(ctx, in, &b, grid));
        for (int64_t s = 0; s < b.n_slices; s++) {
            HR_TRY(add_levels(ctx, &b.slices[s]));
            HR_TRY(add_faults(ctx, in, &b.slices[s]));
            HR_TRY(add_texts(ctx, in, &b.slices[s], grid));
            warn_of_empty_row(ctx, in, &b.slices[s]);
            in->text.line += b.slices[s].n_lines;
        }
    }
done:
    block_free(ctx, &b);
    return status;
}

hr_status hr_table_skip_rows(hr_context *ctx, hr_table_reader *in, int64_t end, int64_t *n_rows) {
    hr_status status = HR_OK;
    block b = {0};
    while (in->text.offset < end && !hr_text_is_over(&in->text)) {
        HR_TRY(next_block(ctx, in, end, &b));
        *n_rows += b.n_rows;
        for (int64_t s = 0; s < b.n_slices; s++) in->text.line += b.slices[s].n_lines;
    }
done:
    block_free(ctx, &b);
    return status;
}

/* The sample is counted in rows, so that it is the same however the table was saved. */
static hr_status measure_sample(hr_context *ctx, hr_table_reader *in, hr_table_slice *slice) {
    const int64_t n_rows = hr_max(FEWEST_SAMPLE_ROWS, SAMPLE_CELLS / hr_max(in->n_fields, 1));
    for (int64_t size = HR_SLICE_BYTES;; size *= 2) {
        hr_token text = {0};
        HR_CHECK(hr_text_next(ctx, &in->text, size, &text));
        slice->first = text.first;
        slice->limit = slice->last = text.last;
        slice->is_final = hr_text_is_over(&in->text);
        hr_table_slice_measure(in, slice, n_rows);
        hr_text_give_back(&in->text, hr_token_size(text));
        if (slice->n_rows == n_rows || slice->is_final || size >= LONGEST_SAMPLE) return HR_OK;
    }
}

hr_status hr_table_read_sample(hr_context *ctx, hr_table_reader *in, hr_grid *grid) {
    hr_status status = HR_OK;
    block b = {.n_slices = 1, .most_slices = 1};
    HR_TRY(HR_ALLOC_ZERO(ctx, &b.slices, b.most_slices));
    HR_TRY(measure_sample(ctx, in, b.slices));
    b.n_rows = b.slices->n_rows;
    b.n_bytes = b.slices->end - b.slices->first;
    HR_TRY(parse(ctx, in, &b, grid));
    status = add_levels(ctx, b.slices);
done:
    block_free(ctx, &b);
    return status;
}
