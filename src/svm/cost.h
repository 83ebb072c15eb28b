/* Rough costs of SVM jobs, from which `device` "auto" chooses. */
#pragma once

#include "svm/encode.h"

/* Of `n_batches` like this one, on the rows of `matrix`. */
hr_cost hr_svm_solve_cost(const hr_matrix *matrix, const hr_encoding_request *request,
                          const hr_dual_batch *batch, double n_batches);

hr_cost hr_svm_predict_cost(const hr_matrix *vectors, const hr_encoding_request *request,
                            int64_t n_rows);
