/* The GPU's side of tree/backend.h. */
#pragma once

#include "tree/backend.h"

hr_status hr_cuda_tree_predict(const hr_worker *worker, const hr_tree_query *query);
hr_status hr_cuda_tree_shap(const hr_worker *worker, const hr_shap_query *query);
