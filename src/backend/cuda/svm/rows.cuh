/* The rows of a source or a query, in device memory. */
#pragma once

#include "backend/cuda/svm/points.cuh"

enum { HR_PLAIN_ALIGN = 16 };

struct hr_rows {
    int n_rows;
    bool wide, chi2; /* What their product is: see svm/kernel.h. */
    bool precomputed;

    /* The dense part, if there is one: `points` for the dot product in float, otherwise `plain`. */
    hr_points points;
    void *plain;
    int64_t pitch; /* Of `plain`: a multiple of HR_PLAIN_ALIGN. */

    hr_sparse sparse;     /* Its `starts` is null if there is none. */
    int64_t first_sparse; /* Its row that is row 0 here. */

    void *norms; /* Squared, over both parts: floats or doubles. */
};

static inline int64_t hr_real_bytes(bool wide) { return wide ? sizeof(double) : sizeof(float); }

/* Whether tile.cuh can make the kernel values in registers. Otherwise products are stored. */
static inline bool hr_rows_are_fused(const hr_rows &rows) {
    return rows.points.hi && !rows.sparse.starts;
}

/* Copies a sparse part, if there is one, to the device. */
hr_status hr_sparse_upload(hr_job *job, const hr_sparse *host, hr_sparse *device);

struct hr_rows_request {
    const hr_svm_source *like; /* Gives the kernel, the precision and the dense part's columns. */
    const hr_matrix *matrix;
    hr_sparse sparse;      /* On the device. */
    const double *extra;   /* As in hr_svm_query. */
    int64_t first, n_rows; /* Of those three; at least one. */
};

/* The work is done when this returns. HR_ERR_NUMERIC if a squared norm is not finite. */
hr_status hr_rows_new(hr_job *job, const hr_rows_request &request, hr_rows *rows);

/* The same for all rows of a source. */
hr_status hr_rows_of_source(hr_job *job, const hr_svm_source *source, hr_rows *rows);

/* The most device bytes that a row takes, beside its sparse part. */
int64_t hr_row_bytes(const hr_svm_source *like);
