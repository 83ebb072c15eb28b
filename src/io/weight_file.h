/* Row weights that come in a file of their own, in the formats of a label file. */
#pragma once

#include "io/label_file.h"

/* Reads and checks all of the file. The caller clears `weights`, even on failure. */
hr_status hr_weight_file_read(hr_context *ctx, const char *path, const char *encoding,
                              hr_label_file *weights);

/* Gives a chunk the weights of its rows, which must exist. */
hr_status hr_weight_file_attach(hr_context *ctx, const hr_label_file *weights, hr_data *chunk);
