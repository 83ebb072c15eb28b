/* The whole kernel matrix of a source, computed once for all of its problems. Its values have the
 * bits that tiles would compute, and are summed in the same order, so it changes no result. */
#pragma once

#include "backend/cpu/svm/tile.h"
#include "svm/backend.h"

typedef struct hr_shared_table {
    hr_rows rows; /* Stands in for the source's rows, if `memory` is not NULL. */
    char *memory; /* The caller frees it, whatever the outcome. */
    int64_t n_bytes;
} hr_shared_table;

/* Makes the table if that saves time, and takes at most `budget` bytes and no more memory than
 * leaves `reserve`. */
hr_status hr_table_share(hr_context *ctx, const hr_isa *isa, const hr_dual_batch *batch,
                         int64_t source, const hr_rows *rows, int64_t budget, int64_t reserve,
                         hr_shared_table *table);
