/* Boosting's losses by the textbook, in double and with the C library's functions. */
#pragma once

#include "boost/plan.h"

/* A row's loss in one output, from that output's scores. Its derivatives are the slopes. */
double plain_loss(const hr_boost_plan *plan, hr_output output, double y, const double *scores);

/* The unweighted slopes `g` and `h` by scores[k] are those that finite differences give. */
void assert_slopes(const hr_boost_plan *plan, hr_output output, double y, double *scores, int32_t k,
                   double g, double h);
