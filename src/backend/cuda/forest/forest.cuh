/* The GPU's side of forest/backend.h. */
#pragma once

#include "forest/backend.h"

hr_status hr_cuda_forest_grow(const hr_worker *worker, const hr_forest_plan *plan,
                              hr_tree_queue *queue);
