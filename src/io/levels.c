/* The distinct texts of a column. */
#include "io/levels.h"

#include "core/context.h"
#include "core/memory.h"

enum { FEWEST_SLOTS = 16 };

static hr_status grow(hr_context *ctx, hr_levels *levels) {
    if (levels->texts.n >= INT32_MAX)
        return hr_fail(ctx, HR_ERR_DATA, "a column has more than %d different texts", INT32_MAX);
    const int64_t n_slots = hr_max(FEWEST_SLOTS, 2 * levels->n_slots);
    hr_level_slot *slots = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &slots, n_slots));
    for (int64_t i = 0; i < levels->n_slots; i++) {
        if (levels->slots[i].number == 0) continue;
        int64_t at = levels->slots[i].hash;
        while (slots[at & (n_slots - 1)].number != 0) at++;
        slots[at & (n_slots - 1)] = levels->slots[i];
    }
    hr_free(ctx, levels->slots);
    levels->slots = slots;
    levels->n_slots = n_slots;
    return HR_OK;
}

hr_status hr_levels_add(hr_context *ctx, hr_levels *levels, hr_token text, int64_t *level) {
    if (2 * levels->texts.n >= levels->n_slots) HR_CHECK(grow(ctx, levels));
    const uint32_t hash = (uint32_t)hr_hash_text(text);
    hr_level_slot *slot = hr_levels_probe(levels, text, hash);
    if (slot->number == 0) {
        HR_CHECK(hr_strings_add_span(ctx, &levels->texts, text.first, hr_token_size(text)));
        *slot = (hr_level_slot){hash, (uint32_t)levels->texts.n};
    }
    *level = slot->number - 1;
    return HR_OK;
}

void hr_levels_clear(hr_context *ctx, hr_levels *levels) {
    hr_free(ctx, levels->texts.bytes);
    hr_free(ctx, levels->texts.starts);
    hr_free(ctx, levels->slots);
    *levels = (hr_levels){0};
}
