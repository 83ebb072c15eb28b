/* LIBSVM as a second opinion. What these return lasts until the test ends. */
#pragma once

#include <libsvm/svm.h>

#include "support/svm_oracle.h"

/* The formulation, kernel and C of one of our models, at a tolerance tighter than the tests use.
 * A kernel that LIBSVM lacks becomes PRECOMPUTED, whose rows are those of oracle_gram(). */
struct svm_parameter libsvm_settings(const hr_model *model, const oracle_svm *svm);

/* LIBSVM has no row weights, so they must be whole: it gets that many copies of a row. The model's
 * sv_indices count the rows of `s` from 1. Its classes are in ascending order. */
const struct svm_model *libsvm_fit(const sample *s, struct svm_parameter settings);

const struct svm_node *libsvm_query(const struct svm_model *model, const sample *s, int64_t row);

/* LIBSVM only prints its objective, so it is worked out from its coefficients: summed over the
 * pairs of the problem that `ours` solves. */
double libsvm_objective(const struct svm_model *theirs, const oracle_svm *ours);
