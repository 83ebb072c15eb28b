/* Reading a file, for the library's own use. */
#pragma once

#include "io/problems.h"

/* As hr_data_read(). Given `problems`, which the caller clears, a table is read on past its faults:
 * they are listed there, and their cells are gaps. */
hr_status hr_read_whole(hr_context *ctx, const char *path, const hr_options *options,
                        hr_problems *problems, hr_data **data);
