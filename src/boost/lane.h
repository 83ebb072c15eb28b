/* What the learner and a back end tell each other about a lane's tree in one round. Whatever is
 * summed over rows is an integer, so no order of adding changes it. Valid as C17 and as CUDA. */
#pragma once

#include "boost/loss.h"
#include "core/random.h"

enum {
    HR_SLOPE_BITS = 22, /* So a double holds the sum of 2^31 slopes exactly. */
    HR_TALLY_BITS = 30,
    HR_SQUARE_DIVISOR = 128
};

/* A sum of numbers up to 2^24, in steps of 2^-40. */
typedef struct hr_total {
    int64_t high, low;
} hr_total;

HR_HD void hr_total_add(hr_total *total, double x) {
    const double scaled = (x < 0x1p24 ? x > -0x1p24 ? x : -0x1p24 : 0x1p24) * 0x1p8;
    const int64_t high = (int64_t)scaled;
    total->high += high;
    total->low += (int64_t)((scaled - (double)high) * 0x1p32);
}

HR_HD void hr_total_join(hr_total *total, hr_total part) {
    total->high += part.high;
    total->low += part.low;
}

HR_HD double hr_total_value(hr_total total) {
    return (double)total.high * 0x1p-8 + (double)total.low * 0x1p-40;
}

/* The weighted slopes of the rows that a lane trains on. */
typedef struct hr_slope_tally {
    int32_t most_g, most_h; /* The bits of the largest sizes, which order as the floats do. */
    int64_t sum_g, sum_h;   /* Of the sizes in hr_tally_units(). */
} hr_slope_tally;

HR_HD int32_t hr_tally_units(float size, float scale) {
    return (int32_t)hr_lesser(size * scale, (float)(1 << HR_TALLY_BITS));
}

HR_HD void hr_tally_row(hr_slope_tally *tally, hr_slopes scale, hr_slopes slopes, bool counts) {
    const uint32_t mask = (uint32_t) - (int32_t)counts >> 1U;
    const int32_t g_bits = (int32_t)(hr_float_bits(slopes.g) & mask);
    const int32_t h_bits = (int32_t)(hr_float_bits(slopes.h) & mask);
    tally->most_g = g_bits > tally->most_g ? g_bits : tally->most_g;
    tally->most_h = h_bits > tally->most_h ? h_bits : tally->most_h;
    tally->sum_g += hr_tally_units(hr_bits_float(g_bits), scale.g);
    tally->sum_h += hr_tally_units(hr_bits_float(h_bits), scale.h);
}

/* A row is drawn with a chance in line with its slopes, which are then divided by that chance
 * (minimal variance sampling: Ibragimov and Gusev, 2019). */
typedef struct hr_draw {
    uint64_t key;
    hr_slopes chance; /* For a unit of each. */
    hr_slopes scale;  /* To integers of HR_SLOPE_BITS. */
} hr_draw;

typedef struct hr_drawn {
    int32_t row, g;
    uint32_t h_and_fold;
} hr_drawn;

HR_HD int32_t hr_drawn_h(hr_drawn drawn) { return (int32_t)(drawn.h_and_fold >> 3U); }
HR_HD int32_t hr_drawn_fold(hr_drawn drawn) { return (int32_t)(drawn.h_and_fold & 7U); }

HR_HD float hr_draw_chance(hr_draw draw, hr_slopes slopes) {
    return hr_lesser(fabsf(slopes.g) * draw.chance.g + slopes.h * draw.chance.h, 1.0F);
}

/* Hashes the number in 32 bits, which vector units multiply quickly (MurmurHash3's finaliser). */
HR_HD bool hr_is_drawn(hr_draw draw, uint32_t row_number, float chance) {
    uint32_t bits = row_number * 0x9E3779B9U + (uint32_t)draw.key;
    bits = (bits ^ bits >> 16U) * 0x85EBCA6BU + (uint32_t)(draw.key >> 32U);
    bits = (bits ^ bits >> 13U) * 0xC2B2AE35U;
    return (float)(int32_t)((bits ^ bits >> 16U) >> 8U) + 0.5F <= chance * 0x1p24F;
}

/* A drawn row's h is at least 1, so a sum of them is 0 only if there are no rows. */
HR_HD hr_drawn hr_draw_row(hr_draw draw, int32_t row, uint8_t fold, hr_slopes slopes,
                           float chance) {
    const float boost = 1.0F / chance;
    const float g = slopes.g * boost * draw.scale.g;
    const int32_t h = (int32_t)hr_greater(slopes.h * boost * draw.scale.h + 0.5F, 1.0F);
    const hr_drawn drawn = {row, (int32_t)(g + copysignf(0.5F, g)), (uint32_t)h << 3U | fold};
    return drawn;
}

/* The sums over a lane's drawn rows. */
typedef struct hr_drawn_sums {
    int64_t n_rows, g, h;
    int64_t squares; /* Of g / HR_SQUARE_DIVISOR. */
} hr_drawn_sums;

HR_HD void hr_drawn_add(hr_drawn_sums *sums, hr_drawn drawn) {
    const int32_t coarse = drawn.g / HR_SQUARE_DIVISOR;
    sums->g += drawn.g;
    sums->h += hr_drawn_h(drawn);
    sums->squares += (int64_t)coarse * coarse;
}

/* How a tree is grown, in the units of its drawn rows. */
typedef struct hr_tree_rule {
    double ridge;      /* Added to a node's h. */
    double dispersion; /* What a split that was chosen blindly gains from noise. */
    double price;      /* The least gain of a split below the root. */
    double value_unit; /* From -g / h to a leaf's value, the step included. */
    double most_ratio; /* A bound on the size of g / h. */
    bool checks;       /* Whether a split below the root must pass hr_split_generalises(). */
} hr_tree_rule;

/* In the order of a round. Each result is added to, so the learner zeroes it first. */
typedef struct hr_boost_lane {
    hr_slopes tally_scale;
    hr_slope_tally tally;
    hr_total held_loss; /* Weighted. Of a whole output, in its first lane. */

    hr_draw draw;
    hr_drawn_sums drawn;
    int64_t n_own; /* Of the drawn rows, those of this rank. */

    hr_tree_rule rule;
    hr_total held_gain; /* What the marginal splits saved the held-out rows, to first order. */
} hr_boost_lane;
