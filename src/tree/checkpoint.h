/* The checkpoint of a fit: a journal of its trees, which only the same fit can go on with. */
#pragma once

#include "data/learner.h"
#include "io/journal.h"

/* Opens the file of the option, if that is set, and gives all ranks the entries of all. Rank 0 has
 * the file itself and, if `each_writes`, rank r has it with ".r" appended. The caller closes the
 * journal and frees the entries, also on failure. */
hr_status hr_checkpoint_open(hr_context *ctx, const hr_training *training, bool each_writes,
                             hr_journal *journal, hr_bytes *entries);

/* HR_ERR_MODEL, for entries that pass their checks but make no sense. */
hr_status hr_checkpoint_refuse(hr_context *ctx, const hr_training *training);
