/* What kernel SVMs need from a back end. Valid as C17 and as CUDA.
 *
 * Both operations return HR_ERR_NUMERIC, with no message, if a row's squared norm or a result is
 * not finite, or a chi-square kernel meets a negative value. The learner then finds the cause, so
 * clean data is never scanned for it. No result may depend on the number of threads, on timing or
 * on the memory allowed. */
#pragma once

#include "data/matrix.h"
#include "data/sparse.h"
#include "svm/dual.h"
#include "svm/kernel.h"
#include "svm/vote.h"

/* A source of kernel values. Its rows have a dense part, `matrix` less `shift`, and may have a
 * sparse part in other columns; the product of two rows is the sum of their parts' products.
 * Sources with the same pointers and precision share one prepared copy of the rows.
 *
 * A precomputed kernel has no sparse part and no shift (zeros), and K(i, j) is matrix[i][j]. */
typedef struct hr_svm_source {
    const hr_matrix *matrix; /* Fewer than 2^31 rows; no columns if all are sparse. */
    const double *shift;     /* One for each of its columns, in host memory. */
    const hr_sparse *sparse; /* NULL, or in host memory, with values of the source's precision. */
    hr_kernel kernel;
    bool wide; /* Whether values, steps and sums are all doubles; otherwise values are floats. */
} hr_svm_source;

/* Variables [first, first + n) of its batch; there may be none, and are fewer than 2^31. */
typedef struct hr_dual_problem {
    int64_t first, n;
    int64_t source;
} hr_dual_problem;

/* How large a fit is. A back end tunes its rounds by this and not by the batch, so that the way in
 * which a fit is cut into batches leaves no trace in the result. */
typedef struct hr_dual_scale {
    int64_t n_problems, n_variables;
    int64_t largest; /* The most variables in one problem. */
} hr_dual_scale;

/* Where a back end leaves what it made of the sources of a batch, for later batches whose sources
 * have the same rows and product. Results may then depend on memory, within the tolerance. */
typedef struct hr_shelf {
    double n_batches; /* About how many will use it. */

    /* Both start as NULL. Once they are set, also by a call that fails, the learner must call this.
     */
    void *contents;
    void (*clear)(const hr_worker *worker, void *contents);
} hr_shelf;

/* Independent problems of the form in svm/dual.h: class pairs, folds, values of C or gamma.
 * Problems lie one after another in the arrays of variables, which are in host memory. */
typedef struct hr_dual_batch {
    const hr_svm_source *sources; /* All of one precision. */
    int64_t n_sources;

    const hr_dual_problem *problems;
    hr_dual_state *states; /* On entry, all zero but for the limits. */
    int64_t n_problems;

    const int32_t *row;  /* Each variable's row in its source. Rows may repeat. */
    const double *bound; /* 0 for a row that only wants its f, such as a held-out one. */
    double *beta;        /* A feasible start; on return, the solution. */
    double *f;           /* The linear term; on return, the gradient. */
    int64_t n_variables;
    bool warm; /* Whether f is the gradient already on entry. */

    /* The nu forms fix the sum of beta within each sign of `bound`. Steps then pair variables of
     * one sign, and the gap is the larger of the two signs' own. */
    bool by_sign;

    /* NULL, or room for the squared norm of each row of the first source, as its kernel values were
     * computed from. Only for floats, not for a precomputed kernel, and not from a full shelf. */
    float *norms;

    hr_shelf *shelf; /* Or NULL. */
    hr_dual_scale scale;
    double deadline; /* On hr_now()'s clock. */
    bool shrinking;
    int64_t cache_bytes; /* For kernel rows, for each CPU thread. */
} hr_dual_batch;

/* A trained model, laid out as svm/vote.h describes. One that has no classes (regression,
 * one-class) counts as two, the second without vectors. */
typedef struct hr_svm_machine {
    hr_svm_source vectors; /* The support vectors, grouped by class, in host memory. */
    int64_t n_classes;
    const int64_t *class_starts; /* n_classes + 1 positions among the vectors. */
    const double *coef;          /* (n_classes - 1) x vectors, row-major. */
    const double *intercept;
    const double *calibration; /* For hr_ballot. */
    int64_t n_calibration;
    const int64_t *class_order; /* For hr_ballot. */

    /* For a precomputed kernel, the column of a query that holds each vector's kernel value. The
     * vectors' matrix then has only its shape: vectors x training rows. */
    const int64_t *columns;

    /* Where the CPU keeps its layout of the above between calls: NULL, or one allocation that the
     * model frees. Threads share it, so it is published with an atomic compare-and-swap. */
    void **cpu_layout;
} hr_svm_machine;

/* Rows to predict, in the columns and parts of the support vectors. */
typedef struct hr_svm_query {
    const hr_matrix *matrix; /* Read with the width and shift of the vectors' dense part. */
    const hr_sparse *sparse; /* If the vectors have a sparse part, and in its layout. */
    /* NULL, or for each row what columns that no vector has add to its squared norm. On the host.
     */
    const double *extra;
    hr_vote_output output;
    double *out; /* rows x hr_vote_width(); on the matrix's GPU or on the host. */
} hr_svm_query;

/* A query among the rows on a shelf, of a machine whose vectors are among them too. */
typedef struct hr_shelf_query {
    const hr_shelf *shelf;
    const int32_t *vectors, *rows;
    int64_t n_rows;
    hr_vote_output output;
    double *out;
} hr_shelf_query;

/* What `layout` "auto" goes by for sparse input: shares of the values that are not zero. */
typedef struct hr_svm_layout_rule {
    double dense_above;      /* Over the columns in use: from here on, all are made dense. */
    double frequent_above;   /* Otherwise a column this full joins the dense part; above 1 for none,
                              * and then the back end never gets rows that have both parts. */
    hr_sparse_layout layout; /* For the rest, unless padding would pass half of the entries. */
    int64_t widest;          /* With more columns in use, frequent_above replaces dense_above. */
} hr_svm_layout_rule;

typedef struct hr_svm_backend {
    /* Runs rounds until hr_dual_judge() has ended every problem, given the gap over all of its
     * variables. Past the deadline it leaves problems HR_DUAL_RUNNING, with f and the gap up to
     * date, once each has had a round. Reports progress, and can be interrupted. */
    hr_status (*solve)(const hr_worker *worker, hr_dual_batch *batch);

    /* A row's result does not depend on the other rows of the query. */
    hr_status (*predict)(const hr_worker *worker, const hr_svm_machine *machine,
                         const hr_svm_query *query);

    /* The same without bringing any row again. It reads only the kernel of `machine->vectors`.
     * NULL where a shelf holds the values of particular kernels: it then serves only batches with
     * the sources of the first, and no other rows than those in its problems. */
    hr_status (*predict_shelved)(const hr_worker *worker, const hr_svm_machine *machine,
                                 const hr_shelf_query *query);

    /* A batch with fewer leaves it idle, so that problems are better solved side by side than one
     * from the solution of another. */
    int64_t busy_variables;
    hr_svm_layout_rule layout_rule;
} hr_svm_backend;

/* Supplied by src/backend/cpu: the sums of svm/vote.h for one dense row, without allocating or
 * locking. The machine is over the vectors as a model stores them. False if a chi-square kernel
 * meets a negative value. */
bool hr_cpu_svm_row(const hr_svm_machine *machine, const double *row, double *sums);
