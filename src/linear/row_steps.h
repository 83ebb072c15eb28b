/* The steps on sheets of rows. linear/steps.h says what each does. Valid as C17 and as CUDA. */
#pragma once

#include "linear/losses.h"

/* ---- Of one score ---- */

HR_FORMULA hr_verdict hr_cell_verdict(const hr_cell *cell, hr_family family, double score,
                                      bool wants_loss) {
    return family == HR_LOGISTIC ? hr_judge_logistic(cell, score, wants_loss)
                                 : hr_judge_quadratic(cell, score);
}

HR_FORMULA hr_lane_sums hr_step_slopes(const hr_cell *cell, hr_family family) {
    const hr_verdict verdict = hr_cell_verdict(cell, family, hr_get(cell, HR_SCORES), true);
    hr_put(cell, HR_SHIFTS, verdict.slope);
    hr_put(cell, HR_CURVATURES, verdict.curvature);
    return hr_sums_of(verdict.loss, verdict.gap, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_probe(const hr_cell *cell, hr_family family) {
    const hr_verdict verdict =
        hr_cell_verdict(cell, family, hr_score_at(cell, 0, cell->knobs.a), false);
    const double shift = hr_get(cell, HR_SHIFTS);
    return hr_sums_of(verdict.slope * shift, verdict.curvature * shift * shift, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_relax(const hr_cell *cell) {
    const double dual = hr_judge_quadratic(cell, hr_score_at(cell, 0, cell->knobs.a)).dual;
    const double before = hr_get(cell, HR_DUALS);
    return hr_sum_of(hr_put(cell, HR_DUALS, cell->knobs.b != 0.0 ? dual : before));
}

/* ---- Of a score for each class ---- */

HR_FORMULA hr_lane_sums hr_step_class_slopes(const hr_cell *cell, hr_family family) {
    const hr_shares shares = hr_shares_at(cell, family, 0.0);
    hr_lane_sums sums = hr_sum_of(fabs(hr_get(cell, HR_COSTS)) * shares.loss);
    for (int32_t c = 0; c < cell->loss.span; c++) {
        const hr_verdict verdict = hr_judge_class(cell, family, shares, c);
        hr_put_class(cell, HR_SHIFTS, c, verdict.slope);
        hr_put_class(cell, HR_CURVATURES, c, verdict.curvature);
        sums.of[1] += verdict.gap;
    }
    return sums;
}

HR_FORMULA hr_lane_sums hr_step_class_probe(const hr_cell *cell, hr_family family) {
    const hr_shares shares = hr_shares_at(cell, family, cell->knobs.a);
    double slope = 0.0;
    double moments[3] = {0.0, 0.0, 0.0};
    for (int32_t c = 0; c < cell->loss.span; c++) {
        const hr_verdict verdict = hr_judge_class(cell, family, shares, c);
        const double shift = hr_get_class(cell, HR_SHIFTS, c);
        slope += verdict.slope * shift;
        moments[0] += verdict.curvature;
        moments[1] += verdict.curvature * shift;
        moments[2] += verdict.curvature * shift * shift;
    }
    return hr_sums_of(slope, moments[2] - hr_over(moments[1] * moments[1], moments[0]), 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_class_relax(const hr_cell *cell) {
    const hr_shares shares = hr_shares_at(cell, HR_CRAMMER_SINGER, cell->knobs.a);
    for (int32_t c = 0; c < cell->loss.span && cell->knobs.b != 0.0; c++)
        hr_put_class(cell, HR_DUALS, c, hr_judge_class(cell, HR_CRAMMER_SINGER, shares, c).dual);
    return hr_sum_of(0.0);
}

/* The mean of a sheet over the classes, by their curvatures; and the sum of those. */
HR_FORMULA double hr_curved_mean(const hr_cell *cell, hr_sheet sheet, double *total) {
    double sum = 0.0;
    *total = 0.0;
    for (int32_t c = 0; c < cell->loss.span; c++) {
        *total += hr_get_class(cell, HR_CURVATURES, c);
        sum += hr_get_class(cell, HR_CURVATURES, c) * hr_get_class(cell, sheet, c);
    }
    return hr_over(sum, *total);
}

HR_FORMULA hr_lane_sums hr_step_class_bend(const hr_cell *cell) {
    double total = 0.0;
    const double mean = hr_curved_mean(cell, HR_SHIFTS, &total);
    for (int32_t c = 0; c < cell->loss.span; c++)
        hr_put_class(cell, HR_SHIFTS, c,
                     hr_get_class(cell, HR_CURVATURES, c) *
                         (hr_get_class(cell, HR_SHIFTS, c) - mean));
    return hr_sum_of(0.0);
}

/* All classes get the mean of the Hessian's diagonal. A preconditioner that treats them alike never
 * moves them together, which would change nothing but the penalty. */
HR_FORMULA hr_lane_sums hr_step_class_weigh(const hr_cell *cell) {
    double total = 0.0;
    const double mean = hr_curved_mean(cell, HR_CURVATURES, &total);
    const double diagonal = fmax(total - mean, 0.0) / cell->loss.span;
    for (int32_t c = 0; c < cell->loss.span; c++) hr_put_class(cell, HR_SHIFTS, c, diagonal);
    return hr_sum_of(diagonal);
}

HR_FORMULA hr_lane_sums hr_step_class_size(const hr_cell *cell) {
    const double size = fabs(hr_get(cell, HR_COSTS));
    for (int32_t c = 0; c < cell->loss.span; c++) hr_put_class(cell, HR_SHIFTS, c, size);
    return hr_sum_of(size);
}

/* ---- Of the dual. Its gradient is kept as the curvatures. ---- */

HR_FORMULA double hr_dual_after(const hr_cell *cell, double tau) {
    const double moved = hr_get(cell, HR_DUALS) - tau * hr_get(cell, HR_CURVATURES);
    const double u =
        hr_clip(hr_shrink(moved, tau * cell->loss.epsilon), cell->loss.low, cell->loss.high);
    return cell->dtype == HR_F32 ? (float)u : u;
}

HR_FORMULA hr_lane_sums hr_step_propose_duals(const hr_cell *cell) {
    const double cost = hr_get(cell, HR_COSTS);
    const double before = hr_get(cell, HR_DUALS);
    const double after = hr_dual_after(cell, cell->knobs.a);
    const double change = after - before;
    const double linear =
        hr_get(cell, HR_CURVATURES) * change + cell->loss.epsilon * (fabs(after) - fabs(before));
    hr_put(cell, HR_SHIFTS, cost * change);
    return hr_sums_of(fabs(cost) * linear, fabs(cost) * change * change, 0.0, 0.0);
}

HR_FORMULA hr_lane_sums hr_step_survey_duals(const hr_cell *cell) {
    const hr_linear_loss *loss = &cell->loss;
    const double cost = fabs(hr_get(cell, HR_COSTS));
    const double u = hr_put(cell, HR_DUALS, hr_dual_after(cell, cell->knobs.a));
    const double r = hr_shortfall(cell, hr_get(cell, HR_SCORES));
    const double before = hr_get(cell, HR_CURVATURES);
    const double g = hr_put(cell, HR_CURVATURES, loss->kappa * u - r);
    const double rising = g + (u < 0.0 ? -loss->epsilon : loss->epsilon);
    const double falling = g + (u > 0.0 ? loss->epsilon : -loss->epsilon);
    const int violates = ((u < loss->high) & (rising < -cell->knobs.b)) |
                         ((u > loss->low) & (falling > cell->knobs.b));
    const double value = hr_quadratic_loss(loss, r);
    return hr_sums_of(cost * value, cost * (value - hr_tangent(loss, u, r)),
                      cost * (g - before) * (g - before), violates ? cost : 0.0);
}

/* Sets a row's dual to the best for its score and its squared length. Returns the multiple of the
 * row that the weights then lack. */
HR_FORMULA double hr_step_descend(const hr_cell *cell, double score, double square) {
    const hr_linear_loss *loss = &cell->loss;
    const double reach = hr_get(cell, HR_COSTS) / cell->knobs.rho;
    const double inertia = fabs(reach) * square;
    const double before = hr_get(cell, HR_DUALS);
    const double pull = hr_shrink(hr_shortfall(cell, score) + inertia * before, loss->epsilon);
    const double u = hr_clip(hr_over(pull, loss->kappa + inertia), loss->low, loss->high);
    return reach * (hr_put(cell, HR_DUALS, u) - before);
}
