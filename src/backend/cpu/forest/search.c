/* A node visits its columns, and searches each in the quickest way that suits it. */
#include "backend/cpu/forest/search.h"

#include "backend/cpu/forest/gini.h"
#include "backend/cpu/forest/histogram.h"
#include "backend/cpu/forest/sweep.h"

/* Whether no later cut can score higher: there is only one way to part two rows, and nothing beats
 * sides of one class each. Below this weight, Gini's products are exact. */
static bool is_unbeatable(const hr_grower *g, const hr_node *node, const hr_cut *cut) {
    enum { EXACT_WEIGHT = 1 << 17 };
    if (hr_mass_rows(node->mass) == 2) return cut->score != HR_NO_SCORE;
    if (g->ground->kind != HR_BY_CLASS) return false;
    const int64_t weight = hr_mass_weight(node->mass);
    if (g->plan->criterion == HR_ENTROPY) return cut->score == 0.0;
    return weight < EXACT_WEIGHT && cut->score == (double)weight;
}

/* Returns whether the column varies in the node. */
static bool search_column(hr_grower *g, const hr_node *node, int64_t column, hr_cut *best) {
    if (hr_gini_suits_column(g, node, column)) return hr_gini_search_column(g, node, column, best);
    hr_column_reading reading;
    if (!hr_read_column(g, node, column, false, &reading)) return false;
    if (hr_gini_suits_reading(g, node, &reading)) {
        hr_gini_search_reading(g, node, &reading, best);
        return true;
    }
    if (hr_histogram_pays(g, node, &reading)) hr_histogram_merge(g, node, &reading);
    else hr_keys_sort(&reading.ranks);
    hr_sweep_column(g, node, &reading, best);
    return true;
}

hr_cut hr_best_cut(hr_grower *g, const hr_node *node) {
    const hr_forest_plan *plan = g->plan;
    const int64_t n_cols = plan->matrix->n_cols;
    const hr_cut none = {.score = HR_NO_SCORE, .column = -1};
    if (plan->sparse) hr_sparse_open(&g->sparse, node);
    else hr_dense_open(&g->dense, node);

    hr_cut best = none;
    int64_t end = n_cols; /* Until enough columns have varied. */
    for (int64_t position = 0, n_varying = 0; position < end; position++) {
        const int64_t column = plan->sparse ? hr_sparse_next(&g->sparse, &position)
                                            : hr_column_at(g->ground->grid, node->key, position);
        if (position >= end) break;
        const bool varies = search_column(g, node, column, &best);
        if (hr_grower_dropped(g, hr_mass_rows(node->mass))) return none;
        if (n_varying + varies == 0 && !plan->sparse && hr_dense_exhausted(&g->dense)) break;
        if (!varies) continue;
        if (is_unbeatable(g, node, &best)) break;
        if (++n_varying == plan->min_varying) end = plan->max_features;
    }
    return best;
}
