/* The importances of a model's columns. */
#pragma once

#include "session.h"

enum { MAX_IMPORTANCE_KINDS = 3 };

/* Each column's share of the gain and then, if the model has those, of the cover and the count. */
typedef struct importances {
    const hr_array *kinds[MAX_IMPORTANCE_KINDS];
    int n_kinds;
} importances;

/* Fails if the model has none. The arrays last until the process ends. */
importances importances_of(const session *s, const hr_model *model);

/* Prints the columns that have any, the most important first, each by its name or else by its
 * index in LIBSVM text. */
void print_importances(const hr_model *model, const importances *all);
