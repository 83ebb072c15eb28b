/* The GPU's side of svm/backend.h. */
#pragma once

#include "svm/backend.h"

hr_status hr_cuda_svm_solve(const hr_worker *worker, hr_dual_batch *batch);
hr_status hr_cuda_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                              const hr_svm_query *query);
hr_status hr_cuda_svm_predict_shelved(const hr_worker *worker, const hr_svm_machine *machine,
                                      const hr_shelf_query *query);
