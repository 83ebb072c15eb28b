/* Class labels: finding the classes of a target, and a label among them. */
#pragma once

#include "core/options.h"
#include "data/data.h"

/* Distinct labels in ascending order: of value if they are numbers, else of bytes. */
typedef struct hr_classes {
    hr_strings names; /* As first spelt; names.n counts the classes. */
    double *values;   /* NULL if the labels are strings. */
} hr_classes;

enum { HR_NO_CLASS = -1 };

/* Finds the classes of the target, and each row's index among them, in an array that the caller
 * frees. Refuses a missing target, several targets, NaN and fractions. */
hr_status hr_classes_find(hr_context *ctx, const hr_data *data, hr_classes *classes,
                          int32_t **row_class);

/* The class that `label` names, or HR_NO_CLASS. Numbers match by value. */
int32_t hr_classes_index(const hr_classes *classes, const char *label);

/* Each class's weight in a `class_weight` map, or 1. As in scikit-learn, a weight for a label that
 * is absent (from this fold, say) is let pass when every class has a weight of its own; otherwise
 * it is likely a misspelling. */
hr_status hr_classes_weigh(hr_context *ctx, const hr_classes *classes, const hr_option_value *map,
                           double *weight);

/* HR_ERR_DATA, for a learner that needs two classes with weight, and has only so many. */
hr_status hr_classes_too_few(hr_context *ctx, const hr_classes *classes, int64_t n_weighted);

void hr_classes_clear(hr_classes *classes);
