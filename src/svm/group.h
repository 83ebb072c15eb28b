/* Consecutive pairs of classes, with their folds, as one batch of bounded size. */
#pragma once

#include "svm/forms.h"

/* Groups begun after the time limit, but for the first, have only this many rows of each class. */
enum { HR_LATE_ROWS = 4 };

typedef struct hr_group {
    int64_t first_pair, n_pairs;
    hr_pair *pairs;
    int64_t n_runs; /* The problems of each pair: the whole, then its folds if it has any. */
    hr_dual_batch batch;
} hr_group;

/* The scale of a fit, of which no more than the largest group is ever solved at once. */
hr_dual_scale hr_group_scale(const hr_form *form);

/* Replaces a group, which starts as zeros, by one of the first few of `pairs`. The caller clears
 * it, also on failure. */
hr_status hr_group_next(hr_context *ctx, const hr_form *form, hr_span pairs, bool is_first,
                        hr_group *group);

/* The variables from which a batch is full. */
int64_t hr_group_limit(const hr_context *ctx);

/* For a batch that several fits share: lists all pairs of one, unless they are more than a batch
 * may hold, and then none. Its `batch` has only its counts. The caller frees `pairs`, also on
 * failure. */
hr_status hr_group_of_all(hr_context *ctx, const hr_form *form, hr_group *group);

/* Appends such a group's problems to `shared`. Its own `batch` becomes a window on those. */
void hr_group_join(hr_group *group, int64_t source, hr_dual_batch *shared);

/* Puts all of a group's problems at their start. */
void hr_group_reset(hr_context *ctx, const hr_form *form, const hr_group *group);
void hr_group_clear(hr_context *ctx, hr_group *group);

static inline hr_variables hr_group_variables(const hr_group *group, int64_t pair, int fold) {
    return hr_dual_batch_variables(&group->batch, pair * group->n_runs + (fold - HR_NO_FOLD));
}
