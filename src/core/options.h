/* Options as rows of a table. Parsing, range errors, help and saving all come from the row. */
#pragma once

#include "core/string_list.h"

/* A CALLBACK, MODEL or DATA row has the word "none" as its default. In an AMOUNT row `min` bounds a
 * count, and `max` a share, which is above 0. */
typedef struct hr_option {
    hr_option_info info;
    double min, max; /* Bounds on a number, or on each number of an array or map. */
    bool min_open, max_open;
} hr_option;

typedef struct hr_option_table {
    const char *group;
    const hr_option *rows;
    int64_t n_rows;
} hr_option_table;

enum { HR_NO_WORD = -1 };

typedef struct hr_option_value {
    char *text;      /* Canonical, so that equal values save as equal bytes. */
    int word;        /* The position among the row's words, or HR_NO_WORD. */
    double number;   /* A BOOL, INT, REAL, BYTES or AMOUNT that is not a word. */
    bool is_share;   /* Of an AMOUNT. */
    double *numbers; /* An ARRAY or a MAP, whose keys are `labels`. */
    int64_t n_numbers;
    hr_strings labels;
    hr_callback callback;
    void *user;
    const hr_model *model;
    const hr_data *data;
} hr_option_value;

/* values[i] belongs to table->rows[i]; the table's owner names the positions in an enum. */
struct hr_options {
    const hr_option_table *table;
    hr_option_value *values;
};

hr_status hr_options_from_table(hr_context *ctx, const hr_option_table *table,
                                hr_options **options);

/* The copy borrows the same callbacks, models and data sets. */
hr_status hr_options_copy(hr_context *ctx, const hr_options *from, hr_options **options);

/* The position of the row with that name or alias; fails with the names there are. */
hr_status hr_options_find(hr_context *ctx, const hr_options *options, const char *name,
                          int64_t *row);

/* Whether a model keeps this option. */
bool hr_option_is_saved(const hr_option *option);

/* The run settings, in the group "context". */
extern const hr_option_table hr_context_options;
