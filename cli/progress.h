/* The progress bar: one line on standard error, redrawn in place. */
#pragma once

#include "hedgerow.h"

/* Shows the progress of calls on `ctx`, if standard error is a terminal. */
void progress_attach(hr_context *ctx);

/* For work done chunk by chunk, where the bar covers one chunk: the rows finished before it. */
void progress_count_rows(int64_t n_rows);

/* Erases the bar, as anything else that writes to the terminal must first. */
void progress_clear(void);
