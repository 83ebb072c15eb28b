/* The losses, and the scores that a row has under them. Valid as C17 and as CUDA. */
#pragma once

#include "core/base.h"

/* In the order of the words of the option `loss`. */
typedef enum hr_loss_kind {
    HR_LOSS_AUTO,
    HR_LOSS_LOG,
    HR_LOSS_SQUARED,
    HR_LOSS_ABSOLUTE,
    HR_LOSS_QUANTILE,
    HR_LOSS_HUBER,
    HR_LOSS_ADAPTIVE_HUBER,
    HR_LOSS_POISSON,
    HR_LOSS_GAMMA,
    HR_LOSS_TWEEDIE,
    HR_LOSS_LISTNET,
    HR_LOSS_CUSTOM
} hr_loss_kind;

/* Whether a score is the logarithm of the prediction. */
HR_HD bool hr_loss_is_exponential(hr_loss_kind loss) {
    return loss == HR_LOSS_POISSON || loss == HR_LOSS_GAMMA || loss == HR_LOSS_TWEEDIE;
}

/* The scores of an output with so many classes, or with 0 if it has none. Two classes share one,
 * the log-odds of the second. */
HR_HD int64_t hr_count_scores(int64_t n_classes) { return n_classes > 2 ? n_classes : 1; }
