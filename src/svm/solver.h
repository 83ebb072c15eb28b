/* Solving the batches of one fit on a worker: in float while that is safe, then in double. */
#pragma once

#include "svm/audit.h"
#include "svm/encode.h"

typedef struct hr_svm_solver {
    /* For the caller to set. */
    hr_worker worker;
    const hr_options *options;
    const hr_form *form;
    const hr_matrix *matrix;
    hr_dual_scale scale;
    hr_encoding_request request; /* It may turn wide, and then stays so. */

    hr_encoding *encoding;
    hr_audit audit;
} hr_svm_solver;

/* What training starts with. */
hr_encoding_request hr_svm_first_request(const hr_options *options, hr_kernel kernel);

/* Encodes the rows. The caller stops the solver, also on failure, and may then start it again. */
hr_status hr_svm_solver_start(hr_svm_solver *solver);
void hr_svm_solver_stop(hr_context *ctx, hr_svm_solver *solver);

/* Solves a batch whose variables are set. It is the part [from, to] of the fit's progress. */
hr_status hr_svm_solver_run(hr_svm_solver *solver, hr_dual_batch *batch, double from, double to);

/* Runs only the first stage, on a batch with its own sources: the solver's with other kernels. */
hr_status hr_svm_solver_try(const hr_svm_solver *solver, hr_dual_batch *batch);

/* Whether that was enough for some of its problems, which are of this form and kernel. */
hr_status hr_svm_solver_vouch(const hr_svm_solver *solver, const hr_form *form, hr_kernel kernel,
                              const hr_dual_batch *batch, bool *is_solved);
