/* An order of the classes that settles ties. */
#include "data/class_order.h"

#include "core/memory.h"

static const char name[] = "transform/class_order";

hr_status hr_class_order_store(hr_context *ctx, hr_class_order rule, const hr_data *data,
                               const hr_row_split *split, const hr_classes *classes,
                               const int32_t *row_class, hr_arrays *arrays) {
    if (rule == HR_CLASSES_SORTED) return HR_OK;
    const int64_t k = classes->names.n;
    int64_t *order = NULL;
    bool *listed = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, name, HR_I64, HR_VECTOR(k), &order));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &listed, k));

    int64_t n = 0;
    for (int64_t i = 0; i < hr_training_count(data, split) && n < k; i++) {
        const int64_t row = hr_training_row(split, i);
        if (listed[row_class[row]] || (data->weights && data->weights[row] == 0.0)) continue;
        listed[row_class[row]] = true;
        order[n++] = row_class[row];
    }
    for (int64_t c = 0; c < k; c++)
        if (!listed[c]) order[n++] = c; /* No row of it has weight. */
    hr_free(ctx, listed);

    const double *labels = classes->values;
    if (rule == HR_CLASSES_LIBSVM && k == 2 && labels && labels[0] == -1.0 && labels[1] == 1.0)
        order[0] = 1, order[1] = 0;
    return HR_OK;
}

hr_status hr_class_order_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_classes,
                              const int64_t **order) {
    *order = NULL;
    if (!hr_arrays_find(arrays, name)) return HR_OK;
    bool *listed = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, name, HR_I64, HR_VECTOR(n_classes), order));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &listed, n_classes));
    int64_t n = 0;
    for (; n < n_classes; n++) {
        const int64_t c = (*order)[n];
        if (c < 0 || c >= n_classes || listed[c]) break;
        listed[c] = true;
    }
    hr_free(ctx, listed);
    if (n > 0 && n == n_classes) return HR_OK;
    return hr_arrays_refuse(ctx, name, "does not list each class once");
}
