/* Choosing the levels of categorical columns that a model knows by name. */
#include "transform/levels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "transform/categories.h"

enum {
    MANY_LEVELS = 100, /* A column with more pools its rare ones, */
    LEAST_ROWS = 5,    /* which are those of fewer rows, */
    MOST_ONE_HOT = 255 /* and, where each takes a feature, all but the commonest. */
};

typedef struct level {
    const char *name;
    int64_t n_rows;
} level;

static int by_name(const void *a, const void *b) {
    return strcmp(((const level *)a)->name, ((const level *)b)->name);
}

static int commonest_first(const void *a, const void *b) {
    const int64_t x = ((const level *)a)->n_rows;
    const int64_t y = ((const level *)b)->n_rows;
    return x != y ? (x < y) - (x > y) : by_name(a, b);
}

/* Moves to the front the levels of at least so many rows, and counts them. */
static int64_t sift(level *levels, int64_t n, int64_t least_rows) {
    int64_t n_kept = 0;
    for (int64_t i = 0; i < n; i++)
        if (levels[i].n_rows >= least_rows) levels[n_kept++] = levels[i];
    return n_kept;
}

/* Ranks have their own lists, so a name may come several times. Its first entry gets all its rows.
 */
static void join_namesakes(level *levels, int64_t n) {
    qsort(levels, n, sizeof *levels, by_name);
    for (int64_t i = n - 1; i > 0; i--) {
        if (by_name(&levels[i - 1], &levels[i]) != 0) continue;
        levels[i - 1].n_rows += levels[i].n_rows;
        levels[i].n_rows = 0;
    }
}

static hr_status keep_column(hr_context *ctx, const hr_data *data, const hr_categories *given,
                             bool one_hot, hr_strings *names, int64_t *n_pooled) {
    hr_status status = HR_OK;
    level *levels = NULL;
    int64_t n_given = given->names.n;
    hr_strings of_ranks = {0};
    const hr_strings *all = hr_has_other_ranks(ctx) ? &of_ranks : &given->names;
    HR_TRY(HR_ALLOC_ZERO(ctx, &levels, n_given));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double code = hr_matrix_value(&data->matrix, row, given->column);
        if (!isnan(code)) levels[(int64_t)code].n_rows += hr_row_counts(data, row);
    }
    HR_TRY(HR_GATHER(ctx, &levels, &n_given));
    if (all == &of_ranks) HR_TRY(hr_ranks_gather_strings(ctx, &given->names, &of_ranks));
    for (int64_t i = 0; i < n_given; i++) levels[i].name = hr_strings_at(all, i);
    if (all == &of_ranks) join_namesakes(levels, n_given);
    const int64_t n_seen = sift(levels, n_given, 1);
    int64_t n = n_seen > MANY_LEVELS ? sift(levels, n_seen, LEAST_ROWS) : n_seen;
    if (one_hot && n > MOST_ONE_HOT) {
        qsort(levels, n, sizeof *levels, commonest_first);
        n = MOST_ONE_HOT;
    }
    *n_pooled = n_seen - n;
    qsort(levels, n, sizeof *levels, by_name);
    for (int64_t i = 0; i < n; i++) HR_TRY(hr_strings_add(ctx, names, levels[i].name));
done:
    hr_strings_clear(&of_ranks);
    hr_free(ctx, levels);
    return status;
}

hr_status hr_levels_keep(hr_context *ctx, const hr_data *data, bool one_hot, hr_kept_levels *kept) {
    HR_CHECK(hr_categories_check(ctx, data));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &kept->columns, data->n_categorical));
    HR_CHECK(HR_ALLOC(ctx, &kept->n_pooled, data->n_categorical));
    for (int64_t c = 0; kept->n < data->n_categorical; c++) {
        const hr_categories *given = hr_categories_of(data, c);
        if (!given) continue;
        const int64_t i = kept->n++;
        kept->columns[i].column = c;
        HR_CHECK(hr_poll(ctx));
        HR_CHECK(
            keep_column(ctx, data, given, one_hot, &kept->columns[i].names, &kept->n_pooled[i]));
    }
    return HR_OK;
}

void hr_kept_levels_clear(hr_context *ctx, hr_kept_levels *kept) {
    for (int64_t i = 0; i < kept->n; i++) hr_strings_clear(&kept->columns[i].names);
    hr_free(ctx, kept->columns);
    hr_free(ctx, kept->n_pooled);
    *kept = (hr_kept_levels){0};
}
