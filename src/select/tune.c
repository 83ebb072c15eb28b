/* Cross-validation and search, from the call to its results. Cross-validation is a search
 * with one candidate. */
#include <math.h>

#include "core/arrays.h"
#include "core/gang.h"
#include "core/joint.h"
#include "core/memory.h"
#include "model/accord.h"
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

static hr_status open_contest(hr_context *ctx, const request *asked, hr_contest *contest) {
    HR_CHECK(list_candidates(ctx, asked, contest));
    return hr_contest_open(ctx, contest, asked->chooses);
}

static hr_status check_shareable(hr_context *ctx, const hr_contest *contest) {
    HR_CHECK(hr_accord_on_options(ctx, contest->search->settings));
    for (int64_t c = 0; c < contest->candidates.n; c++) {
        const char *checkpoint = hr_options_get(contest->candidates.items[c], "checkpoint");
        if (checkpoint && *checkpoint)
            return hr_fail(ctx, HR_ERR_OPTION, "checkpoint is for a single fit, not for a search");
        HR_CHECK(hr_accord_on_options(ctx, contest->candidates.items[c]));
    }
    return hr_accord_on_rows(ctx, contest->problem.data, "a search");
}

/* The trials that GPUs can share. None is, if one has a callback: that needs the calling thread. */
static int64_t count_shares(const hr_contest *contest) {
    for (int64_t c = 0; c < contest->candidates.n; c++) {
        const hr_options *options = contest->candidates.items[c];
        for (int64_t i = 0; i < options->table->n_rows; i++)
            if (options->values[i].callback) return 1;
    }
    return contest->candidates.n * contest->splits.n;
}

typedef struct shared_contest {
    const request *asked;
    hr_contest *first;
} shared_contest;

/* Every GPU of a gang has a contest of its own, and all end alike. */
static hr_status run_on_one(hr_context *ctx, void *user) {
    const shared_contest *all = user;
    const bool fit_follows = all->asked->best != NULL;
    if (hr_context_rank(ctx) == 0) return hr_contest_run(ctx, all->first, fit_follows);
    hr_contest own = {.search = all->first->search};
    hr_status status = open_contest(ctx, all->asked, &own);
    if (status == HR_OK) status = hr_contest_run(ctx, &own, fit_follows);
    hr_contest_clear(ctx, &own);
    return status;
}

static hr_status run_on_gpus(hr_context *ctx, const request *asked, hr_contest *contest) {
    const int size = hr_gang_size(ctx, asked->data->matrix.gpu, count_shares(contest));
    if (size == 1) return hr_contest_run(ctx, contest, asked->best != NULL);
    return hr_gang_run(ctx, size, run_on_one, &(shared_contest){asked, contest});
}

static hr_status hold_contest(hr_context *ctx, const request *asked, hr_contest *contest,
                              hr_arrays *results) {
    /* The last fit counts as two, being on more rows and in no batch. */
    const double n_fits = (double)(contest->candidates.n * contest->splits.n);
    const double share = asked->best ? n_fits / (n_fits + 2.0) : 1.0;
    hr_phase outer = hr_phase_begin(ctx, 0.0, share, INFINITY);
    hr_status status = hr_memory_charge(ctx, hr_data_owned_bytes(asked->data));
    if (status == HR_OK) status = run_on_gpus(ctx, asked, contest);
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
    const hr_sharing outer = hr_joint_begin(ctx, HR_BY_TASKS);
    hr_status status = HR_OK;
    hr_search *usual = NULL;
    hr_contest contest = {0};
    hr_arrays *made = NULL;
    *results = NULL;
    if (!search) HR_TRY(hr_search_new(ctx, NULL, &usual));
    contest.search = search ? search : usual;
    HR_TRY(open_contest(ctx, asked, &contest));
    HR_TRY(check_shareable(ctx, &contest));
    HR_TRY(hr_arrays_new(ctx, &made));
    status = hold_contest(ctx, asked, &contest, made);
done:
    status = hr_joint_end(ctx, outer, status);
    if (status == HR_OK) *results = made;
    else hr_arrays_free(made);
    if (status != HR_OK && asked->best) {
        hr_model_free(*asked->best);
        *asked->best = NULL;
    }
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
