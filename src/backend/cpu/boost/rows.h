/* The two passes over a node's rows. */
#pragma once

#include "backend/cpu/boost/grower.h"

/* Makes the histogram of some rows. The cells of common bins stay 0. */
void hr_histogram_build(const hr_boost_grower *g, const hr_drawn *rows, int64_t n,
                        hr_gh *histogram);

/* The same without zeroing it first. */
void hr_histogram_add(const hr_boost_grower *g, const hr_drawn *rows, int64_t n, hr_gh *histogram);

/* out = a + sign b. It may be `a`. */
void hr_histogram_join(hr_span cells, const hr_gh *a, double sign, const hr_gh *b, hr_gh *out);

/* Copies `n` of a node's rows: those that go left to the front of `out`, the rest to its back. */
hr_parted hr_bud_part(const hr_boost_grower *g, const hr_bud *bud, const hr_offer *offer,
                      const hr_drawn *rows, int64_t n, hr_drawn *out);
