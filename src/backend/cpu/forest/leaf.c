/* Step 6 of "How a tree is grown" in docs/forest.md. */
#include "backend/cpu/forest/leaf.h"

static double clamped(const hr_node *node, double level) {
    if (level < node->lower) return node->lower;
    return level > node->upper ? node->upper : level;
}

static void add_levels(hr_grower *g, const hr_node *node) {
    const bool by_row = g->ground->kind == HR_BY_ROW;
    if (by_row) hr_outputs_rewind(&g->outputs);
    for (int64_t o = 0; o < g->plan->n_outputs; o++) {
        const double level = by_row ? hr_outputs_level(&g->outputs, o, false)
                                    : hr_mean(node->sum, hr_mass_weight(node->mass));
        hr_draft_add_value(&g->draft, hr_leaf_value(g->plan->scales[o], clamped(node, level)), 0);
    }
}

/* Returns false if the share of class 1 is within the node's bounds, and adds nothing then. */
static bool add_clamped_shares(hr_grower *g, const hr_node *node) {
    const double share = node->n_slots == 1 ? node->tallies[0].label
                                            : hr_mean(g->totals[1], hr_mass_weight(node->mass));
    const double p = clamped(node, share);
    if (p == share) return false;
    if (p < 1.0) hr_draft_add_value(&g->draft, 1.0 - p, 0);
    if (p > 0.0) hr_draft_add_value(&g->draft, p, 1);
    return true;
}

static void add_shares_by_slot(hr_grower *g, const hr_node *node) {
    int32_t *labels = g->slots;
    labels[0] = node->tallies[0].label;
    for (int64_t i = 0; node->n_slots > 1 && i < hr_mass_rows(node->mass); i++)
        labels[node->tallies[i].slot] = node->tallies[i].label;
    for (int64_t slot = 0; slot < node->n_slots; slot++)
        hr_draft_add_value(&g->draft, hr_mean(g->totals[slot], hr_mass_weight(node->mass)),
                           labels[slot]);
}

static void add_shares_of_outputs(hr_grower *g, const hr_node *node) {
    const int64_t *totals = g->outputs.totals;
    for (int32_t c = 0; c < g->plan->n_classes; c++)
        if (totals[c] > 0)
            hr_draft_add_value(&g->draft, hr_mean(totals[c], hr_mass_weight(node->mass)), c);
}

hr_status hr_add_leaf(hr_grower *g, const hr_node *node) {
    const hr_forest_plan *plan = g->plan;
    HR_CHECK(hr_draft_reserve_values(g->ground->ctx, &g->draft,
                                     hr_max(plan->n_classes, plan->n_outputs)));
    const int64_t first = g->draft.n_values;
    if (plan->n_classes == 0) add_levels(g, node);
    else if (g->ground->kind == HR_BY_ROW) add_shares_of_outputs(g, node);
    else if (!plan->monotone || !add_clamped_shares(g, node)) add_shares_by_slot(g, node);
    hr_draft_leaf(&g->draft, node->number, plan->n_classes, first);
    return HR_OK;
}
