/* Ranks, from one radix sort. */
#include "backend/cpu/tree/rank.h"

static float key_value(uint32_t key) {
    const uint32_t bits = key < HR_ZERO_KEY ? 0U - key : key - HR_ZERO_KEY;
    float x = 0.0F;
    memcpy(&x, &bits, sizeof x);
    return x;
}

uint32_t hr_rank(const hr_sorter *sorter, uint32_t *keys, int64_t n, float *values) {
    /* Small whole numbers end in many zero bits, which need no sorting. */
    uint32_t used_bits = HR_ZERO_KEY;
    for (int64_t i = 0; i < n; i++) used_bits |= keys[i];
    const int shift = __builtin_ctz(used_bits);
    for (int64_t i = 0; i < n; i++) keys[i] >>= shift;
    hr_keys shifted = {.keys = keys, .n = n};
    hr_keys_bound(&shifted);
    hr_sort(sorter, &shifted);

    uint32_t rank = 0;
    uint32_t previous = shifted.low;
    for (int64_t i = 0; i < n; i++) {
        const uint32_t key = hr_keyed_key(sorter->sorted[i]);
        rank += key != previous;
        previous = key;
        values[rank] = key_value(key << shift);
        keys[hr_keyed_position(sorter->sorted[i])] = rank;
    }
    rank += !isinf(values[rank]);
    values[rank] = NAN;
    return rank;
}
