/* Rows with known answers, as a problem that a trained model's answers can be scored on. */
#pragma once

#include "select/problem.h"

/* All zeros is empty. It points into itself, so it cannot be moved. */
typedef struct hr_known {
    hr_problem problem;
    hr_data data;    /* Borrows from the original. */
    double *weights; /* If rows are left out. */
} hr_known;

/* Whether `data` has the kind of target, and the queries, that the model is scored against. */
bool hr_data_has_answers(const hr_model *model, const hr_data *data);

/* Classes are numbered as the model's. Rows of any other are given no weight, with a warning. The
 * caller clears `known`, also on failure. */
hr_status hr_known_find(hr_context *ctx, const hr_model *model, const hr_data *data,
                        hr_known *known);
void hr_known_clear(hr_context *ctx, hr_known *known);
