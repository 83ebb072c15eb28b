/* What liblinear-train says about a fit. */
#pragma once

#include "linear_flags.h"

void linear_report(const linear_flags *f, const training *t, const hr_model *model);
