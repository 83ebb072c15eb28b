/* What went amiss in a search, said once for all of its fits. */
#include <stdio.h>
#include <string.h>

#include "core/context.h"
#include "select/contest.h"

typedef struct label {
    char text[512];
} label;

/* "C=1, gamma=0.5". */
static label label_of(const hr_contest *contest, int64_t candidate) {
    label made = {""};
    if (contest->varied.n == 0)
        (void)snprintf(made.text, sizeof made.text, "candidate %" PRId64, candidate);
    for (int64_t i = 0; i < contest->varied.n; i++) {
        const char *name = hr_strings_at(&contest->varied, i);
        const size_t used = strlen(made.text);
        (void)snprintf(made.text + used, sizeof made.text - used, "%s%s=%s", i ? ", " : "", name,
                       hr_options_get(contest->candidates.items[candidate], name));
    }
    return made;
}

static int64_t count_fate(const hr_contest *contest, hr_fate fate) {
    int64_t n = 0;
    for (int64_t c = 0; c < contest->candidates.n; c++) n += contest->fates[c] == fate;
    return n;
}

static hr_status review_failures(hr_context *ctx, const hr_contest *contest) {
    const int64_t n = contest->candidates.n;
    const int64_t n_failed = count_fate(contest, HR_FAILED);
    if (n_failed == 0) return HR_OK;
    int64_t first = 0;
    while (contest->fates[first] != HR_FAILED) first++;
    const hr_card *card = &contest->cards[first];
    if (n == 1 && card->n_scored == 0) return hr_fail(ctx, card->failure, "%s", card->message);
    if (n == 1)
        return hr_fail(ctx, card->failure, "split %" PRId64 ": %s", card->failed_split,
                       card->message);
    if (n_failed == n)
        return hr_fail(ctx, card->failure, "all %" PRId64 " candidates failed; with %s: %s", n,
                       label_of(contest, first).text, card->message);
    hr_warn(ctx, HR_WARN_DATA, "%" PRId64 " of %" PRId64 " candidates failed; with %s: %s",
            n_failed, n, label_of(contest, first).text, card->message);
    return HR_OK;
}

hr_status hr_contest_review_metrics(hr_context *ctx, const hr_contest *contest) {
    const hr_card *best = &contest->cards[contest->best];
    const hr_metric metric = contest->scoring.metrics[0];
    const int64_t n_defined = hr_card_summarise(best, metric).n;
    const char *cause = metric == HR_ROC_AUC || metric == HR_PR_AUC
                            ? "whose test rows lack a class"
                            : "whose test rows have no weight";
    if (n_defined == best->n_scored) return HR_OK;
    if (n_defined == 0 && hr_card_is_complete(best))
        return hr_fail(ctx, HR_ERR_DATA, "%s is undefined on all of the splits, %s",
                       hr_metric_name(metric), cause);
    hr_warn(ctx, HR_WARN_DATA,
            "%s is undefined on %" PRId64 " of the splits, %s; its mean is over the others",
            hr_metric_name(metric), best->n_scored - n_defined, cause);
    return HR_OK;
}

static void review_time(hr_context *ctx, const hr_contest *contest) {
    const hr_card *best = &contest->cards[contest->best];
    const int64_t n_late = count_fate(contest, HR_OUT_OF_TIME);
    if (n_late == 0) return;
    if (contest->candidates.n == 1)
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "time_limit was reached with %" PRId64 " of %" PRId64 " splits scored",
                best->n_scored, contest->splits.n);
    else if (best->n_scored == 0)
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "time_limit was reached before any candidate was scored, so %s is taken untried",
                label_of(contest, contest->best).text);
    else
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "time_limit was reached with %" PRId64 " of %" PRId64
                " candidates unfinished, so the best so far is taken",
                n_late, contest->candidates.n);
}

static void review_convergence(hr_context *ctx, const hr_contest *contest) {
    int64_t n_fits = 0;
    int64_t n_unconverged = 0;
    for (int64_t c = 0; c < contest->candidates.n; c++) {
        n_fits += contest->cards[c].n_scored;
        n_unconverged += contest->cards[c].n_unconverged;
    }
    if (n_unconverged == 0) return;
    const bool hits_best = contest->cards[contest->best].n_unconverged > 0;
    const char *among = hits_best ? ", among them some of the best candidate's"
                                  : ", but all of the best candidate's did";
    hr_warn(ctx, HR_WARN_CONVERGENCE, "%" PRId64 " of %" PRId64 " fits did not converge%s",
            n_unconverged, n_fits, contest->candidates.n > 1 ? among : "");
}

hr_status hr_contest_review(hr_context *ctx, const hr_contest *contest) {
    HR_CHECK(review_failures(ctx, contest));
    HR_CHECK(hr_contest_review_metrics(ctx, contest));
    review_time(ctx, contest);
    review_convergence(ctx, contest);
    return HR_OK;
}
