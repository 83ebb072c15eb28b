/* Finding the columns that a matrix uses. */
#include "data/column_table.h"

#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/order.h"
#include "data/entries.h"

/* Up to this width, a cell for every column takes no more memory than hashing would. */
enum { COLUMNS_PER_ENTRY = 4, FREE_COLUMNS = 1024 };

static hr_status allocate(hr_context *ctx, int64_t n_cols, int64_t n_entries,
                          hr_column_table *table) {
    table->n_cells = n_cols;
    if ((n_cols - FREE_COLUMNS) / COLUMNS_PER_ENTRY > n_entries) {
        table->n_cells = 2;
        while (table->n_cells <= n_entries + n_entries / 4) table->n_cells *= 2;
        HR_CHECK(HR_ALLOC_ZERO(ctx, &table->keys, table->n_cells));
    }
    return HR_ALLOC_ZERO(ctx, &table->cells, table->n_cells);
}

/* Finds or takes a column's cell in a hashed table, while other threads do the same. */
static int64_t claim(const hr_column_table *table, int64_t column) {
    for (int64_t at = hr_column_hash(table, column);; at = (at + 1) & (table->n_cells - 1)) {
        int64_t key = __atomic_load_n(&table->keys[at], __ATOMIC_RELAXED);
        if (key == 0 && __atomic_compare_exchange_n(&table->keys[at], &key, column + 1, false,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return at;
        if (key == column + 1) return at;
    }
}

/* Marks the columns of a row's non-zeros, and counts those. */
static int64_t mark_row(hr_column_table table, const hr_matrix *m, int64_t row) {
    const hr_span span = hr_row_entries(m, row);
    int64_t n_nonzeros = 0;
    for (int64_t e = span.first; e < span.last; e++) {
        const hr_entry entry = hr_entry_at(m, row, e);
        if (entry.value == 0.0) continue;
        int32_t *cell = &table.cells[table.keys ? claim(&table, entry.column) : entry.column];
        /* Reading first lets every core keep the cells of frequent columns in its cache. */
        if (!__atomic_load_n(cell, __ATOMIC_RELAXED)) __atomic_store_n(cell, 1, __ATOMIC_RELAXED);
        n_nonzeros++;
    }
    return n_nonzeros;
}

static hr_status list_marked(hr_context *ctx, const hr_column_table *table, hr_used_columns *used) {
    int64_t n = 0;
    for (int64_t at = 0; at < table->n_cells; at++) n += table->cells[at];
    HR_CHECK(HR_ALLOC(ctx, &used->columns, n + 1));
    /* Writing every cell's column and keeping only the marked has no branch to mispredict. */
    for (int64_t at = 0, kept = 0; at < table->n_cells; kept += table->cells[at++])
        used->columns[kept] = table->keys ? table->keys[at] - 1 : at;
    if (table->keys) qsort(used->columns, n, sizeof *used->columns, hr_by_int64);
    used->n = n;
    return HR_OK;
}

hr_status hr_column_table_find(hr_context *ctx, const hr_matrix *m, hr_column_table *table,
                               hr_used_columns *used) {
    const int64_t n_entries = hr_count_entries(m, (hr_span){0, m->n_rows});
    HR_CHECK(allocate(ctx, m->n_cols, n_entries, table));
    int64_t n_nonzeros = 0;
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_entries)) schedule(dynamic, 256)         \
    reduction(+ : n_nonzeros)
    for (int64_t row = 0; row < m->n_rows; row++) n_nonzeros += mark_row(*table, m, row);
    used->n_nonzeros = n_nonzeros;
    return list_marked(ctx, table, used);
}

void hr_column_table_clear(hr_context *ctx, hr_column_table *table) {
    hr_free(ctx, table->cells);
    hr_free(ctx, table->keys);
    *table = (hr_column_table){0};
}
