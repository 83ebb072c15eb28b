/* A model's arrays as an hr_transform, checked so that no file can mislead prediction. */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/schema.h"
#include "transform/arrays.h"
#include "transform/transform.h"

static hr_status open_width(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    const int64_t *n_cols = NULL;
    const int64_t *base = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_N_COLS, HR_I64, HR_SCALAR, &n_cols));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_INDEX_BASE, HR_I64, HR_SCALAR, &base));
    if (*n_cols < 1) return hr_arrays_refuse(ctx, HR_ARRAY_N_COLS, "is not positive");
    if (*base != 0 && *base != 1)
        return hr_arrays_refuse(ctx, HR_ARRAY_INDEX_BASE, "is neither 0 nor 1");
    t->n_cols = t->n_features = *n_cols;
    t->index_base = *base;
    t->open_ended = hr_arrays_find(arrays, HR_ARRAY_OPEN_ENDED) != NULL;
    return HR_OK;
}

/* A model that never saw a table can still read one, by the names that it has. */
static hr_status make_schema(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    const hr_matrix no_rows = {.layout = HR_DENSE, .dtype = HR_F64, .gpu = HR_ON_HOST};
    HR_CHECK(hr_data_new(ctx, &no_rows, &t->schema));
    hr_data *schema = t->schema;
    if (hr_arrays_find(arrays, HR_ARRAY_COLUMN_NAMES))
        HR_CHECK(hr_arrays_need_strings(ctx, arrays, HR_ARRAY_COLUMN_NAMES, &schema->names));
    schema->matrix.n_cols = schema->names.n;
    for (int64_t i = 0; schema->names.n == t->n_cols && i < t->dictionaries.n; i++)
        HR_CHECK(hr_data_set_categories(ctx, schema, t->dictionaries.columns[i].column, NULL, 0));
    return hr_data_set_table(ctx, schema, NULL, 0);
}

static hr_status open_schema(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    HR_CHECK(hr_schema_load(ctx, arrays, &t->schema));
    t->from_table = t->schema != NULL;
    if (!t->from_table) HR_CHECK(make_schema(ctx, arrays, t));
    const hr_data *schema = t->schema;
    if (schema->names.n == 0 && !t->from_table) return HR_OK;
    if (schema->names.n != t->n_cols)
        return hr_arrays_refuse(ctx, HR_ARRAY_COLUMN_NAMES, "does not name every column");
    bool agrees = schema->n_categorical == t->dictionaries.n;
    for (int64_t i = 0; agrees && i < t->dictionaries.n; i++)
        agrees = schema->categorical[i].column == t->dictionaries.columns[i].column;
    return agrees ? HR_OK
                  : hr_arrays_refuse(ctx, HR_ARRAY_CATEGORICAL, "differs from the columns' kinds");
}

static hr_status read_features(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    const int32_t *parts = NULL;
    const int32_t *levels = NULL;
    const double *fills = NULL;
    const double *shifts = NULL;
    const double *scales = NULL;
    HR_CHECK(
        hr_arrays_need(ctx, arrays, HR_ARRAY_COLUMN, HR_I32, HR_VECTOR(HR_ANY_SIZE), &t->sources));
    t->n_features = hr_arrays_find(arrays, HR_ARRAY_COLUMN)->n_values;
    const hr_shape shape = HR_VECTOR(t->n_features);
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_PART, HR_I32, shape, &parts));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_LEVEL, HR_I32, shape, &levels));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_FILL, HR_F64, shape, &fills));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_SHIFT, HR_F64, shape, &shifts));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_SCALE, HR_F64, shape, &scales));
    HR_CHECK(HR_ALLOC(ctx, &t->features, t->n_features));
    for (int64_t i = 0; i < t->n_features; i++)
        t->features[i] = (hr_feature_formula){t->sources[i], parts[i],  levels[i],
                                              fills[i],      shifts[i], scales[i]};
    return HR_OK;
}

static bool is_scale(double scale) { return scale > 0.0 && isfinite(scale); }

/* The array in which a feature is out of range, or NULL. Trees take a column's codes as they are,
 * so those must reach them unchanged. */
static const char *find_fault(const hr_transform *t, int64_t i) {
    const hr_feature_formula *f = &t->features[i];
    const bool in_place = !t->one_hot && i < t->n_cols;
    if (f->column < 0 || f->column >= t->n_cols || (in_place && f->column != i))
        return HR_ARRAY_COLUMN;
    const bool is_code = in_place && t->dictionaries.n > 0 && t->dictionaries.categorical[i];
    if (f->part < 0 || f->part >= HR_N_PARTS || (in_place && f->part != HR_PART_VALUE))
        return HR_ARRAY_PART;
    if (f->level < HR_NOT_ONE_HOT) return HR_ARRAY_LEVEL;
    if (t->one_hot ? !isfinite(f->fill) : !isnan(f->fill)) return HR_ARRAY_FILL;
    if (!isfinite(f->shift) || (is_code && f->shift != 0.0)) return HR_ARRAY_SHIFT;
    return !is_scale(f->scale) || (is_code && f->scale != 1.0) ? HR_ARRAY_SCALE : NULL;
}

static hr_status mark_categorical(hr_context *ctx, hr_transform *t) {
    uint8_t *marks = NULL;
    if (t->one_hot || t->dictionaries.n == 0) return HR_OK;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &marks, t->n_features));
    t->categorical = memcpy(marks, t->dictionaries.categorical, t->n_cols);
    return HR_OK;
}

static hr_status open_features(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    const char *scaling = NULL;
    t->one_hot = hr_arrays_find(arrays, HR_ARRAY_SCALING) != NULL;
    if (t->one_hot) HR_CHECK(hr_arrays_need_text(ctx, arrays, HR_ARRAY_SCALING, &scaling));
    /* Trees compare floats, and floats hold scaled numbers well. */
    t->dtype = scaling && strcmp(scaling, "none") == 0 ? HR_F64 : HR_F32;
    HR_CHECK(read_features(ctx, arrays, t));
    if (t->n_features < t->n_cols || t->n_features > INT32_MAX || t->pairwise)
        return hr_arrays_refuse(ctx, HR_ARRAY_COLUMN, "does not suit the columns");
    for (int64_t i = 0; i < t->n_features; i++)
        if (find_fault(t, i)) return hr_arrays_refuse(ctx, find_fault(t, i), "is out of range");
    if (t->dictionaries.n > 0)
        HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_POOLED, HR_I64, HR_VECTOR(t->dictionaries.n),
                                &t->n_pooled));
    return mark_categorical(ctx, t);
}

static hr_status open_target(hr_context *ctx, const hr_arrays *arrays, hr_transform *t) {
    const double *shift = NULL;
    const double *scale = NULL;
    if (!hr_arrays_find(arrays, HR_ARRAY_TARGET_SCALE)) return HR_OK;
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_TARGET_SHIFT, HR_F64, HR_SCALAR, &shift));
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_TARGET_SCALE, HR_F64, HR_SCALAR, &scale));
    t->target_shift = *shift;
    t->target_scale = *scale;
    if (t->one_hot && isfinite(*shift) && is_scale(*scale)) return HR_OK;
    return hr_arrays_refuse(ctx, HR_ARRAY_TARGET_SCALE, "is out of range");
}

hr_status hr_transform_open(hr_context *ctx, const hr_arrays *arrays, bool pairwise,
                            hr_transform *opened) {
    *opened = (hr_transform){.pairwise = pairwise, .target_scale = 1.0};
    HR_CHECK(open_width(ctx, arrays, opened));
    HR_CHECK(hr_dictionaries_open(ctx, arrays, opened->n_cols, &opened->dictionaries));
    if (opened->open_ended && opened->dictionaries.n > 0)
        return hr_arrays_refuse(ctx, HR_ARRAY_OPEN_ENDED, "is not for categories");
    HR_CHECK(open_schema(ctx, arrays, opened));
    if (!hr_arrays_find(arrays, HR_ARRAY_COLUMN)) {
        opened->categorical = opened->dictionaries.categorical;
        return opened->from_table ? hr_arrays_refuse(ctx, HR_ARRAY_COLUMN, "is missing") : HR_OK;
    }
    HR_CHECK(open_features(ctx, arrays, opened));
    return open_target(ctx, arrays, opened);
}

void hr_transform_clear(hr_transform *transform) {
    if (transform->features) free((void *)transform->categorical);
    free(transform->features);
    hr_dictionaries_clear(&transform->dictionaries);
    hr_data_free(transform->schema);
    *transform = (hr_transform){0};
}
