/* Dates as tables spell them, with or without a time. Any thread may call these. */
#pragma once

#include "data/data.h"
#include "io/token.h"

/* Reads a cell as seconds since 1970 in UTC, which is also the zone of a time that names none.
 * With HR_ORDER_UNKNOWN it reads only what no order could change. */
bool hr_date_read(hr_token cell, hr_date_order order, double *seconds);

/* Whether a cell is a date in any order. `shown` is the order if just one fits, else unknown. */
bool hr_date_fits(hr_token cell, hr_date_order *shown);
