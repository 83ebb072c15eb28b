/* The figures of the originals' result lines. */
#include "scores.h"

static double mean_of(const double *values, int64_t n) {
    double sum = 0.0;
    for (int64_t i = 0; i < n; i++) sum += values[i];
    return sum / (double)n;
}

/* Taken about the means, so that targets far from 0 lose no digits. */
static double squared_correlation(const double *a, const double *b, int64_t n) {
    const double mean_a = mean_of(a, n);
    const double mean_b = mean_of(b, n);
    double aa = 0.0, ab = 0.0, bb = 0.0;
    for (int64_t i = 0; i < n; i++) {
        aa += (a[i] - mean_a) * (a[i] - mean_a);
        ab += (a[i] - mean_a) * (b[i] - mean_b);
        bb += (b[i] - mean_b) * (b[i] - mean_b);
    }
    return ab * ab / (aa * bb);
}

scores scores_of(const double *predicted, const double *labels, int64_t n) {
    scores s = {.squared_correlation = squared_correlation(predicted, labels, n)};
    for (int64_t i = 0; i < n; i++) {
        s.n_correct += predicted[i] == labels[i];
        s.mean_squared_error += (predicted[i] - labels[i]) * (predicted[i] - labels[i]);
    }
    s.accuracy = (double)s.n_correct / (double)n;
    s.mean_squared_error /= (double)n;
    return s;
}
