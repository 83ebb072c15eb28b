/* What svm-train and thundersvm-train say about a fit. */
#pragma once

#include "svm_flags.h"

void svm_report(const svm_flags *f, const training *t, const hr_model *model);
