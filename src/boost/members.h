/* The scores that rows get from each member of a booster alone. */
#pragma once

#include "boost/setup.h"

/* Sets the plan's first scores to those of the trees that the setup's booster has. */
hr_status hr_members_resume(const hr_worker *worker, hr_boost_setup *setup);

/* Calibrates that booster by what its members make of the rows that they held out. */
hr_status hr_members_calibrate(const hr_worker *worker, const hr_boost_setup *setup,
                               hr_arrays *arrays);
