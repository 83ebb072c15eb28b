/* A classifier's curves, of each class against the rest. */
#include "select/class_curves.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "model/model.h"
#include "select/curves.h"
#include "select/truth.h"

enum { ROC_STEPS = 200, N_BINS = 10 };
enum { PREDICTED, OBSERVED, WEIGHT, BIN_WIDTH };

/* A value for each row and class, or with a width of 1 for the second of two classes. */
typedef struct answers {
    const hr_data *data;
    const int32_t *row_class;
    int64_t n_classes, width;
    double *values;
} answers;

static double value_of(const answers *a, int64_t row, int64_t c) {
    if (a->width == a->n_classes) return a->values[row * a->width + c];
    return c == 0 ? -a->values[row] : a->values[row];
}

static hr_status add_roc(hr_context *ctx, const answers *a, hr_arrays *curves) {
    const hr_shape shape = {3, {a->n_classes, ROC_STEPS + 1, 2}};
    hr_status status = HR_OK;
    double *rates = NULL;
    double *areas = NULL;
    hr_curve_point *points = NULL;
    HR_TRY(hr_arrays_add(ctx, curves, "roc", HR_F64, shape, &rates));
    HR_TRY(hr_arrays_add(ctx, curves, "roc_auc", HR_F64, HR_VECTOR(a->n_classes), &areas));
    HR_TRY(HR_ALLOC(ctx, &points, 2 * a->data->matrix.n_rows));
    for (int64_t c = 0; c < a->n_classes; c++) {
        HR_TRY(hr_poll(ctx));
        int64_t n = 0;
        for (int64_t row = 0; row < a->data->matrix.n_rows; row++) {
            const double weight = hr_row_weight(a->data, row);
            if (weight == 0.0) continue;
            points[n++] =
                (hr_curve_point){value_of(a, row, c), a->row_class[row] == c ? weight : -weight};
        }
        areas[c] = hr_curve_trace(points, n, ROC_STEPS, rates + c * (ROC_STEPS + 1) * 2);
    }
done:
    hr_free(ctx, points);
    return status;
}

/* A probability on an edge is in the lower bin. */
static hr_status add_calibration(hr_context *ctx, const answers *a, hr_arrays *curves) {
    const hr_shape shape = {3, {a->n_classes, N_BINS, BIN_WIDTH}};
    double(*bins)[BIN_WIDTH] = NULL;
    HR_CHECK(hr_arrays_add(ctx, curves, "calibration", HR_F64, shape, &bins));
    memset(bins, 0, a->n_classes * N_BINS * sizeof *bins);
    for (int64_t row = 0; row < a->data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(a->data, row);
        for (int64_t c = 0; weight > 0.0 && c < a->n_classes; c++) {
            const double probability = value_of(a, row, c);
            const double place = fmin(fmax(ceil(probability * N_BINS), 1.0), N_BINS);
            double *bin = bins[c * N_BINS + (int64_t)place - 1];
            bin[PREDICTED] += weight * probability;
            bin[OBSERVED] += a->row_class[row] == c ? weight : 0.0;
            bin[WEIGHT] += weight;
        }
    }
    for (int64_t b = 0; b < a->n_classes * N_BINS; b++)
        for (int i = 0; i < WEIGHT; i++)
            bins[b][i] = bins[b][WEIGHT] > 0.0 ? bins[b][i] / bins[b][WEIGHT] : NAN;
    return HR_OK;
}

static bool decides_by_pairs(const hr_model *model) {
    const char *shape = hr_options_get(model->options, "decision_function_shape");
    const char *scheme = hr_options_get(model->options, "multi_class");
    return shape && strcmp(shape, "ovo") == 0 && (!scheme || strcmp(scheme, "ovo") == 0);
}

/* Rows are ordered as for the metric roc_auc: two classes prefer decision values. */
static bool orders_by_decisions(const hr_model *model) {
    if (hr_model_n_decisions(model) == 0) return false;
    if (hr_model_n_classes(model) == 2) return true;
    return hr_model_n_probabilities(model) == 0 && !decides_by_pairs(model);
}

hr_status hr_class_curves_add(hr_context *ctx, const hr_model *model, const hr_data *data,
                              hr_arrays *curves) {
    const int64_t n_classes = hr_model_n_classes(model);
    const bool by_decisions = orders_by_decisions(model);
    hr_status status = HR_OK;
    hr_truth truth = {0};
    answers a = {.data = data, .n_classes = n_classes, .width = n_classes};
    HR_TRY(hr_truth_find(ctx, &model->classes, data, &truth));
    HR_TRY(HR_ALLOC(ctx, &a.values, hr_product(data->matrix.n_rows, n_classes)));
    a.row_class = truth.row_class;
    if (hr_model_n_probabilities(model) > 0) {
        HR_TRY(hr_model_predict_proba(ctx, model, data, a.values));
        HR_TRY(add_calibration(ctx, &a, curves));
        if (!by_decisions) HR_TRY(add_roc(ctx, &a, curves));
    }
    if (by_decisions) {
        a.width = hr_model_n_decisions(model);
        HR_TRY(hr_model_decide(ctx, model, data, a.values));
        HR_TRY(add_roc(ctx, &a, curves));
    }
done:
    hr_free(ctx, a.values);
    hr_truth_clear(&truth);
    return status;
}
