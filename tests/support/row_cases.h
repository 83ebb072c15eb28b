/* Models of every kind, each with new rows both as a data set and as hr_row_predict() takes them.
 * All lasts until the test ends. */
#pragma once

#include "core/base.h"

typedef struct row_case {
    const char *name;
    const hr_model *model; /* Loaded from a buffer. */
    const hr_data *data;
    const double *numbers; /* Row-major, like the next, which may be NULL. */
    const char *const *texts;
} row_case;

/* False past the last. */
bool row_case_at(hr_context *ctx, int64_t index, row_case *found);

/* The table has gaps in each of its columns: the number "area", the category "town", the date
 * "sold", and "street", whose rare levels are pooled. New rows have unseen categories. Its targets
 * are the number "price", the two classes "cheap" and the three "band". */
enum { N_TABLE_COLUMNS = 4 };
row_case row_case_of_table(hr_context *ctx, const char *learner, const char *settings,
                           const char *target);

hr_row_predictor *row_predictor(hr_context *ctx, const hr_model *model, hr_answer answer);
