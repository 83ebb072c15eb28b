/* The search that a command line of `cv`, `tune` or `compare` describes. */
#pragma once

#include "session.h"

/* A search with the command line's settings, and with the learner's seed for its folds. */
hr_search *search_start(const session *s, bool out_of_fold);
