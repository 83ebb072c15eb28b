/* The search handle. */
#include "select/search.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "model/learners.h"
#include "select/scoring.h"

static void clear_axis(hr_axis *axis) {
    free(axis->name);
    hr_strings_clear(&axis->values);
}

hr_status hr_axes_add(hr_context *ctx, hr_axes *axes, const char *name, const char *const *values,
                      int64_t n_values) {
    hr_status status = HR_OK;
    hr_axis axis = {0};
    HR_TRY(HR_RESIZE(ctx, &axes->items, axes->n + 1));
    HR_TRY(hr_strdup(ctx, name, &axis.name));
    for (int64_t i = 0; i < n_values; i++) HR_TRY(hr_strings_add(ctx, &axis.values, values[i]));
    axes->items[axes->n++] = axis;
done:
    if (status != HR_OK) clear_axis(&axis);
    return status;
}

hr_status hr_candidates_add(hr_context *ctx, hr_candidates *candidates, const hr_options *options) {
    HR_CHECK(hr_resize(ctx, candidates->n + 1, sizeof(hr_options *), &candidates->items));
    candidates->items[candidates->n] = NULL;
    if (options) HR_CHECK(hr_options_copy(ctx, options, &candidates->items[candidates->n]));
    candidates->n++;
    return HR_OK;
}

hr_status hr_splits_add(hr_context *ctx, hr_splits *splits, const hr_row_split *split) {
    int64_t *rows = NULL;
    HR_CHECK(HR_RESIZE(ctx, &splits->items, splits->n + 1));
    HR_CHECK(HR_ALLOC(ctx, &rows, split->n_train + split->n_test));
    memcpy(rows, split->train, split->n_train * sizeof *rows);
    memcpy(rows + split->n_train, split->test, split->n_test * sizeof *rows);
    splits->items[splits->n++] =
        (hr_row_split){rows, rows + split->n_train, split->n_train, split->n_test};
    return HR_OK;
}

void hr_axes_clear(hr_axes *axes) {
    for (int64_t i = 0; i < axes->n; i++) clear_axis(&axes->items[i]);
    free(axes->items);
    *axes = (hr_axes){0};
}

void hr_candidates_clear(hr_candidates *candidates) {
    for (int64_t i = 0; i < candidates->n; i++) hr_options_free(candidates->items[i]);
    free(candidates->items);
    *candidates = (hr_candidates){0};
}

void hr_splits_clear(hr_context *ctx, hr_splits *splits) {
    for (int64_t i = 0; i < splits->n; i++) hr_free(ctx, (void *)splits->items[i].train);
    hr_free(ctx, splits->items);
    *splits = (hr_splits){0};
}

hr_status hr_search_new(hr_context *ctx, const hr_options *settings, hr_search **search) {
    HR_REQUIRE(ctx, search);
    *search = NULL;
    if (settings && settings->table != &hr_search_options)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the settings are of the group '%s', not 'search'",
                       settings->table->group);
    hr_status status = HR_OK;
    hr_search *made = NULL;
    hr_scoring checked;
    HR_TRY(HR_ALLOC_ZERO(ctx, &made, 1));
    HR_TRY(settings ? hr_options_copy(ctx, settings, &made->settings)
                    : hr_options_from_table(ctx, &hr_search_options, &made->settings));
    HR_TRY(hr_scoring_parse(ctx, &made->settings->values[HR_SEARCH_SCORING], &checked));
    *search = made;
    made = NULL;
done:
    hr_search_free(made);
    return status;
}

void hr_search_free(hr_search *search) {
    if (!search) return;
    hr_splits_clear(NULL, &search->splits);
    hr_candidates_clear(&search->candidates);
    hr_axes_clear(&search->axes);
    hr_options_free(search->settings);
    free(search);
}

static hr_status refuse_both(hr_context *ctx) {
    return hr_fail(ctx, HR_ERR_ARGUMENT, "a search has either axes or candidates, and not both");
}

hr_status hr_search_vary(hr_context *ctx, hr_search *search, const char *name,
                         const char *const *values, int64_t n_values) {
    HR_REQUIRE(ctx, search && name && values && n_values > 0);
    for (int64_t i = 0; i < n_values; i++) HR_REQUIRE(ctx, values[i]);
    if (search->candidates.n > 0) return refuse_both(ctx);
    return hr_axes_add(ctx, &search->axes, name, values, n_values);
}

hr_status hr_search_add_candidate(hr_context *ctx, hr_search *search, const hr_options *candidate) {
    HR_REQUIRE(ctx, search && candidate);
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, candidate, &learner));
    if (search->axes.n > 0) return refuse_both(ctx);
    const hr_options *first = search->candidates.n > 0 ? search->candidates.items[0] : candidate;
    if (first->table != candidate->table)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "a search is of one learner, and not of %s and %s",
                       first->table->group, candidate->table->group);
    return hr_candidates_add(ctx, &search->candidates, candidate);
}

hr_status hr_search_add_split(hr_context *ctx, hr_search *search, const int64_t *train,
                              int64_t n_train, const int64_t *test, int64_t n_test) {
    HR_REQUIRE(ctx, search);
    if (n_train < 1 || n_test < 1)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "split %" PRId64 " has no %s rows", search->splits.n,
                       n_train < 1 ? "training" : "test");
    HR_REQUIRE(ctx, train && test);
    return hr_splits_add(ctx, &search->splits, &(hr_row_split){train, test, n_train, n_test});
}
