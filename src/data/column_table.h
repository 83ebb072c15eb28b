/* A number for each column in use, in memory that follows a matrix's entries and not its width. */
#pragma once

#include "data/matrix.h"

typedef struct hr_column_table {
    int64_t n_cells;
    int32_t *cells; /* 0 for a column that is not in use. */
    /* NULL if cell c is column c's. Otherwise the table is hashed, with linear probing, and these
     * are the cells' columns plus one, or 0. */
    int64_t *keys;
} hr_column_table;

/* The columns in which a host matrix has a value other than zero. */
typedef struct hr_used_columns {
    int64_t n, n_nonzeros;
    int64_t *columns; /* Rising. */
} hr_used_columns;

/* Lists the columns in use, and makes a table that holds 1 for each. The caller clears the table
 * and frees the list, also on failure. */
hr_status hr_column_table_find(hr_context *ctx, const hr_matrix *m, hr_column_table *table,
                               hr_used_columns *used);
void hr_column_table_clear(hr_context *ctx, hr_column_table *table);

/* Where probing starts: Fibonacci hashing, into a power of two of cells. */
static inline int64_t hr_column_hash(const hr_column_table *table, int64_t column) {
    const uint64_t mixed = (uint64_t)column * UINT64_C(0x9E3779B97F4A7C15);
    return (int64_t)(mixed >> (64 - __builtin_ctzll((uint64_t)table->n_cells)));
}

/* The cell of a column in use. In a hashed table, any other column gets an empty one. */
static inline int32_t *hr_column_cell(const hr_column_table *table, int64_t column) {
    if (!table->keys) return &table->cells[column];
    int64_t at = hr_column_hash(table, column);
    while (table->keys[at] != 0 && table->keys[at] != column + 1)
        at = (at + 1) & (table->n_cells - 1);
    return &table->cells[at];
}

/* The number of any column, even one past the matrix's width. */
static inline int32_t hr_column_number(const hr_column_table *table, int64_t column) {
    return table->keys || column < table->n_cells ? *hr_column_cell(table, column) : 0;
}
