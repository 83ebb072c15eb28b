/* Running as one of the ranks of --mpi. Rank 0 prints and saves for them all. */
#pragma once

#include <stdbool.h>

#include "hedgerow.h"

hr_status ranks_join(hr_context *ctx);

/* True for rank 0, and without --mpi. */
bool ranks_is_first(void);

/* Tells the other ranks that this one has ended: with `failure`, or well if that is NULL. Returns
 * the failure of the first that had one, or NULL. */
const char *ranks_leave(const char *failure);
