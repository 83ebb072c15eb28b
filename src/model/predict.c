/* The public calls that predict for a data set. */
#include "core/context.h"
#include "model/predict_shared.h"
#include "model/wanted.h"

static hr_status run(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    HR_CHECK(hr_model_check_wanted(ctx, model, &prediction));
    if (!prediction.out && prediction.data->matrix.n_rows > 0)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "a prediction of some rows needs out");
    prediction.options = model->options;
    hr_enter(ctx);
    return hr_leave(ctx, hr_predict_shared(ctx, model, prediction));
}

hr_status hr_model_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                           double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){.data = data, .wanted = HR_WANT_PREDICTIONS, .out = out});
}

hr_status hr_model_decide(hr_context *ctx, const hr_model *model, const hr_data *data,
                          double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_DECISIONS, .out = out});
}

hr_status hr_model_apply(hr_context *ctx, const hr_model *model, const hr_data *data,
                         int64_t *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_LEAVES, .out = out});
}

hr_status hr_model_predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data,
                                 double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){.data = data, .wanted = HR_WANT_PROBABILITIES, .out = out});
}

hr_status hr_model_predict_interval(hr_context *ctx, const hr_model *model, const hr_data *data,
                                    double coverage, double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){
                   .data = data, .wanted = HR_WANT_INTERVALS, .out = out, .coverage = coverage});
}

hr_status hr_model_shap(hr_context *ctx, const hr_model *model, const hr_data *data, double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_SHAP, .out = out});
}
