/* Reading LIBSVM text into CSR. The text comes in blocks, and a block is cut at line ends into
 * slices. All threads measure the slices, then parse each straight into its place in the result.
 * One pass over the rows, in order, then checks what spans slices, so that the result and the
 * first error are the same however the text was cut. */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/libsvm_slice.h"

/* Positions among the words of the option. */
typedef enum index_base { BASE_AUTO, BASE_0, BASE_1 } index_base;

typedef struct libsvm {
    hr_text text;
    index_base base;

    /* What the chunks so far have shown. */
    hr_label_rule labels;
    bool has_qid;
    int64_t max_index, zero_line;

    hr_libsvm_slice slices[HR_MAX_SLICES];
    int64_t n_slices;
} libsvm;

/* A chunk being filled. Its arrays grow in place, so freeing it on failure frees them. */
typedef struct builder {
    hr_data *chunk;
    int64_t n_bytes; /* Of the text that it will take, or HR_UNKNOWN. */
    int64_t n_entries, row_capacity, entry_capacity;
    hr_libsvm_row *rows; /* Scratch, for the lines of one block. */
    int64_t scratch_capacity;
} builder;

enum { VALUES, INDICES, ROW_STARTS }; /* Positions in `owned`. */

/* Takes the next block of lines that start before byte `end`, and cuts it into slices. */
static hr_status next_block(hr_context *ctx, libsvm *in, int64_t end) {
    hr_token rest = {0};
    HR_CHECK(hr_text_next(ctx, &in->text, hr_min(end - in->text.offset, hr_text_block_bytes(ctx)),
                          &rest));
    for (in->n_slices = 0; rest.first < rest.last; in->n_slices++) {
        const char *cut =
            hr_next_line(rest.first + hr_min(HR_SLICE_BYTES, hr_token_size(rest)) - 1);
        in->slices[in->n_slices] =
            (hr_libsvm_slice){.text = {rest.first, cut}, .refuse_zero = in->base == BASE_1};
        rest.first = cut;
    }
    return HR_OK;
}

static void for_each_slice(hr_context *ctx, libsvm *in, void (*work)(hr_libsvm_slice *slice)) {
#pragma omp parallel for num_threads(hr_threads(ctx)) schedule(dynamic) if (in->n_slices > 1)
    for (int64_t s = 0; s < in->n_slices; s++) work(&in->slices[s]);
}

static hr_status resize_entries(hr_context *ctx, builder *b, int64_t capacity) {
    HR_CHECK(hr_resize(ctx, capacity, sizeof(double), &b->chunk->owned[VALUES]));
    HR_CHECK(hr_resize(ctx, capacity, sizeof(int32_t), &b->chunk->owned[INDICES]));
    b->entry_capacity = capacity;
    return HR_OK;
}

static hr_status resize_rows(hr_context *ctx, const libsvm *in, builder *b, int64_t capacity) {
    hr_data *chunk = b->chunk;
    HR_CHECK(hr_resize(ctx, capacity + 1, sizeof(int64_t), &chunk->owned[ROW_STARTS]));
    HR_CHECK(HR_RESIZE(ctx, &chunk->origin.lines, capacity));
    if (in->labels.kind == HR_NUMBER_LABEL)
        HR_CHECK(HR_RESIZE(ctx, &chunk->target.numbers, capacity));
    if (in->has_qid) HR_CHECK(HR_RESIZE(ctx, &chunk->groups, capacity));
    b->row_capacity = capacity;
    return HR_OK;
}

/* Slow growth wastes little of the budget, and large arrays are remapped instead of copied. */
static int64_t grown(int64_t needed) { return needed + needed / 4; }

/* Allocates for all of the text, judging by the entries of its first block. Growing would copy on
 * one thread, and would go without huge pages. */
static hr_status allocate_entries(hr_context *ctx, const libsvm *in, builder *b, int64_t n_seen) {
    enum { ENTRY_BYTES = sizeof(double) + sizeof(int32_t) };
    int64_t capacity = n_seen;
    if (in->text.n_taken > 0 && b->n_bytes > in->text.n_taken) {
        const double n_blocks = (double)b->n_bytes / (double)in->text.n_taken;
        const int64_t affordable = hr_memory_left(ctx) / 2 / ENTRY_BYTES;
        const int64_t guess = grown((int64_t)((double)n_seen * n_blocks));
        capacity = hr_max(n_seen, hr_min(guess, affordable));
    }
    HR_CHECK(hr_alloc(ctx, capacity, sizeof(double), false, &b->chunk->owned[VALUES]));
    HR_CHECK(hr_alloc(ctx, capacity, sizeof(int32_t), false, &b->chunk->owned[INDICES]));
    b->entry_capacity = capacity;
    return HR_OK;
}

/* Gives each measured slice the room that it may need. */
static hr_status place_slices(hr_context *ctx, libsvm *in, builder *b) {
    int64_t n_lines = 0;
    int64_t n_entries = b->n_entries;
    for (int64_t s = 0; s < in->n_slices; s++) {
        n_lines += in->slices[s].n_lines;
        n_entries += in->slices[s].n_colons;
    }
    if (!b->chunk->owned[VALUES]) HR_CHECK(allocate_entries(ctx, in, b, n_entries));
    if (n_entries > b->entry_capacity) HR_CHECK(resize_entries(ctx, b, grown(n_entries)));
    if (n_lines > b->scratch_capacity) {
        b->scratch_capacity = grown(n_lines);
        HR_CHECK(HR_RESIZE(ctx, &b->rows, b->scratch_capacity));
    }
    for (int64_t s = in->n_slices - 1; s >= 0; s--) {
        hr_libsvm_slice *slice = &in->slices[s];
        n_lines -= slice->n_lines;
        n_entries -= slice->n_colons;
        slice->rows = b->rows + n_lines;
        slice->values = (double *)b->chunk->owned[VALUES] + n_entries;
        slice->indices = (int32_t *)b->chunk->owned[INDICES] + n_entries;
    }
    return HR_OK;
}

static hr_status add_row(hr_context *ctx, libsvm *in, builder *b, const hr_libsvm_row *row) {
    hr_data *chunk = b->chunk;
    const int64_t line = in->text.line + row->line;
    if (in->labels.line == 0) in->has_qid = row->has_qid;
    HR_CHECK(hr_label_add(ctx, &in->text, line, &row->label, &in->labels, &chunk->target));
    if (row->has_qid != in->has_qid)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line %" PRId64 ": the row has %s qid, but line %" PRId64 " has %s",
                       in->text.stream->file.name, line, row->has_qid ? "a" : "no", in->labels.line,
                       row->has_qid ? "none" : "one");

    const int64_t i = chunk->matrix.n_rows++;
    if (i == b->row_capacity) HR_CHECK(resize_rows(ctx, in, b, grown(i + 1024)));
    chunk->origin.lines[i] = line;
    if (chunk->target.numbers) chunk->target.numbers[i] = row->label.number;
    if (chunk->groups) chunk->groups[i] = row->qid;
    b->n_entries += row->n_entries;
    ((int64_t *)chunk->owned[ROW_STARTS])[i + 1] = b->n_entries;
    return HR_OK;
}

static hr_status add_slice(hr_context *ctx, libsvm *in, builder *b, const hr_libsvm_slice *slice) {
    double *values = (double *)b->chunk->owned[VALUES] + b->n_entries;
    int32_t *indices = (int32_t *)b->chunk->owned[INDICES] + b->n_entries;
    /* Colons in qids and comments leave a gap before the next slice. */
    if (values != slice->values) {
        memmove(values, slice->values, slice->n_entries * sizeof *values);
        memmove(indices, slice->indices, slice->n_entries * sizeof *indices);
    }
    for (int64_t i = 0; i < slice->n_rows; i++) HR_CHECK(add_row(ctx, in, b, &slice->rows[i]));
    if (slice->fault != HR_LIBSVM_FINE) return hr_libsvm_explain(ctx, &in->text, slice);

    in->max_index = hr_max(in->max_index, slice->max_index);
    if (in->zero_line == 0 && slice->zero_line >= 0)
        in->zero_line = in->text.line + slice->zero_line;
    in->text.line += slice->n_lines;
    return HR_OK;
}

/* Adds the rows that start before byte `end`. */
static hr_status add_rows(hr_context *ctx, libsvm *in, builder *b, int64_t end) {
    while (in->text.offset < end && !hr_text_is_over(&in->text)) {
        HR_CHECK(next_block(ctx, in, end));
        for_each_slice(ctx, in, hr_libsvm_measure);
        HR_CHECK(place_slices(ctx, in, b));
        for_each_slice(ctx, in, hr_libsvm_parse);
        for (int64_t s = 0; s < in->n_slices; s++) HR_CHECK(add_slice(ctx, in, b, &in->slices[s]));
    }
    return HR_OK;
}

static hr_status finish(hr_context *ctx, const libsvm *in, builder *b) {
    hr_data *chunk = b->chunk;
    hr_matrix *m = &chunk->matrix;
    HR_CHECK(resize_entries(ctx, b, b->n_entries));
    HR_CHECK(resize_rows(ctx, in, b, m->n_rows));
    *(int64_t *)chunk->owned[ROW_STARTS] = 0;

    m->layout = HR_CSR;
    m->values = chunk->owned[VALUES];
    m->dtype = HR_F64;
    m->indices = chunk->owned[INDICES];
    m->index_dtype = HR_I32;
    m->row_starts = chunk->owned[ROW_STARTS];
    m->start_dtype = HR_I64;
    m->index_base = in->base == BASE_0 || in->zero_line > 0 ? 0 : 1;
    m->n_cols = hr_max(in->max_index + 1 - m->index_base, 0);
    chunk->text_columns = (hr_text_columns){
        .open_ended = true, .base_guessed = in->base == BASE_AUTO, .zero_line = in->zero_line};
    return HR_OK;
}

static hr_status libsvm_read(hr_context *ctx, hr_input *input, int64_t size, hr_data *chunk) {
    libsvm *in = input->state;
    const hr_text *text = &in->text;
    hr_status status = HR_OK;
    builder b = {.chunk = chunk, .n_bytes = HR_UNKNOWN};
    if (hr_stream_is_plain_file(&input->stream))
        b.n_bytes = hr_min(size, hr_min(input->byte_end, input->stream.file.size) - text->offset);

    /* A stretch of comments must not pass for the end. */
    while (chunk->matrix.n_rows == 0 && text->offset < input->byte_end && !hr_text_is_over(text))
        HR_TRY(add_rows(ctx, in, &b, text->offset + hr_min(size, input->byte_end - text->offset)));
    HR_TRY(finish(ctx, in, &b));
    if (hr_text_is_over(text)) input->n_rows = input->next_row + chunk->matrix.n_rows;
done:
    hr_free(ctx, b.rows);
    return status;
}

static void count_rows(hr_libsvm_slice *slice) {
    int64_t n_lines = 0;
    int64_t n_rows = 0;
    for (const char *p = slice->text.first; p < slice->text.last; p = hr_next_line(p)) {
        n_lines++;
        n_rows += !hr_is_line_over(*hr_line_content(p));
    }
    slice->n_lines = n_lines;
    slice->n_rows = n_rows;
}

/* The lines before a range are counted, though not parsed, so that its rows have their numbers. */
static hr_status skip_to_range(hr_context *ctx, libsvm *in, hr_input *input) {
    while (in->text.offset < input->byte_start && !hr_text_is_over(&in->text)) {
        HR_CHECK(next_block(ctx, in, input->byte_start));
        for_each_slice(ctx, in, count_rows);
        for (int64_t s = 0; s < in->n_slices; s++) {
            in->text.line += in->slices[s].n_lines;
            input->next_row += in->slices[s].n_rows;
        }
    }
    return HR_OK;
}

static hr_status libsvm_open(hr_context *ctx, const hr_options *options, hr_input *input) {
    libsvm *in = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &in, 1));
    input->state = in;
    in->base = (index_base)options->values[HR_READER_INDEX_BASE].word;
    in->max_index = -1;
    HR_CHECK(hr_input_open_text(ctx, options, input, &in->text));
    return skip_to_range(ctx, in, input);
}

static void libsvm_close(void *state) {
    libsvm *in = state;
    if (in) hr_text_close(&in->text);
    free(in);
}

const hr_format hr_libsvm_format = {".svm", libsvm_open, libsvm_read, libsvm_close};
