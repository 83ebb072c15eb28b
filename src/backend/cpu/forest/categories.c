/* Rows are grouped by rank, and the groups are sorted by their means. */
#include "backend/cpu/forest/categories.h"

#include <stdlib.h>
#include <string.h>

#include "forest/evidence.h"

/* What a category's mean is taken of: an output's targets, or whether it has a certain class. */
typedef struct quantity {
    int64_t output;
    int64_t label; /* Or its slot, if rows are tallied by class. */
} quantity;

static quantity quantity_of(const hr_grower *g, const hr_node *node, int64_t output) {
    if (g->plan->n_classes == 0) return (quantity){output, 0};
    const bool by_class = g->ground->kind == HR_BY_CLASS;
    const int64_t *totals = by_class ? g->totals : g->outputs.totals;
    const int64_t end = by_class ? node->n_slots : g->plan->class_starts[output + 1];
    int64_t heaviest = g->plan->class_starts[output];
    for (int64_t c = heaviest + 1; c < end; c++)
        if (totals[c] > totals[heaviest]) heaviest = c;
    return (quantity){output, heaviest};
}

static int64_t value_of(const hr_grower *g, quantity q, hr_tally tally) {
    const hr_forest_plan *plan = g->plan;
    if (g->ground->kind == HR_BY_CLASS) return tally.slot == q.label;
    if (g->ground->kind == HR_BY_SUM) return tally.sum / hr_mass_weight(tally.mass);
    const int64_t at = tally.row * plan->n_outputs + q.output;
    return plan->n_classes ? plan->labels[at] == q.label : plan->targets[at];
}

static hr_tally tally_at(const hr_node *node, const hr_column_reading *r, int64_t i) {
    return node->tallies[hr_keyed_position(r->ranks.items[i])];
}

static int64_t list_categories(const hr_grower *g, const hr_column_reading *r) {
    const hr_keyed *sorted = r->ranks.items;
    int64_t n = 0;
    for (int32_t i = 0; i < r->ranks.n && hr_keyed_key(sorted[i]) != r->missing; n++) {
        hr_node_category c = {.rank = hr_keyed_key(sorted[i]), .first = i, .place = (int32_t)n};
        while (i < r->ranks.n && hr_keyed_key(sorted[i]) == c.rank) i++;
        c.n_rows = i - c.first;
        g->categories[n] = c;
    }
    return n;
}

static double evidence_for(const hr_grower *g, const hr_node *node, const hr_column_reading *r,
                           quantity q) {
    const int64_t origin = value_of(g, q, tally_at(node, r, 0));
    hr_scatter sums = {0};
    for (const hr_node_category *c = g->categories; c < g->categories + r->n_categories; c++) {
        int64_t sum = 0;
        for (int64_t i = c->first; i < c->first + c->n_rows; i++) {
            const int64_t value = value_of(g, q, tally_at(node, r, i)) - origin;
            hr_scatter_add_row(&sums, value);
            sum += value;
        }
        hr_scatter_add_category(&sums, sum, c->n_rows);
    }
    return hr_category_evidence(sums);
}

/* Finds the quantity in which the categories differ most. False if chance could explain that. */
static bool choose_quantity(const hr_grower *g, const hr_node *node, const hr_column_reading *r,
                            quantity *chosen) {
    double best = 0.0;
    for (int64_t output = 0; output < g->plan->n_outputs; output++) {
        const quantity q = quantity_of(g, node, output);
        const double evidence = evidence_for(g, node, r, q);
        if (evidence <= best) continue;
        best = evidence;
        *chosen = q;
    }
    return best > 0.0;
}

static void set_means(const hr_grower *g, const hr_node *node, const hr_column_reading *r) {
    quantity q = {0, 0};
    const bool at_random = g->plan->random_cuts || !choose_quantity(g, node, r, &q);
    const uint64_t key = hr_column_key(node->key, r->column);
    for (hr_node_category *c = g->categories; c < g->categories + r->n_categories; c++) {
        hr_side side = {0, 0};
        for (int64_t i = c->first; !at_random && i < c->first + c->n_rows; i++) {
            const hr_tally tally = tally_at(node, r, i);
            side.weight += hr_mass_weight(tally.mass);
            side.sum += hr_mass_weight(tally.mass) * value_of(g, q, tally);
        }
        c->mean = at_random ? hr_random_category_mean(key, (int64_t)r->values[c->rank])
                            : hr_mean(side.sum, side.weight);
    }
}

static int by_mean(const void *pa, const void *pb) {
    const hr_node_category *a = pa;
    const hr_node_category *b = pb;
    if (a->mean != b->mean) return a->mean < b->mean ? -1 : 1;
    return a->rank < b->rank ? -1 : a->rank > b->rank;
}

void hr_place_categories(hr_grower *g, const hr_node *node, hr_column_reading *reading) {
    hr_keys *ranks = &reading->ranks;
    hr_keys_sort(ranks);
    const int64_t n = reading->n_categories = list_categories(g, reading);
    set_means(g, node, reading);
    /* In this copy, `place` is still a category's position in the list. */
    hr_node_category *ordered = memcpy(g->categories + n, g->categories, n * sizeof *ordered);
    qsort(ordered, n, sizeof *ordered, by_mean);

    for (int64_t i = 0; reading->has_missing && i < ranks->n; i++)
        ranks->spare[i] = hr_keyed_of((uint32_t)n, i);
    for (int32_t place = 0; place < n; place++) {
        const hr_node_category c = ordered[place];
        g->categories[c.place].place = place;
        for (int64_t i = c.first; i < c.first + c.n_rows; i++) {
            const uint32_t position = hr_keyed_position(ranks->items[i]);
            ranks->spare[position] = hr_keyed_of(place, position);
        }
    }
    hr_keys_swap(ranks);
    ranks->low = 0;
    ranks->high = (uint32_t)n - !reading->has_missing;
    reading->missing = (uint32_t)n;
}
