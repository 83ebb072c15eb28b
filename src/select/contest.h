/* A search as it runs: candidates meet in rounds, the last of which is on all the rows. */
#pragma once

#include "select/card.h"

typedef enum hr_fate { HR_SCORED, HR_SAMPLED, HR_DROPPED, HR_FAILED, HR_OUT_OF_TIME } hr_fate;

typedef struct hr_contest {
    const hr_search *search;
    hr_problem problem;
    hr_scoring scoring;
    hr_axes defaults; /* Of the default search, if this is one. */
    hr_candidates candidates;
    hr_strings varied; /* The options that tell the candidates apart. */
    hr_splits splits;
    const char *split_kind;
    int64_t *row_split; /* For answers out of fold, the last split to test each row; else NULL. */
    bool weighs_models;

    /* For each candidate. */
    hr_card *cards;
    hr_fate *fates;
    int64_t *ranks;
    int64_t best;
} hr_contest;

typedef struct hr_round {
    const hr_contest *contest;
    const hr_splits *splits;
    hr_card *cards;    /* For each candidate; open for those that enter. */
    int64_t *entrants; /* In the order of hr_grid_order(). */
    int64_t n_entrants;
    const hr_span *only; /* The splits to try, or NULL for all. */
} hr_round;

/* Settles the scoring and the splits of a contest that has its search, problem and candidates, and
 * that `chooses` among those or only scores one. The caller clears it, also on failure. */
hr_status hr_contest_open(hr_context *ctx, hr_contest *contest, bool chooses);
void hr_contest_clear(hr_context *ctx, hr_contest *contest);

/* Scores a trial of split `s` on a card. */
hr_status hr_round_enter(hr_context *ctx, const hr_round *round, int64_t s, const hr_trial *trial,
                         hr_card *card);

/* Runs the trials that some entrants lack, all on the same splits, until the deadline. */
hr_status hr_round_try(hr_context *ctx, const hr_round *round, const int64_t *entrants, int64_t n,
                       double deadline);

/* Runs the trials that the round lacks, or as many as fit before the deadline. */
hr_status hr_round_run(hr_context *ctx, const hr_round *round, double deadline);

/* The same, with the trials shared among any other ranks. */
hr_status hr_round_share(hr_context *ctx, const hr_round *round, double deadline);

/* Holds the rounds, and fills in the cards, fates, ranks and the best. Under a time limit it leaves
 * enough for a fit on all the rows, if that follows. */
hr_status hr_contest_run(hr_context *ctx, hr_contest *contest, bool fit_follows);

/* Warns of what went amiss; fails if no candidate can be chosen. */
hr_status hr_contest_review(hr_context *ctx, const hr_contest *contest);

/* The part of that which is about splits that leave the deciding metric undefined. */
hr_status hr_contest_review_metrics(hr_context *ctx, const hr_contest *contest);

/* Adds the arrays that docs/search.md lists. */
hr_status hr_contest_report(hr_context *ctx, const hr_contest *contest, hr_arrays *results);
