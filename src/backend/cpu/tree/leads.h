/* Where only the likeliest class is wanted, a row needs no more trees once that leads by more than
 * they can add. */
#pragma once

#include "tree/tree.h"

/* Whether it is worth looking for such rows after so many trees. */
bool hr_leads_are_due(const hr_ensemble *trees, int64_t n_done);

/* Takes those rows off a list, and returns how many are left. `sums` has n_classes for each row. */
int64_t hr_leads_drop(const hr_ensemble *trees, int64_t n_done, const double *sums, uint32_t *rows,
                      int64_t n_rows);
