/* What linear models need from a back end. Valid as C17 and as CUDA. */
#pragma once

#include "linear/design.h"
#include "linear/steps.h"

typedef struct hr_linear_plan {
    const hr_design *design;
    hr_linear_loss loss;
    hr_penalty penalties[2]; /* Of the columns, and of the bias. */
    uint32_t sheets;         /* A bit for each that is needed. They start as zeros. */

    int64_t n_lanes;
    int64_t width; /* The lanes that a row has a cell for. */

    /* With several groups: the groups x width lanes, and the two places of each lane among them. */
    const int64_t *lanes, *places;
} hr_linear_plan;

/* Any of three parts, which a back end does in one reading of X where it can:
 *
 *     scores = X from,   then the step,   then to = X' shifts. */
typedef struct hr_pass {
    hr_sheet from, scores;
    hr_step step; /* One on features comes alone. */
    hr_sheet operand;
    hr_sheet to;
    bool squares; /* The last part takes the squares of X's values. */

    /* Cells without curvature need no score and have a shift of 0; and lanes whose knob a is 0 need
     * neither product. Only `to` and the sums are kept. Such a pass is HR_WEIGH, the squares that
     * follow it, or HR_BEND with both products. */
    bool is_curved;
} hr_pass;

/* The lines of the rows' sheets or of the features', which are two groups: columns and bias. A slot
 * is what a step is applied to in a line: a cell, or the `span` of a problem's classes. */
typedef struct hr_grid_shape {
    int64_t n_groups, n_slots, span;
} hr_grid_shape;

HR_HD hr_grid_shape hr_shape_of_step(const hr_linear_plan *plan, hr_step step) {
    const hr_grid_shape rows = {plan->design->n_groups, plan->width / plan->loss.span,
                                plan->loss.span};
    const hr_grid_shape features = {2, plan->n_lanes, 1};
    return hr_step_is_on_rows(step) ? rows : features;
}

HR_HD bool hr_sheet_is_of_rows(hr_sheet sheet) { return sheet < HR_WEIGHTS; }

/* A back end's copy of X, with the sheets. */
typedef struct hr_linear_room hr_linear_room;

typedef struct hr_room_backend {
    /* The plan outlives the room, which the caller closes if it is set, also on failure. The worker
     * gets no other job meanwhile. */
    hr_status (*open)(const hr_worker *worker, const hr_linear_plan *plan, hr_linear_room **room);
    void (*close)(hr_linear_room *room);

    /* `values` are rows x width, or features x lanes. */
    hr_status (*write)(hr_linear_room *room, hr_sheet sheet, const double *values);
    hr_status (*read)(hr_linear_room *room, hr_sheet sheet, double *values);

    /* `knobs` and `sums` are groups x slots. A step without sums may still be running on return. */
    hr_status (*run)(hr_linear_room *room, const hr_pass *pass, const hr_knobs *knobs,
                     hr_lane_sums *sums);

    /* Applies hr_step_descend() to one row after another, in rounds whose order the key decides,
     * and keeps the weights in line. The image is lost. For one group of CSR rows with several
     * lanes. May be NULL. */
    hr_status (*descend)(hr_linear_room *room, uint64_t key, int n_rounds, const hr_knobs *knobs);
} hr_room_backend;

/* scores = rows x coef + intercepts, all row-major and on the host but for the rows. */
typedef struct hr_linear_query {
    const hr_matrix *rows; /* CSR may be of any width, and is never given to a GPU. */
    int64_t first, n_rows;
    int64_t n_cols, n_scores;
    const double *coef, *intercepts;
    double *scores;
} hr_linear_query;

typedef struct hr_linear_backend {
    const hr_room_backend *rooms[2]; /* With X and the sheets as HR_F32, and as HR_F64. */
    hr_status (*predict)(const hr_worker *worker, const hr_linear_query *query);
} hr_linear_backend;

/* Supplied by src/backend/cpu: `predict` for the query's first row, without allocating or locking.
 */
void hr_cpu_linear_row(const hr_linear_query *query);
