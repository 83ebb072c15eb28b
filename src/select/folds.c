/* The splits of a search. Unshuffled, plain, stratified and time are those of scikit-learn's KFold,
 * StratifiedKFold and TimeSeriesSplit. */
#include "select/folds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "select/strata.h"

enum { NEVER_TESTED = -1, MOST_NAMED_CLASSES = 5 };

typedef struct dealer {
    const hr_problem *problem;
    hr_split_kind kind;
    int64_t n_folds;
    bool shuffles;
    uint64_t key;
    int32_t *row_fold;
} dealer;

static hr_status check_count(hr_context *ctx, const dealer *d, int64_t needed, int64_t n,
                             const char *things) {
    if (n >= needed) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "%" PRId64 " folds need at least %" PRId64 " %s, and the data has %" PRId64,
                   d->n_folds, needed, things, n);
}

/* Each fold gets as many of a stratum's rows as if all rows were dealt round, but as one block. */
static void deal_stratum(const dealer *d, const hr_strata *strata, int64_t s) {
    const int64_t k = d->n_folds;
    const int64_t size = hr_stratum_size(strata, s);
    const int64_t *row = strata->rows + strata->starts[s];
    for (int64_t fold = 0; fold < k; fold++) {
        const int64_t turn = (fold + k - strata->starts[s] % k) % k;
        for (int64_t i = 0; i < size / k + (turn < size % k); i++)
            d->row_fold[*row++] = (int32_t)fold;
    }
}

static hr_status deal_rows(hr_context *ctx, const dealer *d) {
    hr_status status = HR_OK;
    hr_strata strata = {0};
    HR_TRY(hr_strata_find(ctx, d->problem, d->kind == HR_SPLIT_STRATIFIED, &strata));
    HR_TRY(check_count(ctx, d, d->n_folds, strata.starts[strata.n - 1],
                       d->problem->data->weights ? "rows with weight" : "rows"));
    if (d->shuffles) hr_strata_shuffle(&strata, d->key);
    for (int64_t s = 0; s < strata.n; s++) deal_stratum(d, &strata, s);
done:
    hr_strata_clear(ctx, &strata);
    return status;
}

typedef struct member {
    int64_t group_size; /* In rows with weight. */
    uint64_t group;     /* A different number for each group, random if the folds are. */
    int64_t row;
} member;

static int by_size_then_group(const void *a, const void *b) {
    const member *x = a, *y = b;
    if (x->group_size != y->group_size) return x->group_size > y->group_size ? -1 : 1;
    return (x->group > y->group) - (x->group < y->group);
}

/* Lists the rows group by group, the largest first, and counts the groups that have weight. */
static int64_t list_members(const dealer *d, member *members) {
    const hr_data *data = d->problem->data;
    const int64_t n = d->problem->n_rows;
    int64_t n_groups = 0;
    for (int64_t row = 0; row < n; row++) {
        const uint64_t group = data->groups[row];
        members[row] = (member){0, d->shuffles ? hr_random(d->key, group) : group, row};
    }
    qsort(members, n, sizeof *members, by_size_then_group);
    for (int64_t first = 0, last = 0; first < n; first = last) {
        int64_t size = 0;
        for (; last < n && members[last].group == members[first].group; last++)
            size += hr_row_weight(data, members[last].row) > 0.0;
        for (int64_t i = first; i < last; i++) members[i].group_size = size;
        n_groups += size > 0;
    }
    qsort(members, n, sizeof *members, by_size_then_group);
    return n_groups;
}

/* Each group in turn goes to the fold that has the fewest rows. */
static hr_status deal_groups(hr_context *ctx, const dealer *d) {
    hr_status status = HR_OK;
    member *members = NULL;
    int64_t *sizes = NULL;
    HR_TRY(HR_ALLOC(ctx, &members, d->problem->n_rows));
    HR_TRY(check_count(ctx, d, d->n_folds, list_members(d, members), "groups"));
    HR_TRY(HR_ALLOC_ZERO(ctx, &sizes, d->n_folds));
    int32_t smallest = 0;
    for (int64_t i = 0; i < d->problem->n_rows; i++) {
        if (i == 0 || members[i].group != members[i - 1].group) {
            for (int32_t fold = 0; fold < d->n_folds; fold++)
                if (sizes[fold] < sizes[smallest]) smallest = fold;
            sizes[smallest] += members[i].group_size;
        }
        d->row_fold[members[i].row] = smallest;
    }
done:
    hr_free(ctx, sizes);
    hr_free(ctx, members);
    return status;
}

static hr_status deal_periods(hr_context *ctx, const dealer *d) {
    const int64_t n = d->problem->n_rows;
    HR_CHECK(check_count(ctx, d, d->n_folds + 1, n, "rows to be split by time"));
    const int64_t size = n / (d->n_folds + 1);
    const int64_t first = n - d->n_folds * size;
    for (int64_t row = 0; row < n; row++)
        d->row_fold[row] = row < first ? NEVER_TESTED : (int32_t)((row - first) / size);
    return HR_OK;
}

static hr_status list_splits(hr_context *ctx, const dealer *d, hr_splits *splits) {
    const int64_t n = d->problem->n_rows;
    hr_status status = HR_OK;
    int64_t *rows = NULL;
    HR_TRY(HR_ALLOC(ctx, &rows, 2 * n));
    for (int64_t fold = 0; fold < d->n_folds; fold++) {
        hr_row_split split = {.train = rows, .test = rows + n};
        HR_TRY(hr_poll(ctx));
        for (int64_t row = 0; row < n; row++) {
            if (d->row_fold[row] == fold) rows[n + split.n_test++] = row;
            else if (d->kind != HR_SPLIT_TIME || d->row_fold[row] < fold)
                rows[split.n_train++] = row;
        }
        HR_TRY(hr_splits_add(ctx, splits, &split));
    }
done:
    hr_free(ctx, rows);
    return status;
}

static hr_status warn_of_rare_classes(hr_context *ctx, const hr_problem *problem, int64_t n_folds) {
    const hr_strings *names = &problem->labels.classes.names;
    char list[1024] = "";
    int64_t n_rare = 0;
    int64_t *counts = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &counts, names->n));
    for (int64_t i = 0; i < problem->n_rows * problem->n_outputs; i++)
        counts[problem->labels.row_class[i]] +=
            hr_row_weight(problem->data, i / problem->n_outputs) > 0.0;
    for (int64_t c = 0; c < names->n; c++) {
        if (counts[c] == 0 || counts[c] >= n_folds || n_rare++ >= MOST_NAMED_CLASSES) continue;
        const size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%sclass %s has %" PRId64 " row%s",
                       used ? ", " : "", hr_strings_at(names, c), counts[c],
                       counts[c] == 1 ? "" : "s");
    }
    hr_free(ctx, counts);
    if (n_rare > 0)
        hr_warn(ctx, HR_WARN_DATA, "not every one of the %" PRId64 " folds has every class: %s%s",
                n_folds, list, n_rare > MOST_NAMED_CLASSES ? ", and more are as rare" : "");
    return HR_OK;
}

static hr_status settle_kind(hr_context *ctx, const hr_problem *problem, hr_split_kind *kind) {
    const bool has_strata = hr_problem_has_strata(problem);
    if (*kind == HR_SPLIT_AUTO && problem->data->groups) *kind = HR_SPLIT_GROUPED;
    if (*kind == HR_SPLIT_AUTO) *kind = has_strata ? HR_SPLIT_STRATIFIED : HR_SPLIT_PLAIN;
    if (*kind == HR_SPLIT_STRATIFIED && !has_strata)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "split is stratified, which needs one class for each row");
    if (*kind == HR_SPLIT_GROUPED && !problem->data->groups)
        return hr_fail(ctx, HR_ERR_DATA,
                       "split is grouped, and the data has no groups (qid: in LIBSVM text)");
    return HR_OK;
}

static hr_status copy_given(hr_context *ctx, const hr_splits *given, int64_t n_rows,
                            hr_splits *splits) {
    for (int64_t s = 0; s < given->n; s++) {
        const hr_row_split *split = &given->items[s];
        for (int64_t i = 0; i < split->n_train + split->n_test; i++)
            if (split->train[i] < 0 || split->train[i] >= n_rows)
                return hr_fail(ctx, HR_ERR_ARGUMENT,
                               "split %" PRId64 " names row %" PRId64 " of %" PRId64 " rows", s,
                               split->train[i], n_rows);
        HR_CHECK(hr_splits_add(ctx, splits, split));
    }
    return HR_OK;
}

hr_status hr_folds_make(hr_context *ctx, const hr_search *search, const hr_problem *problem,
                        hr_splits *splits, const char **kind) {
    static const char *const names[] = {"auto", "stratified", "plain", "grouped", "time"};
    *kind = "given";
    if (search->splits.n > 0) return copy_given(ctx, &search->splits, problem->n_rows, splits);

    const hr_option_value *settings = search->settings->values;
    dealer d = {.problem = problem,
                .kind = (hr_split_kind)settings[HR_SEARCH_SPLIT].word,
                .n_folds = (int64_t)settings[HR_SEARCH_FOLDS].number,
                .shuffles = settings[HR_SEARCH_SHUFFLE].number != 0.0,
                .key = hr_random((uint64_t)settings[HR_SEARCH_SEED].number, 0)};
    hr_status status = HR_OK;
    HR_TRY(settle_kind(ctx, problem, &d.kind));
    *kind = names[d.kind];
    HR_TRY(HR_ALLOC(ctx, &d.row_fold, problem->n_rows));
    if (d.kind == HR_SPLIT_GROUPED) HR_TRY(deal_groups(ctx, &d));
    else if (d.kind == HR_SPLIT_TIME) HR_TRY(deal_periods(ctx, &d));
    else HR_TRY(deal_rows(ctx, &d));
    HR_TRY(list_splits(ctx, &d, splits));
    if (problem->labels.row_class) status = warn_of_rare_classes(ctx, problem, d.n_folds);
done:
    hr_free(ctx, d.row_fold);
    return status;
}
