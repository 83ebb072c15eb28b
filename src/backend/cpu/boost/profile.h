/* A node's histogram as running sums over the bins that hold rows. A child's bins are among its
 * parent's, so the work on a node shrinks with it. */
#pragma once

#include "backend/cpu/boost/grower.h"

void hr_profile_of_histogram(const hr_boost_plan *plan, hr_span features, const hr_gh *histogram,
                             hr_gh all, hr_profile *profile);

/* From the histogram of one child, whose sums are `all`, makes its profile `part`, and turns its
 * parent's into its sibling's. It zeroes the cells that the parent lists, which are all that it
 * reads. The cells of common bins may hold anything. */
void hr_profile_split(const hr_boost_plan *plan, hr_gh *histogram, hr_gh all, hr_profile *parent,
                      hr_profile *part);
