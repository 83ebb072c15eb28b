/* Normalised discounted cumulative gain, as scikit-learn's ndcg_score has it: a row's gain is its
 * relevance, tied rows share theirs, and a query without a relevant row scores 0. A query weighs
 * the mean of its rows' weights. */
#include "select/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/number.h"
#include "core/ranks.h"
#include "select/total_weight.h"

enum { TOP_ROWS = 10 };
enum { WHOLE, TOP, WEIGHT, N_SUMS };

typedef struct entry {
    int64_t query, row;
    double score, gain;
} entry;

/* By query, and then best first. */
static int by_rank(const void *a, const void *b) {
    const entry *x = a, *y = b;
    if (x->query != y->query) return x->query < y->query ? -1 : 1;
    if (x->score != y->score) return x->score > y->score ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

/* Adds the discounted gains of a query in order to sums[WHOLE] and sums[TOP]. */
static void add_gains(const entry *entries, int64_t n, double *sums) {
    for (int64_t first = 0, last = 0; first < n; first = last) {
        double tied = entries[last++].gain;
        while (last < n && entries[last].score == entries[first].score)
            tied += entries[last++].gain;
        for (int64_t at = first; at < last; at++) {
            const double gain = tied / (double)(last - first) / log2((double)at + 2.0);
            sums[WHOLE] += gain;
            if (at < TOP_ROWS) sums[TOP] += gain;
        }
    }
}

/* Leaves the entries in their ideal order. */
static void add_query(const hr_data *data, entry *entries, int64_t n, double *sums) {
    double weight = 0.0;
    double largest = 0.0;
    for (int64_t i = 0; i < n; i++) {
        weight += hr_row_weight(data, entries[i].row) / (double)n;
        largest = fmax(largest, entries[i].gain);
    }
    sums[WEIGHT] += weight;
    if (largest == 0.0) return;
    double reached[N_SUMS] = {0};
    double ideal[N_SUMS] = {0};
    for (int64_t i = 0; i < n; i++) entries[i].gain /= largest; /* So that no sum overflows. */
    add_gains(entries, n, reached);
    for (int64_t i = 0; i < n; i++) entries[i].score = entries[i].gain;
    qsort(entries, n, sizeof *entries, by_rank);
    add_gains(entries, n, ideal);
    sums[WHOLE] += weight * (reached[WHOLE] / ideal[WHOLE]);
    sums[TOP] += weight * (reached[TOP] / ideal[TOP]);
}

static hr_status sum_queries(hr_context *ctx, const hr_data *data, const double *predicted,
                             entry *entries, double *sums) {
    int64_t n = 0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double gain = data->target.numbers[row];
        if (hr_row_weight(data, row) == 0.0) continue;
        if (gain < 0.0)
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s: the relevance %s is negative, which NDCG does not allow",
                           hr_target_place(data, row).text, hr_format_real(gain).text);
        entries[n++] = (entry){data->groups[row], row, predicted[row], gain};
    }
    qsort(entries, n, sizeof *entries, by_rank);
    for (int64_t first = 0, last = 0; first < n; first = last) {
        while (last < n && entries[last].query == entries[first].query) last++;
        add_query(data, entries + first, last - first, sums);
    }
    return HR_OK;
}

hr_status hr_score_ranking(hr_context *ctx, const hr_data *data, const double *predicted,
                           hr_arrays *scores) {
    double sums[N_SUMS] = {0};
    entry *entries = NULL;
    HR_CHECK(HR_ALLOC(ctx, &entries, data->matrix.n_rows));
    const hr_status status = sum_queries(ctx, data, predicted, entries, sums);
    hr_free(ctx, entries);
    HR_CHECK(status);
    HR_CHECK(hr_ranks_sum(ctx, sums, N_SUMS));
    HR_CHECK(hr_check_total_weight(ctx, sums[WEIGHT]));
    HR_CHECK(hr_arrays_put_real(ctx, scores, "ndcg", sums[WHOLE] / sums[WEIGHT]));
    return hr_arrays_put_real(ctx, scores, "ndcg_at_10", sums[TOP] / sums[WEIGHT]);
}
