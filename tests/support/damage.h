/* Model files whose checksum is right, but whose arrays are not. */
#pragma once

#include "core/base.h"

typedef void (*model_use)(hr_context *ctx, const hr_model *model, const hr_data *data);

/* Changes each byte of the model's arrays in several ways. Every such file must be refused as
 * damaged or pass the assertions of `use`. Returns the share that was refused. */
double try_damage(hr_context *ctx, const hr_model *model, const hr_data *data, model_use use);
