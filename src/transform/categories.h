/* The categories that a model was trained on, by whose names later data is read. */
#pragma once

#include "core/arrays.h"
#include "data/data.h"

typedef struct hr_category {
    const char *name;
    int64_t code;
} hr_category;

typedef struct hr_dictionary {
    int64_t column; /* First, for hr_by_int64(). */
    int64_t n;
    const hr_category *by_name;
} hr_dictionary;

/* All zeros for a model without categorical columns. The names belong to its arrays. */
typedef struct hr_dictionaries {
    int64_t n;
    hr_dictionary *columns; /* Rising. */
    hr_category *categories;
    uint8_t *categorical; /* For every column of the model, whether it is listed. */
} hr_dictionaries;

/* Checks the categorical columns of training data, and adds them to `arrays`. */
hr_status hr_dictionaries_store(hr_context *ctx, const hr_data *data, hr_arrays *arrays);

/* The caller clears the dictionaries, also on failure. */
hr_status hr_dictionaries_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_cols,
                               hr_dictionaries *opened);
void hr_dictionaries_clear(hr_dictionaries *dictionaries);

/* Adds to `arrays` the categories of an earlier model, which are `known` from its arrays `earlier`.
 * HR_ERR_SHAPE if `data` lists one that they lack. */
hr_status hr_dictionaries_inherit(hr_context *ctx, const hr_dictionaries *known,
                                  const hr_arrays *earlier, const hr_data *data, hr_arrays *arrays);

/* The category of that name, or NULL. */
const hr_category *hr_dictionary_find(const hr_dictionary *dictionary, const char *name);

/* If the codes of `data` are not the model's, replaces `*matrix` by a copy that has those, and NaN
 * for a category that the model lacks. The caller frees `copies`, also on failure. */
hr_status hr_dictionaries_recode(hr_context *ctx, const hr_dictionaries *known, const hr_data *data,
                                 hr_matrix *matrix, void *copies[HR_DATA_MAX_OWNED]);

/* HR_ERR_DATA unless every value of a categorical column is NaN or the position of a category. */
hr_status hr_categories_check(hr_context *ctx, const hr_data *data);
