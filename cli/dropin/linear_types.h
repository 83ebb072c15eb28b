/* LIBLINEAR's solver types, the values of -s. */
#pragma once

#include <stdbool.h>

#include "hedgerow.h"

/* What a dual solver counts as a support vector. */
typedef enum support_rule {
    SUPPORT_UNSAID,
    SUPPORT_WITH_LOSS, /* A row with a loss above 0. */
    SUPPORT_TO_KINK    /* Also a row at the kink of its loss. */
} support_rule;

typedef struct linear_type {
    int number;
    hr_task_kind task;
    const char *name, *loss;
    double default_eps;
    bool dual, l1, all_classes_at_once;
    support_rule support;
} linear_type;

enum { LOGISTIC_TYPE = 0, SQUARED_HINGE_TYPE = 2, SQUARED_REGRESSION_TYPE = 11 };

/* NULL for a number that is no type. */
const linear_type *linear_type_find(int number);
