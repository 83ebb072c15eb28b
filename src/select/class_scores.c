/* A classifier's scores of its predicted classes. */
#include "select/class_scores.h"

#include <string.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "select/total_weight.h"

/* The matrix grows with the square of the labels, of which a test set may have any number. */
enum { MOST_CONFUSED_CLASSES = 2048 };

static double ratio(double part, double whole) { return whole > 0.0 ? part / whole : 0.0; }

/* The weights of a class's rows: those that are rightly predicted, those that have it, and those
 * that are said to. */
enum { RIGHT, ACTUAL, CLAIMED, N_SUMS };
typedef double tally[N_SUMS];

static hr_status add_accuracy(hr_context *ctx, tally *tallies, int64_t k, hr_arrays *scores) {
    double right = 0.0;
    double total = 0.0;
    for (int64_t c = 0; c < k; c++) {
        right += tallies[c][RIGHT];
        total += tallies[c][ACTUAL];
    }
    HR_CHECK(hr_check_total_weight(ctx, total));
    return hr_arrays_put_real(ctx, scores, "accuracy", right / total);
}

static hr_status add_class_scores(hr_context *ctx, tally *tallies, int64_t k, hr_arrays *scores) {
    double *precision = NULL;
    double *recall = NULL;
    double *f1 = NULL;
    double *support = NULL;
    HR_CHECK(hr_arrays_add(ctx, scores, "precision", HR_F64, HR_VECTOR(k), &precision));
    HR_CHECK(hr_arrays_add(ctx, scores, "recall", HR_F64, HR_VECTOR(k), &recall));
    HR_CHECK(hr_arrays_add(ctx, scores, "f1", HR_F64, HR_VECTOR(k), &f1));
    HR_CHECK(hr_arrays_add(ctx, scores, "support", HR_F64, HR_VECTOR(k), &support));
    for (int64_t c = 0; c < k; c++) {
        const double *t = tallies[c];
        precision[c] = ratio(t[RIGHT], t[CLAIMED]);
        recall[c] = ratio(t[RIGHT], t[ACTUAL]);
        f1[c] = ratio(t[RIGHT], 0.5 * t[ACTUAL] + 0.5 * t[CLAIMED]);
        support[c] = t[ACTUAL];
    }
    return HR_OK;
}

static hr_status add_confusion(hr_context *ctx, const hr_data *data, const hr_truth *truth,
                               const double *predicted, hr_arrays *scores) {
    const int64_t k = truth->names.n;
    if (k > MOST_CONFUSED_CLASSES) return HR_OK;
    double *confusion = NULL;
    HR_CHECK(hr_arrays_add(ctx, scores, "confusion", HR_F64, HR_MATRIX(k, k), &confusion));
    memset(confusion, 0, k * k * sizeof *confusion);
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight > 0.0) confusion[truth->row_class[row] * k + (int64_t)predicted[row]] += weight;
    }
    return hr_ranks_sum(ctx, confusion, k * k);
}

hr_status hr_score_classes(hr_context *ctx, const hr_data *data, const hr_truth *truth,
                           const double *predicted, hr_arrays *scores) {
    const int64_t k = truth->names.n;
    hr_status status = HR_OK;
    tally *tallies = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &tallies, k));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight == 0.0) continue;
        const int64_t actual = truth->row_class[row];
        const int64_t claimed = (int64_t)predicted[row];
        tallies[actual][RIGHT] += actual == claimed ? weight : 0.0;
        tallies[actual][ACTUAL] += weight;
        tallies[claimed][CLAIMED] += weight;
    }
    HR_TRY(hr_ranks_sum(ctx, (double *)tallies, k * N_SUMS));
    HR_TRY(hr_arrays_put_strings(ctx, scores, "classes", &truth->names));
    HR_TRY(add_confusion(ctx, data, truth, predicted, scores));
    HR_TRY(add_accuracy(ctx, tallies, k, scores));
    status = add_class_scores(ctx, tallies, k, scores);
done:
    hr_free(ctx, tallies);
    return status;
}
