/* A classifier's scores, all of which follow from its confusion matrix. */
#include "select/metrics.h"

#include <math.h>
#include <string.h>

static double ratio(double part, double whole) { return whole > 0.0 ? part / whole : 0.0; }

static hr_status add_accuracy(hr_context *ctx, const double *confusion, int64_t k,
                              hr_arrays *scores) {
    double right = 0.0;
    double total = 0.0;
    for (int64_t c = 0; c < k; c++) right += confusion[c * k + c];
    for (int64_t i = 0; i < k * k; i++) total += confusion[i];
    if (isinf(total)) return hr_fail(ctx, HR_ERR_NUMERIC, "the sum of the row weights overflows");
    const double accuracy = ratio(right, total);
    return hr_arrays_put(ctx, scores, "accuracy", HR_F64, HR_SCALAR, &accuracy);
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

hr_status hr_score_classes(hr_context *ctx, const hr_collective *collective, const hr_data *data,
                           const hr_truth *truth, const double *predicted, hr_arrays *scores) {
    const int64_t k = truth->names.n;
    double *confusion = NULL;
    HR_CHECK(hr_arrays_put_strings(ctx, scores, "classes", &truth->names));
    HR_CHECK(hr_arrays_add(ctx, scores, "confusion", HR_F64, HR_MATRIX(k, k), &confusion));
    memset(confusion, 0, k * k * sizeof *confusion);
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = data->weights ? data->weights[row] : 1.0;
        if (weight > 0.0) confusion[truth->row_class[row] * k + (int64_t)predicted[row]] += weight;
    }
    HR_CHECK(collective->sum(ctx, confusion, k * k));
    HR_CHECK(add_accuracy(ctx, confusion, k, scores));
    return add_class_scores(ctx, confusion, k, scores);
}
