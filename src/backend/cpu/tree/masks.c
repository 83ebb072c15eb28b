/* Payloads below OTHER are categories. That one is for missing values, and those of no category. */
#include "backend/cpu/tree/masks.h"

#define QUIET_NAN UINT32_C(0x7FC00000)

enum { OTHER = 63 };

void hr_masks_recode(const hr_ensemble *trees, float *values, int64_t n_rows) {
    for (int64_t row = 0; row < n_rows; row++, values += trees->n_cols) {
        for (int64_t c = 0; c < trees->n_cols; c++) {
            const float x = values[c];
            if (!trees->categorical[c] || x >= OTHER) continue;
            const bool is_category = x >= 0.0F && (float)(uint32_t)x == x;
            const uint32_t bits = QUIET_NAN | (is_category ? (uint32_t)x : OTHER);
            memcpy(&values[c], &bits, sizeof bits);
        }
    }
}

void hr_masks_make(const hr_ensemble *trees, int64_t tree, uint64_t *masks) {
    const hr_tree_start *start = &trees->starts[tree];
    for (int64_t s = 0; s < start[1].split - start->split; s++) {
        const hr_split split = trees->splits[start->split + s];
        uint64_t mask = 0 - (uint64_t)hr_split_missing_side(split);
        if (trees->categorical[hr_split_column(split)]) {
            const int32_t *set = trees->sets + start->set_word + split.set;
            for (int32_t i = 1; i <= set[0] && set[i] < OTHER; i++) mask ^= UINT64_C(1) << set[i];
        }
        masks[s] = mask;
    }
}
