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
static hr_keyed lower(hr_keyed a, hr_keyed b) { return a < b ? a : b; }
static hr_keyed higher(hr_keyed a, hr_keyed b) { return a > b ? a : b; }

/* In pairs, which halves the chain of dependent steps. */
void hr_keys_bound(hr_keys *keys) {
    const hr_keyed *items = keys->items;
    hr_keyed low = items[0];
    hr_keyed high = items[0];
    for (int64_t i = keys->n % 2; i < keys->n; i += 2) {
        low = lower(low, lower(items[i], items[i + 1]));
        high = higher(high, higher(items[i], items[i + 1]));
    }
    keys->low = hr_keyed_key(low);
    keys->high = hr_keyed_key(high);
}

/* A key and its place in the array share one lane, so no two are equal. */
HR_SPECIALISED void place_few(hr_keys keys, int n_vectors) {
    int32_t packed[FEW] = {0};
    for (int64_t i = 0; i < keys.n; i++)
        packed[i] = (int32_t)((hr_keyed_key(keys.items[i]) - keys.low) << FEW_BITS | (uint32_t)i);
    lanes mine[FEW / LANES];
    lanes n_below[FEW / LANES] = {0};
    memcpy(mine, packed, n_vectors * sizeof *mine);
    for (int64_t i = 0; i < keys.n; i++)
        for (int v = 0; v < n_vectors; v++) n_below[v] -= mine[v] > packed[i];
    memcpy(packed, n_below, n_vectors * sizeof *n_below);
    for (int64_t i = 0; i < keys.n; i++) keys.spare[packed[i]] = keys.items[i];
}

static void place_by_digit(hr_keys keys, int shift, int n_bits) {
    uint32_t starts[1 << MOST_DIGIT_BITS];
    const uint32_t mask = (1U << n_bits) - 1;
    const int64_t n_digits = hr_min(mask, (keys.high - keys.low) >> shift) + 1;
    const hr_keyed origin = hr_keyed_of(keys.low, 0);
    shift += 32;
    memset(starts, 0, n_digits * sizeof *starts);
    for (int64_t i = 0; i < keys.n; i++) starts[(keys.items[i] - origin) >> shift & mask]++;
    uint32_t n_before = 0;
#pragma GCC unroll 4
    for (int64_t digit = 0; digit < n_digits; digit++) {
        const uint32_t count = starts[digit];
        starts[digit] = n_before;
        n_before += count;
    }
    for (int64_t i = 0; i < keys.n; i++)
        keys.spare[starts[(keys.items[i] - origin) >> shift & mask]++] = keys.items[i];
}

void hr_keys_sort(hr_keys *keys) {
    const int n_bits = bits_of(keys->high - keys->low);
    if (keys->n <= FEW && n_bits + FEW_BITS < 32) {
        if (keys->n > FEW / 2) place_few(*keys, FEW / LANES);
        else if (keys->n > FEW / 4) place_few(*keys, FEW / 2 / LANES);
        else place_few(*keys, FEW / 4 / LANES);
        hr_keys_swap(keys);
        return;
    }
    /* A pass costs its keys and its buckets, so there are at most a few buckets for each key. */
    const int n_passes = (int)hr_ceil_div(n_bits, hr_min(bits_of(keys->n) + 2, MOST_DIGIT_BITS));
    const int digit_bits = (int)hr_ceil_div(n_bits, n_passes);
    for (int shift = 0; shift < n_bits; shift += digit_bits) {
        place_by_digit(*keys, shift, digit_bits);
        hr_keys_swap(keys);
    }
}
