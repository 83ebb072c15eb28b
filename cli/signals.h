/* Turning Ctrl-C and its kin into an orderly stop. */
#pragma once

#include <stdbool.h>

#include "hedgerow.h"

/* From now on a request to stop interrupts `ctx`, and any system call that is blocked. */
void signals_catch(hr_context *ctx);

bool signals_caught(void);

/* Dies of the signal that was caught, if any, so that a shell sees why and stops its script too. */
void signals_redeliver(void);
