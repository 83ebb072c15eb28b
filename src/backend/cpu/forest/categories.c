/* Rows are grouped by rank, and the groups are sorted by their means. */
#include "backend/cpu/forest/categories.h"

#include <stdlib.h>
#include <string.h>

/* Of the first output: a slot if rows are tallied by class, and otherwise a label. */
static int64_t heaviest_class(const hr_grower *g, const hr_node *node) {
    const bool by_class = g->ground->kind == HR_BY_CLASS;
    const int64_t *totals = by_class ? g->totals : g->outputs.totals;
    int64_t heaviest = 0;
    for (int64_t c = 1; c < (by_class ? node->n_slots : g->plan->class_starts[1]); c++)
        if (totals[c] > totals[heaviest]) heaviest = c;
    return heaviest;
}

/* What a row adds to the sum behind its category's mean. */
static int64_t contribution(const hr_grower *g, hr_tally tally, int64_t heaviest) {
    const hr_forest_plan *plan = g->plan;
    const int64_t weight = hr_mass_weight(tally.mass);
    if (g->ground->kind == HR_BY_CLASS) return weight * (tally.slot == heaviest);
    if (g->ground->kind == HR_BY_SUM) return tally.sum;
    const int64_t at = tally.row * plan->n_outputs;
    return weight * (plan->n_classes ? plan->labels[at] == heaviest : plan->targets[at]);
}

static int64_t list_categories(const hr_grower *g, const hr_node *node, const hr_reading *r) {
    const hr_keyed *sorted = r->ranks.items;
    const int64_t heaviest = g->plan->n_classes ? heaviest_class(g, node) : 0;
    const uint64_t key = hr_column_key(node->key, r->column);
    int64_t n = 0;
    for (int32_t i = 0; i < r->ranks.n && hr_keyed_key(sorted[i]) != r->missing; n++) {
        hr_category c = {.rank = hr_keyed_key(sorted[i]), .first = i, .place = (int32_t)n};
        hr_side side = {0, 0};
        for (; i < r->ranks.n && hr_keyed_key(sorted[i]) == c.rank; i++) {
            const hr_tally tally = node->tallies[hr_keyed_position(sorted[i])];
            side.weight += hr_mass_weight(tally.mass);
            side.sum += contribution(g, tally, heaviest);
        }
        c.n_rows = i - c.first;
        c.mean = g->plan->random_cuts ? hr_random_category_mean(key, (int64_t)r->values[c.rank])
                                      : hr_mean(side.sum, side.weight);
        g->categories[n] = c;
    }
    return n;
}

static int by_mean(const void *pa, const void *pb) {
    const hr_category *a = pa;
    const hr_category *b = pb;
    if (a->mean != b->mean) return a->mean < b->mean ? -1 : 1;
    return a->rank < b->rank ? -1 : a->rank > b->rank;
}

void hr_place_categories(hr_grower *g, const hr_node *node, hr_reading *reading) {
    hr_keys *ranks = &reading->ranks;
    hr_keys_sort(ranks);
    const int64_t n = list_categories(g, node, reading);
    /* In this copy, `place` is still a category's position in the list. */
    hr_category *ordered = memcpy(g->categories + n, g->categories, n * sizeof *ordered);
    qsort(ordered, n, sizeof *ordered, by_mean);

    for (int64_t i = 0; reading->has_missing && i < ranks->n; i++)
        ranks->spare[i] = hr_keyed_of((uint32_t)n, i);
    for (int32_t place = 0; place < n; place++) {
        const hr_category c = ordered[place];
        g->categories[c.place].place = place;
        for (int64_t i = c.first; i < c.first + c.n_rows; i++) {
            const uint32_t position = hr_keyed_position(ranks->items[i]);
            ranks->spare[position] = hr_keyed_of(place, position);
        }
    }
    hr_keys_swap(ranks);
    ranks->low = 0;
    ranks->high = (uint32_t)n - !reading->has_missing;
    reading->n_categories = n;
    reading->missing = (uint32_t)n;
}
