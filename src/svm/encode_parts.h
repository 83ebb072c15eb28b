/* Rows of a host matrix, divided into their parts as a plan says. */
#pragma once

#include "svm/encode_plan.h"

typedef struct hr_row_parts {
    hr_matrix matrix; /* The dense part as back ends read it: a view of `dense`, or no columns. */
    hr_sparse dense;  /* In CSR, of the input's type, and not shifted. */
    hr_sparse sparse; /* All zeros if the plan has no such part. */
} hr_row_parts;

/* Divides rows [first, last). The sparse part gets `layout` or, if that is "auto", the one that
 * the plan's rule prefers. `extra` is NULL, or gets what hr_svm_query's holds. Returns
 * HR_ERR_NUMERIC for a value that the kernel cannot take. The caller clears, also on failure. */
hr_status hr_row_parts_make(hr_context *ctx, const hr_column_plan *plan, hr_svm_layout layout,
                            const hr_matrix *m, hr_span rows, hr_row_parts *parts, double *extra);
void hr_row_parts_clear(hr_context *ctx, hr_row_parts *parts);

/* Whether a kernel can take a value. */
static inline bool hr_kernel_takes(hr_kernel_kind kind, double value) {
    return isfinite(value) && (value >= 0.0 || !hr_kernel_is_chi2(kind));
}

/* What a value adds to its row's product with itself. */
static inline double hr_kernel_norm_term(hr_kernel_kind kind, double value) {
    return hr_kernel_is_chi2(kind) ? value / 2.0 : value * value;
}
