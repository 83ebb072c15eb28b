/* From solved groups of pairs to the arrays of a model. */
#pragma once

#include "svm/group.h"
#include "svm/precomputed.h"

/* What is kept of the groups solved so far. */
typedef struct hr_solution {
    const hr_form *form;
    hr_arrays *arrays;
    bool calibrated;

    /* One for each pair; these are the model's own arrays. */
    int64_t n_pairs;
    double *intercept, *objective, *gap, *platt_a, *platt_b;
    int64_t *n_iter;
    int32_t *stop;

    bool *is_own; /* For each pair, whether this rank has solved it. */

    /* The coefficients that are not zero, pair by pair, each with its member. */
    int64_t n_added; /* The pairs up to the last that has come. Those skipped have none. */
    int64_t *coef_starts;
    int32_t *coef_member;
    double *coef;

    /* For warnings. */
    int64_t n_cut_pairs;    /* Those that lost rows to the time limit. */
    int64_t n_linked_pairs; /* Those in which the kernel does not vanish between rows. */
    double least_margin;
} hr_solution;

/* Adds the arrays that have a value for each pair. The caller clears it, also on failure. */
hr_status hr_solution_new(hr_context *ctx, const hr_form *form, bool calibrated, hr_arrays *arrays,
                          hr_solution *solution);
void hr_solution_clear(hr_context *ctx, hr_solution *solution);

/* Takes in a solved group, which comes after those so far, and fits its probabilities. That uses up
 * the group's f. */
hr_status hr_solution_add(hr_context *ctx, hr_solution *solution, const hr_group *group);

/* Notes that the pairs before `pair` that have not come are another rank's. */
void hr_solution_skip_to(hr_solution *solution, int64_t pair);

/* Brings in the pairs of the other ranks, and the arrays from number `first_array` on, which only
 * the rank of pair 0 has added. */
hr_status hr_solution_unite(hr_context *ctx, hr_solution *solution, int64_t first_array);

/* Adds the coefficients, with the row numbers of their support vectors. */
hr_status hr_solution_store_duals(hr_context *ctx, const hr_solution *solution);

/* Adds those and the vectors themselves, taken from `matrix` or, if `precomputed` is
 * not NULL, named by their columns. */
hr_status hr_solution_store(hr_context *ctx, const hr_solution *solution, const hr_matrix *matrix,
                            const hr_precomputed *precomputed);

/* Adds how the fit ended, and warns of one that did not converge or looks like a mistake. */
hr_status hr_solution_report(hr_context *ctx, const hr_solution *solution, hr_kernel kernel,
                             double tol);
