/* What every learner of trees needs from a back end: its answers. Valid as C17 and as CUDA. */
#pragma once

#include "data/matrix.h"
#include "tree/shap_walk.h"

typedef enum hr_tree_output {
    /* hr_ensemble_width() doubles a row: sums that start at 0 and take hr_leaf_add() of each tree
     * in order, each then divided by the ensemble's divisor. */
    HR_TREE_MEANS,
    HR_TREE_CLASSES, /* n_outputs doubles a row: hr_likeliest_class() of those. */
    HR_TREE_LEAVES   /* n_trees int64_t a row: the node that it ends in. */
} hr_tree_output;

typedef struct hr_tree_query {
    const hr_ensemble *trees; /* In host memory, and checked. */
    uint64_t identity;        /* Differs between ensembles, so a worker may keep a copy of one. */

    /* Any layout, with at least one row. CSR may be narrower or wider than the ensemble, and has
     * zeros where it has no entry. If hr_matrix_is_sparse(), only the CPU is asked, and must not
     * use memory or time in line with the width. */
    const hr_matrix *matrix;
    hr_tree_output output;
    void *out; /* Row-major; on the matrix's GPU or on the host. */
} hr_tree_query;

typedef struct hr_shap_query {
    const hr_shap_plan *plan; /* In host memory, with at least one pass. */
    const hr_ensemble *trees; /* That it restates some of. */
    const hr_matrix *matrix;  /* As above, but however sparse, and with no infinite value. */
    hr_shap_sum *sums;        /* On the host, one row after another. */
} hr_shap_query;

typedef struct hr_tree_backend {
    /* Gives the same bits on every back end. Returns HR_ERR_NUMERIC, with no message, if any value
     * of the matrix is infinite as a float. Reports progress, and can be interrupted. */
    hr_status (*predict)(const hr_worker *worker, const hr_tree_query *query);

    /* Takes every row through every pass with hr_shap_walk(), which adds to the sums. Reports
     * progress, and can be interrupted. */
    hr_status (*shap)(const hr_worker *worker, const hr_shap_query *query);
} hr_tree_backend;

/* Supplied by src/backend/cpu: HR_TREE_MEANS for one row, without allocating or locking. Its
 * numbers are not infinite as floats, and its categories are codes or NaN. A walker is one
 * allocation, and serves one thread at a time. */
typedef struct hr_tree_walker hr_tree_walker;
hr_status hr_cpu_tree_walker_new(hr_context *ctx, const hr_ensemble *trees, void **walker);
void hr_cpu_tree_row(const hr_tree_walker *walker, const double *row, double *means);

/* Whether rows of `n_cols` columns are too empty for a back end to keep something for every cell.
 * Other CSR has at most 16 cells an entry, so a rank for each is in line with its own size. */
static inline bool hr_matrix_is_sparse(const hr_matrix *m, int64_t n_cols) {
    enum { CELLS_PER_ENTRY = 16 };
    if (m->layout != HR_CSR) return false;
    int64_t n_entries = 0;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        n_entries += span.last - span.first;
    }
    return hr_product(m->n_rows, n_cols) / CELLS_PER_ENTRY > n_entries;
}
