/* The rounds of a fit. */
#pragma once

#include "boost/stock.h"
#include "boost/watch.h"

typedef enum hr_boost_stop {
    HR_STOP_NOT_YET,
    HR_STOP_CONVERGED,
    HR_STOP_FEW_ROWS, /* None could be held out, and a fixed number of rounds was grown. */
    HR_STOP_MAX_ITER,
    HR_STOP_TIME_LIMIT,
    HR_STOP_MAX_MEMORY
} hr_boost_stop;

typedef struct hr_boosting {
    hr_stock stock;
    hr_watch watch; /* It has no points if nothing is held out. */
    hr_boost_stop stop;
    double caution;
} hr_boosting;

/* Grows trees until something ends the fit. The caller clears the stock and the watch, also on
 * failure. */
hr_status hr_boost_run(const hr_worker *worker, const hr_boost_setup *setup, hr_boosting *boosting);

/* Rough seconds for that. */
hr_cost hr_boost_cost(const hr_boost_setup *setup);
