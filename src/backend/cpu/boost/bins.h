/* The bins of all rows: by rows for histograms, and by features for parting rows. */
#pragma once

#include <string.h>

#include "backend/cpu/specialise.h"
#include "boost/node.h"

typedef struct hr_binned {
    /* A row lists its cells of a histogram, rising, and may leave out those of common bins. Either
     * all lists have one `length`, which spares a loop over one its guess of the end, or they have
     * `starts`. */
    int64_t length, *starts;
    void *offsets; /* A cell is stored as its offset in doubles, which an instruction can scale. */
    bool is_wide;  /* Whether they take 32 bits, and not 16. */

    uint8_t *columns; /* features x rows, or NULL if that would dwarf the lists. */
} hr_binned;

/* Returns HR_ERR_NUMERIC if a value is infinite as a float. The caller clears `bins`, also on
 * failure. */
hr_status hr_binned_new(hr_context *ctx, const hr_boost_plan *plan, hr_binned *bins);
void hr_binned_clear(hr_context *ctx, hr_binned *bins);

HR_SPECIALISED int64_t hr_offset_at(const void *offsets, bool is_wide, int64_t i) {
    return is_wide ? ((const uint32_t *)offsets)[i] : ((const uint16_t *)offsets)[i];
}

static inline int64_t hr_cell_at(const hr_binned *bins, int64_t i) {
    return hr_offset_at(bins->offsets, bins->is_wide, i) / 2;
}

/* A row's bin from its list. Where there are no columns, lists have starts. */
static inline int hr_listed_bin(const hr_binned *bins, hr_feature feature, int64_t row) {
    int64_t at = bins->starts[row];
    const int64_t end = bins->starts[row + 1];
    for (int64_t n = end - at; n > 0; n /= 2)
        at += hr_cell_at(bins, at + n / 2) < feature.first_cell ? n - n / 2 : 0;
    if (at == end) return feature.common;
    const int64_t bin = hr_cell_at(bins, at) - feature.first_cell;
    return bin < feature.n_bins ? (int)bin : feature.common;
}

static inline const uint8_t *hr_column_of(const hr_binned *bins, const hr_boost_plan *plan,
                                          int64_t feature) {
    return bins->columns ? bins->columns + feature * plan->n_rows : NULL;
}

/* A cut as the side of each bin. That of bin 0 comes again after the last, so that either side of
 * a cut of numbers is one run from bin 1 on. */
typedef struct hr_bin_sides {
    uint8_t of_bin[HR_MAX_BINS + 1];
} hr_bin_sides;

static inline void hr_bin_sides_of(const hr_boost_plan *plan, hr_bin_cut cut,
                                   const hr_bin_set *right, hr_bin_sides *sides) {
    uint8_t *of_bin = sides->of_bin;
    const int n_set = cut.first_right > 0 ? cut.first_right : plan->features[cut.feature].n_bins;
    if (cut.first_right > 0) memset(of_bin, 0, n_set);
    else
        for (int bin = 1; bin < n_set; bin++) of_bin[bin] = (uint8_t)hr_set_has(right, bin);
    memset(of_bin + n_set, cut.first_right > 0 || cut.missing_right, HR_MAX_BINS - n_set);
    of_bin[0] = of_bin[HR_MAX_BINS] = (uint8_t)cut.missing_right;
}
