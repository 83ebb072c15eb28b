/* A classifier's curves, of each class against the rest. */
#pragma once

#include "core/arrays.h"

/* Adds "roc", "roc_auc" and, if the model has probabilities, "calibration". */
hr_status hr_class_curves_add(hr_context *ctx, const hr_model *model, const hr_data *data,
                              hr_arrays *curves);
