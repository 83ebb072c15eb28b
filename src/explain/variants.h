/* A model's answers for variants of the sample, in each of which the rows take one column from
 * other rows. Many variants go to the learner as one matrix, so that a GPU is worth its start. */
#pragma once

#include "explain/explainer.h"

enum { HR_NO_COLUMN = -1 };

typedef struct hr_variants {
    int64_t n;
    hr_wanted wanted; /* Predictions, decisions or probabilities. */
    void *user;

    /* Returns a variant's column, or HR_NO_COLUMN, and writes the row that each row has it from. */
    int64_t (*describe)(void *user, int64_t variant, int64_t *donors);

    /* Called for each in order, with hr_variants_width() answers a row. */
    hr_status (*receive)(void *user, int64_t variant, const double *answers);
} hr_variants;

int64_t hr_variants_width(const hr_explainer *e, hr_wanted wanted);
hr_status hr_variants_run(const hr_explainer *e, const hr_variants *variants);
