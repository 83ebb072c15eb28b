/* Whether training can continue from an earlier model. */
#include "data/earlier.h"

#include <string.h>

#include "core/context.h"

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

hr_status hr_earlier_check(hr_context *ctx, const hr_model *model, const char *learner,
                           const char *noun, const hr_arrays *arrays) {
    if (strcmp(hr_model_learner(model), learner) != 0)
        return hr_fail(ctx, HR_ERR_OPTION, "warm_start must be a %s, not a model of %s", noun,
                       hr_model_learner(model));
    const char *mismatch = find_mismatch(hr_model_arrays(model), arrays);
    if (!mismatch) return HR_OK;
    return hr_fail(ctx, HR_ERR_SHAPE, "the %s of warm_start has another %s than the data", noun,
                   mismatch);
}
