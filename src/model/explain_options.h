/* The options of the group "explain". */
#pragma once

#include "core/options.h"

/* Positions in the table. */
enum {
    HR_EXPLAIN_METHODS,
    HR_EXPLAIN_MAX_ROWS,
    HR_EXPLAIN_SCORING,
    HR_EXPLAIN_N_REPEATS,
    HR_EXPLAIN_COLUMNS,
    HR_EXPLAIN_GRID_RESOLUTION,
    HR_EXPLAIN_SEED,
};

/* The words of `columns`. */
enum { HR_CURVES_AUTO, HR_CURVES_ALL };

extern const hr_option_table hr_explain_options;
