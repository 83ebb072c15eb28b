/* A few keys are placed by counting the smaller ones, and more by a radix sort. */
#include "backend/cpu/tree/sort.h"

#include <string.h>

#include "backend/cpu/specialise.h"

enum {
    FEW_BITS = 5,
    FEW = 1 << FEW_BITS,
    MOST_DIGIT_BITS = 11, /* With more, the ends of the buckets outgrow the first-level cache. */
    LANES = 4
};

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

static int bits_of(uint64_t number) { return 64 - __builtin_clzll(number | 1U); }

void hr_keys_bound(hr_keys *keys) {
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (int64_t i = 0; i < keys->n; i++) {
        low = keys->keys[i] < low ? keys->keys[i] : low;
        high = keys->keys[i] > high ? keys->keys[i] : high;
    }
    keys->low = low;
    keys->high = high;
}

/* A key and its position share one lane, so no two are equal. */
HR_SPECIALISED void sort_few(hr_keys keys, int n_vectors, hr_keyed *sorted) {
    int32_t packed[FEW] = {0};
    for (int64_t i = 0; i < keys.n; i++)
        packed[i] = (int32_t)((keys.keys[i] - keys.low) << FEW_BITS | (uint32_t)i);
    lanes mine[FEW / LANES];
    lanes n_below[FEW / LANES] = {0};
    memcpy(mine, packed, n_vectors * sizeof *mine);
    for (int64_t i = 0; i < keys.n; i++)
        for (int v = 0; v < n_vectors; v++) n_below[v] -= mine[v] > packed[i];
    memcpy(packed, n_below, n_vectors * sizeof *n_below);
    for (int64_t i = 0; i < keys.n; i++) sorted[packed[i]] = hr_keyed_of(keys.keys[i], i);
}

/* One stable pass by the digit at `shift`, which is below `n_digits`. The first reads the keys. */
HR_SPECIALISED void distribute(hr_keys keys, const hr_keyed *from, int shift, int n_bits,
                               hr_keyed *to) {
    uint32_t starts[1 << MOST_DIGIT_BITS];
    const uint32_t mask = (1U << n_bits) - 1;
    const int64_t n_digits = hr_min(mask, (keys.high - keys.low) >> shift) + 1;
    memset(starts, 0, n_digits * sizeof *starts);
    for (int64_t i = 0; i < keys.n; i++) starts[(keys.keys[i] - keys.low) >> shift & mask]++;
    uint32_t n_before = 0;
    for (int64_t digit = 0; digit < n_digits; digit++) {
        const uint32_t count = starts[digit];
        starts[digit] = n_before;
        n_before += count;
    }
    for (int64_t i = 0; i < keys.n; i++) {
        const hr_keyed keyed = shift == 0 ? hr_keyed_of(keys.keys[i], i) : from[i];
        to[starts[(hr_keyed_key(keyed) - keys.low) >> shift & mask]++] = keyed;
    }
}

static void sort_many(const hr_sorter *sorter, hr_keys keys, int n_bits) {
    /* A pass costs its keys and its buckets, so there are at most a few buckets for each key. */
    const int n_passes = (int)hr_ceil_div(n_bits, hr_min(bits_of(keys.n) + 2, MOST_DIGIT_BITS));
    const int digit_bits = (int)hr_ceil_div(n_bits, n_passes);
    hr_keyed *const buffers[2] = {sorter->sorted, sorter->spare};
    distribute(keys, NULL, 0, digit_bits, buffers[(n_passes - 1) % 2]);
    for (int pass = 1; pass < n_passes; pass++)
        distribute(keys, buffers[(n_passes - pass) % 2], pass * digit_bits, digit_bits,
                   buffers[(n_passes - 1 - pass) % 2]);
}

void hr_sort(const hr_sorter *sorter, const hr_keys *keys) {
    const int n_bits = bits_of(keys->high - keys->low);
    if (keys->n > FEW || n_bits + FEW_BITS > 31) sort_many(sorter, *keys, n_bits);
    else if (keys->n > FEW / 2) sort_few(*keys, FEW / LANES, sorter->sorted);
    else if (keys->n > FEW / 4) sort_few(*keys, FEW / 2 / LANES, sorter->sorted);
    else sort_few(*keys, FEW / 4 / LANES, sorter->sorted);
}
