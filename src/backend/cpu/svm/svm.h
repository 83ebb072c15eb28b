/* The CPU's operations for kernel SVMs, as svm/backend.h specifies them. */
#pragma once

#include "backend/cpu/precision.h"
#include "svm/backend.h"

hr_status hr_cpu_svm_solve(const hr_worker *worker, hr_dual_batch *batch);
hr_status hr_cpu_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                             const hr_svm_query *query);

#ifndef HR_WIDE
hr_status hr_cpu_svm_solve_wide(const hr_worker *worker, hr_dual_batch *batch);
hr_status hr_cpu_svm_predict_wide(const hr_worker *worker, const hr_svm_machine *machine,
                                  const hr_svm_query *query);
#endif
