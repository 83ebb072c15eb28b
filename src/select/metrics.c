/* A classifier's scores, all of which follow from its confusion matrix. */
#include "select/metrics.h"

#include "core/ranks.h"

#include <math.h>
#include <string.h>

static double ratio(double part, double whole) { return whole > 0.0 ? part / whole : 0.0; }

hr_status hr_check_total_weight(hr_context *ctx, double total) {
    if (isinf(total)) return hr_fail(ctx, HR_ERR_NUMERIC, "the sum of the row weights overflows");
    if (total == 0.0) return hr_fail(ctx, HR_ERR_DATA, "every row to score has a weight of 0");
    return HR_OK;
}

hr_status hr_put_score(hr_context *ctx, hr_arrays *scores, const char *name, double value) {
    return hr_arrays_put(ctx, scores, name, HR_F64, HR_SCALAR, &value);
}

static hr_status add_accuracy(hr_context *ctx, const double *confusion, int64_t k,
                              hr_arrays *scores) {
    double right = 0.0;
    double total = 0.0;
    for (int64_t c = 0; c < k; c++) right += confusion[c * k + c];
    for (int64_t i = 0; i < k * k; i++) total += confusion[i];
    HR_CHECK(hr_check_total_weight(ctx, total));
    return hr_put_score(ctx, scores, "accuracy", right / total);
}

static hr_status add_class_scores(hr_context *ctx, const double *confusion, int64_t k,
                                  hr_arrays *scores) {
    double *precision = NULL;
    double *recall = NULL;
    double *f1 = NULL;
    double *support = NULL;
    HR_CHECK(hr_arrays_add(ctx, scores, "precision", HR_F64, HR_VECTOR(k), &precision));
    HR_CHECK(hr_arrays_add(ctx, scores, "recall", HR_F64, HR_VECTOR(k), &recall));
    HR_CHECK(hr_arrays_add(ctx, scores, "f1", HR_F64, HR_VECTOR(k), &f1));
    HR_CHECK(hr_arrays_add(ctx, scores, "support", HR_F64, HR_VECTOR(k), &support));
    for (int64_t c = 0; c < k; c++) {
        const double right = confusion[c * k + c];
        double actual = 0.0;
        double claimed = 0.0;
        for (int64_t other = 0; other < k; other++) {
            actual += confusion[c * k + other];
            claimed += confusion[other * k + c];
        }
        precision[c] = ratio(right, claimed);
        recall[c] = ratio(right, actual);
        f1[c] = ratio(right, 0.5 * actual + 0.5 * claimed);
        support[c] = actual;
    }
    return HR_OK;
}

hr_status hr_score_classes(hr_context *ctx, const hr_data *data, const hr_truth *truth,
                           const double *predicted, hr_arrays *scores) {
    const int64_t k = truth->names.n;
    double *confusion = NULL;
    HR_CHECK(hr_arrays_put_strings(ctx, scores, "classes", &truth->names));
    HR_CHECK(hr_arrays_add(ctx, scores, "confusion", HR_F64, HR_MATRIX(k, k), &confusion));
    memset(confusion, 0, k * k * sizeof *confusion);
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight > 0.0) confusion[truth->row_class[row] * k + (int64_t)predicted[row]] += weight;
    }
    HR_CHECK(hr_ranks_sum(ctx, confusion, k * k));
    HR_CHECK(add_accuracy(ctx, confusion, k, scores));
    return add_class_scores(ctx, confusion, k, scores);
}
