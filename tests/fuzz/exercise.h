/* Doing with a loaded model all that a program can. Any call may fail with a message. None may
 * crash, hang or give what a caller could not index with. */
#pragma once

#include "fuzz/fuzzer.h"

/* Returns whether the file loaded and its model predicted some rows. */
bool load_and_exercise(hr_context *ctx, blob file);
