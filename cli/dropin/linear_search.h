/* liblinear-train -C. */
#pragma once

#include "linear_flags.h"

/* `t` has its rows and options, but not yet its data. */
void linear_search(const linear_flags *f, training *t);
