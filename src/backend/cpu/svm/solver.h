/* Solves one dual problem after another, in memory that is set aside once. */
#pragma once

#include "backend/cpu/svm/square.h"
#include "svm/backend.h"

typedef struct hr_solver {
    hr_gram gram;
    hr_active active;
    hr_working_set set;
    hr_square square;
    int32_t *outsiders; /* The active variables that are not in the set. */
} hr_solver;

/* The size of the working set for a problem, padded to whole vectors. It shapes the result, so it
 * must not depend on threads or memory. */
int64_t hr_solver_set_size(const hr_rows *rows, int64_t n_variables, bool warm);

void hr_solver_carve(hr_solver *solver, hr_arena *arena, const hr_isa *isa, hr_gram_limits limits,
                     bool shrinking);

/* Solves one problem of the batch, whose source has these rows and panels, as svm/backend.h
 * describes. It makes up `share` of the team's progress. */
void hr_solver_run(hr_solver *solver, hr_member *self, const hr_dual_batch *batch, int64_t problem,
                   const hr_rows *rows, hr_panel_shape shape, double share);
