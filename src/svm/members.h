/* The rows that take part in training: those of weight above zero, by class, in input order. */
#pragma once

#include "data/learner.h"

enum { HR_N_FOLDS = 5, HR_NO_FOLD = -1 };

typedef struct hr_members {
    /* Rows without classes count as two, the second empty, and have one weight: 1. */
    int64_t n_classes;
    int64_t *class_starts; /* n_classes + 1 positions among the members. */
    double *class_weight;

    int32_t *row;
    double *cost; /* U: the row's weight, times C and its class's weight where those apply. */
    int8_t *fold; /* The fold that holds each member out, or NULL if there are no folds. */
} hr_members;

/* Of the training rows of `split`, or of all rows if that is NULL. The caller clears `members`,
 * also on failure. */
hr_status hr_members_new(hr_context *ctx, const hr_training *training, const hr_row_split *split,
                         hr_members *members);
void hr_members_clear(hr_context *ctx, hr_members *members);

/* Shuffles each class, and deals its members out to the folds in turn. */
hr_status hr_members_deal(hr_context *ctx, hr_members *members, uint64_t seed);

static inline int64_t hr_class_size(const hr_members *members, int64_t c) {
    return members->class_starts[c + 1] - members->class_starts[c];
}

static inline int64_t hr_class_of_row(const hr_training *training, int64_t row) {
    return training->classes ? training->row_class[row] : 0;
}
