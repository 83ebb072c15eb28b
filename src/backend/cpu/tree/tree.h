/* The CPU's operations for ensembles of trees, as tree/backend.h specifies them. */
#pragma once

#include "tree/backend.h"

hr_status hr_cpu_tree_predict(const hr_worker *worker, const hr_tree_query *query);
hr_status hr_cpu_tree_shap(const hr_worker *worker, const hr_shap_query *query);
