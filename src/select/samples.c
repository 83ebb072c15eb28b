/* Samples of the rows, each within the next. */
#include "select/samples.h"

#include <string.h>

#include "core/memory.h"
#include "core/random.h"
#include "select/strata.h"

hr_status hr_samples_draw(hr_context *ctx, const hr_problem *problem, uint64_t seed, int64_t least,
                          double *levels) {
    const uint64_t key = hr_random(seed, 1); /* The folds have stream 0. */
    if (problem->task == HR_TASK_RANK) {
        for (int64_t row = 0; row < problem->n_rows; row++)
            levels[row] = hr_random_unit(hr_random(key, problem->data->groups[row]));
        return HR_OK;
    }
    hr_status status = HR_OK;
    hr_strata strata = {0};
    HR_TRY(hr_strata_find(ctx, problem, hr_problem_has_strata(problem), &strata));
    hr_strata_shuffle(&strata, key);
    for (int64_t s = 0; s < strata.n; s++) {
        const int64_t size = hr_stratum_size(&strata, s);
        for (int64_t i = 0; i < size; i++)
            levels[strata.rows[strata.starts[s] + i]] = i < least ? 0.0 : (double)i / (double)size;
    }
done:
    hr_strata_clear(ctx, &strata);
    return status;
}

int64_t hr_samples_count(const double *levels, int64_t n_rows, double share) {
    int64_t n = 0;
    for (int64_t row = 0; row < n_rows; row++) n += levels[row] < share;
    return n;
}

static int64_t cut(const int64_t *rows, int64_t n_rows, const double *levels, double share,
                   int64_t *kept) {
    int64_t n = 0;
    for (int64_t i = 0; i < n_rows; i++)
        if (levels[rows[i]] < share) kept[n++] = rows[i];
    if (n > 0) return n;
    memcpy(kept, rows, n_rows * sizeof *rows);
    return n_rows;
}

hr_status hr_samples_cut(hr_context *ctx, const hr_splits *whole, const double *levels,
                         double train_share, double test_share, hr_splits *splits) {
    for (int64_t s = 0; s < whole->n; s++) {
        const hr_row_split *from = &whole->items[s];
        int64_t *rows = NULL;
        HR_CHECK(HR_ALLOC(ctx, &rows, from->n_train + from->n_test));
        const int64_t n_train = cut(from->train, from->n_train, levels, train_share, rows);
        const int64_t n_test = cut(from->test, from->n_test, levels, test_share, rows + n_train);
        const hr_status status =
            hr_splits_add(ctx, splits, &(hr_row_split){rows, rows + n_train, n_train, n_test});
        hr_free(ctx, rows);
        HR_CHECK(status);
    }
    return HR_OK;
}
