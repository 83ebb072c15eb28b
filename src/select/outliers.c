/* The share of rows called outliers and, where labels say which are, how rightly. */
#include "select/outliers.h"

#include <math.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "select/class_scores.h"
#include "select/total_weight.h"

enum { WEIGHT, OUTLIERS, N_LABELLED, N_UNSIGNED, N_SUMS };

bool hr_has_sign(const hr_target *target, int64_t row) {
    return target->n_targets == 1 && target->numbers && fabs(target->numbers[row]) == 1.0;
}

/* Scores the model as a classifier of the classes -1 and 1. */
static hr_status score_signs(hr_context *ctx, const hr_data *data, double *predicted,
                             hr_arrays *scores) {
    hr_status status = HR_OK;
    hr_strings names = {0};
    int32_t *row_class = NULL;
    HR_TRY(hr_strings_add(ctx, &names, "-1"));
    HR_TRY(hr_strings_add(ctx, &names, "1"));
    HR_TRY(HR_ALLOC(ctx, &row_class, data->matrix.n_rows));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        row_class[row] = hr_has_sign(&data->target, row) && data->target.numbers[row] > 0.0;
        predicted[row] = predicted[row] > 0.0;
    }
    HR_TRY(hr_score_classes(ctx, data, &(hr_truth){names, row_class}, predicted, scores));
done:
    hr_free(ctx, row_class);
    hr_strings_clear(&names);
    return status;
}

hr_status hr_score_outliers(hr_context *ctx, const hr_data *data, double *predicted,
                            hr_arrays *scores) {
    double sums[N_SUMS] = {0};
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight == 0.0) continue;
        sums[WEIGHT] += weight;
        sums[OUTLIERS] += predicted[row] < 0.0 ? weight : 0.0;
        sums[N_LABELLED] += data->target.n_targets > 0;
        sums[N_UNSIGNED] += !hr_has_sign(&data->target, row);
    }
    HR_CHECK(hr_ranks_sum(ctx, sums, N_SUMS));
    HR_CHECK(hr_check_total_weight(ctx, sums[WEIGHT]));
    HR_CHECK(hr_arrays_put_real(ctx, scores, "outlier_fraction", sums[OUTLIERS] / sums[WEIGHT]));

    if (sums[N_UNSIGNED] == 0.0) return score_signs(ctx, data, predicted, scores);
    if (sums[N_LABELLED] > 0.0)
        hr_warn(ctx, HR_WARN_DATA,
                "the labels are not used: a one-class model is scored only against 1 for a normal "
                "row and -1 for an outlier");
    return HR_OK;
}
