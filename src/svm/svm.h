/* The kernel SVM learner, and the parts it is made of. */
#pragma once

#include "data/learner.h"
#include "svm/backend.h"

extern const hr_learner hr_svm_learner;

/* The rows of its option table, and the words of some of them. */
enum {
    HR_SVM_C,
    HR_SVM_KERNEL,
    HR_SVM_GAMMA,
    HR_SVM_DEGREE,
    HR_SVM_COEF0,
    HR_SVM_CLASS_WEIGHT,
    HR_SVM_TOL,
    HR_SVM_MAX_ITER,
    HR_SVM_SHRINKING,
    HR_SVM_CACHE_SIZE,
    HR_SVM_SEED,
    HR_SVM_DECISION_SHAPE,
    HR_SVM_BREAK_TIES,
    HR_SVM_N_OPTIONS
};
enum { HR_GAMMA_SCALE, HR_GAMMA_AUTO };
enum { HR_WEIGHTS_NONE, HR_WEIGHTS_BALANCED };
enum { HR_SHAPE_OVR, HR_SHAPE_OVO };

/* Between a kernel and its name in options and models. False for an unknown name. */
const char *hr_kernel_name(hr_kernel_kind kind);
bool hr_kernel_from_name(const char *name, hr_kernel_kind *kind);

/* Turns a back end's bare HR_ERR_NUMERIC into its cause; any other status passes through. */
hr_status hr_svm_explain(hr_context *ctx, const hr_data *data, hr_kernel kernel, hr_status status);

hr_status hr_svm_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays);

/* The predictor is an hr_svm_machine. */
hr_status hr_svm_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_cols, int64_t n_classes,
                      void **predictor);
void hr_svm_close(void *predictor);
int64_t hr_svm_n_decisions(const void *predictor, const hr_options *options);
hr_status hr_svm_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction);
hr_status hr_svm_derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays);
