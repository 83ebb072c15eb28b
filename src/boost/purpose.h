/* What the options of boosting ask it to learn: a task, by a loss. */
#pragma once

#include "boost/loss_kind.h"
#include "data/learner.h"

/* A loss as the option spells it. */
const char *hr_loss_name(hr_loss_kind loss);

/* Whether a loss other than HR_LOSS_AUTO can learn the task. */
bool hr_loss_suits(hr_loss_kind loss, hr_task_kind task);

/* The loss of a fit, never HR_LOSS_AUTO. Refuses a loss or a class_weight that does not suit the
 * task, and a loss that disagrees with whether custom_loss is set. */
hr_status hr_boost_loss(hr_context *ctx, const hr_training *training, hr_loss_kind *loss);
