/* The bins of all rows: by rows for histograms, and by features for parting rows. */
#pragma once

#include "backend/cpu/specialise.h"
#include "boost/node.h"

typedef struct hr_binned {
    /* A row lists its cells of a histogram, rising, but for those of common bins. */
    int64_t *starts;
    void *cells;
    bool is_wide; /* Whether they take 32 bits, and not 16. */

    uint8_t *columns; /* features x rows, or NULL if that would dwarf the lists. */
} hr_binned;

/* Returns HR_ERR_NUMERIC if a value is infinite as a float. The caller clears `bins`, also on
 * failure. */
hr_status hr_binned_new(hr_context *ctx, const hr_boost_plan *plan, hr_binned *bins);
void hr_binned_clear(hr_context *ctx, hr_binned *bins);

HR_SPECIALISED int64_t hr_cell_at(const void *cells, bool is_wide, int64_t i) {
    return is_wide ? ((const uint32_t *)cells)[i] : ((const uint16_t *)cells)[i];
}

/* A row's bin from its list. */
static inline int hr_listed_bin(const hr_binned *bins, hr_feature feature, int64_t row) {
    int64_t at = bins->starts[row];
    const int64_t end = bins->starts[row + 1];
    for (int64_t n = end - at; n > 0; n /= 2)
        at +=
            hr_cell_at(bins->cells, bins->is_wide, at + n / 2) < feature.first_cell ? n - n / 2 : 0;
    if (at == end) return feature.common;
    const int64_t bin = hr_cell_at(bins->cells, bins->is_wide, at) - feature.first_cell;
    return bin < feature.n_bins ? (int)bin : feature.common;
}

static inline const uint8_t *hr_column_of(const hr_binned *bins, const hr_boost_plan *plan,
                                          int64_t feature) {
    return bins->columns ? bins->columns + feature * plan->n_rows : NULL;
}

/* Whether hr_numeric_side() of the feature's column gives a row's side. */
static inline bool hr_cut_is_plain(const hr_binned *bins, hr_bin_cut cut) {
    return bins->columns && cut.first_right > 0;
}

/* A row's side at any cut. */
static inline int hr_row_side(const hr_binned *bins, const hr_boost_plan *plan, hr_bin_cut cut,
                              const hr_bin_set *right, int64_t row) {
    const int bin = bins->columns ? hr_column_of(bins, plan, cut.feature)[row]
                                  : hr_listed_bin(bins, plan->features[cut.feature], row);
    return hr_cut_side(cut, right, bin);
}
