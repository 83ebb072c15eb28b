/* Reading the labels of new data in the terms of known classes. */
#pragma once

#include "data/labels.h"

/* hr_classes_find(), comparing labels as the model does: by value if its classes are numbers, else
 * by spelling. One file of a data set may look numeric when the whole is not.
 * Refuses labels of a kind that the model could never predict. */
hr_status hr_classes_find_like(hr_context *ctx, const hr_classes *known, const hr_data *data,
                               hr_classes *classes, int32_t **row_class);
