/* C-SVC, one against one, as a batch of dual problems.
 *
 * The pair of classes (i, j), i < j, has a variable for each row of i and then each row of j, with
 * y = +1 for i, p = -1 and U = C x class weight x row weight; it starts from 0. Rows whose U is 0
 * take no part. */
#pragma once

#include "data/learner.h"
#include "svm/backend.h"

typedef struct hr_pairs {
    int64_t n_classes;
    double *class_weight;

    /* The members: rows that take part, grouped by class, in input order. */
    int64_t *class_starts; /* n_classes + 1 positions among them. */
    int32_t *member_row;
    double *member_cost; /* U. */

    hr_dual_batch batch; /* Its one source is for the caller to set. */
} hr_pairs;

/* The caller clears `pairs`, also on failure. */
hr_status hr_pairs_new(hr_context *ctx, const hr_training *training, hr_pairs *pairs);
void hr_pairs_clear(hr_context *ctx, hr_pairs *pairs);

static inline int64_t hr_pairs_class_size(const hr_pairs *pairs, int64_t c) {
    return pairs->class_starts[c + 1] - pairs->class_starts[c];
}

/* The variable of the first member of class c in its pair with `other`; the rest follow it. */
static inline int64_t hr_pairs_first_variable(const hr_pairs *pairs, int64_t c, int64_t other) {
    const int64_t pair = hr_pair_index(pairs->n_classes, hr_min(c, other), hr_max(c, other));
    return pairs->batch.problems[pair].first + (c < other ? 0 : hr_pairs_class_size(pairs, other));
}

/* The linear term y p of a variable. */
static inline double hr_pairs_linear(double bound) { return bound > 0.0 ? -1.0 : 1.0; }
