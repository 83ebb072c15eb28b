/* One combination of formulation, kernel and storage as a test of its own, named for it. */
#pragma once

#include "support/harness.h"
#include "support/svm_oracle.h"

/* Zeros and NULLs take the defaults. */
typedef struct svm_case {
    const char *type, *kernel;
    const char *layout;   /* For wide CSR rows, the option; NULL for dense ones. */
    int64_t n_rows;       /* 150 */
    int64_t n_classes;    /* 3 */
    bool weighted;        /* Whole row weights, from 0 to 3. */
    const char *settings; /* Further options. */
} svm_case;

extern const char *const SVM_TYPES[5];
extern const char *const SVM_KERNELS[8];

/* A case with its data: the `*state` of its test. */
typedef struct svm_trial {
    svm_case spec;
    hr_context *ctx;
    const char *settings;
    sample rows, query; /* As the learner gets them: kernel values, if those are precomputed. */
    const hr_data *data, *query_data;
    sample gram, query_gram;
} svm_trial;

/* Adds a test named as "claim/nu-svr/rbf/dense/150x3/weighted/precision=double". */
#define ADD_CASE(claim, ...) add_case(#claim, claim, (svm_case){__VA_ARGS__})
void add_case(const char *claim, CMUnitTestFunction test, svm_case spec);

/* What main() returns, in the manner of RUN_DEVICE_TESTS. */
#define RUN_DEVICE_TESTS_OF_CASES() (require_device(), run_cases())
int run_cases(void);

/* Trains with the trial's settings and `more`, and gives the model as it comes back from a file. */
const hr_model *trial_fit(const svm_trial *trial, const char *more);
oracle_svm trial_oracle(const svm_trial *trial, const hr_model *model);

/* The decision values of a model's pairs for the trial's query, in LIBSVM's signs. */
double *trial_pair_values(const svm_trial *trial, const hr_model *model);
