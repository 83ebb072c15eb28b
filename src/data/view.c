/* Views: a data set's features by row index, with copies of what is known about those rows. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/data.h"

typedef struct selection {
    const int64_t *rows;
    int64_t n;
} selection;

/* Copies the selected rows of an array, if there is one, to a new array stored in `*pointer`. */
static hr_status gather(hr_context *ctx, selection chosen, const void *from, int64_t row_bytes,
                        void *pointer) {
    if (!from) return HR_OK;
    char *to = NULL;
    HR_CHECK(hr_alloc(ctx, chosen.n, row_bytes, false, &to));
    for (int64_t i = 0; i < chosen.n; i++)
        memcpy(to + i * row_bytes, (const char *)from + chosen.rows[i] * row_bytes, row_bytes);
    memcpy(pointer, &to, sizeof to);
    return HR_OK;
}

static hr_status gather_origin(hr_context *ctx, selection chosen, const hr_origin *from,
                               hr_origin *to) {
    if (from->name) HR_CHECK(hr_strdup(ctx, from->name, &to->name));
    return gather(ctx, chosen, from->lines, sizeof *from->lines, &to->lines);
}

static hr_status gather_text(hr_context *ctx, selection chosen, const hr_strings *from,
                             int64_t width, hr_strings *to) {
    for (int64_t i = 0; from->n > 0 && i < chosen.n * width; i++) {
        const int64_t cell = chosen.rows[i / width] * width + i % width;
        HR_CHECK(hr_strings_add(ctx, to, hr_strings_at(from, cell)));
    }
    return HR_OK;
}

static hr_status gather_target(hr_context *ctx, selection chosen, const hr_target *from,
                               hr_target *to) {
    const int64_t width = to->n_targets = from->n_targets;
    HR_CHECK(gather_text(ctx, chosen, &from->text, width, &to->text));
    return gather(ctx, chosen, from->numbers, width * (int64_t)sizeof(double), &to->numbers);
}

static hr_status copy_strings(hr_context *ctx, const hr_strings *from, hr_strings *to) {
    return hr_strings_add_packed(ctx, to, from->bytes, from->n_bytes);
}

static hr_status gather_kept(hr_context *ctx, selection chosen, const hr_table *from,
                             hr_table *to) {
    HR_CHECK(copy_strings(ctx, &from->kept_names, &to->kept_names));
    return gather_text(ctx, chosen, &from->kept, from->kept_names.n, &to->kept);
}

static hr_status copy_table(hr_context *ctx, const hr_table *from, int64_t n_cols, hr_table *to) {
    if (!from->is_date) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &to->is_date, n_cols));
    memcpy(to->is_date, from->is_date, n_cols);
    to->reading = from->reading;
    if (from->answer_fault) HR_CHECK(hr_strdup(ctx, from->answer_fault, &to->answer_fault));
    HR_CHECK(copy_strings(ctx, &from->gap_words, &to->gap_words));
    HR_CHECK(copy_strings(ctx, &from->targets, &to->targets));
    HR_CHECK(copy_strings(ctx, &from->weight, &to->weight));
    return copy_strings(ctx, &from->group, &to->group);
}

hr_status hr_data_copy_columns(hr_context *ctx, const hr_data *from, hr_data *to) {
    to->text_columns = from->text_columns;
    HR_CHECK(copy_strings(ctx, &from->names, &to->names));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &to->categorical, from->n_categorical));
    to->n_categorical = from->n_categorical;
    for (int64_t i = 0; i < from->n_categorical; i++) {
        to->categorical[i].column = from->categorical[i].column;
        HR_CHECK(copy_strings(ctx, &from->categorical[i].names, &to->categorical[i].names));
    }
    return copy_table(ctx, &from->table, from->matrix.n_cols, &to->table);
}

hr_status hr_data_view(hr_context *ctx, const hr_data *data, const int64_t *rows, int64_t n_rows,
                       hr_data **view) {
    HR_REQUIRE(ctx, data && view && (n_rows == 0 || (n_rows > 0 && rows)));
    for (int64_t i = 0; i < n_rows; i++)
        if (rows[i] < 0 || rows[i] >= data->matrix.n_rows)
            return hr_fail(ctx, HR_ERR_ARGUMENT, "a view names row %" PRId64 " of %" PRId64 " rows",
                           rows[i], data->matrix.n_rows);
    const selection chosen = {rows, n_rows};
    hr_status status = HR_OK;
    hr_data *made = NULL;
    int64_t *stored = NULL;
    HR_TRY(hr_data_new(ctx, &data->matrix, &made));
    HR_TRY(HR_ALLOC(ctx, &stored, n_rows));
    for (int64_t i = 0; i < n_rows; i++) stored[i] = hr_matrix_stored_row(&data->matrix, rows[i]);
    made->matrix.rows = made->owned[0] = stored;
    made->matrix.n_rows = n_rows;
    made->first_row = data->first_row;
    made->is_part = data->is_part;

    HR_TRY(gather_target(ctx, chosen, &data->target, &made->target));
    HR_TRY(gather(ctx, chosen, data->weights, sizeof *data->weights, &made->weights));
    HR_TRY(gather(ctx, chosen, data->groups, sizeof *data->groups, &made->groups));
    HR_TRY(gather_origin(ctx, chosen, &data->origin, &made->origin));
    HR_TRY(gather_origin(ctx, chosen, &data->target_origin, &made->target_origin));
    HR_TRY(gather_kept(ctx, chosen, &data->table, &made->table));
    HR_TRY(hr_data_copy_columns(ctx, data, made));
done:
    return hr_data_hand_over(made, status, view);
}

hr_status hr_data_view_span(hr_context *ctx, const hr_data *data, hr_span rows, hr_data **view) {
    int64_t *list = NULL;
    HR_CHECK(HR_ALLOC(ctx, &list, rows.last - rows.first));
    for (int64_t row = rows.first; row < rows.last; row++) list[row - rows.first] = row;
    const hr_status status = hr_data_view(ctx, data, list, rows.last - rows.first, view);
    hr_free(ctx, list);
    return status;
}
