/* Cross-validation and search, from the call to its results. The first is a search of one. */
#include <math.h>

#include "core/arrays.h"
#include "core/context.h"
#include "core/memory.h"
#include "select/contest.h"
#include "select/folds.h"
#include "select/grid.h"

typedef struct request {
    const hr_options *options;
    const hr_data *data;
    bool chooses; /* Among candidates, rather than to score `options` alone. */
    hr_model **best;
} request;

static hr_status list_candidates(hr_context *ctx, const request *asked, hr_contest *contest) {
    const hr_search *search = contest->search;
    if (!asked->chooses) {
        HR_CHECK(hr_problem_settle(ctx, asked->options, asked->data, &contest->problem));
        return hr_candidates_add(ctx, &contest->candidates, asked->options);
    }
    const hr_options *base = search->candidates.n ? search->candidates.items[0] : asked->options;
    hr_status status = HR_OK;
    hr_options *first = NULL;
    HR_TRY(hr_grid_first(ctx, &search->axes, base, &first));
    HR_TRY(hr_problem_settle(ctx, first, asked->data, &contest->problem));
    HR_TRY(hr_grid_list(ctx, search, &contest->problem, first, &contest->defaults,
                        &contest->candidates, &contest->varied));
done:
    hr_options_free(first);
    return status;
}

static hr_status find_row_splits(hr_context *ctx, hr_contest *contest) {
    HR_CHECK(HR_ALLOC(ctx, &contest->row_split, contest->problem.n_rows));
    for (int64_t row = 0; row < contest->problem.n_rows; row++) contest->row_split[row] = -1;
    for (int64_t s = 0; s < contest->splits.n; s++) {
        const hr_row_split *split = &contest->splits.items[s];
        for (int64_t i = 0; i < split->n_test; i++) contest->row_split[split->test[i]] = s;
    }
    return HR_OK;
}

static hr_status open_contest(hr_context *ctx, const request *asked, hr_contest *contest) {
    const hr_option_value *settings = contest->search->settings->values;
    HR_CHECK(list_candidates(ctx, asked, contest));
    HR_CHECK(hr_scoring_parse(ctx, &settings[HR_SEARCH_SCORING], &contest->scoring));
    HR_CHECK(hr_scoring_settle(ctx, &contest->problem, asked->chooses, &contest->scoring));
    HR_CHECK(hr_folds_make(ctx, contest->search, &contest->problem, &contest->splits,
                           &contest->split_kind));
    if (settings[HR_SEARCH_OUT_OF_FOLD].number != 0.0) HR_CHECK(find_row_splits(ctx, contest));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &contest->cards, contest->candidates.n));
    HR_CHECK(HR_ALLOC(ctx, &contest->fates, contest->candidates.n));
    return HR_ALLOC(ctx, &contest->ranks, contest->candidates.n);
}

static void close_contest(hr_context *ctx, hr_contest *contest) {
    for (int64_t c = 0; contest->cards && c < contest->candidates.n; c++)
        hr_card_clear(ctx, &contest->cards[c]);
    hr_free(ctx, contest->ranks);
    hr_free(ctx, contest->fates);
    hr_free(ctx, contest->cards);
    hr_free(ctx, contest->row_split);
    hr_splits_clear(ctx, &contest->splits);
    hr_strings_clear(&contest->varied);
    hr_candidates_clear(&contest->candidates);
    hr_axes_clear(&contest->defaults);
    hr_problem_clear(ctx, &contest->problem);
}

static hr_status hold_contest(hr_context *ctx, const request *asked, hr_contest *contest,
                              hr_arrays *results) {
    /* The last fit counts as two, being on more rows and in no batch. */
    const double n_fits = (double)(contest->candidates.n * contest->splits.n);
    const double share = asked->best ? n_fits / (n_fits + 2.0) : 1.0;
    hr_phase outer = hr_phase_begin(ctx, 0.0, share, INFINITY);
    hr_status status = hr_memory_charge(ctx, hr_data_owned_bytes(asked->data));
    if (status == HR_OK) status = hr_contest_run(ctx, contest, asked->best != NULL);
    hr_phase_end(ctx, outer);
    HR_CHECK(status);
    HR_CHECK(hr_contest_review(ctx, contest));
    HR_CHECK(hr_contest_report(ctx, contest, results));
    if (!asked->best) return HR_OK;
    outer = hr_phase_begin(ctx, share, 1.0, INFINITY);
    status = hr_train(ctx, contest->candidates.items[contest->best], asked->data, asked->best);
    hr_phase_end(ctx, outer);
    return status;
}

static hr_status answer(hr_context *ctx, const hr_search *search, const request *asked,
                        hr_arrays **results) {
    hr_enter(ctx);
    hr_status status = HR_OK;
    hr_search *usual = NULL;
    hr_contest contest = {0};
    hr_arrays *made = NULL;
    *results = NULL;
    if (!search) HR_TRY(hr_search_new(ctx, NULL, &usual));
    contest.search = search ? search : usual;
    HR_TRY(open_contest(ctx, asked, &contest));
    HR_TRY(hr_arrays_new(ctx, &made));
    HR_TRY(hold_contest(ctx, asked, &contest, made));
    *results = made;
    made = NULL;
done:
    hr_arrays_free(made);
    close_contest(ctx, &contest);
    hr_search_free(usual);
    return hr_leave(ctx, status);
}

hr_status hr_cross_validate(hr_context *ctx, const hr_search *search, const hr_options *options,
                            const hr_data *data, hr_arrays **results) {
    HR_REQUIRE(ctx, options && data && results);
    if (search && (search->axes.n > 0 || search->candidates.n > 0))
        return hr_fail(ctx, HR_ERR_ARGUMENT,
                       "cross-validation scores one set of options; axes and candidates are for "
                       "hr_tune()");
    return answer(ctx, search, &(request){options, data, false, NULL}, results);
}

hr_status hr_tune(hr_context *ctx, const hr_search *search, const hr_options *options,
                  const hr_data *data, hr_arrays **results, hr_model **best) {
    HR_REQUIRE(ctx, (options || (search && search->candidates.n > 0)) && data && results);
    if (best) *best = NULL;
    return answer(ctx, search, &(request){options, data, true, best}, results);
}
