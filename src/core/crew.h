/* A crew: the workers that share one job. */
#pragma once

#include "core/worker.h"

enum { HR_MAX_WORKERS = 64, HR_DEVICE_NAME_BYTES = 16 };

/* A device is this, or a GPU's number. */
enum { HR_DEVICE_CPU = -1 };

typedef struct hr_hand {
    hr_worker worker;
    int device;
    bool standby; /* It works only once all others have failed. */
} hr_hand;

typedef struct hr_crew {
    int n;
    hr_hand hands[HR_MAX_WORKERS];
} hr_crew;

/* "cpu" or "cuda:N". */
void hr_name_device(char name[HR_DEVICE_NAME_BYTES], int device);

/* The workers for a job that can be shared: those of a list or of "all", or else that of
 * hr_worker_choose(), behind which "auto" puts the CPU on standby. Data in the memory of `data_gpu`
 * is worked on there alone. A GPU that exists but will not start is left out, with a warning. */
hr_status hr_crew_choose(hr_context *ctx, int data_gpu, hr_cost cost, hr_crew *crew);

/* The CPU alone, because of `what` ("several outputs"). Warns if the setting leaves it out. */
hr_status hr_crew_of_cpu(hr_context *ctx, const char *what, hr_crew *crew);

/* Makes hr_context_device() list the crew, but for any that is on standby. */
void hr_crew_report(hr_context *ctx, const hr_crew *crew);
