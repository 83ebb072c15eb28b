/* Trials: candidates, each trained on the training rows of every split and asked about its test
 * rows. A learner that can share work between trials runs them as a batch. */
#pragma once

#include "data/trials.h"

/* Runs every trial, and delivers each once, on the calling thread and in any order. Past the
 * deadline the rest are never delivered, nor is one that the deadline cut short. A trial that its
 * options or its rows make impossible is delivered with that status; any other failure, or one of
 * `deliver`, ends the call. */
hr_status hr_trials_run(hr_context *ctx, const hr_data *data, const hr_trials *trials);
