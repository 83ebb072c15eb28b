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

/* Of a problem's working set, in whole vectors. They shape the result, so they must not depend on
 * threads or memory. */
typedef struct hr_set_sizes {
    int64_t first, limit;
    int64_t n_packed; /* The members that the panels hold at a time. */
} hr_set_sizes;

hr_set_sizes hr_solver_set_sizes(const hr_rows *rows, int64_t n_variables, bool warm);

void hr_solver_carve(hr_solver *solver, hr_arena *arena, const hr_isa *isa, hr_gram_limits limits,
                     bool shrinking);

/* Solves one problem of the batch, whose source has these rows and panels, as svm/backend.h
 * describes. It makes up `share` of the team's progress. */
void hr_solver_run(hr_solver *solver, hr_member *self, const hr_dual_batch *batch, int64_t problem,
                   const hr_rows *rows, hr_panel_shape shape, double share);
