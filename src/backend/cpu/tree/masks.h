/* Categorical splits without a search. In a block of rows, a low category becomes a NaN that has
 * its number as payload, and each split gets a mask with the side of every payload. So such
 * categories take the way of missing numbers, and a step needs no branch on the kind of column. */
#pragma once

#include <string.h>

#include "tree/tree.h"

/* Recodes rows of `trees->n_cols` values. Higher categories stay as they are. */
void hr_masks_recode(const hr_ensemble *trees, float *values, int64_t n_rows);

/* Stores a mask for each split of a tree. */
void hr_masks_make(const hr_ensemble *trees, int64_t tree, uint64_t *masks);

/* The side of a recoded value, if it is a NaN. */
static inline uint32_t hr_mask_side(uint64_t mask, float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return mask >> bits % 64 & 1U;
}
