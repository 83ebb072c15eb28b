/* A sweep starts with all rows on the far side, and passes one tally after another to the near
 * side, at a cost that does not depend on the number of classes. Scores are symmetric, so it may
 * start from either end. Sweeps from both ends stop at one pivot, whose tally is never needed: that
 * is how the rows with a column's common value, such as a sparse one's zeros, cost nothing. */
#include "backend/cpu/forest/sweep.h"

#include <string.h>

#include "backend/cpu/specialise.h"

typedef struct sweep {
    hr_grower *g;
    const hr_node *node;
    const hr_column_reading *column;
    hr_cut *best;
    const hr_keyed *from, *pivot;
    const hr_keyed *early; /* Missing rows that are passed first. */
    int64_t n_early;
    bool missing_right;
} sweep;

/* Sums are as in hr_side, except that with entropy, where only their total counts, `near_sum` has
 * all the changes. */
typedef struct sides {
    hr_mass near;
    int64_t near_sum, far_sum;
} sides;

/* ---- Offering a cut that is at least as good as the best ---- */

static double level_of(const sweep *s, sides at, bool near) {
    const hr_grower *g = s->g;
    const int64_t weight = hr_mass_weight(near ? at.near : s->node->mass - at.near);
    switch (g->ground->kind) {
    case HR_BY_CLASS: return hr_mean(near ? g->passed[1] : g->totals[1] - g->passed[1], weight);
    case HR_BY_SUM: return hr_mean(near ? at.near_sum : at.far_sum, weight);
    default: return hr_outputs_level(&g->outputs, 0, near);
    }
}

static bool is_monotone(const sweep *s, sides at, bool rises_from_near, double *middle) {
    const double low = level_of(s, at, rises_from_near);
    const double high = level_of(s, at, !rises_from_near);
    *middle = hr_midway(low, high);
    return s->node->lower <= low && low <= high && high <= s->node->upper;
}

/* Whether docs/forest.md offers a cut before another, which is of this or an earlier column. */
static bool comes_first(const hr_cut *cut, const hr_cut *other) {
    if (cut->column != other->column) return false;
    return cut->missing_right != other->missing_right ? cut->missing_right : cut->low < other->low;
}

static void offer(const sweep *s, sides at, uint32_t near_rank, uint32_t far_rank, double score) {
    const hr_grower *g = s->g;
    const hr_mass far = s->node->mass - at.near;
    const bool near_is_left = near_rank < far_rank;
    hr_cut cut = {.score = score,
                  .column = s->column->column,
                  .low = near_is_left ? near_rank : far_rank,
                  .high = near_is_left ? far_rank : near_rank,
                  .missing_right = s->missing_right,
                  .left = near_is_left ? at.near : far};
    if (score == s->best->score && !comes_first(&cut, s->best)) return;

    if (hr_min(hr_mass_weight(at.near), hr_mass_weight(far)) < g->min_leaf_weight) return;
    const int direction = g->plan->monotone ? g->plan->monotone[cut.column] : 0;
    if (direction && !is_monotone(s, at, (direction > 0) == near_is_left, &cut.middle)) return;
    *s->best = cut;
}

/* ---- One sweep ---- */

static inline int64_t entropy_term(const hr_ground *ground, int64_t weight) {
    return weight < ground->n_entropy_terms ? ground->entropy_terms[weight]
                                            : hr_entropy_term(weight);
}

HR_SPECIALISED void pass(hr_grower *g, const int64_t *totals, int64_t *passed, hr_tally tally,
                         hr_tally_kind kind, hr_criterion criterion, sides *at) {
    const int64_t weight = hr_mass_weight(tally.mass);
    at->near += tally.mass;
    if (kind == HR_BY_ROW) {
        hr_outputs_pass(&g->outputs, tally.row, weight);
    } else if (kind == HR_BY_SUM) {
        at->near_sum += tally.sum;
        at->far_sum -= tally.sum;
    } else {
        const int64_t near = passed[tally.slot];
        const int64_t far = totals[tally.slot] - near;
        passed[tally.slot] = near + weight;
        if (criterion == HR_GINI) {
            at->near_sum += weight * (2 * near + weight);
            at->far_sum -= weight * (2 * far - weight);
        } else {
            at->near_sum += entropy_term(g->ground, near + weight) - entropy_term(g->ground, near) +
                            entropy_term(g->ground, far - weight) - entropy_term(g->ground, far);
        }
    }
}

HR_SPECIALISED double score_of(const hr_grower *g, int64_t weight, sides at, hr_tally_kind kind,
                               hr_criterion criterion) {
    if (kind == HR_BY_ROW) return hr_outputs_score(&g->outputs);
    const hr_side near = {hr_mass_weight(at.near), at.near_sum};
    const hr_side far = {weight - near.weight, at.far_sum};
    if (criterion != HR_ENTROPY) return hr_cut_score(criterion, near, far);
    return (double)(near.sum + far.sum - entropy_term(g->ground, near.weight) -
                    entropy_term(g->ground, far.weight));
}

HR_SPECIALISED void run_as(const sweep *s, hr_tally_kind kind, hr_criterion criterion) {
    hr_grower *g = s->g;
    const hr_tally *tallies = s->column->tallies;
    const int64_t *totals = g->totals;
    int64_t *passed = g->passed;
    const int64_t weight = hr_mass_weight(s->node->mass);
    sides at = {0, 0, s->node->sum};
    if (kind == HR_BY_ROW) hr_outputs_rewind(&g->outputs);
    if (kind == HR_BY_CLASS) memset(passed, 0, s->node->n_slots * sizeof *passed);
    for (int64_t i = 0; i < s->n_early; i++)
        pass(g, totals, passed, tallies[hr_keyed_position(s->early[i])], kind, criterion, &at);

    /* A score that takes a few cycles is cheaper than guessing whether two ranks are equal. */
    const bool cheap = kind != HR_BY_ROW && (criterion == HR_GINI || criterion == HR_SQUARED_ERROR);
    const int64_t step = s->from < s->pivot ? 1 : -1;
    const int64_t fewest = g->plan->min_leaf_rows;
    const uint64_t leeway = hr_mass_rows(s->node->mass) - 2 * fewest;
    double bar = s->best->score;
    for (const hr_keyed *next = s->from, *pivot = s->pivot; next != pivot; next += step) {
        pass(g, totals, passed, tallies[hr_keyed_position(*next)], kind, criterion, &at);
        const bool is_cut = hr_keyed_key(next[0]) != hr_keyed_key(next[step]);
        if (!cheap && !is_cut) continue;
        const double score = score_of(g, weight, at, kind, criterion);
        const bool fits = (uint64_t)(hr_mass_rows(at.near) - fewest) <= leeway;
        if (__builtin_expect((score >= bar) + is_cut + fits < 3, true)) continue;
        offer(s, at, hr_keyed_key(next[0]), hr_keyed_key(next[step]), score);
        bar = s->best->score;
    }
}

static void run(const sweep *s) {
    const hr_criterion criterion = s->g->plan->criterion;
    if (s->g->ground->kind == HR_BY_ROW) run_as(s, HR_BY_ROW, criterion);
    else if (criterion == HR_GINI) run_as(s, HR_BY_CLASS, HR_GINI);
    else if (criterion == HR_ENTROPY) run_as(s, HR_BY_CLASS, HR_ENTROPY);
    else if (criterion == HR_SQUARED_ERROR) run_as(s, HR_BY_SUM, HR_SQUARED_ERROR);
    else run_as(s, HR_BY_SUM, HR_POISSON);
}

/* ---- The sweeps of a column ---- */

static void run_from(sweep *s, const hr_keyed *from, int64_t n_early) {
    s->from = from;
    s->n_early = n_early;
    if (from != s->pivot) run(s);
}

void hr_sweep_column(hr_grower *g, const hr_node *node, const hr_column_reading *reading,
                     hr_cut *best) {
    const hr_keyed *sorted = reading->ranks.items;
    const int64_t n = reading->ranks.n;
    int64_t n_present = n;
    while (hr_keyed_key(sorted[n_present - 1]) == reading->missing) n_present--;
    sweep s = {.g = g,
               .node = node,
               .column = reading,
               .best = best,
               .pivot = sorted + n_present - 1,
               .early = sorted + n_present,
               .missing_right = true};
    if (reading->has_rest)
        for (s.pivot = sorted; hr_keyed_position(*s.pivot) != HR_REST;) s.pivot++;

    run_from(&s, sorted, 0);
    run_from(&s, sorted + n - 1, 0);
    if (n_present == n) return;
    s.missing_right = false;
    run_from(&s, sorted, n - n_present);
    run_from(&s, sorted + n_present - 1, 0);
}
