/* Linear models in a line, and their objective by its definition. */
#pragma once

#include "support/fit.h"
#include "support/sample.h"

hr_model *fit_linear(hr_context *ctx, const hr_data *data, const char *settings);
hr_status try_linear(hr_context *ctx, const hr_data *data, const char *settings);

/* As sample_dense(), over a column-major copy in float. */
hr_data *sample_floats(hr_context *ctx, const sample *s);

/* Each objective in the model's report is that of its weights on `s`, within a share `rounding`,
 * and no small move of the weights lowers it by more than a share tol. The labels are 0 to k - 1,
 * and `class_weights` is what the option comes to, or NULL. */
void assert_least(const hr_model *model, const sample *s, const double *class_weights,
                  double rounding);

/* The same with no class weights, for a model that was computed in double. */
static inline void assert_solved(const hr_model *model, const sample *s) {
    assert_least(model, s, NULL, 1e-10);
}

static inline const char *model_text(const hr_model *model, const char *name) {
    return model_values(model, name);
}
