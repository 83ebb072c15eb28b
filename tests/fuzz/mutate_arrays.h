/* Random changes to a model file's arrays, of the kinds that leave much of a model consistent. */
#pragma once

#include "fuzz/draft.h"

void mutate_arrays(draft *d, uint64_t *seed);

/* Takes one array from `other`, or all those of one part, such as "learner/". */
void graft(draft *d, const draft *other, uint64_t *seed);
