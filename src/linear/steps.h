/* The steps that a back end applies to cells. Valid as C17 and as CUDA. */
#pragma once

#include "linear/feature_steps.h"
#include "linear/row_steps.h"

/* What each does, with the knobs a and b, and after a colon what it sums. */
typedef enum hr_step {
    HR_NO_STEP,

    /* On rows. */
    HR_SIZE,   /* shifts = |costs|: those. */
    HR_SLOPES, /* shifts = the loss's slopes at the scores, and curvatures: the loss, the gap. */
    HR_WEIGH,  /* shifts = the diagonal of the loss's Hessian: that. */
    HR_BEND,   /* shifts = that Hessian times the shifts. */
    HR_PROBE,  /* At scores + a shifts: the loss's first and second derivative by a. */
    HR_RELAX,  /* If b, the duals become those of the same point. */
    HR_WEIGH_DUALS,   /* shifts = costs duals. */
    HR_PROPOSE_DUALS, /* shifts = costs x the change of the duals in a projected step of a: the
                         linear part of the dual's change, the square of the step. */
    HR_SURVEY_DUALS,  /* Takes that step, and finds the new gradient: the loss, the gap, the square
                         of the gradient's change, the costs of rows that violate by over b. */

    /* On features. */
    HR_MEASURE, /* Given the loss's gradient as the image, and for free weights a curvature of b
                   scales: the penalty; the gap; the square of what the gradient exceeds a pure L1
                   penalty by, with a times that of free weights; the square of such L1 weights. */
    HR_PREPARE, /* Starts conjugate gradients, given the rows' squares as the inverse, their
                   curvature a and a damping b: r'r, m'r and m'm by the inverse; the L1 gap. */
    HR_AIM,     /* search = inverse (residual - a means) + b search. */
    HR_CURVE,   /* image += stiffness search: search . image. */
    HR_ADVANCE, /* direction += a search, residual -= a image: r'r and m'r by the inverse. */
    HR_PROBE_PENALTY, /* At weights + a direction: the penalty's two derivatives by a. */
    HR_RELAX_PENALTY, /* If b, renews the signs. If a, zeroes the weights that they hold near 0. */
    HR_PROPOSE,       /* direction = a proximal step of a: its square, its product with the move. */
    HR_COAST,         /* Takes that step, and goes on by b times the move. */
    HR_MOVE,          /* weights = b weights + a operand: their square. */
    HR_TOTAL,         /* The operand, its square. */
    HR_UNSCALE,       /* raw = factors operand + a: offsets . operand. */
    HR_RESCALE,       /* operand = factors operand - a offsets. */
    HR_ASSUME,        /* operand = the squares of columns of variance 1, in rows of weight a. */
} hr_step;

HR_FORMULA bool hr_step_is_on_rows(hr_step step) { return step < HR_MEASURE; }

HR_FORMULA int hr_count_sums(hr_step step) {
    switch (step) {
    case HR_SURVEY_DUALS:
    case HR_MEASURE:
    case HR_PREPARE: return 4;
    case HR_SLOPES:
    case HR_PROBE:
    case HR_PROPOSE_DUALS:
    case HR_ADVANCE:
    case HR_PROBE_PENALTY:
    case HR_PROPOSE:
    case HR_TOTAL: return 2;
    case HR_SIZE:
    case HR_WEIGH:
    case HR_CURVE:
    case HR_MOVE:
    case HR_UNSCALE: return 1;
    default: return 0;
    }
}

HR_FORMULA bool hr_family_has_span(hr_family family) { return family >= HR_SOFTMAX; }

/* On the first cell of a problem, for all its classes. */
HR_FORMULA hr_lane_sums hr_apply_to_classes(hr_step step, hr_family family, const hr_cell *cell) {
    switch (step) {
    case HR_SIZE: return hr_step_class_size(cell);
    case HR_SLOPES: return hr_step_class_slopes(cell, family);
    case HR_WEIGH: return hr_step_class_weigh(cell);
    case HR_BEND: return hr_step_class_bend(cell);
    case HR_PROBE: return hr_step_class_probe(cell, family);
    default: return hr_step_class_relax(cell);
    }
}

HR_FORMULA hr_lane_sums hr_apply_to_row(hr_step step, hr_family family, const hr_cell *cell) {
    double shift = 0.0;
    switch (step) {
    case HR_SLOPES: return hr_step_slopes(cell, family);
    case HR_PROBE: return hr_step_probe(cell, family);
    case HR_RELAX: return hr_step_relax(cell);
    case HR_PROPOSE_DUALS: return hr_step_propose_duals(cell);
    case HR_SURVEY_DUALS: return hr_step_survey_duals(cell);
    case HR_SIZE: shift = fabs(hr_get(cell, HR_COSTS)); break;
    case HR_WEIGH: shift = hr_get(cell, HR_CURVATURES); break;
    case HR_BEND: shift = hr_get(cell, HR_CURVATURES) * hr_get(cell, HR_SHIFTS); break;
    default: shift = hr_get(cell, HR_COSTS) * hr_get(cell, HR_DUALS);
    }
    return hr_sum_of(hr_put(cell, HR_SHIFTS, shift));
}

HR_FORMULA hr_lane_sums hr_apply_to_feature(hr_step step, const hr_cell *cell) {
    switch (step) {
    case HR_MEASURE: return hr_step_measure(cell);
    case HR_PREPARE: return hr_step_prepare(cell);
    case HR_AIM: return hr_step_aim(cell);
    case HR_CURVE: return hr_step_curve(cell);
    case HR_ADVANCE: return hr_step_advance(cell);
    case HR_PROBE_PENALTY: return hr_step_probe_penalty(cell);
    case HR_RELAX_PENALTY: return hr_step_relax_penalty(cell);
    case HR_PROPOSE: return hr_step_propose(cell);
    case HR_COAST: return hr_step_coast(cell);
    case HR_MOVE: return hr_step_move(cell);
    case HR_TOTAL: return hr_step_total(cell);
    case HR_UNSCALE: return hr_step_unscale(cell);
    case HR_RESCALE: return hr_step_rescale(cell);
    default: return hr_step_assume(cell);
    }
}

/* Only the first hr_count_sums() of the results have a meaning. */
HR_FORMULA hr_lane_sums hr_apply(hr_step step, hr_family family, const hr_cell *cell) {
    if (!hr_step_is_on_rows(step)) return hr_apply_to_feature(step, cell);
    return hr_family_has_span(family) ? hr_apply_to_classes(step, family, cell)
                                      : hr_apply_to_row(step, family, cell);
}
