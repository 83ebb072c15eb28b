/* The passes over a node's rows. */
#pragma once

#include "backend/cpu/boost/grower.h"

/* Makes the histogram of some rows. The cell of a common bin may lack any of its rows. */
void hr_histogram_build(const hr_boost_grower *g, const hr_drawn *rows, int64_t n,
                        hr_gh *histogram);

/* The same without zeroing it first. */
void hr_histogram_add(const hr_boost_grower *g, const hr_drawn *rows, int64_t n, hr_gh *histogram);

/* Zeroes the cells that one row lists. */
void hr_histogram_clear_row(const hr_boost_grower *g, int64_t row, hr_gh *histogram);

/* out = a + sign b. It may be `a`. */
void hr_histogram_join(hr_span cells, const hr_gh *a, double sign, const hr_gh *b, hr_gh *out);

/* Copies `n` of a node's rows: those that go left to the front of `out`, the rest to its back.
 * Returns how many go left. */
int64_t hr_drawn_part(const hr_boost_grower *g, const hr_offer *offer, const hr_drawn *rows,
                      int64_t n, hr_drawn *out);

/* The same for all of a node's rows, which stay in their array. `places` is scratch for as many. */
int64_t hr_drawn_part_in_place(const hr_boost_grower *g, const hr_bud *bud, const hr_offer *offer,
                               hr_drawn *rows, int32_t *places);

/* Sets the sums of each of the HR_BOOST_FOLDS folds. */
void hr_drawn_sum_folds(const hr_drawn *rows, int64_t n, hr_gh *folds);
