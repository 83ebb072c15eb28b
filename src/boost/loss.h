/* A row's loss and its slopes, in working units. Valid as C17 and as CUDA, and the same bits on
 * both if no product is fused with a sum. */
#pragma once

#include <math.h>

#include "boost/plan.h"
#include "tree/exact.h"

/* The first and second derivative of a loss by the score. Where the true second one would let a
 * step run away, it is that of a parabola above the loss. */
typedef struct hr_slopes {
    float g, h;
} hr_slopes;

/* Whether the learner works a loss out for the back end: it depends on other rows, or is the
 * user's. */
HR_HD bool hr_loss_is_given(hr_loss_kind loss) {
    return loss == HR_LOSS_ADAPTIVE_HUBER || loss == HR_LOSS_LISTNET || loss == HR_LOSS_CUSTOM;
}

/* Whether a leaf's value is a quantile of its residuals. */
HR_HD bool hr_loss_is_pinball(hr_loss_kind loss) {
    return loss == HR_LOSS_ABSOLUTE || loss == HR_LOSS_QUANTILE;
}

HR_HD uint32_t hr_float_bits(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

HR_HD float hr_bits_float(uint32_t bits) {
    float x = 0.0F;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Bits that order as the numbers do. */
HR_HD uint32_t hr_rising_bits(float x) {
    const uint32_t bits = hr_float_bits(x);
    return x < 0.0F ? ~bits : bits | 1U << 31U;
}

/* Unlike fminf() and fmaxf(), these are one instruction of any vector unit. */
HR_HD float hr_lesser(float a, float b) { return a < b ? a : b; }
HR_HD float hr_greater(float a, float b) { return a > b ? a : b; }

/* As hr_exp() to a part in 10^6, of an x held within +-40, and without branches. */
HR_HD float hr_expf(float x) {
    const float rounder = 0x1.8p23F;
    x = hr_lesser(hr_greater(x, -40.0F), 40.0F);
    const float rounded = x * 1.44269504F + rounder;
    const float k = rounded - rounder;
    const float r = (x - k * 0.693359375F) + k * 2.12194440e-4F;
    float series = 1.0F / 720;
    series = series * r + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    series = series * r + 1.0F;
    series = series * r + 1.0F;
    return series * hr_bits_float((hr_float_bits(rounded) + 127) << 23U);
}

/* From the odds for and against a class, in any one unit. */
HR_HD hr_slopes hr_class_slopes(float odds, float against, bool is_true) {
    const float scale = 1.0F / (odds + against);
    const float p = odds * scale;
    const float q = against * scale;
    const hr_slopes slopes = {is_true ? -q : p, hr_greater(p * q, 1e-12F)};
    return slopes;
}

/* Of any loss that has one score and is not given. */
HR_HD hr_slopes hr_row_slopes(hr_loss_kind loss, float parameter, float y, float score) {
    const float error = score - y;
    hr_slopes slopes = {error, 1.0F};
    if (loss == HR_LOSS_LOG) return hr_class_slopes(hr_expf(score), 1.0F, y != 0.0F);
    if (hr_loss_is_pinball(loss))
        slopes.g = error > 0.0F ? 1.0F - parameter : error < 0.0F ? -parameter : 0.0F;
    if (loss == HR_LOSS_HUBER) {
        slopes.g = hr_lesser(hr_greater(error, -parameter), parameter);
        slopes.h = parameter / hr_greater(fabsf(error), parameter);
    }
    if (hr_loss_is_exponential(loss)) {
        const float actual = y * hr_expf((1.0F - parameter) * score);
        const float expected = hr_expf((2.0F - parameter) * score);
        slopes.g = expected - actual;
        slopes.h = hr_greater((2.0F - parameter) * expected + (parameter - 1.0F) * actual,
                              0.5F * expected);
    }
    return slopes;
}

/* A loss's quantile, delta or power. Poisson's power is 1, and Gamma's 2. */
HR_HD float hr_loss_parameter(const hr_boost_plan *plan, hr_output output) {
    if (hr_loss_is_pinball(plan->loss)) return plan->quantile;
    return plan->loss == HR_LOSS_HUBER ? output.delta : plan->power;
}

HR_HD double hr_huber(double error, double delta) {
    return fabs(error) <= delta ? 0.5 * error * error : delta * (fabs(error) - 0.5 * delta);
}

/* Half the deviance of the Tweedie family. */
HR_HD double hr_deviance(double power, double y, double score) {
    const double log_y = y > 0.0 ? hr_log(y) : 0.0;
    if (power == 1.0) return hr_exp(score) - y + y * (log_y - score);
    if (power == 2.0) return y * hr_exp(-score) - 1.0 + (score - log_y);
    const double least = y > 0.0 ? hr_exp((2.0 - power) * log_y) / (2.0 - power) : 0.0;
    return hr_exp((2.0 - power) * score) / (2.0 - power) +
           (y * hr_exp((1.0 - power) * score) - least) / (power - 1.0);
}

HR_HD bool hr_output_is_softmax(hr_output output) {
    return output.n_classes > 0 && output.n_classes != 2;
}

/* The highest of a row's scores, which lie `stride` apart, and the sum of their odds against it. */
typedef struct hr_softmax {
    float top, sum;
} hr_softmax;

HR_HD hr_softmax hr_softmax_of(const float *scores, int64_t stride, int32_t n_classes) {
    hr_softmax all = {scores[0], 0.0F};
    for (int32_t c = 1; c < n_classes; c++) all.top = hr_greater(all.top, scores[c * stride]);
    for (int32_t c = 0; c < n_classes; c++) all.sum += hr_expf(scores[c * stride] - all.top);
    return all;
}

HR_HD hr_slopes hr_softmax_slopes(hr_softmax all, float score, bool is_true) {
    const float odds = hr_expf(score - all.top);
    return hr_class_slopes(odds, all.sum - odds, is_true);
}

/* The unweighted loss of a row in one output, from that output's scores in one member. */
HR_HD double hr_row_loss(const hr_boost_plan *plan, hr_output output, float y,
                         const float *scores) {
    const double parameter = hr_loss_parameter(plan, output);
    const double error = (double)scores[0] - y;
    if (hr_output_is_softmax(output)) {
        const hr_softmax all = hr_softmax_of(scores, plan->n_rows, output.n_classes);
        return hr_log(all.sum) + (all.top - scores[(int64_t)y * plan->n_rows]);
    }
    if (plan->loss == HR_LOSS_LOG) {
        const float wrong = y != 0.0F ? -scores[0] : scores[0];
        return hr_log(1.0 + hr_expf(-fabsf(wrong))) + hr_greater(wrong, 0.0F);
    }
    if (hr_loss_is_pinball(plan->loss)) return error * (error > 0.0 ? 1.0 - parameter : -parameter);
    if (hr_loss_is_exponential(plan->loss)) return hr_deviance(parameter, y, scores[0]);
    return plan->loss == HR_LOSS_HUBER ? hr_huber(error, parameter) / fmin(parameter, 1.0)
                                       : error * error;
}
