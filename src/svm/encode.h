/* From a user's matrix to the rows of svm/backend.h: which columns are dense and which sparse,
 * numbered without gaps, and where the origin lies. */
#pragma once

#include "svm/backend.h"

/* In the order of the words of the `layout` option. */
typedef enum hr_svm_layout {
    HR_LAYOUT_AUTO,
    HR_LAYOUT_DENSE,
    HR_LAYOUT_CSR,
    HR_LAYOUT_ELLPACK_R,
    HR_LAYOUT_ERTILP,
    HR_LAYOUT_SERTILP
} hr_svm_layout;

typedef struct hr_encoding_request {
    hr_kernel kernel;
    bool wide;
    hr_svm_layout layout;
    hr_svm_layout_rule rule; /* Of the back end that will read the rows. */
} hr_encoding_request;

/* Training rows or support vectors. It borrows their matrix, and threads may share it. */
typedef struct hr_encoding hr_encoding;

/* HR_ERR_NUMERIC, with no message, is as in svm/backend.h. An encoding may outlive the call that
 * made it, and is then freed with a NULL context. The matrix of a precomputed kernel is never
 * read, so that of its vectors needs only a shape and `gpu`. */
hr_status hr_encoding_new(hr_context *ctx, const hr_matrix *matrix, hr_encoding_request request,
                          hr_encoding **encoding);
void hr_encoding_free(hr_context *ctx, hr_encoding *encoding);

const hr_svm_source *hr_encoding_source(const hr_encoding *encoding);

/* What was chosen ("dense", "csr", "dense+sertilp" ...), and the bytes that the rows take so. */
const char *hr_encoding_name(const hr_encoding *encoding);
int64_t hr_encoding_bytes(const hr_encoding *encoding);

/* Predicts the rows of `matrix`, which may be in any layout and, if CSR, of any width, a bounded
 * batch at a time. `machine->vectors` is the source of `vectors`.
 *
 * Rows on a GPU must have the width of the vectors' matrix, and need nothing more of the caller:
 * whatever the layout of `vectors`, they meet a dense copy in its own columns, made for the
 * call. */
hr_status hr_encoding_predict(const hr_worker *worker, const hr_encoding *vectors,
                              const hr_svm_machine *machine, const hr_matrix *matrix,
                              hr_vote_output output, double *out);
