/* A candidate's card: what its trials on one set of splits have shown. */
#pragma once

#include "select/scoring.h"

/* All zeros is the card of a candidate that was never tried. */
typedef struct hr_card {
    int64_t n_splits, n_scored, n_unconverged;
    int64_t n_rows;  /* That the splits were drawn from. */
    double *scores;  /* Splits x HR_N_METRICS. */
    double *seconds; /* For each split; NaN until it is scored. */

    double fit_seconds; /* These two are sums over the splits, if models are weighed. */
    int64_t model_bytes;

    hr_status failure; /* Of the first split that failed, with its message. */
    int64_t failed_split;
    char *message;

    bool lacks_probabilities;
    double *predictions, *probabilities; /* Out of fold, for every row; NULL unless asked for. */
} hr_card;

/* The caller clears the card, also on failure. */
hr_status hr_card_open(hr_context *ctx, const hr_problem *problem, int64_t n_splits, int64_t n_rows,
                       bool out_of_fold, hr_card *card);
void hr_card_clear(hr_context *ctx, hr_card *card);

/* Enters a failure of split `s`, with the context's message. That of the earliest split is kept,
 * whatever the order in which trials come. */
hr_status hr_card_fail(hr_context *ctx, hr_card *card, int64_t s, hr_status failure);

static inline bool hr_card_is_complete(const hr_card *card) {
    return card->n_scored > 0 && card->n_scored == card->n_splits;
}

static inline bool hr_card_is_pending(const hr_card *card) {
    return card->failure == HR_OK && !hr_card_is_complete(card);
}

typedef struct hr_score_summary {
    double mean, std;
    int64_t n;
} hr_score_summary;

/* Of a metric over the `n` splits that have it. NaN without any, or after a failure. */
hr_score_summary hr_card_summarise(const hr_card *card, hr_metric metric);

/* The mean time of the splits that are scored, or 0. */
double hr_card_pace(const hr_card *card);

/* Sorts `n` candidates by their cards, best first: those scored on every split, on the most rows
 * first; then those scored on some, by the splits that they share; then the rest, failures last.
 * Ties go to the lower number.
 * `ranks`, unless NULL, receives each one's place from 1 at its number; ties share one. */
hr_status hr_cards_rank(hr_context *ctx, const hr_card *cards, hr_metric metric,
                        int64_t *candidates, int64_t n, int64_t *ranks);
