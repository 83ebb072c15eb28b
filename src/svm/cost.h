/* Rough costs of SVM jobs, from which `device` "auto" chooses. */
#pragma once

#include "svm/encode.h"
#include "svm/group.h"

/* Of `n_groups` like this one on the rows of `matrix`, solved in `n_turns` one after another. */
hr_cost hr_svm_solve_cost(const hr_matrix *matrix, const hr_encoding_request *request,
                          const hr_group *group, double n_groups, double n_turns);

hr_cost hr_svm_predict_cost(const hr_matrix *vectors, const hr_encoding_request *request,
                            int64_t n_rows);
