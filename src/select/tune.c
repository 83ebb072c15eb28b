/* Cross-validation and search, from the call to its results. The first is a search of one. */
#include <math.h>

#include "core/arrays.h"
#include "core/context.h"
#include "core/memory.h"
#include "select/contest.h"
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
    HR_TRY(list_candidates(ctx, asked, &contest));
    HR_TRY(hr_contest_open(ctx, &contest, asked->chooses));
    HR_TRY(hr_arrays_new(ctx, &made));
    HR_TRY(hold_contest(ctx, asked, &contest, made));
    *results = made;
    made = NULL;
done:
    hr_arrays_free(made);
    hr_contest_clear(ctx, &contest);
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
