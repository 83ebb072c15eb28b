/* The public API's calls, each with its check and its clean-up. */
#include "support/fit.h"

#include <stdio.h>
#include <string.h>

#include "support/harness.h"
#include "support/scratch.h"

hr_options *learner_options(hr_context *ctx, const char *learner, const char *settings) {
    hr_options *options = NULL;
    assert_ok(ctx, hr_options_new(ctx, learner, &options));
    keep_options(options);
    for (char *rest = scratch_text("%s", settings); rest && *rest;) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        assert_ok(ctx, hr_options_set(ctx, options, name, value));
    }
    return options;
}

hr_model *fit_options(hr_context *ctx, const hr_data *data, const hr_options *options) {
    hr_model *model = NULL;
    assert_ok(ctx, hr_train(ctx, options, data, &model));
    return keep_model(model);
}

hr_status try_options(hr_context *ctx, const hr_data *data, const hr_options *options) {
    hr_model *model = NULL;
    const hr_status status = hr_train(ctx, options, data, &model);
    assert_int_equal(keep_model(model) != NULL, status == HR_OK);
    return status;
}

hr_options *svm_options(hr_context *ctx, const char *settings) {
    return learner_options(ctx, "svm", settings);
}

hr_model *fit(hr_context *ctx, const hr_data *data, const char *settings) {
    return fit_options(ctx, data, svm_options(ctx, settings));
}

hr_status try_fit(hr_context *ctx, const hr_data *data, const char *settings) {
    return try_options(ctx, data, svm_options(ctx, settings));
}

/* Filled with NaN, so that a result left unwritten passes no comparison. */
static double *new_output(int64_t n_values) {
    double *out = SCRATCH(double, n_values);
    for (int64_t i = 0; i < n_values; i++) out[i] = NAN;
    return out;
}

double *predict(hr_context *ctx, const hr_model *model, const hr_data *data) {
    double *out = new_output(hr_data_n_rows(data) * hr_model_n_outputs(model));
    assert_ok(ctx, hr_model_predict(ctx, model, data, out));
    return out;
}

double *decide(hr_context *ctx, const hr_model *model, const hr_data *data) {
    double *out = new_output(hr_data_n_rows(data) * hr_model_n_decisions(model));
    assert_ok(ctx, hr_model_decide(ctx, model, data, out));
    return out;
}

double *predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data) {
    double *out = new_output(hr_data_n_rows(data) * hr_model_n_probabilities(model));
    assert_ok(ctx, hr_model_predict_proba(ctx, model, data, out));
    return out;
}

double accuracy(hr_context *ctx, const hr_model *model, const hr_data *data) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_model_evaluate(ctx, model, data, &scores));
    return *(const double *)hr_arrays_find(keep_arrays(scores), "accuracy")->values;
}

static void *file_bytes(hr_context *ctx, const hr_model *model, int64_t *size) {
    assert_ok(ctx, hr_model_save_buffer(ctx, model, NULL, size));
    void *bytes = scratch(*size, 1);
    assert_ok(ctx, hr_model_save_buffer(ctx, model, bytes, size));
    return bytes;
}

hr_model *reload(hr_context *ctx, const hr_model *model) {
    int64_t size = 0;
    const void *bytes = file_bytes(ctx, model, &size);
    hr_model *loaded = NULL;
    assert_ok(ctx, hr_model_load_buffer(ctx, bytes, size, &loaded));
    return keep_model(loaded);
}

void assert_same_file(hr_context *ctx, const hr_model *a, const hr_model *b) {
    int64_t size_a = 0, size_b = 0;
    const void *bytes_a = file_bytes(ctx, a, &size_a);
    const void *bytes_b = file_bytes(ctx, b, &size_b);
    assert_int_equal(size_a, size_b);
    assert_true(memcmp(bytes_a, bytes_b, size_a) == 0);
}

const hr_array *model_array(const hr_model *model, const char *name) {
    const hr_array *array = hr_arrays_find(hr_model_arrays(model), name);
    if (!array) fail_msg("the model has no %s", name);
    return array;
}

const void *model_values(const hr_model *model, const char *name) {
    return model_array(model, name)->values;
}

double total_objective(const hr_model *model) {
    const hr_array *objectives = model_array(model, "report/objective");
    double total = 0.0;
    for (int64_t i = 0; i < objectives->n_values; i++)
        total += hr_real_at(objectives->values, HR_F64, i);
    return total;
}

void assert_all_near(const double *got, const double *want, int64_t n_values, double tol) {
    for (int64_t i = 0; i < n_values; i++)
        if (!near(got[i], want[i], tol))
            fail_msg("value %" PRId64 " is %.17g, not within %g of %.17g", i, got[i], tol, want[i]);
}

void assert_same_decisions(hr_context *ctx, const hr_model *a, const hr_model *b,
                           const hr_data *data, double tol) {
    assert_int_equal(hr_model_n_decisions(a), hr_model_n_decisions(b));
    assert_all_near(decide(ctx, a, data), decide(ctx, b, data),
                    hr_data_n_rows(data) * hr_model_n_decisions(a), tol);
}

static void log_warning(void *user, hr_warning kind, const char *message) {
    warning_log *log = user;
    log->count[kind]++;
    snprintf(log->last[kind], sizeof log->last[kind], "%s", message);
}

const warning_log *log_warnings(hr_context *ctx) {
    warning_log *log = SCRATCH(warning_log, 1);
    hr_context_on_warning(ctx, log_warning, log);
    return log;
}
