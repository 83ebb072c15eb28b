/* Deciding which features each column gives. */
#include "transform/features.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "transform/arrays.h"
#include "transform/match.h"
#include "transform/summary.h"

/* What training holds in one column. */
typedef struct profile {
    hr_summary values;
    hr_summary days;           /* Of the month. */
    uint32_t seen[HR_N_PARTS]; /* A bit for each value of each calendar part. */
} profile;

typedef struct listing {
    hr_context *ctx;
    const hr_recipe *recipe;
    const hr_data *data;
    profile *profiles;
    hr_feature_formula *features;
    hr_strings names; /* These count the features. */
    int64_t capacity;
} listing;

static bool is_date(const hr_data *data, int64_t column) {
    return hr_data_is_table(data) && data->table.is_date[column];
}

static profile profile_column(const hr_data *data, int64_t column) {
    profile p = {HR_EMPTY_SUMMARY, HR_EMPTY_SUMMARY, {0}};
    const bool has_parts = is_date(data, column);
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double cell = hr_matrix_value(&data->matrix, row, column);
        hr_summary_add(&p.values, data, row, cell);
        for (hr_part part = HR_PART_MONTH; has_parts && part < HR_N_PARTS; part++) {
            const double value = hr_calendar_part(cell, part);
            if (isnan(value) || !hr_row_counts(data, row)) break;
            p.seen[part] |= 1U << (unsigned)value;
            if (part == HR_PART_DAY) hr_summary_add(&p.days, data, row, value);
        }
    }
    return p;
}

/* Adds to the profiles of rank 0 those of the others. */
static hr_status join_profiles(listing *l) {
    const int64_t n_cols = l->data->matrix.n_cols;
    int64_t n = n_cols;
    HR_CHECK(HR_GATHER(l->ctx, &l->profiles, &n));
    for (const profile *other = l->profiles + n_cols; other < l->profiles + n; other++) {
        profile *p = &l->profiles[(other - l->profiles) % n_cols];
        hr_summary_join(&p->values, &other->values);
        hr_summary_join(&p->days, &other->days);
        for (hr_part part = HR_PART_MONTH; part < HR_N_PARTS; part++)
            p->seen[part] |= other->seen[part];
    }
    return HR_OK;
}

static hr_status profile_columns(listing *l) {
    const hr_matrix *m = &l->data->matrix;
    HR_CHECK(HR_ALLOC_ZERO(l->ctx, &l->profiles, m->n_cols));
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(hr_threads_for(l->ctx, hr_product(m->n_rows, m->n_cols)))
    for (int64_t c = 0; c < m->n_cols; c++)
        if ((l->recipe->one_hot || is_date(l->data, c)) && hr_poll(l->ctx) == HR_OK)
            l->profiles[c] = profile_column(l->data, c);
    HR_CHECK(hr_poll(l->ctx));
    return join_profiles(l);
}

/* A feature is named for its column, with `joint` and `suffix` after that: "city=Oslo". */
static hr_status add(listing *l, hr_feature_formula feature, const char *joint,
                     const char *suffix) {
    if (l->names.n == l->capacity) {
        l->capacity = hr_max(l->data->matrix.n_cols, 2 * l->capacity);
        HR_CHECK(HR_RESIZE(l->ctx, &l->features, l->capacity));
    }
    l->features[l->names.n] = feature;
    const char *column = hr_data_column_name(l->data, feature.column);
    char *name = NULL;
    const int length = column ? asprintf(&name, "%s%s%s", column, joint, suffix)
                              : asprintf(&name, "x%d%s%s", feature.column, joint, suffix);
    if (length < 0) return hr_fail(l->ctx, HR_ERR_MEMORY, "no memory for the name of a feature");
    const hr_status status = hr_strings_add(l->ctx, &l->names, name);
    free(name);
    return status;
}

/* A part as it is. Trees take a gap as it is too. */
static hr_feature_formula plain(const listing *l, int64_t column, hr_part part) {
    return (hr_feature_formula){.column = (int32_t)column,
                                .part = part,
                                .level = HR_NOT_ONE_HOT,
                                .fill = l->recipe->one_hot ? 0.0 : NAN,
                                .scale = 1.0};
}

static hr_feature_formula indicator(const listing *l, int64_t column, hr_part part, int64_t level) {
    hr_feature_formula feature = plain(l, column, part);
    feature.level = (int32_t)level;
    return feature;
}

static hr_status add_number(listing *l, int64_t column, hr_part part, const hr_summary *s,
                            const char *suffix) {
    hr_feature_formula f = plain(l, column, part);
    if (l->recipe->one_hot) f.fill = s->mean;
    if (l->recipe->scale == HR_SCALE_STANDARD) {
        f.shift = s->mean;
        f.scale = hr_summary_spread(s);
    } else if (l->recipe->scale == HR_SCALE_MINMAX) {
        f.shift = s->least;
        f.scale = s->most > s->least ? s->most - s->least : 1.0;
    } else if (part == HR_PART_VALUE && is_date(l->data, column) && s->weight > 0.0) {
        f.shift = s->least;
        f.scale = HR_SECONDS_PER_DAY;
    }
    if (isfinite(f.shift) && isfinite(f.scale) && isfinite(s->mean)) return add(l, f, "", suffix);
    return hr_fail(l->ctx, HR_ERR_NUMERIC, "the values of column %s are too large to scale",
                   hr_column_label(l->data, column).text);
}

/* Only parts that vary in training are of use. For a learner that measures distances, December is
 * no further from January than February is, so parts other than the day are one-hot. */
static hr_status add_calendar(listing *l, int64_t column) {
    static const char *const names[] = {[HR_PART_MONTH] = ".month",
                                        [HR_PART_DAY] = ".day",
                                        [HR_PART_WEEKDAY] = ".weekday",
                                        [HR_PART_HOUR] = ".hour"};
    const profile *p = &l->profiles[column];
    for (hr_part part = HR_PART_MONTH; part < HR_N_PARTS; part++) {
        if (__builtin_popcount(p->seen[part]) < 2) continue;
        if (!l->recipe->one_hot || part == HR_PART_DAY) {
            HR_CHECK(add_number(l, column, part, &p->days, names[part]));
            continue;
        }
        for (unsigned level = 0; level < 32; level++) {
            char suffix[8];
            (void)snprintf(suffix, sizeof suffix, "=%u", level);
            if (p->seen[part] >> level & 1U)
                HR_CHECK(add(l, indicator(l, column, part, level), names[part], suffix));
        }
    }
    return HR_OK;
}

static hr_status add_levels(listing *l, const hr_categories *kept, bool is_pooled) {
    for (int64_t code = 0; code < kept->names.n + is_pooled; code++)
        HR_CHECK(add(l, indicator(l, kept->column, HR_PART_VALUE, code), "=",
                     code < kept->names.n ? hr_strings_at(&kept->names, code) : "(other)"));
    return HR_OK;
}

static hr_status list_one_hot(listing *l, const hr_kept_levels *kept) {
    for (int64_t c = 0, i = 0; c < l->data->matrix.n_cols; c++) {
        const hr_summary *values = &l->profiles[c].values;
        if (i < kept->n && kept->columns[i].column == c) {
            HR_CHECK(add_levels(l, &kept->columns[i], kept->n_pooled[i] > 0));
            i++;
        } else if (values->weight > 0.0) {
            HR_CHECK(add_number(l, c, HR_PART_VALUE, values, ""));
            HR_CHECK(add_calendar(l, c));
        }
        if (values->has_gaps || values->weight == 0.0)
            HR_CHECK(add(l, plain(l, c, HR_PART_GAP), "=", "(gap)"));
    }
    return HR_OK;
}

static hr_status list_for_trees(listing *l) {
    const int64_t n_cols = l->data->matrix.n_cols;
    for (int64_t c = 0; c < n_cols; c++)
        HR_CHECK(add_number(l, c, HR_PART_VALUE, &l->profiles[c].values, ""));
    for (int64_t c = 0; c < n_cols; c++) HR_CHECK(add_calendar(l, c));
    return HR_OK;
}

static hr_status store(const listing *l, hr_arrays *arrays) {
    const hr_shape shape = HR_VECTOR(l->names.n);
    int32_t *columns = NULL;
    int32_t *parts = NULL;
    int32_t *levels = NULL;
    double *fills = NULL;
    double *shifts = NULL;
    double *scales = NULL;
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_COLUMN, HR_I32, shape, &columns));
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_PART, HR_I32, shape, &parts));
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_LEVEL, HR_I32, shape, &levels));
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_FILL, HR_F64, shape, &fills));
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_SHIFT, HR_F64, shape, &shifts));
    HR_CHECK(hr_arrays_add(l->ctx, arrays, HR_ARRAY_SCALE, HR_F64, shape, &scales));
    for (int64_t i = 0; i < l->names.n; i++) {
        const hr_feature_formula *f = &l->features[i];
        columns[i] = f->column;
        parts[i] = f->part;
        levels[i] = f->level;
        fills[i] = f->fill;
        shifts[i] = f->shift;
        scales[i] = f->scale;
    }
    return hr_arrays_put_strings(l->ctx, arrays, HR_ARRAY_NAME, &l->names);
}

hr_status hr_features_learn(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                            const hr_kept_levels *kept, hr_arrays *arrays) {
    hr_status status = HR_OK;
    listing l = {.ctx = ctx, .recipe = recipe, .data = data};
    HR_TRY(profile_columns(&l));
    HR_TRY(recipe->one_hot ? list_one_hot(&l, kept) : list_for_trees(&l));
    HR_TRY(store(&l, arrays));
done:
    hr_strings_clear(&l.names);
    hr_free(ctx, l.features);
    hr_free(ctx, l.profiles);
    return status;
}
