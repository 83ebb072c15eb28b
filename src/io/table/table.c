/* CSV and TSV as formats of the reader: the steps in their order, and the data set that results. */
#include "io/table/table.h"

#include <math.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/ranks.h"
#include "data/digest.h"
#include "io/numbers.h"

static void grid_clear(hr_context *ctx, hr_table_reader *in, hr_grid *grid) {
    hr_free(ctx, grid->features);
    hr_free(ctx, grid->answers);
    hr_free(ctx, grid->lines);
    hr_strings_clear(&grid->labels);
    hr_strings_clear(&grid->kept);
    hr_faults_clear(&grid->optional);
    for (int64_t f = 0; f < in->n_fields; f++) hr_levels_clear(ctx, &in->columns[f].levels);
}

static hr_status take_weights(hr_context *ctx, const hr_table_reader *in, hr_grid *grid,
                              const hr_table_column *column, hr_data *chunk) {
    hr_faults *faults = hr_faults_of(in, grid, column);
    bool listed = false;
    HR_CHECK(HR_ALLOC(ctx, &chunk->weights, grid->n_rows));
    for (int64_t row = 0; row < grid->n_rows; row++) {
        const double weight = chunk->weights[row] = *hr_grid_cell(in, grid, row, column);
        if (isnan(weight) || (weight >= 0.0 && isfinite(weight))) continue; /* Gaps are listed. */
        faults->n_unlisted += listed;
        if (!listed)
            HR_CHECK(hr_faults_add(ctx, faults, in->name, grid->lines[row],
                                   "the weight is %s; it must be finite and not negative",
                                   hr_format_real(weight).text));
        listed = true;
    }
    return HR_OK;
}

static hr_status take_answers(hr_context *ctx, const hr_table_reader *in, hr_grid *grid,
                              hr_data *chunk) {
    hr_target *target = &chunk->target;
    bool keeps_spelling = true;
    target->n_targets = in->n_targets;
    if (in->n_targets > 0 && !in->like->table.reading.text_target)
        HR_CHECK(HR_ALLOC(ctx, &target->numbers, grid->n_rows * in->n_targets));
    for (const hr_table_column *column = in->columns; column < in->columns + in->n_fields;
         column++) {
        if (column->role == HR_ROLE_WEIGHT) HR_CHECK(take_weights(ctx, in, grid, column, chunk));
        if (column->role != HR_ROLE_TARGET || !target->numbers) continue;
        for (int64_t row = 0; row < grid->n_rows; row++)
            target->numbers[row * in->n_targets + column->label_slot] =
                *hr_grid_cell(in, grid, row, column);
        keeps_spelling = keeps_spelling && column->style == HR_POINT;
    }
    /* A class named 1,0 would not be the number that it stands for. */
    if (!keeps_spelling) return HR_OK;
    target->text = grid->labels;
    grid->labels = (hr_strings){0};
    return HR_OK;
}

/* Prediction needs no answers, so their faults wait in the data set for whatever does. */
static hr_status drop_answers(hr_context *ctx, const char *fault, hr_data *chunk) {
    hr_free(ctx, chunk->target.numbers);
    hr_strings_clear(&chunk->target.text);
    hr_free(ctx, chunk->weights);
    hr_free(ctx, chunk->groups);
    chunk->target = (hr_target){0};
    chunk->weights = NULL;
    chunk->groups = NULL;
    return hr_strdup(ctx, fault, &chunk->table.answer_fault);
}

static hr_status assemble(hr_context *ctx, hr_table_reader *in, hr_grid *grid, hr_data *chunk) {
    HR_CHECK(hr_grid_resize(ctx, in, grid, grid->n_rows));
    HR_CHECK(hr_data_copy_columns(ctx, in->like, chunk));
    const hr_strings *kept_names = &in->like->table.kept_names;
    HR_CHECK(hr_strings_add_packed(ctx, &chunk->table.kept_names, kept_names->bytes,
                                   kept_names->n_bytes));
    HR_CHECK(hr_table_convert(ctx, in, grid, chunk));
    HR_CHECK(take_answers(ctx, in, grid, chunk));
    const char *fault = hr_faults_first(&grid->optional);
    if (fault) HR_CHECK(drop_answers(ctx, fault, chunk));

    chunk->matrix = (hr_matrix){.n_rows = grid->n_rows,
                                .n_cols = in->n_features,
                                .layout = HR_DENSE,
                                .dtype = HR_F64,
                                .values = grid->features,
                                .row_stride = in->n_features,
                                .col_stride = 1,
                                .gpu = HR_ON_HOST};
    chunk->owned[0] = grid->features;
    chunk->origin.lines = grid->lines;
    chunk->table.kept = grid->kept;
    grid->features = NULL;
    grid->lines = NULL;
    grid->kept = (hr_strings){0};
    return HR_OK;
}

/* Where other rows start with the word too, it is a category. */
static hr_status check_last_row(hr_context *ctx, hr_table_reader *in, const hr_grid *grid) {
    enum { FOOTER_LINES = 3 }; /* A mean or a count may follow the sums. */
    if (grid->n_rows > 0) in->last_line = grid->lines[grid->n_rows - 1];
    if (!hr_text_is_over(&in->text) || in->n_totals != 1 ||
        in->totals_line <= in->last_line - FOOTER_LINES)
        return HR_OK;
    in->n_totals = 0;
    if (in->totals_line < in->last_line)
        return hr_faults_add(ctx, in->faults, in->name, in->totals_line,
                             "the row looks like totals at the start of a footer; remove that, "
                             "or give --totals keep if it is data");
    return hr_faults_add(ctx, in->faults, in->name, in->last_line,
                         "the last row looks like totals; give --totals skip to leave it out, or "
                         "--totals keep if it is data");
}

static hr_status table_read(hr_context *ctx, hr_input *input, int64_t size, hr_data *chunk) {
    hr_table_reader *in = input->state;
    const hr_text *text = &in->text;
    hr_status status = HR_OK;
    hr_grid grid = {0};
    if (hr_stream_is_plain_file(&input->stream))
        grid.n_bytes =
            hr_min(size, hr_min(input->byte_end, input->stream.file.size) - text->offset);

    /* A stretch of blank rows must not pass for the end. */
    while (grid.n_rows == 0 && text->offset < input->byte_end && !hr_text_is_over(text))
        HR_TRY(hr_table_read_rows(
            ctx, in, text->offset + hr_min(size, input->byte_end - text->offset), &grid));
    if (input->is_part) HR_TRY(hr_ranks_add(ctx, &in->n_totals, 1));
    HR_TRY(check_last_row(ctx, in, &grid));
    HR_TRY(hr_table_settle(ctx, in, &grid, false));
    HR_TRY(assemble(ctx, in, &grid, chunk));
    if (!in->lists_faults) HR_TRY(hr_faults_refuse(ctx, in->faults));
    if (hr_text_is_over(text)) input->n_rows = input->next_row + chunk->matrix.n_rows;
done:
    grid_clear(ctx, in, &grid);
    return status;
}

static hr_status learn_from_sample(hr_context *ctx, hr_table_reader *in) {
    hr_status status = HR_OK;
    hr_grid grid = {0};
    HR_TRY(hr_table_read_sample(ctx, in, &grid));
    HR_TRY(hr_table_settle(ctx, in, &grid, true));
    const hr_levels *last = &in->columns[in->n_fields - 1].levels;
    in->may_end_in_gap = hr_levels_find(last, hr_token_of("")) != HR_NO_LEVEL;
done:
    grid_clear(ctx, in, &grid);
    return status;
}

static hr_status check_like_other_parts(hr_context *ctx, const hr_table_reader *in) {
    bool are_alike = false;
    HR_CHECK(hr_ranks_are_alike(ctx, hr_strings_digest(&in->field_names), &are_alike));
    if (are_alike) return HR_OK;
    return hr_fail(ctx, HR_ERR_SHAPE,
                   "the files of all ranks must have the columns of %s, in the same order",
                   in->name);
}

/* A name that the header must have, if one is known. */
static const char *known_name(const hr_options *options) {
    const hr_data *schema = options->values[HR_READER_SCHEMA].data;
    const char *target = options->values[HR_READER_TARGET].text;
    if (*target) return target;
    return schema ? hr_data_column_name(schema, schema->names.n - 1) : NULL;
}

static hr_status table_open(hr_context *ctx, const hr_options *options, hr_input *input,
                            bool prefers_tabs) {
    hr_table_reader *in = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &in, 1));
    input->state = in;
    in->name = input->stream.file.name;
    in->prefers_tabs = prefers_tabs;
    in->faults = &input->faults;
    in->lists_faults = input->lists_faults;
    HR_CHECK(hr_data_new(ctx, &(hr_matrix){.gpu = HR_ON_HOST}, &in->like));
    HR_CHECK(hr_table_configure(ctx, options, in));
    HR_CHECK(hr_input_open_text(ctx, options, input, &in->text));
    HR_CHECK(hr_table_find_layout(ctx, in, in->has_header ? known_name(options) : NULL));
    HR_CHECK(check_like_other_parts(ctx, in));
    HR_CHECK(hr_table_assign_roles(ctx, options, in));
    if (!in->lists_faults) HR_CHECK(hr_faults_refuse(ctx, in->faults));
    HR_CHECK(learn_from_sample(ctx, in));
    return hr_table_skip_rows(ctx, in, input->byte_start, &input->next_row);
}

static hr_status csv_open(hr_context *ctx, const hr_options *options, hr_input *input) {
    return table_open(ctx, options, input, false);
}

static hr_status tsv_open(hr_context *ctx, const hr_options *options, hr_input *input) {
    return table_open(ctx, options, input, true);
}

static void table_close(void *state) {
    hr_table_reader *in = state;
    if (!in) return;
    hr_text_close(&in->text);
    hr_strings_clear(&in->field_names);
    hr_levels_clear(NULL, &in->gap_words);
    hr_data_free(in->like);
    free(in->columns);
    free(in);
}

const hr_format hr_csv_format = {".csv", csv_open, table_read, table_close};
const hr_format hr_tsv_format = {".tsv", tsv_open, table_read, table_close};
