/* Parting a node's rows by a cut. */
#pragma once

#include "backend/cpu/boost/grower.h"

/* Copies `n` of a node's rows: those that go left to the front of `out`, the rest to its back.
 * Returns how many go left. */
int64_t hr_drawn_part(const hr_boost_grower *g, const hr_offer *offer, const hr_drawn *rows,
                      int64_t n, hr_drawn *out);

/* The same for all of a node's rows, which stay in their array. `places` is scratch for as many. */
int64_t hr_drawn_part_in_place(const hr_boost_grower *g, const hr_bud *bud, const hr_offer *offer,
                               hr_drawn *rows, int32_t *places);

/* For the check of a split: sets the sums of a side in each of the HR_BOOST_FOLDS folds. */
void hr_drawn_sum_folds(const hr_drawn *rows, int64_t n, hr_gh *folds);
