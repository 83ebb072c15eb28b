/* What `predict` asks of a model, and how the answers are spelt. */
#pragma once

#include "output.h"

typedef struct answers {
    const hr_model *model;
    const arguments *args;
    int64_t width; /* Values for each row. */

    const output *out;
    char separator;
    char **labels; /* NULL unless each answer is the index of one of these. */
    char **header; /* NULL, or a name for each of a row's values. */
    bool begun;
} answers;

/* Fails if the model cannot give what the command line asks for. */
void answers_check(const arguments *args, const hr_model *model);

answers answers_of(const arguments *args, const hr_model *model, const output *out);

/* Fills in `width` values for each row. */
hr_status answers_compute(hr_context *ctx, const answers *a, const hr_data *rows, double *values);

/* Writes a line for each row, the first time after the header, and flushes them. */
void answers_write(answers *a, const double *values, int64_t n_rows);

/* Writes a cross-validation's predictions or probabilities in the same form. A row that no split
 * tested gets "nan". */
void answers_write_out_of_fold(const arguments *args, const hr_arrays *results, const output *out);
