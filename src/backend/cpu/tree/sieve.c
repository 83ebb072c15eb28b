/* Boosted trees are small and ask the same few questions again and again. So each question is
 * answered once for a block of rows, and a split then costs one selection of bits for all of them.
 *
 * Number a tree's leaves from left to right, and let reached[j] be the rows that end in leaf j or a
 * later one. A split over the leaves [low, high) has the rows of reached[low] that are not in
 * reached[high], so
 *
 *     reached[middle] = goes right ? reached[low] : reached[high],
 *
 * which gives every such set from the root's down. A row in leaf n is in those with j <= n, so bit
 * b of n is the parity of its sets among the j that are multiples of 2^b. */
#include "backend/cpu/tree/sieve.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/specialise.h"
#include "tree/ensemble.h"

/* Vectors that every processor has. */
typedef uint32_t words __attribute__((vector_size(16), may_alias));
typedef float floats __attribute__((vector_size(16), may_alias));

enum {
    LANES = 4,
    VECTOR_ROWS = 32 * LANES,
    N_VECTORS = HR_SIEVE_ROWS / VECTOR_ROWS,
    COLUMN_PITCH = HR_SIEVE_ROWS + 16, /* Or all columns would compete for the same cache sets. */
    MOST_COLUMNS = 4096
};

/* Row r is bit r / 16 % 8 of byte r % 16 of its vector. */
typedef struct hr_row_set {
    words vectors[N_VECTORS];
} row_set;

int64_t hr_sieve_most_questions(const hr_ensemble *trees, int64_t n_rows, int n_threads) {
    /* Seconds for a row's step down a tree, and to plan a split or a category. Then, for a block:
     * to answer a question, to pass a split or a category, and to add a tree's leaves. */
    const double step = 2e-9, planning = 1.2e-8, question = 7e-8, passing = 4e-9, adding = 3e-7;
    if (!trees->take_turns || trees->n_cols > MOST_COLUMNS) return -1;
    const hr_tree_start end = trees->starts[trees->n_trees];
    const double n_trees = (double)trees->n_trees, size = (double)(end.split + end.set_word);
    const int64_t n_mine = hr_ceil_div(n_rows, n_threads);
    const double walking = (double)n_mine * n_trees * hr_ensemble_depth(trees) * step;
    const double block = (walking - size * planning) / (double)hr_ceil_div(n_mine, HR_SIEVE_ROWS);
    return (int64_t)floor((block - size * passing - n_trees * adding) / question);
}

void hr_sieve_carve(hr_arena *arena, const hr_sieve_plan *plan, hr_sieve *sieve) {
    sieve->plan = plan;
    HR_CARVE(arena, sieve->columns, plan->trees->n_cols * COLUMN_PITCH);
    HR_CARVE(arena, sieve->answers, plan->n_set_answers + plan->n_questions);
    HR_CARVE(arena, sieve->reached, plan->most_splits + 2);
    HR_CARVE(arena, sieve->sums, plan->trees->n_outputs * HR_SIEVE_ROWS);
}

/* ---- Questions ---- */

/* Where a column has a row's value, so that the k-th four of a vector's become bit k of each word.
 */
static int64_t place_of(int64_t row) {
    const int64_t byte = row % 16;
    const int64_t bit = byte % 4 * 8 + row / 16 % 8;
    return row / VECTOR_ROWS * VECTOR_ROWS + bit * LANES + byte / 4;
}

typedef enum relation { ABOVE, ABOVE_OR_MISSING, EQUAL } relation;

HR_SPECIALISED void compare(const float *column, float value, relation wanted, row_set *answer) {
    const floats *x = (const floats *)column;
    row_set rows = {0};
    for (int bit = 31; bit >= 0; bit--) {
        for (int v = 0; v < N_VECTORS; v++) {
            const floats own = x[v * 32 + bit];
            const words holds = (words)(wanted == EQUAL   ? own == value
                                        : wanted == ABOVE ? own > value
                                                          : own <= value);
            rows.vectors[v] += rows.vectors[v] - holds; /* True is -1. */
        }
    }
    for (int v = 0; v < N_VECTORS; v++)
        answer->vectors[v] = wanted == ABOVE_OR_MISSING ? ~rows.vectors[v] : rows.vectors[v];
}

void hr_sieve_load(const hr_sieve *sieve, const float *rows, int64_t n_rows) {
    const hr_sieve_plan *plan = sieve->plan;
    const hr_ensemble *trees = plan->trees;
    for (int64_t row = 0; row < HR_SIEVE_ROWS; row++) {
        const float *from = rows + hr_min(row, n_rows - 1) * trees->n_cols;
        float *to = sieve->columns + place_of(row);
        for (int64_t c = 0; c < trees->n_cols; c++) to[c * COLUMN_PITCH] = from[c];
    }
    for (int64_t q = 0; q < plan->n_questions; q++) {
        const hr_split split = {.threshold = plan->questions[q].value,
                                .test = plan->questions[q].test};
        const int32_t c = hr_split_column(split);
        const float *column = sieve->columns + (int64_t)c * COLUMN_PITCH;
        row_set *answer = &sieve->answers[plan->n_set_answers + q];
        if (trees->categorical && trees->categorical[c])
            compare(column, split.threshold, EQUAL, answer);
        else if (hr_split_missing_side(split))
            compare(column, split.threshold, ABOVE_OR_MISSING, answer);
        else compare(column, split.threshold, ABOVE, answer);
    }
    memset(sieve->sums, 0, trees->n_outputs * HR_SIEVE_ROWS * sizeof *sieve->sums);
}

/* ---- Trees ---- */

static inline void toggle(row_set *rows, const row_set *by) {
    for (int v = 0; v < N_VECTORS; v++) rows->vectors[v] ^= by->vectors[v];
}

/* The rows that go right at each set. No row has two of its categories. */
static void answer_sets(const int32_t *set, const int32_t *end, row_set *answers) {
    for (row_set *answer = answers; set < end; set += 1 + *set / 2) {
        row_set rows;
        for (int v = 0; v < N_VECTORS; v++) rows.vectors[v] = (words){0} - (uint32_t)(*set % 2);
        for (int32_t i = 1; i <= *set / 2; i++) toggle(&rows, &answers[set[i]]);
        *answer++ = rows;
    }
}

static void pass_splits(const hr_sieve_step *steps, int64_t n_splits, const row_set *answers,
                        row_set *reached) {
    memset(&reached[0], 0xFF, sizeof *reached);
    memset(&reached[n_splits + 1], 0, sizeof *reached);
    for (int64_t s = 0; s < n_splits; s++) {
        const hr_sieve_step step = steps[s];
        /* reached[high] is a part of reached[low]. */
        for (int v = 0; v < N_VECTORS; v++)
            reached[step.middle].vectors[v] =
                (answers[step.answer].vectors[v] & reached[step.low].vectors[v]) |
                reached[step.high].vectors[v];
    }
}

/* Turns eight sets into a byte for each row, by transposing 8 x 8 bits in every byte's place. */
static void spell_bytes(const row_set *bits, uint8_t *bytes) {
    static const uint32_t masks[] = {0x55555555, 0x33333333, 0x0F0F0F0F};
    for (int v = 0; v < N_VECTORS; v++) {
        words square[8];
        for (int b = 0; b < 8; b++) square[b] = bits[b].vectors[v];
#pragma GCC unroll 3
        for (int level = 0; level < 3; level++) {
            const int shift = 1 << level;
#pragma GCC unroll 8
            for (int b = 0; b < 8; b++) {
                if (b & shift) continue;
                const words swapped = ((square[b] >> shift) ^ square[b + shift]) & masks[level];
                square[b + shift] ^= swapped;
                square[b] ^= swapped << shift;
            }
        }
        memcpy(bytes + v * VECTOR_ROWS, square, sizeof square);
    }
}

/* Eight bits of each row's leaf, from bit `first` up. `above` holds the next higher bit, and is
 * left holding the lowest of these. */
static void find_leaf_bytes(const row_set *reached, int64_t n_splits, int first, row_set *above,
                            uint8_t *bytes) {
    row_set bits[8];
    row_set parity = *above;
    for (int b = 7; b >= 0; b--) {
        const int64_t unit = INT64_C(1) << (first + b);
        for (int64_t j = unit; j <= n_splits; j += 2 * unit) toggle(&parity, &reached[j]);
        bits[b] = parity;
    }
    *above = parity;
    spell_bytes(bits, bytes);
}

void hr_sieve_add(const hr_sieve *sieve, int64_t tree) {
    const hr_sieve_plan *plan = sieve->plan;
    const hr_tree_start *start = &plan->trees->starts[tree];
    const int64_t n_splits = start[1].split - start->split;
    answer_sets(plan->sets + start->set_word, plan->sets + start[1].set_word, sieve->answers);
    pass_splits(plan->steps + start->split, n_splits, sieve->answers, sieve->reached);

    const double *restrict values = plan->values + start->value;
    double *restrict sums = sieve->sums + tree % plan->trees->n_outputs * HR_SIEVE_ROWS;
    uint8_t low[HR_SIEVE_ROWS];
    uint8_t high[HR_SIEVE_ROWS];
    row_set above = {0};
    if (n_splits > UINT8_MAX) find_leaf_bytes(sieve->reached, n_splits, 8, &above, high);
    find_leaf_bytes(sieve->reached, n_splits, 0, &above, low);
    if (n_splits > UINT8_MAX)
        for (int row = 0; row < HR_SIEVE_ROWS; row++)
            sums[row] += values[high[row] << 8 | low[row]];
    else
        for (int row = 0; row < HR_SIEVE_ROWS; row++) sums[row] += values[low[row]];
}

void hr_sieve_read(const hr_sieve *sieve, int64_t n_rows, double *sums) {
    const int64_t n_outputs = sieve->plan->trees->n_outputs;
    for (int64_t row = 0; row < n_rows; row++)
        for (int64_t o = 0; o < n_outputs; o++) *sums++ = sieve->sums[o * HR_SIEVE_ROWS + row];
}
