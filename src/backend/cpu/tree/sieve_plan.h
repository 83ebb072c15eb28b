/* Trees that take turns, restated for a sieve: see sieve.c. */
#pragma once

#include "tree/tree.h"

/* What splits ask of a row. In a categorical column it is whether the value equals `value`, and in
 * any other whether it goes right at that threshold. */
typedef struct hr_question {
    float value;
    uint32_t test; /* As in hr_split. */
} hr_question;

/* A split. Leaves are numbered from left to right, and it has [low, middle) on its left and
 * [middle, high) on its right. */
typedef struct hr_sieve_step {
    uint16_t low, middle, high;
    int32_t answer; /* Its tree's i-th set is i, and question q is n_set_answers + q. */
} hr_sieve_step;

/* The last three arrays lie as the ensemble's splits, values and sets do. */
typedef struct hr_sieve_plan {
    const hr_ensemble *trees;
    int64_t most_splits, n_set_answers, n_questions;
    hr_question *questions; /* No two are the same. */
    hr_sieve_step *steps;
    double *values; /* By the leaves' numbers. */
    int32_t *sets;  /* Twice the count plus the missing side, and then each category's answer. */
} hr_sieve_plan;

/* Makes a plan if the trees have at most so many questions and it fits in memory; otherwise
 * `plan->steps` is NULL. The caller clears the plan, also on failure. */
hr_status hr_sieve_plan_make(hr_context *ctx, const hr_ensemble *trees, int64_t most_questions,
                             hr_sieve_plan *plan);
void hr_sieve_plan_clear(hr_context *ctx, hr_sieve_plan *plan);
