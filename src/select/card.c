/* A candidate's card. */
#include "select/card.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/unit.h"

static hr_status alloc_unknown(hr_context *ctx, int64_t n, double **values) {
    HR_CHECK(HR_ALLOC(ctx, values, n));
    for (int64_t i = 0; i < n; i++) (*values)[i] = NAN;
    return HR_OK;
}

hr_status hr_card_open(hr_context *ctx, const hr_problem *problem, int64_t n_splits, int64_t n_rows,
                       bool out_of_fold, hr_card *card) {
    *card = (hr_card){.n_splits = n_splits, .n_rows = n_rows};
    HR_CHECK(alloc_unknown(ctx, n_splits * HR_N_METRICS, &card->scores));
    HR_CHECK(alloc_unknown(ctx, n_splits, &card->seconds));
    if (!out_of_fold) return HR_OK;
    HR_CHECK(alloc_unknown(ctx, problem->n_rows * problem->n_outputs, &card->predictions));
    return alloc_unknown(ctx, hr_product(problem->n_rows, problem->labels.classes.names.n),
                         &card->probabilities);
}

void hr_card_clear(hr_context *ctx, hr_card *card) {
    hr_free(ctx, card->probabilities);
    hr_free(ctx, card->predictions);
    hr_free(ctx, card->message);
    hr_free(ctx, card->seconds);
    hr_free(ctx, card->scores);
    *card = (hr_card){0};
}

hr_status hr_card_fail(hr_context *ctx, hr_card *card, int64_t s, hr_status failure) {
    if (card->failure != HR_OK && card->failed_split < s) return HR_OK;
    hr_free(ctx, card->message);
    card->message = NULL;
    card->failure = failure;
    card->failed_split = s;
    return hr_strdup(ctx, hr_context_message(ctx), &card->message);
}

hr_score_summary hr_card_summarise(const hr_card *card, hr_metric metric) {
    hr_score_summary summary = {0.0, 0.0, 0};
    for (int64_t s = 0; s < card->n_splits; s++) {
        const double score = card->scores[s * HR_N_METRICS + metric];
        summary.mean += isnan(score) ? 0.0 : score;
        summary.n += !isnan(score);
    }
    if (summary.n == 0 || card->failure != HR_OK) return (hr_score_summary){NAN, NAN, 0};
    summary.mean /= (double)summary.n;
    for (int64_t s = 0; s < card->n_splits; s++) {
        const double score = card->scores[s * HR_N_METRICS + metric];
        if (!isnan(score)) summary.std = hr_hypot(summary.std, score - summary.mean);
    }
    summary.std /= sqrt((double)summary.n);
    return summary;
}

double hr_card_pace(const hr_card *card) {
    double total = 0.0;
    for (int64_t s = 0; s < card->n_splits; s++)
        total += isnan(card->seconds[s]) ? 0.0 : card->seconds[s];
    return total / (double)hr_max(1, card->n_scored);
}

typedef struct standing {
    enum { FAILED, UNSCORED, PARTLY_SCORED, SCORED } tier;
    int64_t n_rows;
    double merit;
    int64_t candidate;
} standing;

static standing standing_of(const hr_card *cards, int64_t candidate, hr_metric metric) {
    const hr_card *card = &cards[candidate];
    const double merit = hr_card_summarise(card, metric).mean * hr_metric_direction(metric);
    if (isnan(merit)) return (standing){card->failure ? FAILED : UNSCORED, 0, 0.0, candidate};
    return (standing){hr_card_is_complete(card) ? SCORED : PARTLY_SCORED, card->n_rows, merit,
                      candidate};
}

static bool are_rivals(const standing *x, const standing *y) {
    return x->tier == y->tier && x->n_rows == y->n_rows;
}

/* Splits differ in difficulty, so `n` rivals that were scored on different ones are judged by those
 * that they all have, if there are any. */
static void judge_by_shared_splits(const hr_card *cards, hr_metric metric, standing *rivals,
                                   int64_t n) {
    int64_t n_shared = 0;
    for (int64_t s = 0; s < cards[rivals->candidate].n_splits; s++) {
        const int64_t at = s * HR_N_METRICS + metric;
        int64_t n_having = 0;
        for (int64_t i = 0; i < n; i++) n_having += !isnan(cards[rivals[i].candidate].scores[at]);
        if (n_having < n) continue;
        for (standing *x = rivals; x < rivals + n; x++) {
            if (n_shared == 0) x->merit = 0.0;
            x->merit += cards[x->candidate].scores[at] * hr_metric_direction(metric);
        }
        n_shared++;
    }
}

static int compare_merits(const standing *x, const standing *y) {
    if (x->tier != y->tier) return x->tier > y->tier ? -1 : 1;
    if (x->n_rows != y->n_rows) return x->n_rows > y->n_rows ? -1 : 1;
    return (x->merit < y->merit) - (x->merit > y->merit);
}

static int best_first(const void *a, const void *b) {
    const standing *x = a, *y = b;
    const int order = compare_merits(x, y);
    return order ? order : (x->candidate > y->candidate) - (x->candidate < y->candidate);
}

hr_status hr_cards_rank(hr_context *ctx, const hr_card *cards, hr_metric metric,
                        int64_t *candidates, int64_t n, int64_t *ranks) {
    standing *list = NULL;
    HR_CHECK(HR_ALLOC(ctx, &list, n));
    for (int64_t i = 0; i < n; i++) list[i] = standing_of(cards, candidates[i], metric);
    qsort(list, n, sizeof *list, best_first);
    for (int64_t first = 0, last = 0; first < n; first = last) {
        while (last < n && are_rivals(&list[first], &list[last])) last++;
        if (list[first].tier != PARTLY_SCORED) continue;
        judge_by_shared_splits(cards, metric, list + first, last - first);
        qsort(list + first, last - first, sizeof *list, best_first);
    }
    for (int64_t i = 0, rank = 1; i < n; i++) {
        if (i > 0 && compare_merits(&list[i - 1], &list[i]) != 0) rank = i + 1;
        candidates[i] = list[i].candidate;
        if (ranks) ranks[candidates[i]] = rank;
    }
    hr_free(ctx, list);
    return HR_OK;
}
