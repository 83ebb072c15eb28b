/* The pairs of classes, in the order (0,1), (0,2) ... (1,2) ... Valid as C17 and as CUDA. */
#pragma once

#include <math.h>

#include "core/base.h"

HR_HD int64_t hr_pair_count(int64_t n_classes) { return n_classes * (n_classes - 1) / 2; }

HR_HD int64_t hr_pair_index(int64_t n_classes, int64_t i, int64_t j) {
    return i * (2 * n_classes - i - 1) / 2 + (j - i - 1);
}

/* What a class's summed pair values add to its votes: under a third, so it only settles ties. */
HR_HD double hr_tie_breaker(double margin) { return margin / (3.0 * (fabs(margin) + 1.0)); }
