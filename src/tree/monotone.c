/* Reading the option monotonic_cst. */
#include "tree/monotone.h"

#include <math.h>

#include "core/context.h"
#include "core/memory.h"

hr_status hr_monotone_read(hr_context *ctx, const hr_training *training,
                           const hr_option_value *option, int8_t **directions) {
    const int64_t n_features = training->data->matrix.n_cols;
    const int64_t n_cols = n_features - training->n_derived;
    *directions = NULL;
    if (option->word != HR_NO_WORD) return HR_OK;
    for (int64_t o = 0; training->classes && o < training->n_outputs; o++)
        if (training->class_starts[o + 1] - training->class_starts[o] > 2)
            return hr_fail(ctx, HR_ERR_OPTION, "monotonic_cst is not for more than two classes");
    if (option->n_numbers != n_cols)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "monotonic_cst has %" PRId64 " numbers for %" PRId64 " columns",
                       option->n_numbers, n_cols);
    bool any = false;
    for (int64_t c = 0; c < n_cols; c++) {
        const double direction = option->numbers[c];
        if (direction != trunc(direction))
            return hr_fail(ctx, HR_ERR_OPTION, "monotonic_cst must hold -1, 0 or 1, not %g",
                           direction);
        if (direction != 0.0 && training->categorical && training->categorical[c])
            return hr_fail(ctx, HR_ERR_OPTION,
                           "monotonic_cst must be 0 for column %" PRId64 ", which is categorical",
                           c);
        any |= direction != 0.0;
    }
    for (int64_t f = n_cols; f < n_features; f++)
        if (option->numbers[training->sources[f]] != 0.0)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "monotonic_cst must be 0 for column %d, which holds dates",
                           training->sources[f]);
    if (!any) return HR_OK;
    HR_CHECK(HR_ALLOC_ZERO(ctx, directions, n_features));
    for (int64_t c = 0; c < n_cols; c++) (*directions)[c] = (int8_t)option->numbers[c];
    return HR_OK;
}
