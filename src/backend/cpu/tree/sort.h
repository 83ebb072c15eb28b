/* Sorting by integer keys, with no branch that depends on them. */
#pragma once

#include "backend/cpu/arena.h"

/* A key, with the position that it came from. */
typedef uint64_t hr_keyed;

static inline hr_keyed hr_keyed_of(uint32_t key, int64_t position) {
    return (uint64_t)key << 32U | (uint64_t)position;
}
static inline uint32_t hr_keyed_key(hr_keyed keyed) { return (uint32_t)(keyed >> 32U); }
static inline uint32_t hr_keyed_position(hr_keyed keyed) { return (uint32_t)keyed; }

/* Keys, and bounds on them. */
typedef struct hr_keys {
    uint32_t *keys;
    int64_t n;
    uint32_t low, high;
} hr_keys;

typedef struct hr_sorter {
    hr_keyed *sorted, *spare;
} hr_sorter;

static inline void hr_sorter_carve(hr_sorter *sorter, hr_arena *arena, int64_t n_keys) {
    HR_CARVE(arena, sorter->sorted, n_keys);
    HR_CARVE(arena, sorter->spare, n_keys);
}

/* Sets the bounds to the least and the greatest key. */
void hr_keys_bound(hr_keys *keys);

/* Fills `sorter->sorted`, rising by key and then by position. Tight bounds make it quicker. */
void hr_sort(const hr_sorter *sorter, const hr_keys *keys);
