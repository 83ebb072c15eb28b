/* The learner's flags on a command line of `tune`, as the axes of a grid. */
#pragma once

#include "session.h"

/* Gives `search` an axis for each option that has a flag, and returns the options under the grid.
 * @param pinned  Receives, by name, the value of each axis that has only one. */
hr_options *axes_add(const session *s, hr_search *search, json_object *pinned);
