/* Storing and opening a model's categories. */
#include "transform/categories.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "transform/arrays.h"

enum { MOST_CATEGORIES = 1 << 24 }; /* Codes must survive as floats. */

hr_status hr_categories_check(hr_context *ctx, const hr_data *data) {
    const hr_matrix *m = &data->matrix;
    if (m->gpu != HR_ON_HOST)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "data with categorical columns must be in host memory");
    for (int64_t i = 0; i < data->n_categorical; i++) {
        const hr_categories *given = &data->categorical[i];
        for (int64_t row = 0; row < m->n_rows; row++) {
            const double code = hr_matrix_value(m, row, given->column);
            if (isnan(code) || (code >= 0 && code < (double)given->names.n && code == trunc(code)))
                continue;
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s, column %" PRId64 ": the value %s is not the position of one of its "
                           "%" PRId64 " categories",
                           hr_data_place(data, row).text, given->column, hr_format_real(code).text,
                           given->names.n);
        }
    }
    return HR_OK;
}

static hr_status store(hr_context *ctx, const hr_data *data, hr_arrays *arrays) {
    int64_t(*table)[2] = NULL;
    int64_t n_bytes = 0;
    HR_CHECK(hr_arrays_add(ctx, arrays, HR_ARRAY_CATEGORICAL, HR_I64,
                           HR_MATRIX(data->n_categorical, 2), &table));
    for (int64_t i = 0; i < data->n_categorical; i++) {
        table[i][0] = data->categorical[i].column;
        table[i][1] = data->categorical[i].names.n;
        n_bytes += data->categorical[i].names.n_bytes;
        if (table[i][1] > MOST_CATEGORIES)
            return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                           "column %" PRId64 " has more than %d categories", table[i][0],
                           MOST_CATEGORIES);
    }
    char *text = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, HR_ARRAY_CATEGORIES, HR_U8, HR_VECTOR(n_bytes), &text));
    for (int64_t i = 0; i < data->n_categorical; i++) {
        const hr_strings *names = &data->categorical[i].names;
        if (names->n > 0) text = mempcpy(text, names->bytes, names->n_bytes);
    }
    return HR_OK;
}

static hr_status check_distinct(hr_context *ctx, const hr_dictionaries *all) {
    for (const hr_dictionary *d = all->columns; d < all->columns + all->n; d++)
        for (int64_t i = 1; i < d->n; i++)
            if (strcmp(d->by_name[i - 1].name, d->by_name[i].name) == 0)
                return hr_fail(ctx, HR_ERR_DATA, "column %" PRId64 " lists the category '%s' twice",
                               d->column, d->by_name[i].name);
    return HR_OK;
}

hr_status hr_dictionaries_store(hr_context *ctx, const hr_data *data, hr_arrays *arrays) {
    if (data->n_categorical == 0) return HR_OK;
    if (data->matrix.n_cols > INT32_MAX)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "data with categories may have at most %d columns",
                       INT32_MAX);
    HR_CHECK(hr_categories_check(ctx, data));
    HR_CHECK(store(ctx, data, arrays));
    hr_dictionaries stored = {0};
    hr_status status = hr_dictionaries_open(ctx, arrays, data->matrix.n_cols, &stored);
    if (status == HR_OK) status = check_distinct(ctx, &stored);
    hr_dictionaries_clear(&stored);
    return status;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const hr_category *)a)->name, ((const hr_category *)b)->name);
}

const hr_category *hr_dictionary_find(const hr_dictionary *dictionary, const char *name) {
    return bsearch(&(hr_category){.name = name}, dictionary->by_name, dictionary->n,
                   sizeof *dictionary->by_name, by_name);
}

hr_status hr_dictionaries_inherit(hr_context *ctx, const hr_dictionaries *known,
                                  const hr_arrays *earlier, const hr_data *data,
                                  hr_arrays *arrays) {
    for (const hr_dictionary *d = known->columns; d < known->columns + known->n; d++) {
        const hr_categories *given = hr_categories_of(data, d->column);
        for (int64_t i = 0; given && i < given->names.n; i++)
            if (!hr_dictionary_find(d, hr_strings_at(&given->names, i)))
                return hr_fail(
                    ctx, HR_ERR_SHAPE,
                    "column %" PRId64
                    " has '%s', which is not among the categories of the model of warm_start",
                    d->column, hr_strings_at(&given->names, i));
    }
    HR_CHECK(hr_arrays_put_copy(ctx, arrays, hr_arrays_find(earlier, HR_ARRAY_CATEGORICAL)));
    return hr_arrays_put_copy(ctx, arrays, hr_arrays_find(earlier, HR_ARRAY_CATEGORIES));
}

hr_status hr_dictionaries_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_cols,
                               hr_dictionaries *opened) {
    if (!hr_arrays_find(arrays, HR_ARRAY_CATEGORICAL)) return HR_OK;
    const int64_t(*table)[2] = NULL;
    const char *text = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, HR_ARRAY_CATEGORICAL, HR_I64, HR_MATRIX(HR_ANY_SIZE, 2),
                            &table));
    HR_CHECK(
        hr_arrays_need(ctx, arrays, HR_ARRAY_CATEGORIES, HR_U8, HR_VECTOR(HR_ANY_SIZE), &text));
    const int64_t n_bytes = hr_arrays_find(arrays, HR_ARRAY_CATEGORIES)->n_values;
    int64_t n_left = 0;
    for (int64_t i = 0; i < n_bytes; i++) n_left += text[i] == '\0';

    opened->n = hr_arrays_find(arrays, HR_ARRAY_CATEGORICAL)->shape[0];
    HR_CHECK(HR_ALLOC(ctx, &opened->columns, opened->n));
    HR_CHECK(HR_ALLOC(ctx, &opened->categories, n_left));
    /* Pages that are never written take no memory, so a great width costs nothing. */
    if (n_cols > INT32_MAX) return hr_arrays_refuse(ctx, HR_ARRAY_N_COLS, "is too large");
    opened->categorical = calloc(n_cols, sizeof *opened->categorical);
    if (!opened->categorical)
        return hr_fail(ctx, HR_ERR_MEMORY, "no memory for the kinds of %" PRId64 " columns",
                       n_cols);
    hr_category *next = opened->categories;
    for (int64_t i = 0; i < opened->n; i++) {
        const hr_dictionary d = opened->columns[i] =
            (hr_dictionary){table[i][0], table[i][1], next};
        if (d.column <= (i > 0 ? table[i - 1][0] : -1) || d.column >= n_cols || d.n < 0 ||
            d.n > hr_min(n_left, MOST_CATEGORIES))
            return hr_arrays_refuse(ctx, HR_ARRAY_CATEGORICAL, "is out of range");
        opened->categorical[d.column] = true;
        for (int64_t code = 0; code < d.n; code++, text += strlen(text) + 1)
            next[code] = (hr_category){text, code};
        qsort(next, d.n, sizeof *next, by_name);
        next += d.n;
        n_left -= d.n;
    }
    return n_left == 0 ? HR_OK : hr_arrays_refuse(ctx, HR_ARRAY_CATEGORIES, "has too many strings");
}

void hr_dictionaries_clear(hr_dictionaries *dictionaries) {
    free(dictionaries->columns);
    free(dictionaries->categories);
    free(dictionaries->categorical);
    *dictionaries = (hr_dictionaries){0};
}
