/* Sizing and allocating sparse rows. */
#include "data/sparse_build.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

const char *hr_sparse_layout_name(hr_sparse_layout layout) {
    static const char *const names[] = {"csr", "ellpack-r", "ertilp", "sertilp"};
    return names[layout];
}

int64_t hr_sparse_count_slots(hr_sparse_layout layout, const int32_t *lengths, int64_t n_rows) {
    return hr_sparse_lay_out(layout, lengths, n_rows, NULL);
}

int64_t hr_sparse_bytes(const hr_sparse *m) {
    const int64_t slot_bytes = (int64_t)sizeof *m->columns + hr_dtype_size(m->dtype);
    const int64_t index_bytes = hr_sparse_n_starts(m) * (int64_t)sizeof *m->starts +
                                m->n_rows * (int64_t)sizeof *m->lengths;
    return hr_min(hr_product(m->n_slots, slot_bytes), INT64_MAX - index_bytes) + index_bytes;
}

static void zero_slots(hr_context *ctx, const hr_sparse *m) {
    enum { BLOCK = 1 << 16 };
    const int64_t size = hr_dtype_size(m->dtype);
#pragma omp parallel for num_threads(hr_threads_for(ctx, m->n_slots))
    for (int64_t first = 0; first < m->n_slots; first += BLOCK) {
        const int64_t n = hr_min(BLOCK, m->n_slots - first);
        memset(m->columns + first, 0, n * sizeof *m->columns);
        memset((char *)m->values + first * size, 0, n * size);
    }
}

static hr_status explain_size(hr_context *ctx, const hr_sparse *m) {
    const bool unsliced = m->layout == HR_SPARSE_ELLPACK_R || m->layout == HR_SPARSE_ERTILP;
    return hr_fail(ctx, HR_ERR_MEMORY, "the rows need %" PRId64 " bytes in layout %s%s: %s",
                   hr_sparse_bytes(m), hr_sparse_layout_name(m->layout),
                   unsliced ? ", which pads every row to the longest (sertilp and csr do not)" : "",
                   hr_context_message(ctx));
}

hr_status hr_sparse_allocate(hr_context *ctx, hr_sparse *m) {
    const int64_t n_starts = hr_sparse_n_starts(m);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &m->starts, n_starts));
    m->n_slots = hr_sparse_lay_out(m->layout, m->lengths, m->n_rows, m->starts);
    m->starts[n_starts - 1] = m->n_slots;
    if (HR_ALLOC(ctx, &m->columns, m->n_slots) != HR_OK ||
        hr_alloc(ctx, m->n_slots, hr_dtype_size(m->dtype), false, &m->values) != HR_OK)
        return explain_size(ctx, m);
    if (m->layout != HR_SPARSE_CSR) zero_slots(ctx, m);
    return HR_OK;
}

void hr_sparse_clear(hr_context *ctx, hr_sparse *m) {
    hr_free(ctx, m->starts);
    hr_free(ctx, m->lengths);
    hr_free(ctx, m->columns);
    hr_free(ctx, m->values);
    *m = (hr_sparse){0};
}

hr_matrix hr_sparse_as_matrix(const hr_sparse *m) {
    return (hr_matrix){.n_rows = m->n_rows,
                       .n_cols = m->n_cols,
                       .layout = HR_CSR,
                       .dtype = m->dtype,
                       .values = m->values,
                       .row_starts = m->starts,
                       .indices = m->columns,
                       .start_dtype = HR_I64,
                       .index_dtype = HR_I32,
                       .gpu = HR_ON_HOST};
}
