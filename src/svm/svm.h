/* The kernel SVM learner, and the parts it is made of. */
#pragma once

#include "data/learner.h"
#include "svm/backend.h"

extern const hr_option_table hr_svm_options;
extern const hr_learner hr_svm_learner;

/* The rows of its option table, and the words of some of them. */
enum {
    HR_SVM_TASK,
    HR_SVM_TYPE,
    HR_SVM_C,
    HR_SVM_NU,
    HR_SVM_EPSILON,
    HR_SVM_KERNEL,
    HR_SVM_GAMMA,
    HR_SVM_DEGREE,
    HR_SVM_COEF0,
    HR_SVM_SCALE,
    HR_SVM_CLASS_WEIGHT,
    HR_SVM_PROBABILITY,
    HR_SVM_TOL,
    HR_SVM_MAX_ITER,
    HR_SVM_PRECISION,
    HR_SVM_LAYOUT,
    HR_SVM_SHRINKING,
    HR_SVM_CACHE_SIZE,
    HR_SVM_SEED,
    HR_SVM_CLASS_ORDER,
    HR_SVM_DECISION_SHAPE,
    HR_SVM_BREAK_TIES,
    HR_SVM_N_OPTIONS
};
typedef enum hr_svm_type {
    HR_C_SVC,
    HR_NU_SVC,
    HR_ONE_CLASS,
    HR_EPSILON_SVR,
    HR_NU_SVR
} hr_svm_type;
enum { HR_GAMMA_SCALE, HR_GAMMA_AUTO };
enum { HR_WEIGHTS_NONE, HR_WEIGHTS_BALANCED };
enum { HR_PRECISION_AUTO, HR_PRECISION_DOUBLE };
enum { HR_SHAPE_OVR, HR_SHAPE_OVO };

/* The type, with "auto" worked out as far as the option `task` tells. */
hr_svm_type hr_svm_type_of(const hr_options *chosen);
hr_kernel_kind hr_svm_kernel_of(const hr_options *options);

/* The kernel for training on `matrix`. A parameter that it lacks is 0, so that an option without
 * effect leaves the fingerprint alone. */
hr_status hr_svm_settle_kernel(hr_context *ctx, const hr_options *options, const hr_matrix *matrix,
                               hr_kernel *kernel);

/* Between a kernel and its name in options and models. False for an unknown name. */
const char *hr_kernel_name(hr_kernel_kind kind);
bool hr_kernel_from_name(const char *name, hr_kernel_kind *kind);

/* Turns a back end's bare HR_ERR_NUMERIC into its cause; any other status passes through. */
hr_status hr_svm_find_cause(hr_context *ctx, const hr_data *data, hr_kernel_kind kind,
                            hr_status status);

hr_status hr_svm_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays);
hr_status hr_svm_run_trials(hr_context *ctx, const hr_training *training, const hr_trials *trials);

/* The predictor is an hr_svm_model. */
hr_status hr_svm_open(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                      void **predictor);
void hr_svm_close(void *predictor);
int64_t hr_svm_n_decisions(const void *predictor, const hr_options *options);
int64_t hr_svm_n_probabilities(const void *predictor);
hr_status hr_svm_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction);
hr_status hr_svm_plan_row(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                          hr_row_plan *plan);
hr_status hr_svm_predict_row(const hr_row_plan *plan, const double *features, double *out);
hr_status hr_svm_derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays);

/* Whether `status` is HR_ERR_NUMERIC although the data is valid, so that double may do better. */
bool hr_svm_overflowed(hr_context *ctx, const hr_data *data, hr_kernel_kind kind, hr_status status);
