/* The steps on sheets of features. linear/steps.h says what each does. Valid as C17 and as CUDA. */
#pragma once

#include "linear/cell.h"

HR_FORMULA hr_penalty hr_penalty_of(const hr_cell *cell) {
    const hr_penalty scaled = {cell->knobs.rho * cell->penalty.l1,
                               cell->knobs.rho * cell->penalty.l2, cell->penalty.tilt};
    return scaled;
}

/* A loss may have no curvature at all, so a free weight's slope also counts for a way twice as long
 * as the weight. */
HR_FORMULA hr_lane_sums hr_step_measure(const hr_cell *cell) {
    const hr_penalty p = hr_penalty_of(cell);
    const double w = hr_get(cell, HR_WEIGHTS);
    const double pull = hr_get(cell, HR_IMAGE) + p.tilt;
    const double absorbed = hr_clip(pull, -p.l1, p.l1);
    const double left = pull - absorbed + p.l2 * w;
    const double least = cell->knobs.b * hr_get(cell, HR_SCALES);
    const double smooth_gap = 0.5 * hr_over(left * left, p.l2 > 0.0 ? p.l2 : least) +
                              (p.l2 > 0.0 ? 0.0 : 2.0 * fabs(left * w));
    const int is_lasso = (p.l1 > 0.0) & (p.l2 == 0.0);
    const double excess = is_lasso ? left : p.l2 > 0.0 ? 0.0 : cell->knobs.a * left;
    return hr_sums_of(p.l1 * fabs(w) + (0.5 * p.l2 * w + p.tilt) * w,
                      p.l1 * fabs(w) + absorbed * w + (is_lasso ? 0.0 : smooth_gap),
                      excess * excess, is_lasso ? w * w : 0.0);
}

/* ---- Newton's method. |w| is rounded off as the losses are: see linear/losses.h. ---- */

typedef struct hr_bent {
    double sign; /* Times l1. */
    double slope, curvature;
    double firmness, wish; /* The curvature near 0, and the sign that it would give. */
} hr_bent;

HR_FORMULA hr_bent hr_bend_penalty(const hr_cell *cell, double w) {
    const hr_penalty p = hr_penalty_of(cell);
    const double firmness = hr_over(hr_get(cell, HR_SCALES), cell->knobs.softness);
    const double wish = p.l1 * hr_get(cell, HR_SIGNS) + firmness * w;
    const double sign = hr_clip(wish, -p.l1, p.l1);
    const hr_bent bent = {sign, sign + p.l2 * w + p.tilt,
                          p.l2 + (fabs(wish) < p.l1 ? firmness : 0.0), firmness, wish};
    return bent;
}

/* Away from 0, |w| has no curvature to say that the slope turns there. So a weight that the last
 * direction would have carried across is held by a parabola above |w|, which then lets go by
 * halves. Without that, a few such weights cut every step short. */
HR_FORMULA double hr_stiffen(const hr_cell *cell, hr_bent bent, double w) {
    const double l1 = hr_penalty_of(cell).l1;
    const double parabola = hr_over(2.0 * l1 * bent.firmness, fabs(bent.wish));
    const double held = w * (w + hr_get(cell, HR_DIRECTION)) < 0.0 ? parabola : 0.0;
    const double fading = hr_clip(0.5 * hr_get(cell, HR_STIFFNESS), held, INFINITY);
    return hr_clip(hr_clip(fading, 0.0, l1 > 0.0 ? bent.firmness : 0.0), bent.curvature, INFINITY);
}

/* The Hessian of the loss is taken for diag(variances) + m m' / h, where the means m and the
 * variances are weighted by the rows' curvatures, whose sum is h. Rows that lie far from the origin
 * have one huge eigenvalue, which the second term takes out. */
HR_FORMULA hr_lane_sums hr_step_prepare(const hr_cell *cell) {
    const double least_variance = cell->dtype == HR_F32 ? 1e-4 : 1e-9;
    const double w = hr_get(cell, HR_WEIGHTS);
    const hr_bent bent = hr_bend_penalty(cell, w);
    const double damping = cell->penalty.l2 > 0.0 ? 0.0 : cell->knobs.b * hr_get(cell, HR_SCALES);
    const double stiffness = hr_put(cell, HR_STIFFNESS, hr_stiffen(cell, bent, w) + damping);
    const double mean = hr_get(cell, HR_MEANS);
    const double squares = hr_get(cell, HR_INVERSE);
    const double variance =
        hr_clip(squares - hr_over(mean * mean, cell->knobs.a), least_variance * squares, squares);
    const double diagonal = stiffness + variance;
    const double inverse =
        hr_put(cell, HR_INVERSE,
               diagonal > (cell->dtype == HR_F32 ? FLT_MIN : DBL_MIN) ? 1.0 / diagonal : 0.0);
    const double r = hr_put(cell, HR_RESIDUAL, -bent.slope - hr_get(cell, HR_IMAGE));
    hr_put(cell, HR_DIRECTION, 0.0);
    return hr_sums_of(r * inverse * r, mean * inverse * r, mean * inverse * mean,
                      hr_penalty_of(cell).l1 * fabs(w) - bent.sign * w);
}

HR_FORMULA hr_lane_sums hr_step_aim(const hr_cell *cell) {
    const double r = hr_get(cell, HR_RESIDUAL) - cell->knobs.a * hr_get(cell, HR_MEANS);
    const double kept = cell->knobs.b * hr_get(cell, HR_SEARCH);
    return hr_sum_of(hr_put(cell, HR_SEARCH, hr_get(cell, HR_INVERSE) * r + kept));
}

HR_FORMULA hr_lane_sums hr_step_curve(const hr_cell *cell) {
    const double p = hr_get(cell, HR_SEARCH);
    const double image = hr_get(cell, HR_IMAGE) + hr_get(cell, HR_STIFFNESS) * p;
    return hr_sum_of(p * hr_put(cell, HR_IMAGE, image));
}

HR_FORMULA hr_lane_sums hr_step_advance(const hr_cell *cell) {
    const double a = cell->knobs.a;
    const double r =
        hr_put(cell, HR_RESIDUAL, hr_get(cell, HR_RESIDUAL) - a * hr_get(cell, HR_IMAGE));
    const double scaled = hr_get(cell, HR_INVERSE) * r;
    hr_put(cell, HR_DIRECTION, hr_get(cell, HR_DIRECTION) + a * hr_get(cell, HR_SEARCH));
    return hr_sums_of(r * scaled, hr_get(cell, HR_MEANS) * scaled, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_probe_penalty(const hr_cell *cell) {
    const double d = hr_get(cell, HR_DIRECTION);
    const hr_bent bent = hr_bend_penalty(cell, hr_get(cell, HR_WEIGHTS) + cell->knobs.a * d);
    return hr_sums_of(bent.slope * d, bent.curvature * d * d, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_relax_penalty(const hr_cell *cell) {
    const double l1 = hr_penalty_of(cell).l1;
    const double w = hr_get(cell, HR_WEIGHTS);
    const double sign = hr_bend_penalty(cell, w).sign;
    const double before = hr_get(cell, HR_SIGNS);
    const int is_pruned = (cell->knobs.a != 0.0) & (fabs(sign) < l1);
    hr_put(cell, HR_SIGNS, cell->knobs.b != 0.0 ? hr_over(sign, l1) : before);
    return hr_sum_of(hr_put(cell, HR_WEIGHTS, is_pruned ? 0.0 : w));
}

/* ---- Accelerated gradient. The weights run ahead of the iterate, which is the search. ---- */

HR_FORMULA double hr_descend(const hr_cell *cell) {
    const hr_penalty p = hr_penalty_of(cell);
    const double tau = cell->knobs.a;
    const double moved = hr_get(cell, HR_WEIGHTS) - tau * hr_get(cell, HR_IMAGE);
    return hr_shrink(moved, tau * p.l1) / (1.0 + tau * p.l2);
}

HR_FORMULA hr_lane_sums hr_step_propose(const hr_cell *cell) {
    const double next = hr_descend(cell);
    const double d = hr_put(cell, HR_DIRECTION, next - hr_get(cell, HR_WEIGHTS));
    return hr_sums_of(d * d, d * (next - hr_get(cell, HR_SEARCH)), 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_coast(const hr_cell *cell) {
    const double next = hr_descend(cell);
    const double before = hr_get(cell, HR_SEARCH);
    hr_put(cell, HR_SEARCH, cell->knobs.a > 0.0 ? next : before);
    return hr_sum_of(hr_put(cell, HR_WEIGHTS, next + cell->knobs.b * (next - before)));
}

/* ---- Of any sheet ---- */

HR_FORMULA hr_lane_sums hr_step_move(const hr_cell *cell) {
    const double kept = cell->knobs.b * hr_get(cell, HR_WEIGHTS);
    const double w = hr_put(cell, HR_WEIGHTS, kept + cell->knobs.a * hr_get(cell, HR_OPERAND));
    return hr_sum_of(w * w);
}

HR_FORMULA hr_lane_sums hr_step_total(const hr_cell *cell) {
    const double x = hr_get(cell, HR_OPERAND);
    return hr_sums_of(x, x * x, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_unscale(const hr_cell *cell) {
    const double x = hr_get(cell, HR_OPERAND);
    hr_put(cell, HR_RAW, hr_get(cell, HR_FACTORS) * x + cell->knobs.a);
    return hr_sum_of(hr_get(cell, HR_OFFSETS) * x);
}

HR_FORMULA hr_lane_sums hr_step_rescale(const hr_cell *cell) {
    const double scaled = hr_get(cell, HR_FACTORS) * hr_get(cell, HR_OPERAND);
    return hr_sum_of(hr_put(cell, HR_OPERAND, scaled - cell->knobs.a * hr_get(cell, HR_OFFSETS)));
}

HR_FORMULA hr_lane_sums hr_step_assume(const hr_cell *cell) {
    const double mean = hr_get(cell, HR_MEANS);
    const double squares = cell->knobs.a + hr_over(mean * mean, cell->knobs.a);
    return hr_sum_of(hr_put(cell, HR_OPERAND, squares));
}
