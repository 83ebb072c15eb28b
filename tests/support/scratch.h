/* Things that live until the end of the running TEST, so that tests need no clean-up code. */
#pragma once

#include "core/base.h"

/* Each returns its argument, which the test's teardown frees, latest first. */
void *keep(void *object, void (*release)(void *object));
hr_context *keep_context(hr_context *ctx);
hr_options *keep_options(hr_options *options);
hr_arrays *keep_arrays(hr_arrays *arrays);
hr_data *keep_data(hr_data *data);
hr_model *keep_model(hr_model *model);
void release_kept(void);

/* An array of zeros. */
#define SCRATCH(type, count) ((type *)scratch(count, sizeof(type)))
void *scratch(int64_t count, size_t size);

char *scratch_text(const char *format, ...) HR_PRINTF(1);

/* The path of a temporary file that holds `text`. */
const char *scratch_file(const char *text);
