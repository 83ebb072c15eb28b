/* What kernel SVMs need from a back end. Valid as C17 and as CUDA.
 *
 * Both operations return HR_ERR_NUMERIC, with no message, if a row's squared norm or a result is
 * not a finite float. The learner then finds the cause, so clean data is never scanned for it.
 * No result may depend on the number of threads, on timing or on the memory allowed. */
#pragma once

#include "data/matrix.h"
#include "svm/dual.h"
#include "svm/kernel.h"
#include "svm/vote.h"

/* A source of kernel values: K of the rows of `matrix` less `shift`, narrowed to float. Sources
 * that point to the same matrix and shift share one prepared copy of the rows. */
typedef struct hr_svm_source {
    const hr_matrix *matrix; /* Fewer than 2^31 rows. */
    const double *shift;     /* One for each column, in host memory. */
    hr_kernel kernel;
} hr_svm_source;

/* Variables [first, first + n) of its batch; there may be none. */
typedef struct hr_dual_problem {
    int64_t first, n;
    int64_t source;
} hr_dual_problem;

/* Independent problems of the form in svm/dual.h: class pairs, folds, values of C or gamma.
 * Problems lie one after another in the arrays of variables, which are in host memory. */
typedef struct hr_dual_batch {
    const hr_svm_source *sources;
    int64_t n_sources;

    const hr_dual_problem *problems;
    hr_dual_state *states; /* On entry, all zero but for the limits. */
    int64_t n_problems;

    const int32_t *row;  /* Each variable's row in its source. Rows may repeat. */
    const double *bound; /* Never 0. */
    double *beta, *f;    /* A feasible start with its gradient; on return, the solution with its. */
    int64_t n_variables;

    double deadline; /* On hr_now()'s clock. */
    bool shrinking;
    int64_t cache_bytes; /* For kernel rows, for each CPU thread. */
} hr_dual_batch;

/* A trained classifier, laid out as svm/vote.h describes. */
typedef struct hr_svm_machine {
    hr_svm_source vectors; /* The support vectors, grouped by class, in host memory. */
    int64_t n_classes;
    const int64_t *class_starts; /* n_classes + 1 positions among the vectors. */
    const double *coef;          /* (n_classes - 1) x vectors, row-major. */
    const double *intercept;

    /* Where the CPU keeps its layout of the above between calls: NULL, or one allocation that the
     * model frees. Threads share it, so it is published with an atomic compare-and-swap. */
    void **cpu_layout;
} hr_svm_machine;

typedef struct hr_svm_query {
    const hr_matrix *matrix; /* Read with the width and shift of the support vectors. */
    const double *scale;     /* For each row its hr_ballot scale, or NULL for 1. Host memory. */
    hr_vote_output output;
    double *out; /* rows x hr_vote_width(); on the matrix's GPU or on the host. */
} hr_svm_query;

typedef struct hr_svm_backend {
    /* Runs rounds until hr_dual_judge() has ended every problem, given the gap over all of its
     * variables. Past the deadline it leaves problems HR_DUAL_RUNNING, with f and the gap up to
     * date, once each has had a round. Reports progress, and can be interrupted. */
    hr_status (*solve)(const hr_worker *worker, hr_dual_batch *batch);

    /* A row's result does not depend on the other rows of the query. */
    hr_status (*predict)(const hr_worker *worker, const hr_svm_machine *machine,
                         const hr_svm_query *query);
} hr_svm_backend;
