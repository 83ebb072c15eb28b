/* Sorting by integer keys, with no branch that depends on them. */
#pragma once

#include "backend/cpu/arena.h"

/* A key, with the position of what it belongs to. */
typedef uint64_t hr_keyed;

static inline hr_keyed hr_keyed_of(uint32_t key, int64_t position) {
    return (uint64_t)key << 32U | (uint64_t)position;
}
static inline uint32_t hr_keyed_key(hr_keyed keyed) { return (uint32_t)(keyed >> 32U); }
static inline uint32_t hr_keyed_position(hr_keyed keyed) { return (uint32_t)keyed; }

typedef struct hr_keys {
    hr_keyed *items, *spare; /* Arrays of one size, which may change places. */
    int64_t n;
    uint32_t low, high; /* Bounds on the keys. */
} hr_keys;

static inline void hr_keys_carve(hr_keys *keys, hr_arena *arena, int64_t most) {
    HR_CARVE(arena, keys->items, most);
    HR_CARVE(arena, keys->spare, most);
}

static inline void hr_keys_swap(hr_keys *keys) {
    hr_keyed *items = keys->items;
    keys->items = keys->spare;
    keys->spare = items;
}

/* Sets the bounds to the least and the greatest of one or more keys. */
void hr_keys_bound(hr_keys *keys);

/* Puts the items in order of key, keeping that of equal ones. Tight bounds make it quicker. */
void hr_keys_sort(hr_keys *keys);
