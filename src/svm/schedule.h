/* Which candidates of a search can share work, and in what order they are solved.
 *
 * A cohort has candidates that may be problems of one batch. Within it, a ladder has those that
 * differ only in C, by rising C, so that each can start from the solution of the one before. */
#pragma once

#include "svm/svm.h"

typedef struct hr_schedule {
    const hr_trials *trials;
    int64_t *candidates; /* Cohort by cohort, then kernel by kernel, then ladder by ladder. */
    int64_t n_candidates;
} hr_schedule;

/* Lists those that suit a batch. The caller frees `candidates`. */
hr_status hr_schedule_new(hr_context *ctx, const hr_trials *trials, hr_schedule *schedule);

static inline const hr_options *hr_schedule_at(const hr_schedule *schedule, int64_t position) {
    return schedule->trials->candidates[schedule->candidates[position]];
}

/* Whether a candidate has to fit probabilities. Its predictions never depend on them. */
bool hr_schedule_calibrates(const hr_schedule *schedule, int64_t position);

/* The position past the cohort, or the ladder, that starts at `first`. */
int64_t hr_cohort_end(const hr_schedule *schedule, int64_t first);
int64_t hr_ladder_end(const hr_schedule *schedule, int64_t first);
