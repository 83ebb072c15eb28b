/* Probabilities from scores, which are first divided by a temperature for each output. */
#pragma once

#include "boost/calibration.h"

/* Adds the temperatures that fit rows whose weights are given, and at most 1. */
hr_status hr_temperatures_fit(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                              hr_arrays *arrays);

/* Finds and checks a model's temperatures; NULL if it has none. */
hr_status hr_temperatures_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_outputs,
                               const double **temperatures);

/* An output's first class of the highest score, which no temperature changes. */
int64_t hr_scores_best(const double *scores, int64_t n_classes);

/* The probability of each of an output's classes. Unless there are two, they may overwrite the
 * scores. */
void hr_scores_soften(const double *scores, int64_t n_classes, double temperature,
                      double *probabilities);
