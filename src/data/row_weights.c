/* The weights of rows times those of their classes. */
#include "data/row_weights.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "data/outputs.h"

/* Factors that give each class of an output the same total of row weights. */
static hr_status balance_classes(hr_context *ctx, const hr_training *training, int64_t output,
                                 double *factors) {
    const int64_t first = training->class_starts[output];
    const int64_t k = training->class_starts[output + 1] - first;
    double all = 0.0;
    memset(factors + first, 0, k * sizeof *factors);
    for (int64_t row = 0; row < training->data->matrix.n_rows; row++)
        factors[training->row_class[row * training->n_outputs + output]] +=
            hr_row_weight(training->data, row);
    HR_CHECK(hr_ranks_sum(ctx, factors + first, k));
    for (int64_t c = first; c < first + k; c++) all += factors[c];
    for (int64_t c = first; c < first + k; c++)
        if (factors[c] > 0.0) factors[c] = all / ((double)k * factors[c]);
    return HR_OK;
}

hr_status hr_output_weigh(hr_context *ctx, const hr_training *training,
                          const hr_option_value *option, int64_t output, double *factors) {
    if (option->word != HR_NO_WORD) return balance_classes(ctx, training, output, factors);
    const int64_t *range = training->class_starts + output;
    hr_classes classes = {0};
    hr_status status = hr_classes_append(ctx, training->classes, range[0], range[1], &classes);
    if (status == HR_OK) status = hr_classes_weigh(ctx, &classes, option, factors + range[0]);
    hr_classes_clear(&classes);
    return status;
}

static hr_status apply_class_weights(hr_context *ctx, const hr_training *training,
                                     const hr_training *rows, const hr_option_value *option,
                                     double *weights) {
    const int64_t m = training->n_outputs;
    hr_status status = HR_OK;
    double *factors = NULL;
    HR_TRY(HR_ALLOC(ctx, &factors, training->classes->names.n));
    for (int64_t o = 0; o < m; o++) HR_TRY(hr_output_weigh(ctx, training, option, o, factors));
    for (int64_t row = 0; row < rows->data->matrix.n_rows; row++) {
        for (int64_t o = 0; o < m; o++) weights[row] *= factors[rows->row_class[row * m + o]];
        if (!isfinite(weights[row]))
            HR_TRY(hr_fail(ctx, HR_ERR_NUMERIC, "%s: its weight times class_weight overflows",
                           hr_data_place(rows->data, row).text));
    }
done:
    hr_free(ctx, factors);
    return status;
}

hr_status hr_rows_weigh(hr_context *ctx, const hr_training *training, const hr_training *rows,
                        const hr_option_value *class_weight, double **weights) {
    const hr_data *data = rows->data;
    *weights = NULL;
    if (!data->weights && !class_weight) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, weights, data->matrix.n_rows));
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        (*weights)[row] = hr_row_weight(data, row);
    if (class_weight) HR_CHECK(apply_class_weights(ctx, training, rows, class_weight, *weights));
    bool any = false;
    for (int64_t row = 0; row < data->matrix.n_rows && !any; row++) any = (*weights)[row] > 0.0;
    HR_CHECK(hr_ranks_any(ctx, &any));
    if (any) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA, "every row%s has a weight of zero, class_weight included",
                   rows == training ? "" : " of eval_set");
}
