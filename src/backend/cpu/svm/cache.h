/* A cache of lines of kernel values, one for each variable, all of one length. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/precision.h"

typedef struct hr_cache_slot {
    int32_t variable;
    bool reused; /* Since the hand last passed, which spares it once. */
    int64_t last_turn;
} hr_cache_slot;

typedef struct hr_cache {
    hr_real *values;
    int64_t n_values;
    int32_t *slot_of; /* For each variable; trusted only if that slot names it in return. */
    hr_cache_slot *slots;
    int64_t n_variables;

    int64_t stride, n_slots, n_used, n_pinned, hand, turn;
} hr_cache;

/* Room for `n_values`, among problems of up to `n_variables`. */
void hr_cache_carve(hr_cache *cache, hr_arena *arena, int64_t n_variables, int64_t n_values);

/* Empties the cache, for lines of `length`, padded to whole vectors. */
void hr_cache_reset(hr_cache *cache, int64_t length);

/* Starts a turn. Lines handed out during a turn stay where they are until the next. */
void hr_cache_next_turn(hr_cache *cache);

/* The variable's line, or NULL if it has none. */
hr_real *hr_cache_find(hr_cache *cache, int32_t variable);

/* A line for a variable that has none, which the caller must fill; NULL if there is no room. */
hr_real *hr_cache_claim(hr_cache *cache, int32_t variable);
