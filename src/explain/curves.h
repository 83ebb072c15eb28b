/* Choosing the columns whose partial dependence is traced. */
#pragma once

#include "explain/explainer.h"

/* All zeros is empty. The caller frees `columns`, also on failure. */
typedef struct hr_curves {
    int64_t n, *columns;
} hr_curves;

/* Those that the setting `columns` names. For a word it leaves `columns` NULL. */
hr_status hr_curves_find(const hr_explainer *e, hr_curves *curves);

/* Those that its word stands for, by the importances that the results have so far. */
hr_status hr_curves_choose(const hr_explainer *e, hr_curves *curves);
