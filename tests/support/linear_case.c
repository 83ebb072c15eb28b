/* Training linear models in a line. */
#include "support/linear_case.h"

#include "support/harness.h"
#include "support/scratch.h"

hr_model *fit_linear(hr_context *ctx, const hr_data *data, const char *settings) {
    return fit_options(ctx, data, learner_options(ctx, "linear", settings));
}

hr_status try_linear(hr_context *ctx, const hr_data *data, const char *settings) {
    return try_options(ctx, data, learner_options(ctx, "linear", settings));
}

hr_data *sample_floats(hr_context *ctx, const sample *s) {
    float *x = scratch(s->n_rows * s->n_cols, sizeof *x);
    for (int64_t i = 0; i < s->n_rows; i++)
        for (int64_t c = 0; c < s->n_cols; c++) x[c * s->n_rows + i] = (float)sample_row(s, i)[c];
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, x, HR_F32, s->n_rows, s->n_cols, 1, s->n_rows, &data));
    return sample_label(ctx, s, data);
}
