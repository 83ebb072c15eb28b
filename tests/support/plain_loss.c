/* The losses of one row, and their finite differences. */
#include "support/plain_loss.h"

#include "support/harness.h"

static double log_loss(int32_t n_classes, double y, const double *scores) {
    if (n_classes == 2) return log1p(exp(y != 0.0 ? -*scores : *scores));
    double odds = 0.0;
    for (int32_t c = 0; c < n_classes; c++) odds += exp(scores[c] - scores[(int)y]);
    return log(odds);
}

static double half_deviance(double p, double y, double mean) {
    if (p == 1.0) return (y > 0.0 ? y * log(y / mean) : 0.0) - y + mean;
    if (p == 2.0) return log(mean / y) + y / mean - 1.0;
    return pow(y, 2 - p) / ((1 - p) * (2 - p)) - y * pow(mean, 1 - p) / (1 - p) +
           pow(mean, 2 - p) / (2 - p);
}

double plain_loss(const hr_boost_plan *plan, hr_output output, double y, const double *scores) {
    const double residual = y - *scores;
    const double clipped = fmin(fabs(residual), output.delta);
    switch (plan->loss) {
    case HR_LOSS_LOG: return log_loss(output.n_classes, y, scores);
    case HR_LOSS_SQUARED: return residual * residual / 2;
    case HR_LOSS_ABSOLUTE: return fabs(residual) / 2;
    case HR_LOSS_QUANTILE: return residual * ((double)plan->quantile - (residual < 0.0));
    case HR_LOSS_HUBER: return clipped * (fabs(residual) - clipped / 2);
    case HR_LOSS_POISSON: return half_deviance(1.0, y, exp(*scores));
    case HR_LOSS_GAMMA: return half_deviance(2.0, y, exp(*scores));
    case HR_LOSS_TWEEDIE: return half_deviance(plan->power, y, exp(*scores));
    default: return NAN;
    }
}

void assert_slopes(const hr_boost_plan *plan, hr_output output, double y, double *scores, int32_t k,
                   double g, double h) {
    const double step = 0x1p-12;
    const double score = scores[k];
    double losses[3];
    for (int i = 0; i < 3; i++) {
        scores[k] = score + (i - 1) * step;
        losses[i] = plain_loss(plan, output, y, scores);
    }
    scores[k] = score;
    const double below = (losses[1] - losses[0]) / step;
    const double above = (losses[2] - losses[1]) / step;
    const double curvature = (above - below) / step;

    /* Slopes are floats, from an exponential that is good to a part in 10^6. The losses are convex,
     * so g lies between the two differences even at a kink. */
    const double tol = 1e-5 * (1.0 + fabs(g) + h);
    const bool has_kinks = plan->loss >= HR_LOSS_ABSOLUTE && plan->loss <= HR_LOSS_HUBER;
    assert_near(g, (below + above) / 2, has_kinks ? (above - below) / 2 + tol : tol);

    /* Beyond delta, Huber's h is that of the parabola through the target which touches the loss. */
    if (plan->loss == HR_LOSS_HUBER) assert_near(h, score != y ? g / (score - y) : 1.0, tol);
    else if (has_kinks) assert_near(h, 1.0, tol);
    else if (!hr_loss_is_exponential(plan->loss)) assert_near(h, curvature, tol);
    else assert_near(h, fmax(curvature, exp((2.0 - plan->power) * score) / 2), tol);
}
