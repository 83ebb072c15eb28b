/* The distinct texts of a column, numbered in the order that they were added. */
#pragma once

#include <string.h>

#include "core/string_list.h"
#include "io/token.h"

enum { HR_NO_LEVEL = -1 };

typedef struct hr_level_slot {
    uint32_t hash;
    uint32_t number; /* The level plus one; 0 in an empty slot. */
} hr_level_slot;

/* All zeros is the empty set. Threads may search it while none adds. */
typedef struct hr_levels {
    hr_strings texts;
    hr_level_slot *slots; /* Open addressing, at most half full. */
    int64_t n_slots;
} hr_levels;

/* Unlike hr_strings_at(), this is right for text that has zero bytes. */
static inline hr_token hr_level_text(const hr_levels *levels, int64_t level) {
    const hr_strings *texts = &levels->texts;
    const int64_t end = level + 1 < texts->n ? texts->starts[level + 1] : texts->n_bytes;
    return (hr_token){hr_strings_at(texts, level), texts->bytes + end - 1};
}

static inline uint64_t hr_hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32U;
}

static inline uint64_t hr_hash_text(hr_token text) {
    const int64_t size = hr_token_size(text);
    uint64_t hash = hr_hash_mix(0, size);
    uint64_t word = 0;
    if (size < 8) {
        for (const char *p = text.first; p < text.last; p++) word = word << 8U | (uint8_t)*p;
    } else {
        for (const char *p = text.first; p + 8 < text.last; p += 8) {
            memcpy(&word, p, 8);
            hash = hr_hash_mix(hash, word);
        }
        memcpy(&word, text.last - 8, 8);
    }
    return hr_hash_mix(hr_hash_mix(hash, word), 0);
}

/* The slot that holds a text, or else the empty one where it would go. There must be slots. */
static inline hr_level_slot *hr_levels_probe(const hr_levels *levels, hr_token text,
                                             uint32_t hash) {
    for (int64_t at = hash;; at++) {
        hr_level_slot *slot = &levels->slots[at & (levels->n_slots - 1)];
        if (slot->number == 0) return slot;
        if (slot->hash == hash && hr_tokens_equal(text, hr_level_text(levels, slot->number - 1)))
            return slot;
    }
}

static inline int64_t hr_levels_find(const hr_levels *levels, hr_token text) {
    if (!levels->slots) return HR_NO_LEVEL;
    return (int64_t)hr_levels_probe(levels, text, (uint32_t)hr_hash_text(text))->number - 1;
}

/* Whether a search is likely to miss the cache. */
static inline bool hr_levels_are_many(const hr_levels *levels) { return levels->texts.n > 512; }

/* For prefetching: what a search reads at `step` 0, 1 or 2, which are a slot, where its text starts
 * and the text. NULL if it ends sooner. */
static inline const void *hr_levels_reach(const hr_levels *levels, uint32_t hash, int step) {
    if (!levels->slots) return NULL;
    const hr_level_slot *slot = &levels->slots[hash & (levels->n_slots - 1)];
    if (step == 0) return slot;
    if (slot->number == 0) return NULL;
    if (step == 1) return &levels->texts.starts[slot->number - 1];
    return hr_strings_at(&levels->texts, slot->number - 1);
}

/* Finds a text, or adds it. */
hr_status hr_levels_add(hr_context *ctx, hr_levels *levels, hr_token text, int64_t *level);

void hr_levels_clear(hr_context *ctx, hr_levels *levels);
