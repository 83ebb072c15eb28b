/* A strip's part of a histogram, in a block's shared memory. */
#pragma once

#include "backend/cuda/boost/fit.cuh"

/* Shared memory has no 64-bit atomic add, so a sum is two words, of which the upper is touched only
 * when the lower wraps. Each kind of word has an array of its own, to use all banks. */
struct hr_shared_cells {
    uint32_t *words;
    int n_cells;
};

enum { HR_G_WORDS = 0, HR_H_WORDS = 2, HR_CELL_WORDS = 4 };

/* The lower word starts halfway, so that a sum near 0 does not keep wrapping. */
constexpr uint32_t HR_LOWER_START = 1U << 31U;

__device__ inline void hr_word_add(hr_shared_cells cells, int kind, int cell, int32_t value) {
    uint32_t *lower = cells.words + kind * cells.n_cells + cell;
    const uint32_t before = atomicAdd(lower, (uint32_t)value);
    const int carry = (before + (uint32_t)value < before) - (value < 0);
    if (carry) atomicAdd(lower + cells.n_cells, (uint32_t)carry);
}

__device__ inline longlong2 hr_cell_get(hr_shared_cells cells, int cell) {
    const auto sum = [&](int kind) {
        const uint32_t *lower = cells.words + kind * cells.n_cells + cell;
        return (long long)(((uint64_t)lower[cells.n_cells] << 32U | *lower) - HR_LOWER_START);
    };
    return {sum(HR_G_WORDS), sum(HR_H_WORDS)};
}

__device__ inline void hr_cell_set(hr_shared_cells cells, int cell, longlong2 sums) {
    const auto set = [&](int kind, uint64_t sum) {
        uint32_t *lower = cells.words + kind * cells.n_cells + cell;
        *lower = (uint32_t)(sum + HR_LOWER_START);
        lower[cells.n_cells] = (uint32_t)((sum + HR_LOWER_START) >> 32U);
    };
    set(HR_G_WORDS, sums.x);
    set(HR_H_WORDS, sums.y);
}

/* For each byte of the words that a strip reads from a row: its feature's first cell and, above
 * that, its common bin. It is negative if the byte is another strip's. */
__device__ inline int32_t hr_byte_place(const hr_device_fit &fit, hr_strip strip, int byte) {
    const int32_t f = strip.first_feature / HR_WORD_BINS * HR_WORD_BINS + byte;
    if (f < strip.first_feature || f >= strip.first_feature + strip.n_features) return -1;
    const hr_feature feature = fit.plan.features[f];
    return feature.common << 16 | (feature.first_cell - strip.first_cell);
}

/* The whole block makes the histogram of some rows, a thread to a row. The cells of
 * common bins stay 0. Bound by the atomics. */
__device__ inline void hr_cells_build(const hr_device_fit &fit, hr_strip strip,
                                      const hr_drawn *rows, int32_t n_rows, hr_shared_cells cells) {
    __shared__ int32_t places[HR_STRIP_WORDS * HR_WORD_BINS];
    const int first_word = strip.first_feature / HR_WORD_BINS;
    const int n_words =
        (strip.first_feature + strip.n_features - 1) / HR_WORD_BINS + 1 - first_word;
    for (int i = hr_thread(); i < n_words * HR_WORD_BINS; i += hr_n_threads())
        places[i] = hr_byte_place(fit, strip, i);
    for (int cell = hr_thread(); cell < cells.n_cells; cell += hr_n_threads())
        hr_cell_set(cells, cell, {0, 0});
    __syncthreads();
    for (int32_t i = hr_thread(); i < n_rows; i += hr_n_threads()) {
        const hr_drawn drawn = rows[i];
        const uint4 *words = (const uint4 *)(fit.by_rows + drawn.row * fit.pitch) + first_word;
        uint4 next = __ldg(words);
        for (int w = 0; w < n_words; w++) {
            const uint32_t quads[4] = {next.x, next.y, next.z, next.w};
            if (w + 1 < n_words) next = __ldg(words + w + 1);
#pragma unroll
            for (int byte = 0; byte < HR_WORD_BINS; byte++) {
                const int32_t place = places[w * HR_WORD_BINS + byte];
                const int bin = (int)(quads[byte / 4] >> byte % 4 * 8 & 0xffU);
                if (place < 0 || bin == place >> 16) continue;
                hr_word_add(cells, HR_G_WORDS, (place & 0xffff) + bin, drawn.g);
                hr_word_add(cells, HR_H_WORDS, (place & 0xffff) + bin, hr_drawn_h(drawn));
            }
        }
    }
    __syncthreads();
}

/* A grid of blocks that stride over tasks, each with a strip. */
inline hr_grid hr_grid_by_strips(const hr_boost_grower *g, unsigned n_threads) {
    return {(unsigned)g->n_blocks, n_threads, g->fit.max_strip_cells * sizeof(longlong2),
            g->shared_limit};
}
