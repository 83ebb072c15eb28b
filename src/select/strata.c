/* The rows of a problem, listed class by class. */
#include "select/strata.h"

#include "core/memory.h"
#include "core/random.h"

enum { UNSEEN = -1 };

/* Gives each row its stratum, and counts the strata. */
static hr_status number_rows(hr_context *ctx, const hr_problem *problem, bool by_class,
                             int32_t *row_stratum, int64_t *n_strata) {
    const int64_t n_classes = by_class ? problem->labels.classes.names.n : 1;
    int32_t *class_stratum = NULL;
    int32_t n = 0;
    HR_CHECK(HR_ALLOC(ctx, &class_stratum, n_classes));
    for (int64_t c = 0; c < n_classes; c++) class_stratum[c] = UNSEEN;
    for (int64_t row = 0; row < problem->n_rows; row++) {
        int32_t *stratum = &class_stratum[by_class ? problem->labels.row_class[row] : 0];
        const bool counts = hr_row_weight(problem->data, row) > 0.0;
        if (counts && *stratum == UNSEEN) *stratum = n++;
        row_stratum[row] = counts ? *stratum : UNSEEN;
    }
    for (int64_t row = 0; row < problem->n_rows; row++)
        if (row_stratum[row] == UNSEEN) row_stratum[row] = n;
    *n_strata = n + 1;
    hr_free(ctx, class_stratum);
    return HR_OK;
}

hr_status hr_strata_find(hr_context *ctx, const hr_problem *problem, bool by_class,
                         hr_strata *strata) {
    hr_status status = HR_OK;
    int32_t *row_stratum = NULL;
    HR_TRY(HR_ALLOC(ctx, &row_stratum, problem->n_rows));
    HR_TRY(number_rows(ctx, problem, by_class, row_stratum, &strata->n));
    HR_TRY(HR_ALLOC(ctx, &strata->rows, problem->n_rows));
    HR_TRY(HR_ALLOC_ZERO(ctx, &strata->starts, strata->n + 1));
    /* Each start begins at its stratum's end, and moves down as the stratum fills. */
    for (int64_t row = 0; row < problem->n_rows; row++) strata->starts[row_stratum[row]]++;
    for (int64_t s = 0; s < strata->n; s++) strata->starts[s + 1] += strata->starts[s];
    for (int64_t row = problem->n_rows - 1; row >= 0; row--)
        strata->rows[--strata->starts[row_stratum[row]]] = row;
done:
    hr_free(ctx, row_stratum);
    return status;
}

void hr_strata_clear(hr_context *ctx, hr_strata *strata) {
    hr_free(ctx, strata->starts);
    hr_free(ctx, strata->rows);
    *strata = (hr_strata){0};
}

void hr_strata_shuffle(const hr_strata *strata, uint64_t key) {
    for (int64_t s = 0; s < strata->n; s++) {
        const int64_t first = strata->starts[s];
        int64_t *rows = strata->rows + first;
        for (int64_t i = 1; i < hr_stratum_size(strata, s); i++) {
            const uint64_t other = hr_random_below(hr_random(key, first + i), i + 1);
            const int64_t row = rows[i];
            rows[i] = rows[other];
            rows[other] = row;
        }
    }
}
