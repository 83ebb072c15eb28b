/* At most splits, nearly all rows have a zero and take one side. They do so as a set, in one step,
 * and only the few that may have an entry are looked at. */
#include "backend/cpu/tree/sparse_walk.h"

#include <math.h>
#include <string.h>

#include "data/entries.h"

enum { SLOTS_PER_ENTRY = 4, MOST_SLOTS = 1 << 15 };

/* Some rows, and the node that they have come to. */
typedef struct party {
    uint64_t rows;
    uint32_t node;
    hr_link link;
} party;

int64_t hr_sparse_block_slots(const hr_matrix *m) {
    const int64_t row_entries =
        hr_ceil_div(hr_count_entries(m, (hr_span){0, m->n_rows}), m->n_rows);
    int64_t n_slots = 1;
    while (n_slots < hr_min(MOST_SLOTS, SLOTS_PER_ENTRY * row_entries * HR_SPARSE_BLOCK_ROWS))
        n_slots *= 2;
    return n_slots;
}

bool hr_sparse_block_read(const hr_sparse_block *block) {
    const hr_matrix *m = block->matrix;
    memset(block->slots, 0, block->n_slots * sizeof *block->slots);
    for (int64_t row = block->rows.first; row < block->rows.last; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            if (isinf((float)hr_real_at(m->values, m->dtype, e))) return false;
            block->slots[hr_csr_column(m, e) & (block->n_slots - 1)] |=
                UINT64_C(1) << (row - block->rows.first);
        }
    }
    return true;
}

/* Those of `rows` that do not take the side of zeros. */
static uint64_t find_strays(const hr_sparse_block *block, const hr_ensemble *trees,
                            const int32_t *sets, hr_split split, int zero_side, uint64_t rows) {
    const int32_t column = hr_split_column(split);
    uint64_t strays = 0;
    for (rows &= block->slots[column & (block->n_slots - 1)]; rows; rows &= rows - 1) {
        const int i = __builtin_ctzll(rows);
        const float x = (float)hr_matrix_value(block->matrix, block->rows.first + i, column);
        strays |= (uint64_t)(hr_split_side(split, trees->categorical, sets, x) ^ zero_side) << i;
    }
    return strays;
}

void hr_sparse_block_walk(const hr_sparse_block *block, const hr_ensemble *trees, int64_t tree,
                          bool wants_nodes, hr_walk_end *ends) {
    const hr_split *splits = trees->splits + trees->starts[tree].split;
    const int32_t *sets = trees->categorical ? trees->sets + trees->starts[tree].set_word : NULL;
    party waiting[HR_SPARSE_BLOCK_ROWS]; /* No row is in two of them. */
    waiting[0] =
        (party){UINT64_MAX >> (64 - (block->rows.last - block->rows.first)), 0, trees->roots[tree]};
    for (int n_waiting = 1; n_waiting > 0;) {
        party p = waiting[--n_waiting];
        while (p.link >= 0 && p.rows) {
            const hr_split *split = &splits[p.link];
            const int side = hr_split_side(*split, trees->categorical, sets, 0.0F);
            const uint64_t strays = find_strays(block, trees, sets, *split, side, p.rows);
            if (strays)
                waiting[n_waiting++] =
                    (party){strays, (uint32_t)hr_child_node(p.link, !side), split->child[!side]};
            p = (party){p.rows ^ strays, (uint32_t)hr_child_node(p.link, side), split->child[side]};
        }
        for (; p.rows; p.rows &= p.rows - 1)
            ends[__builtin_ctzll(p.rows)] = hr_end_of(wants_nodes, p.node, p.link);
    }
}
