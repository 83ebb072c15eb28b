/* The figures of a classifier's scores. */
#pragma once

#include <stdio.h>

#include "hedgerow.h"

/* From the results of hr_model_evaluate() and of hr_model_diagnose(). */
void draw_class_figures(FILE *out, const hr_arrays *scores, const hr_arrays *curves);
