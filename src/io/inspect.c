/* A data file described column by column, with all that is wrong in it. */
#include <math.h>
#include <stdlib.h>

#include "core/arrays.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "data/data.h"
#include "io/levels.h"
#include "io/reader.h"

/* What is counted of one column. */
enum { N_GAPS, N_CATEGORIES, MIN, MAX, N_FIGURES };
static const char *const figure_names[N_FIGURES] = {"n_gaps", "n_categories", "min", "max"};

typedef struct figures {
    double of[N_FIGURES];
} figures;

static const figures nothing_seen = {{[N_CATEGORIES] = NAN, [MIN] = NAN, [MAX] = NAN}};

typedef struct summary {
    hr_strings names, roles, kinds;
    figures *columns;
} summary;

static void see(figures *f, double value) {
    if (isnan(value)) {
        f->of[N_GAPS]++;
        return;
    }
    if (!(value >= f->of[MIN])) f->of[MIN] = value;
    if (!(value <= f->of[MAX])) f->of[MAX] = value;
}

static hr_status name_column(hr_context *ctx, summary *s, const char *name, const char *role,
                             hr_column_kind kind) {
    static const char *const kinds[] = {[HR_COLUMN_NUMBER] = "number",
                                        [HR_COLUMN_CATEGORY] = "category",
                                        [HR_COLUMN_DATE] = "date"};
    HR_CHECK(hr_strings_add(ctx, &s->names, name));
    HR_CHECK(hr_strings_add(ctx, &s->roles, role));
    return hr_strings_add(ctx, &s->kinds, kinds[kind]);
}

/* Sparse rows may have billions of columns, so they are described as one. */
static hr_status add_entries(hr_context *ctx, const hr_matrix *m, summary *s) {
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++)
            see(s->columns, hr_real_at(m->values, m->dtype, e));
        if (span.last - span.first < m->n_cols) see(s->columns, 0.0);
    }
    return name_column(ctx, s, "all", "feature", HR_COLUMN_NUMBER);
}

static hr_status add_features(hr_context *ctx, const hr_data *data, summary *s) {
    const hr_matrix *m = &data->matrix;
    for (int64_t row = 0; row < m->n_rows; row++)
        for (int64_t col = 0; col < m->n_cols; col++)
            see(&s->columns[col], hr_matrix_at(m, row, col));
    for (int64_t col = 0; col < m->n_cols; col++) {
        const char *name = hr_data_column_name(data, col);
        const hr_column_kind kind = hr_data_column_kind(data, col);
        HR_CHECK(
            name_column(ctx, s, name ? name : hr_format_real((double)col).text, "feature", kind));
        if (kind != HR_COLUMN_CATEGORY) continue;
        double *of = s->columns[col].of;
        of[N_CATEGORIES] = (double)hr_data_n_categories(data, col);
        of[MIN] = of[MAX] = NAN;
    }
    return HR_OK;
}

static hr_token label_at(const hr_data *data, int64_t row, int64_t index) {
    return hr_token_of(hr_strings_at(&data->target.text, row * data->target.n_targets + index));
}

static hr_token group_at(const hr_data *data, int64_t row, int64_t index) {
    (void)index;
    return (hr_token){(const char *)&data->groups[row], (const char *)&data->groups[row + 1]};
}

static hr_status count_categories(hr_context *ctx, const hr_data *data, int64_t index,
                                  hr_token (*key_at)(const hr_data *, int64_t, int64_t),
                                  figures *f) {
    hr_status status = HR_OK;
    hr_levels levels = {0};
    for (int64_t row = 0, level = 0; row < data->matrix.n_rows; row++) {
        const hr_token key = key_at(data, row, index);
        if (key.first == key.last) f->of[N_GAPS]++;
        else HR_TRY(hr_levels_add(ctx, &levels, key, &level));
    }
    f->of[N_CATEGORIES] = (double)levels.texts.n;
done:
    hr_levels_clear(ctx, &levels);
    return status;
}

/* Only a table has names for these. */
static hr_status name_answer(hr_context *ctx, summary *s, const hr_strings *names, int64_t index,
                             const char *role, bool is_number) {
    return name_column(ctx, s, index < names->n ? hr_strings_at(names, index) : role, role,
                       is_number ? HR_COLUMN_NUMBER : HR_COLUMN_CATEGORY);
}

static hr_status add_answers(hr_context *ctx, const hr_data *data, summary *s) {
    const hr_target *target = &data->target;
    for (int64_t t = 0; t < target->n_targets; t++) {
        figures *f = &s->columns[s->names.n];
        for (int64_t row = 0; target->numbers && row < data->matrix.n_rows; row++)
            see(f, target->numbers[row * target->n_targets + t]);
        if (!target->numbers) HR_CHECK(count_categories(ctx, data, t, label_at, f));
        HR_CHECK(name_answer(ctx, s, &data->table.targets, t, "target", target->numbers));
    }
    if (data->weights) {
        for (int64_t row = 0; row < data->matrix.n_rows; row++)
            see(&s->columns[s->names.n], data->weights[row]);
        HR_CHECK(name_answer(ctx, s, &data->table.weight, 0, "weight", true));
    }
    if (!data->groups) return HR_OK;
    HR_CHECK(count_categories(ctx, data, 0, group_at, &s->columns[s->names.n]));
    return name_answer(ctx, s, &data->table.group, 0, "group", false);
}

static hr_status put_summary(hr_context *ctx, const summary *s, hr_arrays *report) {
    HR_CHECK(hr_arrays_put_strings(ctx, report, "names", &s->names));
    HR_CHECK(hr_arrays_put_strings(ctx, report, "roles", &s->roles));
    HR_CHECK(hr_arrays_put_strings(ctx, report, "kinds", &s->kinds));
    for (int i = 0; i < N_FIGURES; i++) {
        double *values = NULL;
        HR_CHECK(
            hr_arrays_add(ctx, report, figure_names[i], HR_F64, HR_VECTOR(s->names.n), &values));
        for (int64_t col = 0; col < s->names.n; col++) values[col] = s->columns[col].of[i];
    }
    return HR_OK;
}

static hr_status put_columns(hr_context *ctx, const hr_data *data, hr_arrays *report) {
    const hr_matrix *m = &data->matrix;
    const bool sparse = m->layout == HR_CSR;
    const int64_t most = (sparse ? 1 : m->n_cols) + data->target.n_targets + 2;
    hr_status status = HR_OK;
    summary s = {0};
    HR_TRY(HR_ALLOC(ctx, &s.columns, most));
    for (int64_t col = 0; col < most; col++) s.columns[col] = nothing_seen;
    HR_TRY(sparse ? add_entries(ctx, m, &s) : add_features(ctx, data, &s));
    HR_TRY(add_answers(ctx, data, &s));
    status = put_summary(ctx, &s, report);
done:
    hr_strings_clear(&s.names);
    hr_strings_clear(&s.roles);
    hr_strings_clear(&s.kinds);
    hr_free(ctx, s.columns);
    return status;
}

static hr_status put_count(hr_context *ctx, hr_arrays *report, const char *name, int64_t count) {
    return hr_arrays_put(ctx, report, name, HR_I64, HR_SCALAR, &count);
}

hr_status hr_data_inspect(hr_context *ctx, const char *path, const hr_options *options,
                          hr_arrays **report) {
    HR_REQUIRE(ctx, path && report);
    *report = NULL;
    hr_status status = HR_OK;
    hr_data *data = NULL;
    hr_faults faults = {0};
    hr_arrays *made = NULL;
    hr_enter(ctx);

    HR_TRY(hr_read_whole(ctx, path, options, &faults, &data));
    HR_TRY(hr_faults_sort(ctx, &faults));
    HR_TRY(hr_arrays_new(ctx, &made));
    HR_TRY(put_count(ctx, made, "n_rows", data->matrix.n_rows));
    HR_TRY(put_count(ctx, made, "n_cols", data->matrix.n_cols));
    HR_TRY(put_columns(ctx, data, made));
    HR_TRY(put_count(ctx, made, "n_problems", faults.messages.n + faults.n_unlisted));
    HR_TRY(hr_arrays_put_strings(ctx, made, "problems", &faults.messages));
    *report = made;
    made = NULL;
done:
    hr_arrays_free(made);
    hr_faults_clear(&faults);
    hr_data_free(data);
    return hr_leave(ctx, status);
}
