/* The flags of liblinear-train. */
#pragma once

#include "linear_types.h"
#include "training.h"

typedef struct linear_flags {
    const linear_type *type; /* NULL if -s names none. */
    double cost, epsilon, nu;
    double eps;  /* NaN for the type's default. */
    double bias; /* Negative for none. */
    bool free_bias, searches, cost_given, epsilon_given;
} linear_flags;

linear_flags linear_flags_read(words *w, training *t);

/* Quits with LIBLINEAR's complaint about the first value that is out of range. */
void linear_flags_check(const linear_flags *f);

/* Sets the options that the flags stand for. */
void linear_flags_apply(const linear_flags *f, const training *t);
