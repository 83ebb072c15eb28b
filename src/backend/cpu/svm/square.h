/* The kernel among the members of a working set. A member keeps its values for as long as it stays,
 * so a round computes only those of the newcomers. */
#pragma once

#include "backend/cpu/svm/working_set.h"

typedef struct hr_square {
    int32_t variables[HR_MAX_WORKING_SET]; /* In the order of the rows and columns. */
    int64_t n;
    bool *is_seated; /* For each variable of the problem. */
    hr_real *values; /* Rows are padded with zeros to whole vectors. */
    int64_t stride;
} hr_square;

/* For sets of up to `size`, a multiple of HR_MAX_LANES. */
void hr_square_carve(hr_square *square, hr_arena *arena, int64_t n_variables, int64_t size);

/* Starts on a problem, with no members. */
void hr_square_start(hr_square *square, int64_t n_variables, int64_t size);

/* Takes on the members of `set`. The values are left unfinished if the team stops. */
void hr_square_renew(hr_square *square, const hr_working_set *set, hr_gram *gram, hr_member *self);

/* f[t] += the sum over k of delta[k] K(member k, t), for every member t. */
void hr_square_update(const hr_square *square, const hr_isa *isa, const double *delta, double *f);
