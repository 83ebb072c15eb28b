/* A classifier's scores as tables for people. */
#pragma once

#include "hedgerow.h"

/* Prints the figures of each class, then the confusion matrix or, if that is too wide to read, its
 * largest mistakes. The first `n_known` classes are the model's. */
void print_class_tables(const hr_arrays *scores, int64_t n_known);
