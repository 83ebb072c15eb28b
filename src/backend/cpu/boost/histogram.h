/* Summing rows into the cells of their bins. */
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
