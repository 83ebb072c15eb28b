/* The steps are those of "How a tree is grown" in docs/forest.md. */
#include "support/plain_forest.h"

#include <stdlib.h>

#include "forest/evidence.h"

#define NEW(type, count) ((type *)calloc((count) + 1, sizeof(type)))
#define APPEND(array, count, value)                                                                \
    do {                                                                                           \
        if (((count) & ((count)-1)) == 0)                                                          \
            (array) = realloc(array, (2 * (count) + 1) * sizeof *(array));                         \
        (array)[(count)] = (value);                                                                \
    } while (0)

/* A row, with what it is being ordered by. */
typedef struct item {
    int64_t row;
    double value;
} item;

/* Some rows. `totals` has each class's weight or, in regression, each output's sum. */
typedef struct group {
    const item *items;
    int64_t n, weight;
    int64_t *totals;
} group;

typedef struct node {
    int64_t first, n, depth; /* Its rows are items [first, first + n) of the grower. */
    uint64_t key;
    double lower, upper;
} node;

typedef struct cut {
    double score;
    int64_t column;
    float threshold;
    bool missing_right;
    double middle; /* Between the levels of the sides, with monotone constraints. */
} cut;

typedef struct grower {
    const hr_forest_plan *plan;
    int64_t width; /* Of a group's totals. */
    int64_t *weights, root_weight;
    item *items;
    node *nodes; /* In breadth-first order, which is also the order of work. */
    int64_t n_nodes;
    hr_tree tree;
} grower;

float plain_feature(const hr_matrix *m, int64_t row, int64_t column) {
    return (float)hr_matrix_value(m, row, column);
}

/* ---- 1. Rows ---- */

int64_t *plain_weights(const hr_forest_plan *plan, int64_t number) {
    const int64_t n_rows = plan->matrix->n_rows;
    int64_t *weights = NEW(int64_t, n_rows);
    for (int64_t row = 0; plan->n_draws == 0 && row < n_rows; row++)
        weights[row] = plan->weights ? plan->weights[row] : 1;
    for (int64_t j = 0; j < plan->n_draws; j++)
        weights[hr_drawn_row(hr_sample_key(plan->seed, number), j, n_rows, plan->chances)]++;
    if (!plan->balance_draws || plan->n_classes == 0) return weights;

    int64_t *drawn = NEW(int64_t, plan->n_classes);
    for (int64_t row = 0; row < n_rows; row++) drawn[plan->labels[row]] += weights[row];
    for (int64_t row = 0; row < n_rows; row++)
        if (weights[row])
            weights[row] *= hr_balancing_factor(plan->n_classes, drawn[plan->labels[row]]);
    free(drawn);
    return weights;
}

/* ---- Sums over rows ---- */

/* A row's label or target. */
static int64_t answer(const hr_forest_plan *plan, int64_t row, int64_t output) {
    const int64_t at = row * plan->n_outputs + output;
    return plan->n_classes ? plan->labels[at] : plan->targets[at];
}

/* Adds a row to the sums of a group or, with a sign of -1, takes it out. */
static void count_row(const grower *g, group *rows, int64_t row, int64_t sign) {
    const int64_t weight = sign * g->weights[row];
    rows->n += sign;
    rows->weight += weight;
    for (int64_t o = 0; o < g->plan->n_outputs; o++) {
        if (g->plan->n_classes) rows->totals[answer(g->plan, row, o)] += weight;
        else rows->totals[o] += weight * answer(g->plan, row, o);
    }
}

static group group_of(const grower *g, const item *items, int64_t n) {
    group rows = {.items = items, .totals = NEW(int64_t, g->width)};
    for (int64_t i = 0; i < n; i++) count_row(g, &rows, items[i].row, 1);
    return rows;
}

/* Rising values, then the missing ones; equal ones by `row`. */
static int missing_last(const void *pa, const void *pb) {
    const item *a = pa, *b = pb;
    if (!isnan(a->value) != !isnan(b->value)) return isnan(a->value) ? 1 : -1;
    if (a->value < b->value || a->value > b->value) return a->value < b->value ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static int missing_first(const void *pa, const void *pb) {
    const item *a = pa, *b = pb;
    if (!isnan(a->value) != !isnan(b->value)) return isnan(a->value) ? -1 : 1;
    return missing_last(a, b);
}

/* The lowest targets at which the running weight reaches, and passes, half of the whole. */
static void find_medians(const grower *g, const group *rows, int64_t output, int64_t medians[2]) {
    item *sorted = NEW(item, rows->n);
    for (int64_t i = 0; i < rows->n; i++)
        sorted[i] = (item){rows->items[i].row, (double)answer(g->plan, rows->items[i].row, output)};
    qsort(sorted, rows->n, sizeof *sorted, missing_last);
    medians[0] = medians[1] = 0;
    for (int64_t i = 0, before = 0; i < rows->n; before += g->weights[sorted[i++].row]) {
        if (2 * before < rows->weight) medians[0] = (int64_t)sorted[i].value;
        if (2 * before <= rows->weight) medians[1] = (int64_t)sorted[i].value;
    }
    free(sorted);
}

static hr_side side_of(const grower *g, const group *rows, int64_t output) {
    const hr_forest_plan *plan = g->plan;
    hr_side side = {rows->weight, 0};
    if (plan->n_classes) {
        for (int64_t c = plan->class_starts[output]; c < plan->class_starts[output + 1]; c++)
            side.sum += hr_class_term(plan->criterion, rows->totals[c]);
    } else if (plan->criterion == HR_ABSOLUTE_ERROR) {
        int64_t medians[2];
        find_medians(g, rows, output, medians);
        for (int64_t i = 0; i < rows->n; i++) {
            const int64_t row = rows->items[i].row;
            side.sum += g->weights[row] * llabs(answer(plan, row, output) - medians[0]);
        }
    } else {
        side.sum = rows->totals[output];
    }
    return side;
}

static double level_of(const grower *g, const group *rows, int64_t output) {
    if (g->plan->n_classes) return hr_mean(rows->totals[1], rows->weight);
    if (g->plan->criterion != HR_ABSOLUTE_ERROR) return hr_mean(rows->totals[output], rows->weight);
    int64_t medians[2];
    find_medians(g, rows, output, medians);
    return hr_midway((double)medians[0], (double)medians[1]);
}

/* The score of a cut or, without a right side, of the node. */
static double score_of(const grower *g, const group *left, const group *right) {
    const hr_criterion criterion = g->plan->criterion;
    double total = 0.0;
    for (int64_t o = 0; o < g->plan->n_outputs; o++) {
        const hr_side side = side_of(g, left, o);
        total = hr_add_score(total, g->plan->n_classes ? 1.0 : g->plan->scales[o].emphasis,
                             right ? hr_cut_score(criterion, side, side_of(g, right, o))
                                   : hr_node_score(criterion, side));
    }
    return total;
}

/* ---- 2. When to stop ---- */

static bool may_split(const grower *g, const node *at) {
    if (at->depth == g->plan->max_depth || at->n < g->plan->min_split_rows) return false;
    const item *items = g->items + at->first;
    for (int64_t i = 0; i < at->n; i++)
        for (int64_t o = 0; o < g->plan->n_outputs; o++)
            if (answer(g->plan, items[i].row, o) != answer(g->plan, items[0].row, o)) return true;
    return false;
}

/* ---- 4. Cuts ---- */

static bool is_categorical(const grower *g, int64_t column) {
    return g->plan->categorical && g->plan->categorical[column];
}

/* An output's place among a group's totals: with classes, that of its heaviest in the node. */
static int64_t total_of(const grower *g, const node *at, int64_t output) {
    if (!g->plan->n_classes) return output;
    const group all = group_of(g, g->items + at->first, at->n);
    int64_t chosen = g->plan->class_starts[output];
    for (int64_t c = chosen; c < g->plan->class_starts[output + 1]; c++)
        if (all.totals[c] > all.totals[chosen]) chosen = c;
    free(all.totals);
    return chosen;
}

static double evidence_in(const grower *g, const node *at, int64_t output) {
    const item *items = g->items + at->first;
    const int64_t total = total_of(g, at, output);
    hr_scatter scatter = {0};
    int64_t origin = 0, sum = 0;
    for (int64_t i = 0; i < at->n && !isnan(items[i].value); i++) {
        const int64_t y = answer(g->plan, items[i].row, output);
        const int64_t value = g->plan->n_classes ? y == total : y;
        if (i == 0) origin = value;
        hr_scatter_add_row(&scatter, value - origin);
        sum += value - origin;
        if (i + 1 < at->n && items[i + 1].value == items[i].value) continue;
        hr_scatter_add_category(&scatter, sum, i + 1 - scatter.n_rows);
        sum = 0;
    }
    return hr_category_evidence(scatter);
}

/* The total whose mean orders the categories, or -1 for a random order. */
static int64_t ordering_total(const grower *g, const node *at) {
    int64_t chosen = 0;
    for (int64_t o = 0; o < g->plan->n_outputs; o++)
        if (evidence_in(g, at, o) > evidence_in(g, at, chosen)) chosen = o;
    return g->plan->random_cuts || evidence_in(g, at, chosen) == 0.0 ? -1 : total_of(g, at, chosen);
}

static double category_mean(const grower *g, uint64_t key, int64_t total, const item *members,
                            int64_t n_members) {
    if (total < 0) return hr_random_category_mean(key, (int64_t)members->value);
    const group rows = group_of(g, members, n_members);
    const double mean = hr_mean(rows.totals[total], rows.weight);
    free(rows.totals);
    return mean;
}

/* Replaces each of the node's categories, which are in rising order, by its place. */
static void place_categories(const grower *g, const node *at, int64_t column) {
    item *items = g->items + at->first;
    item *order = NEW(item, at->n); /* The position of a category's first row, and its mean. */
    int64_t *ends = NEW(int64_t, at->n);
    const uint64_t key = hr_column_key(at->key, column);
    const int64_t total = ordering_total(g, at);
    int64_t n = 0;
    for (int64_t i = 0; i < at->n && !isnan(items[i].value); i = ends[i]) {
        for (ends[i] = i; ends[i] < at->n && items[ends[i]].value == items[i].value;) ends[i]++;
        order[n++] = (item){i, category_mean(g, key, total, items + i, ends[i] - i)};
    }
    qsort(order, n, sizeof *order, missing_last);
    for (int64_t place = 0; place < n; place++)
        for (int64_t i = order[place].row; i < ends[order[place].row]; i++)
            items[i].value = (double)place;
    free(ends);
    free(order);
}

/* Gives the node's items their values in a column, and sorts them with the missing ones last. */
static void read_column(const grower *g, const node *at, int64_t column) {
    item *items = g->items + at->first;
    for (int64_t i = 0; i < at->n; i++)
        items[i].value = plain_feature(g->plan->matrix, items[i].row, column);
    qsort(items, at->n, sizeof *items, missing_last);
    if (!is_categorical(g, column)) return;
    place_categories(g, at, column);
    qsort(items, at->n, sizeof *items, missing_last);
}

static bool goes_right(const cut *c, double value) {
    return isnan(value) ? c->missing_right : value > c->threshold;
}

/* ---- 5. The best cut ---- */

static void offer(const grower *g, const node *at, const group *left, const group *right, cut c,
                  cut *best) {
    const hr_forest_plan *plan = g->plan;
    if (hr_min(left->n, right->n) < plan->min_leaf_rows) return;
    if (hr_min(left->weight, right->weight) <
        hr_min_leaf_weight(plan->min_leaf_share, g->root_weight))
        return;
    const int direction = plan->monotone ? plan->monotone[c.column] : 0;
    if (direction) {
        const double low = level_of(g, direction > 0 ? left : right, 0);
        const double high = level_of(g, direction > 0 ? right : left, 0);
        if (!(at->lower <= low && low <= high && high <= at->upper)) return;
        c.middle = hr_midway(low, high);
    }
    c.score = score_of(g, left, right);
    if (c.score > best->score) *best = c;
}

/* Offers the cuts that have the missing rows on one side or, if `only` is given, that one. */
static void offer_cuts(const grower *g, const node *at, cut c, const cut *only, cut *best) {
    item *items = g->items + at->first;
    qsort(items, at->n, sizeof *items, c.missing_right ? missing_last : missing_first);
    group left = group_of(g, items, 0);
    group right = group_of(g, items, at->n);
    for (int64_t i = 1; i < at->n; i++) {
        count_row(g, &left, items[i - 1].row, 1);
        count_row(g, &right, items[i - 1].row, -1);
        right.items++;
        const float low = (float)items[i - 1].value, high = (float)items[i].value;
        if (isnan(low) || low == high) continue;
        c.threshold = isnan(high) ? HR_ABOVE_ALL : hr_threshold_between(low, high);
        if (!only) offer(g, at, &left, &right, c, best);
        else if (!goes_right(only, low) && goes_right(only, high))
            offer(g, at, &left, &right, *only, best);
    }
    free(left.totals);
    free(right.totals);
}

/* Returns whether the column varies. */
static bool visit_column(const grower *g, const node *at, int64_t column, cut *best) {
    read_column(g, at, column);
    const item *items = g->items + at->first;
    int64_t n_present = at->n;
    while (n_present > 0 && isnan(items[n_present - 1].value)) n_present--;
    if (n_present == 0) return false;
    const float low = (float)items[0].value, high = (float)items[n_present - 1].value;
    if (low == high && n_present == at->n) return false;

    cut c = {.column = column, .threshold = HR_ABOVE_ALL, .missing_right = true};
    if (g->plan->random_cuts) {
        const uint64_t key = hr_column_key(at->key, column);
        if (low < high) c.threshold = hr_random_threshold(key, low, high);
        if (low < high) c.missing_right = hr_random_missing_right(key);
        offer_cuts(g, at, c, &c, best);
        return true;
    }
    offer_cuts(g, at, c, NULL, best);
    c.missing_right = false;
    if (n_present < at->n) offer_cuts(g, at, c, NULL, best);
    return true;
}

/* ---- 3. Columns ---- */

static cut best_cut(const grower *g, const node *at) {
    const hr_forest_plan *plan = g->plan;
    const hr_column_grid grid = hr_column_grid_of(plan->matrix->n_cols);
    cut best = {.score = HR_NO_SCORE};
    int64_t n_varying = 0;
    for (int64_t n_visited = 0; n_visited < plan->matrix->n_cols; n_visited++) {
        if (n_visited >= plan->max_features && n_varying >= plan->min_varying) break;
        n_varying += visit_column(g, at, hr_column_at(grid, at->key, n_visited), &best);
    }
    return best;
}

/* ---- 6. Leaves, and 7. Storage ---- */

static void add_value(hr_tree *tree, double value, int64_t label) {
    APPEND(tree->values, tree->n_values, value);
    APPEND(tree->classes, tree->n_values, (int32_t)label);
    tree->n_values++;
}

static double clamped(const node *at, double level) {
    return level < at->lower ? at->lower : level > at->upper ? at->upper : level;
}

static hr_link add_leaf(grower *g, const node *at, const group *rows) {
    const hr_forest_plan *plan = g->plan;
    hr_tree *tree = &g->tree;
    const int64_t first = tree->n_values;
    if (plan->n_classes == 0) {
        for (int64_t o = 0; o < plan->n_outputs; o++)
            add_value(tree, hr_leaf_value(plan->scales[o], clamped(at, level_of(g, rows, o))), 0);
        return hr_values_link(0, first);
    }
    if (plan->monotone && clamped(at, level_of(g, rows, 0)) != level_of(g, rows, 0)) {
        const double p = clamped(at, level_of(g, rows, 0));
        if (p < 1.0) add_value(tree, 1.0 - p, 0);
        if (p > 0.0) add_value(tree, p, 1);
    } else {
        for (int64_t c = 0; c < plan->n_classes; c++)
            if (rows->totals[c]) add_value(tree, hr_mean(rows->totals[c], rows->weight), c);
    }
    if (tree->n_values <= first || !tree->classes) abort(); /* A leaf has rows, so a class. */
    if (tree->n_values == first + 1) return hr_class_link(tree->classes[--tree->n_values]);
    tree->classes[tree->n_values - 1] = ~tree->classes[tree->n_values - 1];
    return hr_values_link(plan->n_classes, first);
}

/* Stores the categories of these items as a set. */
static int32_t add_set(grower *g, item *items, int64_t n, int64_t column) {
    hr_tree *tree = &g->tree;
    const int64_t first = tree->n_set_words;
    for (int64_t i = 0; i < n; i++)
        items[i].value = plain_feature(g->plan->matrix, items[i].row, column);
    qsort(items, n, sizeof *items, missing_last);
    APPEND(tree->sets, tree->n_set_words, 0);
    tree->n_set_words++;
    for (int64_t i = 0; i < n; i++) {
        if (i > 0 && items[i].value == items[i - 1].value) continue;
        APPEND(tree->sets, tree->n_set_words, (int32_t)items[i].value);
        tree->n_set_words++;
        tree->sets[first]++;
    }
    return (int32_t)first;
}

static hr_link add_split(grower *g, const node *at, cut c, float gain) {
    item *items = g->items + at->first;
    read_column(g, at, c.column);
    const bool saw_missing = isnan(items[at->n - 1].value);
    if (!c.missing_right) qsort(items, at->n, sizeof *items, missing_first);
    int64_t n_left = 0;
    while (!goes_right(&c, items[n_left].value)) n_left++;
    if (!saw_missing) c.missing_right = n_left <= at->n - n_left;

    node children[2] = {*at, *at};
    children[0].n = n_left;
    children[1].first += n_left;
    children[1].n -= n_left;
    const int direction = g->plan->monotone ? g->plan->monotone[c.column] : 0;
    if (direction) children[direction < 0].upper = children[direction > 0].lower = c.middle;
    for (int side = 0; side < 2; side++) {
        children[side].depth++;
        children[side].key = hr_child_key(at->key, side);
        g->nodes[g->n_nodes++] = children[side];
    }

    hr_split split = {.threshold = c.threshold, .test = hr_split_test(c.column, c.missing_right)};
    const node *listed = &children[!c.missing_right];
    if (is_categorical(g, c.column))
        split.set = add_set(g, g->items + listed->first, listed->n, c.column);
    g->tree.splits[g->tree.n_splits] = split;
    g->tree.gains[g->tree.n_splits] = gain;
    return (hr_link)g->tree.n_splits++;
}

static hr_link add_node(grower *g, int64_t number) {
    const node *at = &g->nodes[number];
    const group rows = group_of(g, g->items + at->first, at->n);
    g->tree.covers[number] = hr_cover(g->plan->cover_unit, rows.weight);
    const cut c = may_split(g, at) ? best_cut(g, at) : (cut){.score = HR_NO_SCORE};
    const float gain = c.score == HR_NO_SCORE
                           ? -1.0F
                           : hr_gain(g->plan->criterion, c.score, score_of(g, &rows, NULL),
                                     rows.weight, g->root_weight);
    const hr_link link =
        gain < g->plan->min_gain ? add_leaf(g, at, &rows) : add_split(g, at, c, gain);
    free(rows.totals);
    return link;
}

hr_tree plain_tree(const hr_forest_plan *plan, int64_t number) {
    const int64_t n_rows = plan->matrix->n_rows;
    node *nodes = NEW(node, 2 * n_rows);
    grower g = {.plan = plan,
                .width = plan->n_classes ? plan->n_classes : plan->n_outputs,
                .weights = plain_weights(plan, number),
                .items = NEW(item, n_rows),
                .nodes = nodes,
                .n_nodes = 1,
                .tree = {.splits = NEW(hr_split, n_rows),
                         .gains = NEW(float, n_rows),
                         .covers = NEW(float, 2 * n_rows)}};
    g.nodes[0] =
        (node){.key = hr_root_key(plan->seed, number), .lower = -INFINITY, .upper = INFINITY};
    for (int64_t row = 0; row < n_rows; row++) {
        if (g.weights[row]) g.items[g.nodes[0].n++].row = row;
        g.root_weight += g.weights[row];
    }
    g.tree.root = add_node(&g, 0);
    for (int64_t i = 1; i < g.n_nodes; i++) {
        const hr_link link = add_node(&g, i);
        g.tree.splits[(i - 1) / 2].child[(i - 1) % 2] = link;
    }
    if (plan->n_classes == 0) {
        free(g.tree.classes);
        g.tree.classes = NULL;
    }
    free(nodes);
    free(g.items);
    free(g.weights);
    return g.tree;
}

void plain_tree_free(hr_tree *tree) {
    free(tree->splits);
    free(tree->gains);
    free(tree->covers);
    free(tree->values);
    free(tree->classes);
    free(tree->sets);
}

static void copy(void *to, const void *from, size_t n_bytes) {
    if (from) memcpy(to, from, n_bytes);
}

hr_status plain_deliver(const hr_forest_plan *plan, hr_tree_queue *queue, int64_t number) {
    hr_tree grown = plain_tree(plan, number);
    hr_tree to = grown;
    const hr_status status = queue->reserve(queue, number, &to);
    if (status == HR_OK && to.covers) {
        copy(to.splits, grown.splits, to.n_splits * sizeof *to.splits);
        copy(to.gains, grown.gains, to.n_splits * sizeof *to.gains);
        copy(to.covers, grown.covers, (2 * to.n_splits + 1) * sizeof *to.covers);
        copy(to.values, grown.values, to.n_values * sizeof *to.values);
        copy(to.classes, grown.classes, to.n_values * sizeof *to.classes);
        copy(to.sets, grown.sets, to.n_set_words * sizeof *to.sets);
        queue->finish(queue, number);
    }
    plain_tree_free(&grown);
    return status;
}

int64_t plain_walk(const hr_ensemble *trees, int64_t tree, const hr_matrix *m, int64_t row,
                   hr_link *leaf) {
    int64_t number = 0;
    for (*leaf = trees->roots[tree]; *leaf >= 0;) {
        const hr_split split = trees->splits[trees->starts[tree].split + *leaf];
        const float x = plain_feature(m, row, split.test / 2);
        bool right = split.test % 2;
        if (trees->categorical && trees->categorical[split.test / 2]) {
            const int32_t *set = trees->sets + trees->starts[tree].set_word + split.set;
            for (int32_t i = 1; i <= set[0]; i++) right ^= (float)set[i] == x;
        } else if (!isnan(x)) {
            right = x > split.threshold;
        }
        number = 2 * *leaf + 1 + right;
        *leaf = split.child[right];
    }
    return number;
}
