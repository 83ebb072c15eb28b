/* Taking over the trees of an earlier forest. */
#include "forest/warm_start.h"

#include <string.h>

#include "core/context.h"
#include "forest/forest.h"
#include "tree/ensemble.h"

static bool same_array(const hr_arrays *a, const hr_arrays *b, const char *name) {
    const hr_array *x = hr_arrays_find(a, name);
    const hr_array *y = hr_arrays_find(b, name);
    if (!x || !y) return x == y;
    return x->dtype == y->dtype && x->n_values == y->n_values &&
           memcmp(x->values, y->values, x->n_values * hr_dtype_size(x->dtype)) == 0;
}

/* What an earlier model reads or predicts otherwise than the new one, or NULL. */
static const char *find_mismatch(const hr_arrays *earlier, const hr_arrays *arrays) {
    const bool numbered = hr_arrays_find(arrays, "transform/class_values") &&
                          hr_arrays_find(earlier, "transform/class_values");
    const char *const parts[][2] = {
        {"transform/task", "task"},
        {"transform/n_cols", "number of columns"},
        {"transform/n_outputs", "number of outputs"},
        {numbered ? "transform/class_values" : "transform/class_names", "set of classes"},
        {"transform/class_starts", "set of classes"},
        {"transform/categorical", "set of categorical columns"}};
    for (int64_t i = 0; i < HR_COUNT_OF(parts); i++)
        if (!same_array(earlier, arrays, parts[i][0])) return parts[i][1];
    const bool named = hr_arrays_find(arrays, "transform/column_names") &&
                       hr_arrays_find(earlier, "transform/column_names");
    return named && !same_array(earlier, arrays, "transform/column_names") ? "list of column names"
                                                                           : NULL;
}

hr_status hr_forest_start_from(hr_context *ctx, const hr_model *model, int64_t n_wanted,
                               const hr_arrays *arrays, hr_ensemble *trees) {
    if (strcmp(hr_model_learner(model), hr_forest_options.group) != 0)
        return hr_fail(ctx, HR_ERR_OPTION, "warm_start must be a forest, not a model of %s",
                       hr_model_learner(model));
    const char *mismatch = find_mismatch(hr_model_arrays(model), arrays);
    if (mismatch)
        return hr_fail(ctx, HR_ERR_SHAPE, "the forest of warm_start has another %s than the data",
                       mismatch);
    HR_CHECK(hr_ensemble_open(ctx, hr_model_arrays(model), trees));
    if (n_wanted < trees->n_trees)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "n_estimators is %" PRId64
                       ", but the forest of warm_start already has %" PRId64 " trees",
                       n_wanted, trees->n_trees);
    if (n_wanted == trees->n_trees)
        hr_warn(ctx, HR_WARN_DATA,
                "the forest of warm_start already has %" PRId64
                " trees, so none is added; raise n_estimators",
                n_wanted);
    return HR_OK;
}
