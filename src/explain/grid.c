/* The values at which partial dependence is taken. */
#include "explain/grid.h"

#include <stdlib.h>
#include <time.h>

#include "core/memory.h"
#include "core/number.h"
#include "transform/match.h"

/* The rows that have one value in a column. */
typedef struct level {
    double value;
    int64_t row, count;
} level;

typedef struct job {
    const hr_explainer *e;
    hr_match match; /* Empty if the features are the columns. */
    int64_t most;   /* Points of a column. */
    level *levels;
    hr_dependence_grid *grid;
    hr_strings kinds, labels;
} job;

static int by_value(const void *left, const void *right) {
    const level *a = left;
    const level *b = right;
    if (a->value != b->value) return a->value < b->value ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static int commonest_first(const void *left, const void *right) {
    const level *a = left;
    const level *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return by_value(left, right);
}

/* Lists the distinct values, rising and without gaps, and returns their number. */
static int64_t find_levels(const job *j, int64_t column) {
    int64_t n_cells = 0;
    for (int64_t row = 0; row < j->e->n_rows; row++) {
        const double cell = j->match.sources
                                ? hr_match_cell(&j->match, row, column)
                                : hr_matrix_value(&j->e->plain.data.matrix, row, column);
        if (!isnan(cell)) j->levels[n_cells++] = (level){cell, row, 1};
    }
    qsort(j->levels, n_cells, sizeof *j->levels, by_value);
    int64_t n = 0;
    for (int64_t i = 0; i < n_cells; i++)
        if (n > 0 && j->levels[i].value == j->levels[n - 1].value) j->levels[n - 1].count++;
        else j->levels[n++] = j->levels[i];
    return n;
}

static int64_t keep_commonest(level *levels, int64_t n, int64_t most) {
    qsort(levels, n, sizeof *levels, commonest_first);
    qsort(levels, most, sizeof *levels, by_value);
    return most;
}

/* Lowers counts until none is more than one of `most` equal parts of their total, and gives that.
 */
static int64_t limit_counts(level *levels, int64_t n, int64_t most) {
    for (int64_t limit = INT64_MAX;;) {
        int64_t total = 0;
        for (level *l = levels; l < levels + n; l++) total += l->count = hr_min(l->count, limit);
        if (hr_ceil_div(total, most) >= limit) return total;
        limit = hr_ceil_div(total, most);
    }
}

/* The middle cell of each of `most` equal parts of the sorted cells. A common value fills only one
 * part, or a column that is mostly 0 would have no other point. */
static int64_t keep_quantiles(level *levels, int64_t n, int64_t most) {
    const int64_t n_cells = limit_counts(levels, n, most);
    int64_t n_kept = 0;
    for (int64_t i = 0, part = 0, n_passed = 0; i < n; i++) {
        const int64_t first_part = part;
        n_passed += levels[i].count;
        while (part < most && (2 * part + 1) * n_cells / (2 * most) < n_passed) part++;
        if (part > first_part) levels[n_kept++] = levels[i];
    }
    return n_kept;
}

static const hr_dictionary *dictionary_of(const hr_transform *t, int64_t column) {
    for (int64_t i = 0; i < t->dictionaries.n; i++)
        if (t->dictionaries.columns[i].column == column) return &t->dictionaries.columns[i];
    return NULL;
}

static const char *spell_category(const hr_dictionary *dictionary, double code) {
    for (int64_t i = 0; i < dictionary->n; i++)
        if ((double)dictionary->by_name[i].code == code) return dictionary->by_name[i].name;
    return "(other)";
}

static hr_numeral spell(double value, hr_column_kind kind) {
    struct tm parts;
    if (kind != HR_COLUMN_DATE || fabs(value) > 0x1p53 ||
        !gmtime_r(&(time_t){(time_t)floor(value)}, &parts))
        return hr_format_cell(value);
    hr_numeral date;
    const bool has_time = parts.tm_hour || parts.tm_min || parts.tm_sec;
    (void)strftime(date.text, sizeof date.text, has_time ? "%FT%TZ" : "%F", &parts);
    return date;
}

static hr_status add_column(job *j, int64_t column) {
    static const char *const kinds[] = {[HR_COLUMN_NUMBER] = "number",
                                        [HR_COLUMN_CATEGORY] = "category",
                                        [HR_COLUMN_DATE] = "date"};
    hr_context *ctx = j->e->ctx;
    const hr_transform *t = &j->e->model->transform;
    const hr_dictionary *dictionary = dictionary_of(t, column);
    const hr_column_kind kind =
        dictionary ? HR_COLUMN_CATEGORY : hr_data_column_kind(t->schema, column);
    HR_CHECK(hr_poll(ctx));
    int64_t n = find_levels(j, column);
    if (n > j->most) n = (dictionary ? keep_commonest : keep_quantiles)(j->levels, n, j->most);
    for (const level *l = j->levels; l < j->levels + n; l++) {
        const hr_numeral numeral = spell(l->value, kind);
        j->grid->points[j->grid->n++] = (hr_grid_point){l->value, column, l->row};
        HR_CHECK(hr_strings_add(ctx, &j->labels,
                                dictionary ? spell_category(dictionary, l->value) : numeral.text));
    }
    return hr_strings_add(ctx, &j->kinds, kinds[kind]);
}

static hr_status lay(job *j, const int64_t *columns, int64_t n_columns) {
    const hr_explainer *e = j->e;
    hr_context *ctx = e->ctx;
    const hr_transform *t = &e->model->transform;
    int64_t *starts = NULL;
    double *values = NULL;
    if (t->features) HR_CHECK(hr_match_find(ctx, t, e->sample, &j->match));
    HR_CHECK(HR_ALLOC(ctx, &j->levels, e->n_rows));
    HR_CHECK(HR_ALLOC(ctx, &j->grid->points, hr_product(n_columns, j->most)));
    HR_CHECK(hr_arrays_put(ctx, e->results, "dependence/columns", HR_I64, HR_VECTOR(n_columns),
                           columns));
    HR_CHECK(hr_arrays_add(ctx, e->results, "dependence/starts", HR_I64, HR_VECTOR(n_columns + 1),
                           &starts));
    starts[0] = 0;
    for (int64_t i = 0; i < n_columns; i++) {
        HR_CHECK(add_column(j, columns[i]));
        starts[i + 1] = j->grid->n;
    }
    HR_CHECK(
        hr_arrays_add(ctx, e->results, "dependence/grid", HR_F64, HR_VECTOR(j->grid->n), &values));
    for (int64_t i = 0; i < j->grid->n; i++) values[i] = j->grid->points[i].value;
    HR_CHECK(hr_arrays_put_strings(ctx, e->results, "dependence/kinds", &j->kinds));
    return hr_arrays_put_strings(ctx, e->results, "dependence/labels", &j->labels);
}

hr_status hr_grid_lay(const hr_explainer *e, const int64_t *columns, int64_t n_columns,
                      hr_dependence_grid *grid) {
    const int64_t resolution = (int64_t)e->settings[HR_EXPLAIN_GRID_RESOLUTION].number;
    job j = {.e = e, .most = hr_min(resolution, e->n_rows), .grid = grid};
    const hr_status status = lay(&j, columns, n_columns);
    hr_strings_clear(&j.labels);
    hr_strings_clear(&j.kinds);
    hr_free(e->ctx, j.levels);
    hr_match_clear(e->ctx, &j.match);
    return status;
}
