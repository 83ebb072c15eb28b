/* The structure of CSR arrays that come from outside. */
#pragma once

#include "data/matrix.h"

/* HR_ERR_DATA unless rows follow one another and every index is a column. `sorted` tells whether
 * the indices of each row rise strictly, as an hr_matrix promises. */
hr_status hr_csr_check(hr_context *ctx, const hr_matrix *m, bool *sorted);

/* Points a checked matrix at sorted copies of its entries, which the caller frees, also on
 * failure. An index that a row repeats is HR_ERR_DATA. */
hr_status hr_csr_sort(hr_context *ctx, hr_matrix *m, void **values, void **indices);
