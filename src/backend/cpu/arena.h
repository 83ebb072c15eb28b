/* Carves many arrays out of one allocation. The same code runs twice: on an empty arena, which
 * only adds up the bytes, and then on the memory. So a size is known before it is asked for. */
#pragma once

#include "core/base.h"

#ifdef HR_GUARD_ARENAS
#include <sanitizer/asan_interface.h>
#endif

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
#ifdef HR_GUARD_ARENAS
    /* To AddressSanitizer an arena is one block, so it is told where the padding is. */
    if (array) {
        ASAN_POISON_MEMORY_REGION(array, hr_round_up(n_bytes, HR_ARENA_ALIGNMENT));
        ASAN_UNPOISON_MEMORY_REGION(array, n_bytes);
    }
#endif
    return array;
}
