/* The tables through which learners reach the CPU. */
#include "backend/cpu/svm/svm.h"

static const hr_svm_backend svm = {.solve = hr_cpu_svm_solve, .predict = hr_cpu_svm_predict};

const hr_backend hr_cpu_backend = {.svm = &svm};
