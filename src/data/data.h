/* The data set: a matrix, with what is known about its rows and columns. */
#pragma once

#include "core/string_list.h"
#include "data/matrix.h"

/* n_rows x n_targets values, row-major. Numbers read from text have both forms. */
typedef struct hr_target {
    int64_t n_targets; /* 0 if there is no target. */
    double *numbers;   /* NULL for strings. */
    hr_strings text;   /* Empty for numbers that were never text. */
} hr_target;

/* Where rows were read, for messages. */
typedef struct hr_origin {
    char *name;     /* The file as messages call it, or NULL. */
    int64_t *lines; /* Each row's line, from 1, or NULL if the file has no lines. */
} hr_origin;

/* LIBSVM text states neither its width nor whether indices start at 0 or 1. */
typedef struct hr_text_columns {
    bool open_ended;   /* Columns past the last one seen are zeros. */
    bool base_guessed; /* matrix.index_base is 0 if index 0 was seen, else 1; a model overrules. */
    int64_t zero_line; /* The first line with index 0, if any. */
} hr_text_columns;

typedef struct hr_categories {
    int64_t column;
    hr_strings names;
} hr_categories;

typedef enum hr_date_order {
    HR_ORDER_UNKNOWN,
    HR_DAY_FIRST,
    HR_MONTH_FIRST,
} hr_date_order;

/* How a table's file was read, so that another can be read like it. All zeros says nothing. */
typedef struct hr_reading {
    int32_t date_order;         /* An hr_date_order: what 03/04/2020 means. */
    int32_t decimal, thousands; /* The characters that options named, or 0. */
    int32_t n_fields;           /* Of a file without a header, whose columns go by number; or 0. */
    int32_t text_target;        /* Whether the target is text even where it looks like numbers. */
    int32_t own_gap_words;      /* Whether the table's `gap_words` replace the usual ones. */
} hr_reading;

/* What a table has beside the names and categories of its columns. All zeros for other data. */
typedef struct hr_table {
    uint8_t *is_date; /* For each column. Not NULL is what makes a table. */

    /* The names of the columns that are not features; at most one weight and one group. */
    hr_strings targets, weight, group;
    hr_reading reading;
    hr_strings gap_words;

    /* Why a file read by a schema has no target, weights or groups though it has their columns; or
     * NULL. Prediction does not care, and whatever needs them fails with this. */
    char *answer_fault;

    hr_strings kept_names;
    hr_strings kept; /* n_rows x kept_names.n cells, row-major. */
} hr_table;

enum { HR_DATA_MAX_OWNED = 3 };

/* hr_data_free() frees every pointer here except those inside `matrix`. */
struct hr_data {
    hr_matrix matrix;
    void *owned[HR_DATA_MAX_OWNED]; /* Allocations behind `matrix`, where it has its own. */
    int64_t first_row;              /* For messages. */
    bool is_part; /* The rows are this rank's own, and other ranks have the rest. */

    hr_target target;
    double *weights; /* NULL means all 1. */
    int64_t *groups;

    hr_strings names;           /* Of the columns; empty if they have none. */
    hr_categories *categorical; /* In order of column. */
    int64_t n_categorical;
    hr_table table;

    hr_origin origin;
    hr_origin target_origin; /* Set if the target came from a file of its own. */
    hr_text_columns text_columns;
};

/* A data set over `matrix` with nothing else set, for its maker to fill in. */
hr_status hr_data_new(hr_context *ctx, const hr_matrix *matrix, hr_data **data);

/* Ends a function that makes a data set: gives it to the caller or, on failure, frees it. */
hr_status hr_data_hand_over(hr_data *made, hr_status status, hr_data **data);

/* Gives `to`, which has none yet, all that `from` knows about its columns. */
hr_status hr_data_copy_columns(hr_context *ctx, const hr_data *from, hr_data *to);

/* How many categorical columns come before `column`. */
int64_t hr_categories_before(const hr_data *data, int64_t column);

/* What `data` says of a column, or NULL if it holds numbers. */
const hr_categories *hr_categories_of(const hr_data *data, int64_t column);

/* As hr_data_view(), for rows that follow each other. */
hr_status hr_data_view_span(hr_context *ctx, const hr_data *data, hr_span rows, hr_data **view);

/* The bytes of features, and of what is known about each row, that the data set keeps alive by
 * itself. */
int64_t hr_data_owned_bytes(const hr_data *data);

/* The data set as a message names it: its file, or "the data". */
const char *hr_data_name(const hr_data *data);

typedef struct hr_place {
    char text[512];
} hr_place;

/* A row, or its target, as a message names it: "a.svm, line 3", "x.npy, row 2" or "row 2".
 * Rows count from 0, as arrays do. */
hr_place hr_data_place(const hr_data *data, int64_t row);
hr_place hr_target_place(const hr_data *data, int64_t row);

/* The same without a data set: the line of `row` if there are lines, and otherwise `number`. */
hr_place hr_origin_place(const hr_origin *origin, int64_t row, int64_t number);

/* HR_ERR_DATA for data without a target, which the message calls `noun`. */
hr_status hr_data_refuse_no_target(hr_context *ctx, const hr_data *data, const char *noun);

/* HR_ERR_DATA unless weights are finite, not negative and, except in a part, not all zero. */
hr_status hr_weights_check(hr_context *ctx, const hr_origin *origin, int64_t first_row,
                           const double *weights, int64_t n_rows, bool is_part);

/* How many rows the columns of a kernel matrix for training stand for. An array is square, but the
 * lines of text name their own columns, and may be only some of those rows. */
static inline int64_t hr_data_pairwise_width(const hr_data *data) {
    const hr_matrix *m = &data->matrix;
    const int64_t last_index = data->text_columns.open_ended ? m->index_base + m->n_cols - 1 : 0;
    return last_index > m->n_rows ? last_index : m->n_rows;
}

static inline double hr_row_weight(const hr_data *data, int64_t row) {
    return data->weights ? data->weights[row] : 1.0;
}

/* Rows of weight 0 take no part. */
static inline bool hr_row_counts(const hr_data *data, int64_t row) {
    return !data->weights || data->weights[row] > 0.0;
}
