/* What `predict` asks of a model, and how the answers are spelt. */
#pragma once

#include "output.h"

/* What answers are about, whether a model gives them or a cross-validation. */
typedef struct subject {
    hr_task_kind task;
    int64_t n_outputs, n_probabilities;
    const hr_array *classes; /* Text; NULL unless the task is to classify. */
    const hr_array *starts;  /* Each output's first class; read only if there are several. */
    const hr_data *schema;   /* Names the targets, if they have names. */
} subject;

typedef struct answers {
    subject about;
    const hr_model *model;
    const arguments *args;
    int64_t width; /* Values for each row. */

    const output *out;
    char separator;
    char **labels;            /* NULL unless each answer is the index of one of these. */
    char **header;            /* NULL, or a name for each of a row's values. */
    const char **class_names; /* As they are spelt in the model, for CSV. */
    bool begun;
} answers;

/* Fails if the model cannot give what the command line asks for. */
void answers_check(const arguments *args, const hr_model *model);

answers answers_of(const arguments *args, const hr_model *model, const output *out);

/* Fills in `width` values for each row. */
hr_status answers_compute(hr_context *ctx, const answers *a, const hr_data *rows, double *values);

/* Writes a line for each row, the first time after the header, and flushes them. */
void answers_write(answers *a, const double *values, int64_t n_rows);

/* Whether the values are the predictions themselves. */
bool answers_are_predictions(const answers *a);

/* The same for the rows of a table, as CSV: the predictions, the values unless they are those, and
 * the kept cells. */
void answers_write_csv(answers *a, const hr_data *rows, const double *predictions,
                       const double *values);

/* Writes a cross-validation's predictions or probabilities in the form that suits `data`. A row
 * that no split tested gets "nan", or in CSV a gap. */
void answers_write_out_of_fold(const arguments *args, const hr_data *data, const hr_arrays *results,
                               const output *out);
