/* An ensemble in device memory. */
#pragma once

#include "backend/cuda/gpu.cuh"
#include "tree/backend.h"

/* The arrays that prediction reads, from the copy that the worker has kept of the query's trees or
 * else from a new one. The job must have begun with HR_KEEP_MODEL. */
hr_status hr_device_ensemble(hr_job *job, const hr_tree_query *query, hr_ensemble *trees);
