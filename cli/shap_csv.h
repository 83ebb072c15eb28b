/* Each row's SHAP values, as CSV. */
#pragma once

#include "session.h"

/* Writes to the file of -o a line for each row and output: the kept cells, the output's name if
 * there are several, a value for each column, and the base value. The names come from `results`,
 * which must include those of SHAP. */
void write_shap_values(const session *s, const hr_model *model, const hr_data *data,
                       const hr_arrays *results);
