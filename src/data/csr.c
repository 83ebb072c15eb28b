/* The structure of CSR arrays that come from outside. */
#include "data/csr.h"

#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/order.h"

hr_status hr_csr_check(hr_context *ctx, const hr_matrix *m, bool *sorted) {
    const int64_t n_entries = hr_index_at(m->row_starts, m->start_dtype, m->n_rows);
    *sorted = true;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        if (span.first < 0 || span.first > span.last || span.last > n_entries)
            return hr_fail(ctx, HR_ERR_DATA,
                           "row %" PRId64 " runs from entry %" PRId64 " to %" PRId64 " of %" PRId64
                           "; CSR row starts must rise from 0",
                           row, span.first, span.last, n_entries);
        int64_t previous = -1;
        for (int64_t e = span.first; e < span.last; e++) {
            const int64_t column = hr_csr_column(m, e);
            if (column < 0 || column >= m->n_cols)
                return hr_fail(ctx, HR_ERR_DATA,
                               "row %" PRId64 " has index %" PRId64 ", outside its %" PRId64
                               " columns",
                               row, column, m->n_cols);
            if (column <= previous) *sorted = false;
            previous = column;
        }
    }
    return HR_OK;
}

typedef struct entry {
    int64_t column; /* First, for hr_by_int64(). */
    double value;
} entry;

static hr_status sort_row(hr_context *ctx, const hr_matrix *m, int64_t row, entry *scratch,
                          void *values, int64_t *indices) {
    const hr_span span = hr_csr_row(m, row);
    const int64_t n = span.last - span.first;
    for (int64_t i = 0, e = span.first; i < n; i++, e++)
        scratch[i] = (entry){hr_csr_column(m, e), hr_real_at(m->values, m->dtype, e)};
    qsort(scratch, n, sizeof *scratch, hr_by_int64);
    for (int64_t i = 0; i < n; i++) {
        if (i > 0 && scratch[i].column == scratch[i - 1].column)
            return hr_fail(ctx, HR_ERR_DATA, "row %" PRId64 ": index %" PRId64 " appears twice",
                           row, scratch[i].column);
        indices[span.first + i] = scratch[i].column;
        hr_set_real(values, m->dtype, span.first + i, scratch[i].value);
    }
    return HR_OK;
}

hr_status hr_csr_sort(hr_context *ctx, hr_matrix *m, void **values, void **indices) {
    const int64_t n_entries = hr_index_at(m->row_starts, m->start_dtype, m->n_rows);
    int64_t longest = 0;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        longest = hr_max(longest, span.last - span.first);
    }
    hr_status status = HR_OK;
    entry *scratch = NULL;
    HR_TRY(HR_ALLOC(ctx, &scratch, longest));
    HR_TRY(hr_alloc(ctx, n_entries, hr_dtype_size(m->dtype), false, values));
    HR_TRY(hr_alloc(ctx, n_entries, sizeof(int64_t), false, indices));
    for (int64_t row = 0; row < m->n_rows; row++)
        HR_TRY(sort_row(ctx, m, row, scratch, *values, *indices));
    m->values = *values;
    m->indices = *indices;
    m->index_dtype = HR_I64;
done:
    hr_free(ctx, scratch);
    return status;
}
