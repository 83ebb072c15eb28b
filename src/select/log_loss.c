/* The score of a classifier's probabilities. */
#include "select/log_loss.h"

#include <float.h>
#include <math.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "select/total_weight.h"

hr_status hr_log_loss_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                              double **probabilities) {
    const int64_t width = model->learner->has_log_loss ? hr_model_n_probabilities(model) : 0;
    *probabilities = NULL;
    if (width == 0) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, probabilities, hr_product(data->matrix.n_rows, width)));
    return hr_model_predict_proba(ctx, model, data, *probabilities);
}

hr_status hr_score_log_loss(hr_context *ctx, const hr_model *model, int64_t output,
                            const hr_data *data, const hr_truth *truth, const double *probabilities,
                            hr_arrays *scores) {
    enum { LOSS, WEIGHT, N_SUMS };
    if (!probabilities) return HR_OK;
    const int64_t width = hr_model_n_probabilities(model);
    const int64_t *range = model->class_starts + output;
    double sums[N_SUMS] = {0};
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight == 0.0) continue;
        const int64_t c = range[0] + truth->row_class[row];
        const double probability = c < range[1] ? probabilities[row * width + c] : 0.0;
        sums[LOSS] -= weight * log(fmax(probability, DBL_EPSILON));
        sums[WEIGHT] += weight;
    }
    HR_CHECK(hr_ranks_sum(ctx, sums, N_SUMS));
    HR_CHECK(hr_check_total_weight(ctx, sums[WEIGHT]));
    return hr_arrays_put_real(ctx, scores, "log_loss", sums[LOSS] / sums[WEIGHT]);
}
