/* Replacing the levels in a chunk's cells by their values. */
#include <math.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/dates.h"
#include "io/group_file.h"
#include "io/numbers.h"
#include "io/table/table.h"

enum { MOST_SORTED = 1 << 16 }; /* More categories stay in the file's order, to save the time. */

/* What a column's levels stand for. One that is a fault keeps standing for itself. */
typedef struct meaning {
    hr_table_column *column;
    double *values;
    int64_t n_faults;
} meaning;

/* A frame's column of truth values is one of numbers, and is saved as these words. */
static bool read_truth(hr_token text, double *value) {
    static const char *const words[] = {"False", "True", "false", "true"};
    for (int i = 0; i < HR_COUNT_OF(words); i++) {
        if (!hr_tokens_equal(text, hr_token_of(words[i]))) continue;
        *value = i % 2;
        return true;
    }
    return false;
}

static bool value_of(const hr_table_reader *in, const hr_table_column *column, hr_token text,
                     double *value) {
    *value = NAN;
    if (hr_table_is_gap(in, column->kind, text)) return column->role == HR_ROLE_FEATURE;
    if (column->kind == HR_DATES) return hr_date_read(text, in->date_order, value);
    if (column->kind == HR_NUMBERS && column->trained && read_truth(text, value)) return true;
    if (column->kind == HR_NUMBERS)
        return hr_number_read(text, column->style, value) &&
               !(column->may_be_code && hr_number_is_code(text));
    *value = 0.0;
    return column->role == HR_ROLE_TARGET ? hr_token_is_printable(text) : hr_token_is_text(text);
}

static int compare_texts(const void *a, const void *b, void *texts) {
    return strcmp(hr_strings_at(texts, *(const int32_t *)a),
                  hr_strings_at(texts, *(const int32_t *)b));
}

/* Numbers the levels that are neither gaps nor faults, and lists them as categories. */
static hr_status list_categories(hr_context *ctx, const meaning *m, hr_strings *names) {
    hr_levels *levels = &m->column->levels;
    hr_status status = HR_OK;
    int32_t *order = NULL;
    int64_t n = 0;
    HR_TRY(HR_ALLOC(ctx, &order, levels->texts.n));
    for (int32_t level = 0; level < levels->texts.n; level++)
        if (!isnan(m->values[level])) order[n++] = level;
    if (n <= MOST_SORTED) qsort_r(order, n, sizeof *order, compare_texts, &levels->texts);
    HR_TRY(hr_strings_reserve(ctx, names, n, levels->texts.n_bytes));
    for (int64_t code = 0; code < n; code++) {
        const hr_token text = hr_level_text(levels, order[code]);
        m->values[order[code]] = (double)code;
        HR_TRY(hr_strings_add_span(ctx, names, text.first, hr_token_size(text)));
    }
done:
    hr_free(ctx, order);
    return status;
}

/* Among codes such as EU and AS, NA is as likely to be one as to be a gap. */
static void warn_of_na(hr_context *ctx, const hr_table_reader *in, hr_table_column *column,
                       const hr_strings *names) {
    if (column->warned || in->own_gap_words || names->n == 0 ||
        hr_levels_find(&column->levels, hr_token_of("NA")) == HR_NO_LEVEL)
        return;
    for (int64_t i = 0; i < names->n; i++) {
        const char *name = hr_strings_at(names, i);
        if (name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] || strlen(name) < 2 ||
            strlen(name) > 5)
            return;
    }
    column->warned = true;
    hr_warn(ctx, HR_WARN_DATA,
            "%s: NA in the column %s is read as a gap; if it is a code like %s, list the words "
            "for a gap without it, as in --na-values '?'",
            in->name, hr_column_quote(in, column).text, hr_strings_at(names, 0));
}

static hr_status fill_groups(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                             const hr_table_column *column, hr_data *chunk) {
    HR_CHECK(HR_ALLOC_ZERO(ctx, &chunk->groups, grid->n_rows));
#pragma omp parallel for num_threads(hr_threads_for(ctx, grid->n_rows))
    for (int64_t row = 0; row < grid->n_rows; row++) {
        const int64_t level = hr_cell_level(hr_grid_cell(in, grid, row, column));
        if (level != HR_NO_LEVEL)
            chunk->groups[row] = hr_group_of(hr_level_text(&column->levels, level));
    }
    return HR_OK;
}

static hr_status interpret(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                           meaning *m, hr_data *chunk) {
    hr_table_column *column = m->column;
    const int64_t n_levels = column->levels.texts.n;
    HR_CHECK(hr_poll(ctx));
    HR_CHECK(HR_ALLOC(ctx, &m->values, n_levels));
    int64_t n_faults = 0;
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_levels)) reduction(+ : n_faults)
    for (int64_t level = 0; level < n_levels; level++) {
        if (value_of(in, column, hr_level_text(&column->levels, level), &m->values[level]))
            continue;
        hr_cell_set_level(&m->values[level], level);
        n_faults++;
    }
    m->n_faults = n_faults;
    if (column->role == HR_ROLE_GROUP) return fill_groups(ctx, in, grid, column, chunk);
    if (column->role != HR_ROLE_FEATURE) return HR_OK;
    chunk->table.is_date[column->slot] = column->kind == HR_DATES;
    if (column->kind != HR_WORDS) return HR_OK;
    hr_categories *categories = &chunk->categorical[chunk->n_categorical++];
    *categories = (hr_categories){.column = column->slot};
    HR_CHECK(list_categories(ctx, m, &categories->names));
    warn_of_na(ctx, in, column, &categories->names);
    return HR_OK;
}

static void replace_levels(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                           const meaning *meanings, int64_t n) {
#pragma omp parallel for num_threads(hr_threads_for(ctx, hr_product(grid->n_rows, n)))
    for (int64_t row = 0; row < grid->n_rows; row++) {
        for (const meaning *m = meanings; m < meanings + n; m++) {
            double *cell = hr_grid_cell(in, grid, row, m->column);
            const int64_t level = hr_cell_level(cell);
            if (level != HR_NO_LEVEL) memcpy(cell, &m->values[level], sizeof *cell);
        }
    }
}

static int compare_columns(const void *a, const void *b) {
    const int64_t x = ((const hr_categories *)a)->column;
    const int64_t y = ((const hr_categories *)b)->column;
    return (x > y) - (x < y);
}

hr_status hr_table_convert(hr_context *ctx, hr_table_reader *in, hr_grid *grid, hr_data *chunk) {
    hr_status status = HR_OK;
    meaning *meanings = NULL;
    int64_t n = 0;
    HR_TRY(HR_ALLOC_ZERO(ctx, &meanings, in->n_fields));
    HR_TRY(HR_RESIZE(ctx, &chunk->categorical, in->n_features));
    for (hr_table_column *column = in->columns; column < in->columns + in->n_fields; column++) {
        if (column->role == HR_ROLE_NONE) continue;
        if (column->levels.texts.n == 0 && column->kind == HR_NUMBERS) continue;
        meanings[n].column = column;
        HR_TRY(interpret(ctx, in, grid, &meanings[n++], chunk));
    }
    qsort(chunk->categorical, chunk->n_categorical, sizeof *chunk->categorical, compare_columns);
    replace_levels(ctx, in, grid, meanings, n);
    for (const meaning *m = meanings; m < meanings + n; m++)
        if (m->n_faults > 0)
            HR_TRY(
                hr_table_list_faults(ctx, in, grid, m->column, hr_faults_of(in, grid, m->column)));
done:
    for (int64_t i = 0; i < n; i++) hr_free(ctx, meanings[i].values);
    hr_free(ctx, meanings);
    return status;
}
