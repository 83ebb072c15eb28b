/* Lines are evicted by the clock algorithm, which approximates "least recently used". */
#include "backend/cpu/svm/cache.h"

#include <string.h>

#include "backend/cpu/isa.h"

void hr_cache_carve(hr_cache *cache, hr_arena *arena, int64_t n_variables, int64_t n_values) {
    *cache = (hr_cache){.n_values = n_values, .n_variables = n_values > 0 ? n_variables : 0};
    HR_CARVE(arena, cache->values, n_values);
    HR_CARVE(arena, cache->slots, cache->n_variables);
    HR_CARVE(arena, cache->slot_of, cache->n_variables);
    if (arena->memory) memset(cache->slot_of, 0, cache->n_variables * sizeof *cache->slot_of);
}

void hr_cache_reset(hr_cache *cache, int64_t length) {
    cache->stride = hr_round_up(hr_max(length, 1), HR_MAX_LANES);
    cache->n_slots = hr_min(cache->n_values / cache->stride, cache->n_variables);
    cache->n_used = cache->n_pinned = cache->hand = 0;
}

void hr_cache_next_turn(hr_cache *cache) {
    cache->turn++;
    cache->n_pinned = 0;
}

static hr_real *pin(hr_cache *cache, int64_t slot, int32_t variable, bool reused) {
    cache->slots[slot] = (hr_cache_slot){variable, reused, cache->turn};
    cache->slot_of[variable] = (int32_t)slot;
    cache->n_pinned++;
    return cache->values + slot * cache->stride;
}

hr_real *hr_cache_find(hr_cache *cache, int32_t variable) {
    if (cache->n_used == 0) return NULL;
    const int64_t slot = cache->slot_of[variable];
    if (slot >= cache->n_used || cache->slots[slot].variable != variable) return NULL;
    return pin(cache, slot, variable, true);
}

hr_real *hr_cache_claim(hr_cache *cache, int32_t variable) {
    if (cache->n_used < cache->n_slots) return pin(cache, cache->n_used++, variable, false);
    if (cache->n_pinned >= cache->n_slots) return NULL;
    for (;;) {
        const int64_t at = cache->hand;
        hr_cache_slot *slot = &cache->slots[at];
        cache->hand = (at + 1) % cache->n_slots;
        if (slot->last_turn == cache->turn) continue;
        if (!slot->reused) return pin(cache, at, variable, false);
        slot->reused = false;
    }
}
