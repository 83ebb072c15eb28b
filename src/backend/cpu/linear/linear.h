/* Linear models on the CPU. */
#pragma once

#include "linear/backend.h"

extern const hr_room_backend hr_cpu_rooms, hr_cpu_rooms_wide;

hr_status hr_cpu_linear_predict(const hr_worker *worker, const hr_linear_query *query);
