/* Laying out a row, and filling blocks of rows from the columns. */
#include "backend/cpu/forest/row_copies.h"

#include <string.h>

#include "backend/cpu/team.h"
#include "core/memory.h"

static const double SECONDS_PER_CELL = 1e-9;

enum {
    CACHE_BYTES = 1 << 20, /* About a core's second-level cache. */
    CACHE_LINE = 64,
    FEWEST_FLAGS = 8,
    BLOCK_ROWS = 128
};

typedef struct copying {
    const hr_dense_ranks *ranks;
    const hr_row_copies *copies;
} copying;

static bool has_two_values(const hr_dense_column *column) {
    return column->missing == 2 && !column->has_missing && column->common != HR_NO_RANK;
}

static void place_flags(const hr_dense_ranks *ranks, hr_row_copies *copies) {
    int64_t n_flags = 0;
    for (int64_t c = 0; c < ranks->n_cols; c++) n_flags += has_two_values(&ranks->columns[c]);
    n_flags = n_flags < FEWEST_FLAGS ? 0 : hr_min(n_flags, 64 * HR_MOST_FLAG_WORDS);
    copies->n_flags = n_flags;
    copies->n_words = hr_ceil_div(n_flags, 64);
    for (int64_t c = 0, flag = 0; flag < n_flags; c++)
        if (has_two_values(&ranks->columns[c])) copies->places[c] = (hr_column_place){flag++, true};
}

/* Wider ranks come first, so that each is aligned. */
static void place_ranks(const hr_dense_ranks *ranks, hr_row_copies *copies) {
    int64_t widest = 1;
    for (int width = 4; width > 0; width /= 2) {
        for (int64_t c = 0; c < ranks->n_cols; c++) {
            if (ranks->columns[c].width != width || copies->places[c].is_flag) continue;
            widest = hr_max(widest, width);
            copies->places[c].at = copies->row_bytes;
            copies->row_bytes += width;
        }
    }
    copies->row_bytes = hr_round_up(copies->row_bytes, widest);
}

static void copy_block(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const copying *job = untyped;
    const hr_row_copies to = *job->copies;
    const int64_t first = index * BLOCK_ROWS;
    const int64_t last = hr_min(job->ranks->n_rows, first + BLOCK_ROWS);
    memset(to.flags + first * to.n_words, 0, (last - first) * to.n_words * sizeof *to.flags);
    for (int64_t c = 0; c < job->ranks->n_cols; c++) {
        const hr_dense_column from = job->ranks->columns[c];
        const uint64_t at = to.places[c].at;
        if (to.places[c].is_flag)
            for (int64_t row = first; row < last; row++)
                to.flags[row * to.n_words + at / 64] |= (uint64_t)(from.ranks[row] ^ from.common)
                                                        << at % 64;
        else if (to.ranks)
            for (int64_t row = first; row < last; row++)
                hr_store_rank(to.ranks + row * to.row_bytes + at, from.width,
                              hr_load_rank(from.ranks + row * from.width, from.width));
    }
}

int64_t hr_row_copies_bytes(const hr_dense_ranks *ranks) {
    int64_t row_bytes = sizeof(uint32_t);
    for (int64_t c = 0; c < ranks->n_cols; c++) row_bytes += ranks->columns[c].width;
    return ranks->n_rows * row_bytes + ranks->n_cols * (int64_t)sizeof(hr_column_place);
}

hr_status hr_row_copies_new(hr_context *ctx, const hr_dense_ranks *ranks, hr_row_copies *copies) {
    *copies = (hr_row_copies){0};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &copies->places, ranks->n_cols));
    place_flags(ranks, copies);
    place_ranks(ranks, copies);
    HR_CHECK(HR_ALLOC(ctx, &copies->flags, ranks->n_rows * copies->n_words));
    if (ranks->n_rows * copies->row_bytes > CACHE_BYTES) {
        HR_CHECK(HR_ALLOC(ctx, &copies->ranks, ranks->n_rows * copies->row_bytes));
        copies->few_rows = CACHE_BYTES / hr_round_up(copies->row_bytes, CACHE_LINE);
    }
    copying job = {ranks, copies};
    const int n_threads =
        hr_team_size(ctx, (double)(ranks->n_rows * ranks->n_cols) * SECONDS_PER_CELL);
    const int64_t n_blocks = hr_ceil_div(ranks->n_rows, BLOCK_ROWS);
    const hr_plan plan = {NULL, n_threads, n_threads, n_blocks, copy_block, &job};
    return hr_team_run_exact(ctx, &plan);
}

void hr_row_copies_clear(hr_context *ctx, hr_row_copies *copies) {
    hr_free(ctx, copies->places);
    hr_free(ctx, copies->flags);
    hr_free(ctx, copies->ranks);
    *copies = (hr_row_copies){0};
}
