/* The tables through which learners reach the CPU. */
#include "backend/cpu/svm/svm.h"

static const hr_svm_backend svm = {
    .solve = hr_cpu_svm_solve,
    .predict = hr_cpu_svm_predict,
    .layout_rule = {.dense_above = 0.0, .frequent_above = 2.0, .layout = HR_SPARSE_CSR}};

const hr_backend hr_cpu_backend = {.svm = &svm};
