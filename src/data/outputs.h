/* Targets of several columns. */
#pragma once

#include "data/labels.h"

/* HR_ERR_SHAPE if the data has a target, but not of so many columns. */
hr_status hr_outputs_check(hr_context *ctx, const hr_data *data, int64_t n_outputs);

/* A data set that borrows everything from `data` but its target, which is one column of that one's.
 * The caller clears it, also on failure. */
hr_status hr_output_take(hr_context *ctx, const hr_data *data, int64_t output, hr_data *one);
void hr_output_clear(hr_context *ctx, hr_data *one);

/* Each output has its own classes, and they are numbered one output after another. */
typedef struct hr_labels {
    hr_classes classes;    /* Ascending only within an output. */
    int64_t *class_starts; /* Each output's first class, and the count of all. */
    int32_t *row_class;    /* rows x outputs. */
} hr_labels;

/* hr_classes_find() for each output. The caller clears `labels`, also on failure. */
hr_status hr_labels_find(hr_context *ctx, const hr_data *data, int64_t n_outputs,
                         hr_labels *labels);
void hr_labels_clear(hr_context *ctx, hr_labels *labels);

/* Appends classes [first, last) of `from` to `to`. */
hr_status hr_classes_append(hr_context *ctx, const hr_classes *from, int64_t first, int64_t last,
                            hr_classes *to);
