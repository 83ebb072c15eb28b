/* Reading what the library returns. */
#include "results.h"

#include <stdlib.h>

#include "tool.h"

const void *model_values(const hr_model *model, const char *name) {
    const hr_array *array = hr_arrays_find(hr_model_arrays(model), name);
    return array ? array->values : NULL;
}

const int64_t *model_class_order(const hr_model *model) {
    const int64_t *kept = model_values(model, "transform/class_order");
    if (kept) return kept;
    const int64_t k = hr_model_n_classes(model);
    int64_t *ascending = need(calloc(k + 1, sizeof *ascending));
    for (int64_t i = 0; i < k; i++) ascending[i] = i;
    return ascending;
}

void pick_likeliest(const double *chances, int64_t n_rows, int64_t k, const int64_t *order,
                    double *picked) {
    for (int64_t row = 0; row < n_rows; row++, chances += k) {
        int64_t best = order[0];
        for (int64_t i = 1; i < k; i++)
            if (chances[order[i]] > chances[best]) best = order[i];
        picked[row] = (double)best;
    }
}

void say_noise_scale(const hr_model *model, const char *gap) {
    const double *scale = model_values(model, "calibration/noise_scale");
    if (!scale) return;
    say("Prob. model for test data: target value = predicted value + z,\n"
        "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%s%g\n",
        gap, *scale);
}
