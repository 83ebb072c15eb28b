/* Rough costs of SVM jobs, from which `device` "auto" chooses. */
#pragma once

#include "svm/backend.h"

hr_cost hr_svm_solve_cost(const hr_dual_batch *batch);
hr_cost hr_svm_predict_cost(const hr_svm_machine *machine, int64_t n_rows);
