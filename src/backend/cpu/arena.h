/* Carves many arrays out of one allocation. The same code runs twice: on an empty arena, which
 * only adds up the bytes, and then on the memory. So a size is known before it is asked for. */
#pragma once

#include "core/base.h"

typedef struct hr_arena {
    char *memory; /* NULL while measuring. */
    int64_t n_bytes;
} hr_arena;

enum { HR_ARENA_ALIGNMENT = 64 };

#define HR_CARVE(arena, pointer, count) ((pointer) = hr_carve(arena, count, sizeof *(pointer)))

static inline void *hr_carve(hr_arena *arena, int64_t count, int64_t size) {
    /* Far more than any machine has, yet sums of it cannot wrap. */
    const int64_t too_much = INT64_MAX / 4;
    void *array = arena->memory ? arena->memory + arena->n_bytes : NULL;
    const int64_t n_bytes = hr_min(hr_product(count, size), too_much);
    arena->n_bytes = hr_round_up(hr_min(arena->n_bytes + n_bytes, too_much), HR_ARENA_ALIGNMENT);
    return array;
}
