/* The five formulations, each as a way to set up and to read the problem of svm/dual.h.
 *
 * A problem has two sides, of variables with y = +1 and then y = -1. With w a row's weight, W a
 * side's sum of U, and t a target:
 *
 *     form         sides              U          linear term   each side's sum of a
 *     C-SVC        two classes        C w        -y            free, from 0
 *     nu-SVC       two classes        w          0             nu (W+ + W-) / 2
 *     one-class    all rows, none     w          0             nu W+
 *     epsilon-SVR  all rows, twice    C w        y epsilon - t free, from 0
 *     nu-SVR       all rows, twice    C w        -t            nu W+ / 2 */
#pragma once

#include "svm/batch.h"
#include "svm/members.h"
#include "svm/svm.h"

typedef struct hr_form {
    hr_svm_type type;
    double nu, epsilon;
    const double *targets;     /* For regression, each row's; else NULL. */
    const hr_classes *classes; /* For classification; else NULL. */
    hr_members members;
} hr_form;

/* Refuses what has no solution. `split` is as for hr_members_new(). The caller clears the members,
 * also on failure. */
hr_status hr_form_new(hr_context *ctx, const hr_training *training, const hr_row_split *split,
                      hr_form *form);

static inline bool hr_form_is_by_sign(const hr_form *form) {
    return form->type == HR_NU_SVC || form->type == HR_NU_SVR;
}

/* The members on each side of a problem. Without classes, there is the one pair (0, 1). */
typedef struct hr_pair {
    int32_t classes[2];
    int32_t first[2], size[2];
} hr_pair;

/* The pair of classes i < j, with at most `most_rows` of each. */
hr_pair hr_form_pair(const hr_form *form, int64_t i, int64_t j, int64_t most_rows);

static inline int64_t hr_pair_n_variables(const hr_pair *pair) {
    return (int64_t)pair->size[0] + pair->size[1];
}

/* Its first variables stand for distinct rows: this many. */
static inline int64_t hr_pair_n_rows(const hr_form *form, const hr_pair *pair) {
    return form->classes ? hr_pair_n_variables(pair) : pair->size[0];
}

static inline int64_t hr_pair_member(const hr_pair *pair, int64_t v) {
    return v < pair->size[0] ? pair->first[0] + v : pair->first[1] + (v - pair->size[0]);
}

/* Sets all of a problem's variables. Members of `fold` get the bound 0 and the linear term 0, so
 * that they take no part, and their f ends as their kernel sum. */
void hr_form_set_up(const hr_form *form, const hr_pair *pair, int fold, hr_variables variables);

/* Turns a solved problem into a start for the same with `ratio` times the C, which is at least 1.
 * Its f stays the gradient. */
void hr_form_raise(const hr_form *form, double ratio, hr_variables variables);

static inline double hr_form_linear(const hr_form *form, hr_variables variables, int64_t v) {
    const double y = (variables.bound[v] > 0.0) - (variables.bound[v] < 0.0);
    if (form->type == HR_C_SVC) return -y;
    return form->targets && y != 0.0 ? y * form->epsilon - form->targets[variables.row[v]] : 0.0;
}

/* The beta of one of the pair's rows: in regression, the sum of its two. */
static inline double hr_form_beta(const hr_form *form, const hr_pair *pair, hr_variables variables,
                                  int64_t v) {
    return variables.beta[v] + (form->targets ? variables.beta[v + pair->size[0]] : 0.0);
}

/* What a solved problem says. A row's decision value is its kernel sum / margin + intercept. */
typedef struct hr_outcome {
    double margin; /* The r of nu-SVC, which may be 0; otherwise 1. */
    double intercept, objective;
} hr_outcome;

hr_outcome hr_form_conclude(const hr_form *form, const hr_pair *pair, hr_variables variables);
