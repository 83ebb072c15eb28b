/* Setting up a contest. */
#include "core/memory.h"
#include "select/contest.h"
#include "select/folds.h"

static hr_status find_row_splits(hr_context *ctx, hr_contest *contest) {
    HR_CHECK(HR_ALLOC(ctx, &contest->row_split, contest->problem.n_rows));
    for (int64_t row = 0; row < contest->problem.n_rows; row++) contest->row_split[row] = -1;
    for (int64_t s = 0; s < contest->splits.n; s++) {
        const hr_row_split *split = &contest->splits.items[s];
        for (int64_t i = 0; i < split->n_test; i++) contest->row_split[split->test[i]] = s;
    }
    return HR_OK;
}

hr_status hr_contest_open(hr_context *ctx, hr_contest *contest, bool chooses) {
    const hr_option_value *settings = contest->search->settings->values;
    HR_CHECK(hr_scoring_parse(ctx, &settings[HR_SEARCH_SCORING], &contest->scoring));
    HR_CHECK(hr_scoring_settle(ctx, &contest->problem, chooses, &contest->scoring));
    HR_CHECK(hr_folds_make(ctx, contest->search, &contest->problem, &contest->splits,
                           &contest->split_kind));
    if (settings[HR_SEARCH_OUT_OF_FOLD].number != 0.0) HR_CHECK(find_row_splits(ctx, contest));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &contest->cards, contest->candidates.n));
    HR_CHECK(HR_ALLOC(ctx, &contest->fates, contest->candidates.n));
    return HR_ALLOC(ctx, &contest->ranks, contest->candidates.n);
}

void hr_contest_clear(hr_context *ctx, hr_contest *contest) {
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
