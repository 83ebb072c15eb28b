/* The solvers. Each takes all problems of a batch along in step, from the weights as they are. */
#pragma once

#include "linear/watch.h"

/* The gap may be `tol` of the objective or, if it `is_rough`, `tol` in the mean loss. */
typedef struct hr_demand {
    double tol;
    bool is_rough;
} hr_demand;

/* Sets every problem's outcome. HR_ERR_NUMERIC has no message. */
hr_status hr_batch_solve(hr_linear_batch *batch, hr_demand demand);

/* For about `n_fits` fits with this setup. */
hr_status hr_linear_choose_worker(const hr_linear_setup *setup, int64_t n_fits, hr_worker *worker);

/* As hr_batch_open(), in the precision that the options and the data call for. */
hr_status hr_batch_start(const hr_worker *worker, const hr_problems *problems,
                         hr_linear_batch *batch);

hr_status hr_solve_newton(hr_linear_watch *watch);
hr_status hr_solve_barzilai(hr_linear_watch *watch);
hr_status hr_solve_accelerated(hr_linear_watch *watch);

/* Leaves open the problems on which it is slow. */
hr_status hr_solve_coordinates(hr_linear_watch *watch, bool *any_open);
