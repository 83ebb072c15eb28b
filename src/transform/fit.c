/* Fitting a transform. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/limits.h"
#include "data/schema.h"
#include "transform/arrays.h"
#include "transform/columns.h"
#include "transform/features.h"
#include "transform/match.h"
#include "transform/summary.h"

static hr_status store_width(hr_context *ctx, int64_t n_cols, int64_t index_base,
                             hr_arrays *arrays) {
    HR_CHECK(hr_arrays_put(ctx, arrays, HR_ARRAY_N_COLS, HR_I64, HR_SCALAR, &n_cols));
    return hr_arrays_put(ctx, arrays, HR_ARRAY_INDEX_BASE, HR_I64, HR_SCALAR, &index_base);
}

/* A model that has seen no text expects text in its usual form, with indices from 1. */
static int64_t index_base_for(const hr_recipe *recipe, const hr_data *data) {
    if (recipe->earlier) return recipe->earlier->index_base;
    return data->text_columns.open_ended ? data->matrix.index_base : 1;
}

static hr_status store_columns(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                               bool as_table, hr_arrays *arrays) {
    HR_CHECK(store_width(ctx, data->matrix.n_cols, index_base_for(recipe, data), arrays));
    if (as_table) return hr_schema_save(ctx, data, arrays);
    if (data->names.n == 0) return HR_OK;
    return hr_arrays_put_strings(ctx, arrays, HR_ARRAY_COLUMN_NAMES, &data->names);
}

static hr_status fit_pairwise(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                              hr_arrays *arrays) {
    if (recipe->scale != HR_SCALE_NONE)
        return hr_fail(ctx, HR_ERR_OPTION, "scale is not for a precomputed kernel");
    if (data->n_categorical > 0)
        return hr_fail(ctx, HR_ERR_DATA,
                       "column %s is categorical, and a precomputed kernel is only numbers",
                       hr_column_label(data, data->categorical[0].column).text);
    return store_width(ctx, hr_data_pairwise_width(data), 1, arrays);
}

static hr_status fit_direct(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                            hr_arrays *arrays) {
    const hr_transform *earlier = recipe->earlier;
    HR_CHECK(store_columns(ctx, recipe, data, false, arrays));
    /* The learner refuses an earlier model of another width. */
    if (earlier && earlier->dictionaries.n > 0 && earlier->n_cols == data->matrix.n_cols)
        return hr_dictionaries_inherit(ctx, &earlier->dictionaries, recipe->earlier_arrays, data,
                                       arrays);
    return hr_dictionaries_store(ctx, data, arrays);
}

static hr_status summarise_target(hr_context *ctx, const hr_data *data, hr_summary *all) {
    hr_summary *parts = NULL;
    int64_t n = 1;
    HR_CHECK(HR_ALLOC(ctx, &parts, n));
    *all = *parts = HR_EMPTY_SUMMARY;
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        hr_summary_add(parts, data, row, data->target.numbers[row]);
    const hr_status status = HR_GATHER(ctx, &parts, &n);
    for (int64_t i = 0; i < n; i++) hr_summary_join(all, &parts[i]);
    hr_free(ctx, parts);
    return status;
}

/* A target that is not finite numbers is refused later, with its row. */
static hr_status fit_target(hr_context *ctx, const hr_data *data, hr_arrays *arrays) {
    if (!data->target.numbers || data->target.n_targets != 1) return HR_OK;
    hr_summary s;
    HR_CHECK(summarise_target(ctx, data, &s));
    const double spread = hr_summary_spread(&s);
    if (!isfinite(s.mean) || !isfinite(spread))
        return hr_fail(ctx, HR_ERR_NUMERIC, "the target's values are too large to scale");
    HR_CHECK(hr_arrays_put(ctx, arrays, HR_ARRAY_TARGET_SHIFT, HR_F64, HR_SCALAR, &s.mean));
    return hr_arrays_put(ctx, arrays, HR_ARRAY_TARGET_SCALE, HR_F64, HR_SCALAR, &spread);
}

static hr_status store_levels(hr_context *ctx, const hr_data *data, const hr_kept_levels *kept,
                              hr_arrays *arrays) {
    if (kept->n == 0) return HR_OK;
    hr_data columns = *data; /* Borrows everything. */
    columns.matrix.n_rows = 0;
    columns.categorical = kept->columns;
    HR_CHECK(hr_dictionaries_store(ctx, &columns, arrays));
    return hr_arrays_put(ctx, arrays, HR_ARRAY_POOLED, HR_I64, HR_VECTOR(kept->n), kept->n_pooled);
}

static hr_status fit_features(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                              hr_arrays *arrays) {
    static const char *const scalings[] = {
        [HR_SCALE_NONE] = "none", [HR_SCALE_STANDARD] = "standard", [HR_SCALE_MINMAX] = "minmax"};
    HR_CHECK(hr_transform_check_host(ctx, data));
    HR_CHECK(hr_check_count(ctx, "scaling or one-hot coding", "columns", data->matrix.n_cols,
                            INT32_MAX));
    hr_status status = HR_OK;
    hr_kept_levels kept = {0};
    HR_TRY(store_columns(ctx, recipe, data, hr_data_is_table(data), arrays));
    HR_TRY(hr_levels_keep(ctx, data, recipe->one_hot, &kept));
    HR_TRY(store_levels(ctx, data, &kept, arrays));
    HR_TRY(hr_features_learn(ctx, recipe, data, &kept, arrays));
    if (recipe->one_hot)
        HR_TRY(hr_arrays_put_text(ctx, arrays, HR_ARRAY_SCALING, scalings[recipe->scale]));
    if (recipe->regresses && recipe->scale != HR_SCALE_NONE) HR_TRY(fit_target(ctx, data, arrays));
done:
    hr_kept_levels_clear(ctx, &kept);
    return status;
}

/* Only trees are continued, so there is no scaling to keep. */
static bool is_inherited(const char *name) {
    static const char *const prefixes[] = {HR_ARRAY_N_COLS,      HR_ARRAY_INDEX_BASE,
                                           HR_ARRAY_CATEGORICAL, HR_ARRAY_CATEGORIES,
                                           HR_ARRAY_POOLED,      HR_ARRAY_FEATURES};
    for (int64_t i = 0; i < HR_COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return false;
}

/* The columns stay those of the earlier model. The target and the weights are named anew. */
static hr_status inherit_features(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                                  hr_arrays *arrays) {
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(recipe->earlier_arrays, i)); i++)
        if (is_inherited(array->name)) HR_CHECK(hr_arrays_put_copy(ctx, arrays, array));
    const hr_data *earlier = recipe->earlier->schema;
    hr_data schema = *earlier; /* Borrows everything. */
    if (hr_data_is_table(data)) schema.table = data->table;
    schema.table.is_date = earlier->table.is_date;
    HR_CHECK(hr_schema_save(ctx, &schema, arrays));
    hr_match match = {0};
    const hr_status status = hr_match_find(ctx, recipe->earlier, data, &match);
    hr_match_clear(ctx, &match);
    return status == HR_OK ? HR_OK
                           : hr_fail(ctx, status, "warm_start: %s", hr_context_message(ctx));
}

static hr_status learn(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                       hr_arrays *arrays) {
    if (recipe->pairwise) return fit_pairwise(ctx, recipe, data, arrays);
    if (recipe->earlier)
        return recipe->earlier->features ? inherit_features(ctx, recipe, data, arrays)
                                         : fit_direct(ctx, recipe, data, arrays);
    return hr_recipe_is_direct(recipe, data) ? fit_direct(ctx, recipe, data, arrays)
                                             : fit_features(ctx, recipe, data, arrays);
}

hr_status hr_transform_continue(hr_context *ctx, const hr_transform *earlier, hr_data *data) {
    if (!data->text_columns.open_ended) return HR_OK;
    const hr_columns known = {earlier->n_cols, earlier->index_base, &earlier->schema->names, false};
    HR_CHECK(hr_columns_match(ctx, &known, data));
    data->matrix.n_cols = hr_max(data->matrix.n_cols, earlier->n_cols);
    return HR_OK;
}

hr_status hr_transform_fit(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                           hr_arrays *arrays, hr_transform *fitted) {
    *fitted = (hr_transform){0};
    HR_CHECK(learn(ctx, recipe, data, arrays));
    return hr_transform_open(ctx, arrays, recipe->pairwise, fitted);
}
