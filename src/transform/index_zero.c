/* Index 0 in text, for an open-ended model whose columns count from 1. */
#include "transform/index_zero.h"

#include "core/memory.h"
#include "data/entries.h"

hr_status hr_index_zero_move(hr_context *ctx, int64_t n_known_cols, hr_data *data,
                             void *copies[HR_DATA_MAX_OWNED]) {
    hr_matrix *m = &data->matrix;
    if (!data->text_columns.base_guessed || m->index_base != 0) return HR_OK;
    const int64_t n_entries = hr_count_entries(m, (hr_span){0, m->n_rows});
    HR_CHECK(hr_alloc(ctx, n_entries, hr_dtype_size(m->dtype), false, &copies[0]));
    HR_CHECK(hr_alloc(ctx, n_entries, sizeof(int64_t), false, &copies[1]));
    HR_CHECK(hr_alloc(ctx, m->n_rows + 1, sizeof(int64_t), true, &copies[2]));
    void *values = copies[0];
    int64_t *indices = copies[1];
    int64_t *starts = copies[2];

    const int64_t spare = hr_min(hr_max(n_known_cols, m->n_cols), INT64_MAX - 1) + 1;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        int64_t next = starts[row];
        starts[row + 1] = next + span.last - span.first;
        for (int64_t e = span.first; e < span.last; e++) {
            const hr_entry entry = hr_entry_at(m, row, e);
            const int64_t at = entry.column == 0 ? starts[row + 1] - 1 : next++;
            indices[at] = entry.column == 0 ? spare : entry.column;
            hr_set_real(values, m->dtype, at, entry.value);
        }
    }
    m->values = values;
    m->indices = indices;
    m->row_starts = starts;
    m->index_dtype = m->start_dtype = HR_I64;
    m->rows = NULL;
    m->n_cols = spare;
    m->index_base = 1;
    return HR_OK;
}
