/* This rank's part of the rows of a fit. */
#include "model/part.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/order.h"
#include "core/ranks.h"
#include "model/accord.h"

static int64_t start_of(const hr_data *whole, bool keeps_groups, int rank, int n_ranks) {
    const int64_t n = whole->matrix.n_rows;
    const int64_t *groups = keeps_groups ? whole->groups : NULL;
    int64_t row = n * rank / n_ranks;
    while (groups && row > 0 && row < n && groups[row] == groups[row - 1]) row++;
    return row;
}

static hr_status cut(hr_context *ctx, const hr_data *whole, bool keeps_groups,
                     hr_part_of_rows *part) {
    const hr_span rows = {start_of(whole, keeps_groups, hr_own_rank(ctx), hr_n_ranks(ctx)),
                          start_of(whole, keeps_groups, hr_own_rank(ctx) + 1, hr_n_ranks(ctx))};
    HR_CHECK(hr_accord_on_rows(ctx, whole, "training"));
    HR_CHECK(hr_data_view_span(ctx, whole, rows, &part->view));
    part->data = *part->view;
    return HR_OK;
}

/* Text states neither its width nor its first index, so those are what all parts together show. */
static hr_status unite_text_columns(hr_context *ctx, hr_data *part) {
    hr_matrix *m = &part->matrix;
    int64_t most[] = {-m->index_base, m->index_base + m->n_cols, part->text_columns.zero_line};
    HR_CHECK(hr_ranks_most(ctx, most, HR_COUNT_OF(most)));
    m->index_base = -most[0];
    m->n_cols = most[1] - m->index_base;
    part->text_columns.zero_line = most[2];
    return HR_OK;
}

static hr_status check_groups_are_whole(hr_context *ctx, const hr_data *part) {
    hr_status status = HR_OK;
    int64_t *groups = NULL;
    int64_t n = 0;
    HR_TRY(HR_ALLOC(ctx, &groups, part->matrix.n_rows));
    memcpy(groups, part->groups, part->matrix.n_rows * sizeof *groups);
    qsort(groups, part->matrix.n_rows, sizeof *groups, hr_by_int64);
    for (int64_t i = 0; i < part->matrix.n_rows; i++)
        if (n == 0 || groups[i] != groups[n - 1]) groups[n++] = groups[i];
    HR_TRY(HR_GATHER(ctx, &groups, &n));
    qsort(groups, n, sizeof *groups, hr_by_int64);
    for (int64_t i = 1; i < n; i++)
        if (groups[i] == groups[i - 1])
            HR_TRY(hr_fail(ctx, HR_ERR_DATA,
                           "a query has rows on several ranks; put the rows of each query next to "
                           "each other, in one part"));
done:
    hr_free(ctx, groups);
    return status;
}

hr_status hr_part_take(hr_context *ctx, const hr_data *given, bool keeps_groups,
                       hr_part_of_rows *part) {
    *part = (hr_part_of_rows){.data = *given, .n_all_rows = given->matrix.n_rows};
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    hr_data *own = &part->data;
    bool are_alike = false;
    HR_CHECK(hr_ranks_are_alike(ctx, given->is_part, &are_alike));
    if (!are_alike)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "only some ranks marked their rows as a part");
    if (!given->is_part) HR_CHECK(cut(ctx, given, keeps_groups, part));
    HR_CHECK(hr_ranks_place(ctx, own->matrix.n_rows, &part->first_row, &part->n_all_rows));
    if (own->matrix.n_rows == 0)
        return hr_fail(
            ctx, HR_ERR_DATA,
            "a rank's share of %s is empty, as the %s are too few or too uneven for %d ranks",
            hr_data_name(own), keeps_groups ? "queries" : "rows", hr_n_ranks(ctx));
    HR_CHECK(hr_accord_on_columns(ctx, own));
    if (own->text_columns.open_ended) HR_CHECK(unite_text_columns(ctx, own));
    return keeps_groups && own->groups ? check_groups_are_whole(ctx, own) : HR_OK;
}
