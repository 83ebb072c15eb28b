/* The CPU's operations for forests, as forest/backend.h specifies them. */
#pragma once

#include "forest/backend.h"

hr_status hr_cpu_forest_grow(const hr_worker *worker, const hr_forest_plan *plan,
                             hr_tree_queue *queue);
