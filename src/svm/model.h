/* A trained kernel SVM: checked views of a model's arrays, and what prediction has made of them. */
#pragma once

#include <stdatomic.h>

#include "svm/encode.h"
#include "svm/svm.h"

/* The support vectors as one back end wants them, in one layout. */
typedef struct hr_svm_prepared {
    hr_encoding_request request;
    hr_encoding *encoding;
    hr_svm_machine machine;
    void *cpu_layout;
    struct hr_svm_prepared *next;
} hr_svm_prepared;

typedef struct hr_svm_model {
    hr_task_kind task;
    bool open_ended;        /* Then the vectors are sparse, or precomputed. */
    hr_matrix vectors;      /* As stored. With a precomputed kernel, only their shape. */
    hr_svm_machine machine; /* Over those, so not for a back end. */
    int64_t *class_starts;
    double *calibration;

    /* A list that only grows, so threads share it without a lock, which a fork could leave held. */
    _Atomic(hr_svm_prepared *) prepared;
} hr_svm_model;

/* Opens all of a model but its vectors and its kernel. The caller closes `*model` if it is set,
 * also on failure. */
hr_status hr_svm_open_duals(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                            hr_svm_model **model);

/* What a back end must work out for a prediction. */
hr_status hr_svm_choose_output(hr_context *ctx, const hr_svm_model *model,
                               const hr_options *options, hr_wanted wanted, hr_vote_output *output);

/* Finds or makes the vectors for a request, whose kernel and precision are the model's own. */
hr_status hr_svm_prepare(hr_context *ctx, const hr_svm_model *model, hr_encoding_request request,
                         const hr_svm_prepared **prepared);

/* Frees a whole list. The context is NULL after the call that made it. */
void hr_svm_prepared_free(hr_context *ctx, hr_svm_prepared *list);
