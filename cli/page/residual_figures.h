/* The figures of a regression's errors. */
#pragma once

#include <stdio.h>

#include "hedgerow.h"

/* From the results of hr_model_diagnose(). */
void draw_residual_figures(FILE *out, const hr_arrays *curves);
