/* What each family of losses makes of a row. Valid as C17 and as CUDA.
 *
 * A loss with kinks is the largest value of a function of its dual variable u. Taking
 * softness (u - u0)^2 / 2 off that function rounds the kinks off. The minimum moves by less, the
 * nearer the multiplier u0 is to the optimal u: this is the augmented Lagrangian. */
#pragma once

#include "linear/cell.h"

/* All are times the cost. */
typedef struct hr_verdict {
    double loss;
    double gap; /* Between the loss and its tangent of this slope. 0 without kinks. */
    double slope, curvature;
    double dual; /* Not times the cost. */
} hr_verdict;

/* A class's score after a step of `t` along the shifts. */
HR_FORMULA double hr_score_at(const hr_cell *cell, int64_t c, double t) {
    return hr_get_class(cell, HR_SCORES, c) + t * hr_get_class(cell, HR_SHIFTS, c);
}

/* ---- Of one score ---- */

HR_FORMULA double hr_shortfall(const hr_cell *cell, double score) {
    const double target = cell->loss.margin + cell->loss.regresses * hr_get(cell, HR_TARGETS);
    return target - (hr_get(cell, HR_COSTS) < 0.0 ? -score : score);
}

HR_FORMULA double hr_tangent(const hr_linear_loss *loss, double u, double r) {
    return u * (r - 0.5 * loss->kappa * u) - loss->epsilon * fabs(u);
}

HR_FORMULA double hr_quadratic_loss(const hr_linear_loss *loss, double r) {
    const double u = hr_over(hr_shrink(r, loss->epsilon), loss->kappa);
    return hr_tangent(loss, hr_clip(u, loss->low, loss->high), r);
}

HR_FORMULA hr_verdict hr_judge_quadratic(const hr_cell *cell, double score) {
    const hr_linear_loss *loss = &cell->loss;
    const double cost = hr_get(cell, HR_COSTS);
    const double r = hr_shortfall(cell, score);
    const double pull = r + cell->knobs.softness * hr_get(cell, HR_DUALS);
    const double firmness = hr_over(1.0, loss->kappa + cell->knobs.softness);
    const double wish = hr_shrink(pull, loss->epsilon) * firmness;
    const double u = hr_clip(wish, loss->low, loss->high);
    const int is_curved = (wish > loss->low) & (wish < loss->high) & (fabs(pull) >= loss->epsilon);
    const double value = hr_quadratic_loss(loss, r);
    const double gap = loss->kappa > 0.0 ? 0.0 : value - hr_tangent(loss, u, r);
    const hr_verdict verdict = {fabs(cost) * value, fabs(cost) * gap, -cost * u,
                                is_curved ? fabs(cost) * firmness : 0.0, u};
    return verdict;
}

HR_FORMULA hr_verdict hr_judge_logistic(const hr_cell *cell, double score, bool wants_loss) {
    const double cost = hr_get(cell, HR_COSTS);
    const double margin = cost < 0.0 ? -score : score;
    const double odds = exp(-fabs(margin));
    const double likelier = 1.0 / (1.0 + odds);
    const double u = margin < 0.0 ? likelier : odds * likelier;
    const double value = wants_loss ? log1p(odds) + (margin < 0.0 ? -margin : 0.0) : 0.0;
    const hr_verdict verdict = {fabs(cost) * value, 0.0, -cost * u,
                                fabs(cost) * odds * likelier * likelier, u};
    return verdict;
}

/* ---- Of a score for each class ----
 * The dual variable is a distribution over the classes, and the slope is that less the truth. For
 * the h of the classes, the Hessian is diag(h) - h h' / sum(h). */

/* What the shares of a row's classes have in common. */
typedef struct hr_shares {
    double t, level, scale;
    double truth; /* The score of the row's own class. */
    double loss;
    double others; /* The odds of the wrong classes, which keep their digits however small. */
} hr_shares;

HR_FORMULA double hr_is_true(const hr_cell *cell, int64_t c) {
    return hr_get_class(cell, HR_COSTS, c) > 0.0 ? 1.0 : 0.0;
}

/* By how much a class is too near to the true one. */
HR_FORMULA double hr_excess(const hr_cell *cell, hr_shares shares, int64_t c) {
    return hr_score_at(cell, c, shares.t) - shares.truth + (1.0 - hr_is_true(cell, c));
}

/* The duals are kept less the truth, so that they start as zeros. */
HR_FORMULA double hr_claim(const hr_cell *cell, hr_shares shares, int64_t c) {
    return hr_get_class(cell, HR_DUALS, c) + hr_is_true(cell, c) +
           hr_excess(cell, shares, c) * shares.scale;
}

/* Projects the claims on the simplex (Michelot, 1986). `scale` ends as 1 / softness. */
HR_FORMULA hr_shares hr_share_by_claims(const hr_cell *cell, hr_shares shares) {
    shares.scale = 1.0 / cell->knobs.softness;
    shares.level = -INFINITY;
    for (int32_t c = 0; c < cell->loss.span; c++) {
        const double excess = hr_excess(cell, shares, c);
        if (excess > shares.loss) shares.loss = excess; /* fmax() here crashes GCC 12 for arm64. */
    }
    for (int32_t n_before = INT32_MAX;;) {
        int32_t n = 0;
        double sum = 0.0;
        for (int32_t c = 0; c < cell->loss.span; c++) {
            const double claim = hr_claim(cell, shares, c);
            n += claim > shares.level;
            sum += claim > shares.level ? claim : 0.0;
        }
        if (n >= n_before || n == 0) return shares;
        shares.level = (sum - 1.0) / n;
        n_before = n;
    }
}

HR_FORMULA hr_shares hr_shares_at(const hr_cell *cell, hr_family family, double t) {
    hr_shares shares = {t, -INFINITY, 0.0, 0.0, 0.0, 0.0};
    for (int32_t c = 0; c < cell->loss.span; c++) {
        const double score = hr_score_at(cell, c, t);
        shares.truth += hr_is_true(cell, c) * score;
        shares.level = score > shares.level ? score : shares.level;
    }
    if (family == HR_CRAMMER_SINGER) return hr_share_by_claims(cell, shares);
    for (int32_t c = 0; c < cell->loss.span; c++)
        shares.others += (1.0 - hr_is_true(cell, c)) * exp(hr_score_at(cell, c, t) - shares.level);
    const double own = exp(shares.truth - shares.level);
    shares.scale = 1.0 / (own + shares.others);
    shares.loss = log1p(own - 1.0 + shares.others) + (shares.level - shares.truth);
    return shares;
}

/* One class's part. Its `curvature` is h, and its `loss` is 0. */
HR_FORMULA hr_verdict hr_judge_class(const hr_cell *cell, hr_family family, hr_shares shares,
                                     int64_t c) {
    const double cost = fabs(hr_get_class(cell, HR_COSTS, c));
    const double u = family == HR_SOFTMAX
                         ? exp(hr_score_at(cell, c, shares.t) - shares.level) * shares.scale
                         : fmax(hr_claim(cell, shares, c) - shares.level, 0.0);
    const bool is_exact = family == HR_SOFTMAX && hr_is_true(cell, c) != 0.0;
    const double dual = is_exact ? -shares.others * shares.scale : u - hr_is_true(cell, c);
    hr_verdict verdict = {0.0, 0.0, cost * dual, cost * u, dual};
    if (family == HR_SOFTMAX) return verdict;
    /* A class that has all, but for rounding, has nobody to trade with. */
    verdict.curvature = u > 0.0 && u < 1.0 - 1e-9 ? cost * shares.scale : 0.0;
    verdict.gap = cost * u * (shares.loss - hr_excess(cell, shares, c));
    return verdict;
}
