/* Each row travels with its tally, so a node reads nothing at random but ranks. */
#include "backend/cpu/forest/rows.h"

#include <string.h>

/* ---- The root ---- */

static void count_draws(hr_grower *g) {
    enum { BATCH = 1 << 12 };
    const hr_forest_plan *plan = g->plan;
    const int64_t n_rows = plan->matrix->n_rows;
    const uint64_t key = hr_sample_key(plan->seed, g->number);
    memset(g->weights, 0, n_rows * sizeof *g->weights);
    for (int64_t first = 0; first < plan->n_draws && !hr_grower_dropped(g, BATCH); first += BATCH)
        for (int64_t j = first; j < hr_min(plan->n_draws, first + BATCH); j++)
            g->weights[hr_drawn_row(key, j, n_rows, plan->chances)]++;
}

static void balance_draws(hr_grower *g) {
    const hr_forest_plan *plan = g->plan;
    int64_t *factors = g->totals;
    memset(factors, 0, plan->n_classes * sizeof *factors);
    for (int64_t row = 0; row < plan->matrix->n_rows; row++)
        factors[plan->labels[row]] += g->weights[row];
    for (int64_t c = 0; c < plan->n_classes; c++)
        if (factors[c] > 0) factors[c] = hr_balancing_factor(plan->n_classes, factors[c]);
    for (int64_t row = 0; row < plan->matrix->n_rows; row++)
        g->weights[row] *= (int32_t)factors[plan->labels[row]];
}

static hr_tally tally_of(const hr_grower *g, int64_t row) {
    hr_tally tally = {.mass = hr_row_mass(g->weights[row])};
    switch (g->ground->kind) {
    case HR_BY_CLASS: tally.slot = tally.label = g->plan->labels[row]; break;
    case HR_BY_SUM: tally.sum = g->weights[row] * g->plan->targets[row]; break;
    case HR_BY_ROW: tally.row = row; break;
    }
    return tally;
}

hr_node hr_rows_draw(hr_grower *g) {
    const hr_forest_plan *plan = g->plan;
    const int64_t n_rows = plan->matrix->n_rows;
    if (plan->n_draws > 0) count_draws(g);
    else
        for (int64_t row = 0; row < n_rows; row++)
            g->weights[row] = plan->weights ? plan->weights[row] : 1;
    if (plan->balance_draws) balance_draws(g);

    hr_node root = {.key = hr_root_key(plan->seed, g->number),
                    .lower = -INFINITY,
                    .upper = INFINITY,
                    .rows = g->rows[0],
                    .tallies = g->tallies[0],
                    .n_slots = plan->n_classes};
    int64_t n = 0;
    for (int64_t row = 0; row < n_rows && n < g->ground->most_rows; row++) {
        root.rows[n] = (int32_t)row;
        n += g->weights[row] != 0;
    }
    for (int64_t i = 0; i < n; i++) {
        root.tallies[i] = tally_of(g, root.rows[i]);
        root.mass += root.tallies[i].mass;
    }
    return root;
}

/* ---- Sums ---- */

/* In several copies, since a sum that is still on its way to memory would hold up the next. */
static void weigh_slots(const hr_node *node, int64_t *totals) {
    const int64_t n = hr_mass_rows(node->mass);
    const int64_t n_slots = node->n_slots;
    const int64_t n_rounds = n < HR_TOTAL_COPIES * n_slots * 4 ? 0 : n / HR_TOTAL_COPIES;
    const hr_tally *tally = node->tallies;
    memset(totals, 0, (n_rounds ? HR_TOTAL_COPIES : 1) * n_slots * sizeof *totals);
    for (int64_t round = 0; round < n_rounds; round++)
        for (int64_t copy = 0; copy < HR_TOTAL_COPIES; copy++, tally++)
            totals[copy * n_slots + tally->slot] += hr_mass_weight(tally->mass);
    for (; tally < node->tallies + n; tally++) totals[tally->slot] += hr_mass_weight(tally->mass);
    for (int64_t copy = 1; n_rounds && copy < HR_TOTAL_COPIES; copy++)
        for (int64_t slot = 0; slot < n_slots; slot++)
            totals[slot] += totals[copy * n_slots + slot];
}

/* Classes that the node lacks lose their slots, so that work for each class follows the node. */
static bool open_classes(hr_grower *g, hr_node *node) {
    const int64_t n = hr_mass_rows(node->mass);
    hr_tally *tallies = node->tallies;
    int64_t *totals = g->totals;
    weigh_slots(node, totals);
    int32_t n_slots = 0;
    for (int64_t slot = 0; slot < node->n_slots; slot++) {
        g->slots[slot] = n_slots;
        totals[n_slots] = totals[slot];
        n_slots += totals[slot] != 0;
    }
    if (n_slots > 1 && n_slots < node->n_slots)
        for (int64_t i = 0; i < n; i++) tallies[i].slot = g->slots[tallies[i].slot];
    node->n_slots = n_slots;
    node->sum = 0;
    for (int64_t slot = 0; slot < n_slots; slot++)
        node->sum += hr_class_term(g->plan->criterion, totals[slot]);
    return n_slots > 1;
}

static bool answers_differ(const hr_forest_plan *plan, const hr_node *node) {
    const char *answers =
        plan->n_classes ? (const char *)plan->labels : (const char *)plan->targets;
    const size_t size =
        plan->n_outputs * (plan->n_classes ? sizeof *plan->labels : sizeof *plan->targets);
    for (int64_t i = 1; i < hr_mass_rows(node->mass); i++)
        if (memcmp(answers + node->rows[i] * size, answers + node->rows[0] * size, size) != 0)
            return true;
    return false;
}

static bool open_sums(hr_node *node) {
    const int64_t n = hr_mass_rows(node->mass);
    const hr_tally *tallies = node->tallies;
    int64_t sum = 0;
    for (int64_t i = 0; i < n; i++) sum += tallies[i].sum;
    node->sum = sum;
    for (int64_t i = 1; i < n; i++)
        if ((__int128)tallies[i].sum * hr_mass_weight(tallies[0].mass) !=
            (__int128)tallies[0].sum * hr_mass_weight(tallies[i].mass))
            return true;
    return false;
}

bool hr_rows_open(hr_grower *g, hr_node *node) {
    if (g->ground->kind == HR_BY_CLASS) return open_classes(g, node);
    if (g->ground->kind == HR_BY_SUM) return open_sums(node);
    hr_outputs_open(&g->outputs, node);
    return answers_differ(g->plan, node);
}

/* ---- Children ---- */

void hr_rows_part(const hr_grower *g, const hr_node *node, const hr_column_reading *column,
                  const hr_cut *cut, hr_node children[2]) {
    const int64_t first = node->rows - g->rows[node->depth % 2];
    int32_t *to_rows = g->rows[(node->depth + 1) % 2] + first;
    hr_tally *to_tallies = g->tallies[(node->depth + 1) % 2] + first;
    const int64_t n_left = hr_mass_rows(cut->left);
    for (int side = 0; side < 2; side++) {
        children[side] = *node;
        children[side].depth++;
        children[side].rows = to_rows + side * n_left;
        children[side].tallies = to_tallies + side * n_left;
        children[side].mass = side ? node->mass - cut->left : cut->left;
    }

    const hr_right_ranks above = hr_ranks_above(column, cut->low, cut->missing_right);
    const hr_keyed *ranks = column->ranks.items;
    const int32_t *rows = node->rows;
    const hr_tally *tallies = node->tallies;
    for (int64_t i = 0, n = column->ranks.n, n_right = 0; i < n; i++) {
        const int64_t right = hr_goes_right(above, ranks[i]);
        const int64_t to = ((n_left + n_right) & -right) | ((i - n_right) & (right - 1));
        to_rows[to] = rows[i];
        to_tallies[to] = tallies[i];
        n_right += right;
    }
}
