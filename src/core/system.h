/* What the operating system, or the container, lets this process use. */
#pragma once

#include <stdint.h>

/* Cores within the affinity mask, OMP_NUM_THREADS and the container's quota. */
int hr_system_cores(void);

/* Bytes of memory: installed, and still to be had without swapping or passing a cap of the
 * container or of the process. */
int64_t hr_system_memory(void);
int64_t hr_system_free_memory(void);
