/* Trees as parcels of bytes, for other ranks and for checkpoints. */
#pragma once

#include "io/journal.h"
#include "tree/grove.h"

/* Adds a tree of the grove to a journal. Any thread may call it. */
hr_status hr_parcel_record(hr_context *ctx, const hr_grove *grove, int64_t position,
                           hr_journal *journal);

/* Puts into the grove those trees of the parcels that it lacks. Returns HR_ERR_MODEL, with no
 * message, if they are not parcels for it. Whether the trees are sound is not checked. */
hr_status hr_parcels_open(hr_context *ctx, const hr_bytes *parcels, hr_grove *grove);

/* Gives every rank the trees of the others. `is_own` marks those that this one has grown. */
hr_status hr_parcels_exchange(hr_context *ctx, const bool *is_own, hr_grove *grove);
