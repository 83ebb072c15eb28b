/* An order of the classes that settles ties. */
#include "data/class_order.h"

#include <string.h>

#include "core/memory.h"
#include "core/ranks.h"

static const char name[] = "transform/class_order";

/* Appends a class to the `n` of an order, unless it is there already. */
static void enter(int64_t c, bool *listed, int64_t *order, int64_t *n) {
    if (!listed[c]) order[(*n)++] = c;
    listed[c] = true;
}

/* The classes as they first come, on one rank after another. */
static hr_status list_as_met(hr_context *ctx, const hr_data *data, const hr_row_split *split,
                             const int32_t *row_class, int64_t k, int64_t *order) {
    hr_status status = HR_OK;
    bool *listed = NULL;
    int64_t *met = NULL;
    int64_t n_met = 0;
    int64_t n = 0;
    HR_TRY(HR_ALLOC_ZERO(ctx, &listed, k));
    HR_TRY(HR_ALLOC(ctx, &met, k));
    for (int64_t i = 0; i < hr_training_count(data, split) && n_met < k; i++) {
        const int64_t row = hr_training_row(split, i);
        if (hr_row_weight(data, row) > 0.0) enter(row_class[row], listed, met, &n_met);
    }
    HR_TRY(HR_GATHER(ctx, &met, &n_met));
    memset(listed, 0, k * sizeof *listed);
    for (int64_t i = 0; i < n_met; i++) enter(met[i], listed, order, &n);
    for (int64_t c = 0; c < k; c++) enter(c, listed, order, &n); /* No row of it has weight. */
done:
    hr_free(ctx, met);
    hr_free(ctx, listed);
    return status;
}

hr_status hr_class_order_store(hr_context *ctx, hr_class_order rule, const hr_data *data,
                               const hr_row_split *split, const hr_classes *classes,
                               const int32_t *row_class, hr_arrays *arrays) {
    if (rule == HR_CLASSES_SORTED) return HR_OK;
    const int64_t k = classes->names.n;
    int64_t *order = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, name, HR_I64, HR_VECTOR(k), &order));
    HR_CHECK(list_as_met(ctx, data, split, row_class, k, order));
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
