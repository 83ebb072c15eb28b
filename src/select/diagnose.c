/* What plots of a model's scores need. */
#include "core/memory.h"
#include "model/model.h"
#include "select/class_curves.h"
#include "select/residuals.h"
#include "select/total_weight.h"

static hr_status diagnose(hr_context *ctx, const hr_model *model, const hr_data *data,
                          hr_arrays *curves) {
    double total = 0.0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) total += hr_row_weight(data, row);
    HR_CHECK(hr_check_total_weight(ctx, total));
    if (model->n_outputs > 1) return HR_OK;
    switch (hr_model_task(model)) {
    case HR_TASK_CLASSIFY: return hr_class_curves_add(ctx, model, data, curves);
    case HR_TASK_REGRESS: return hr_residuals_add(ctx, model, data, curves);
    default: return HR_OK;
    }
}

hr_status hr_model_diagnose(hr_context *ctx, const hr_model *model, const hr_data *data,
                            hr_arrays **curves) {
    HR_REQUIRE(ctx, model && data && curves);
    *curves = NULL;
    if (data->matrix.n_rows == 0) return hr_fail(ctx, HR_ERR_DATA, "there are no rows to score");
    hr_enter(ctx);
    hr_arrays *made = NULL;
    hr_status status = hr_arrays_new(ctx, &made);
    if (status == HR_OK) status = diagnose(ctx, model, data, made);
    if (status == HR_OK) *curves = made;
    else hr_arrays_free(made);
    return hr_leave(ctx, status);
}
