/* Copying chosen rows of a matrix, wherever it is, to the host. */
#pragma once

#include "data/matrix.h"

/* Writes the rows row-major to `out`, as values of the matrix's own type. */
hr_status hr_matrix_take(hr_context *ctx, const hr_matrix *m, const int64_t *rows, int64_t n_rows,
                         void *out);

/* Makes `copy` a dense host matrix of all the rows. The caller frees its values, also on failure.
 */
hr_status hr_matrix_to_host(hr_context *ctx, const hr_matrix *m, hr_matrix *copy);

/* For a CSR matrix: counts the entries of the rows, and writes them with indices from 0. */
int64_t hr_csr_count(const hr_matrix *m, const int64_t *rows, int64_t n_rows);
void hr_csr_take(const hr_matrix *m, const int64_t *rows, int64_t n_rows, void *values,
                 int64_t *indices, int64_t *row_starts);
