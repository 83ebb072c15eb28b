/* Training and prediction through the public API, in a line each. They fail the test on an error,
 * and what they return lasts until the test ends. `settings` is as "C=10 kernel=linear". */
#pragma once

#include "core/base.h"

hr_options *learner_options(hr_context *ctx, const char *learner, const char *settings);
hr_model *fit_options(hr_context *ctx, const hr_data *data, const hr_options *options);

/* For training that should fail; checks that no model comes with a failure. */
hr_status try_options(hr_context *ctx, const hr_data *data, const hr_options *options);

/* The same three for an SVM. */
hr_options *svm_options(hr_context *ctx, const char *settings);
hr_model *fit(hr_context *ctx, const hr_data *data, const char *settings);
hr_status try_fit(hr_context *ctx, const hr_data *data, const char *settings);

double *predict(hr_context *ctx, const hr_model *model, const hr_data *data);
double *decide(hr_context *ctx, const hr_model *model, const hr_data *data);
double *predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data);
double accuracy(hr_context *ctx, const hr_model *model, const hr_data *data);

/* The model as it comes back from the bytes of its file. */
hr_model *reload(hr_context *ctx, const hr_model *model);
void assert_same_file(hr_context *ctx, const hr_model *a, const hr_model *b);

const hr_array *model_array(const hr_model *model, const char *name);
const void *model_values(const hr_model *model, const char *name);

/* The reported objective, summed over the pairs of classes. */
double total_objective(const hr_model *model);

/* Two models' decision values for `data` are within `tol`; 0 asks for equality. */
void assert_same_decisions(hr_context *ctx, const hr_model *a, const hr_model *b,
                           const hr_data *data, double tol);
void assert_all_near(const double *got, const double *want, int64_t n_values, double tol);

/* The warnings given on a context from now on: for each hr_warning, the count and the last. */
typedef struct warning_log {
    int count[HR_WARN_DEVICE + 1];
    char last[HR_WARN_DEVICE + 1][1024];
} warning_log;

const warning_log *log_warnings(hr_context *ctx);
