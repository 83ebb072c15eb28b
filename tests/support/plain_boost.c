/* Nothing here uses boost/split.h. Sums are whole numbers and exact, but a gain is a difference of
 * quotients, so cuts within a rounding error of the best all count as the best. */
#include "support/plain_boost.h"

#include <stdlib.h>

#include "support/harness.h"
#include "support/scratch.h"

static const double ROUNDING = 1e-11;      /* Of a node's scale, for a few operations in double. */
static const double FLOAT_ROUNDING = 2e-7; /* Of a number that is stored as a float. */

/* The sums of some drawn rows in each fold, and then in all. */
enum { ALL = HR_BOOST_FOLDS };
typedef struct sums {
    double g[ALL + 1], h[ALL + 1];
} sums;

typedef struct candidate {
    int32_t feature;
    sums left;
    double gain, merit;
} candidate;

typedef struct node {
    const struct node *parent;
    int32_t number, depth, max_leaves;
    uint64_t key;
    double low, high;
    double marginal;
    plain_row *rows;
    int64_t n_rows;

    int64_t n_drawn;
    sums all;
    double scale; /* No cut could gain more. */
} node;

typedef struct audit {
    const plain_lane *of;
    const hr_boost_plan *plan;
    const hr_tree_rule *rule;
    tree_census *census;
    candidate *candidates; /* Of the node in hand. */
    int64_t n_candidates;
    double held_gain, held_size;
} audit;

/* ---- Bins ---- */

static int bin_of(const hr_boost_plan *plan, hr_feature feature, float x) {
    const float *edges = plan->edges + feature.first_cell;
    int bin = !feature.is_categorical && !isnan(x);
    for (int i = 0; i < feature.n_bins - 2 + feature.is_categorical; i++)
        bin += feature.is_categorical ? (edges[i] == x) * (i + 1) : edges[i] < x;
    return bin;
}

const uint8_t *plain_bins(const hr_boost_plan *plan) {
    uint8_t *bins = SCRATCH(uint8_t, plan->n_rows * plan->n_features);
    for (int64_t row = 0; row < plan->n_rows; row++) {
        const bool is_valid = row >= plan->n_training_rows;
        const int64_t own = row - is_valid * plan->n_training_rows;
        for (int32_t f = 0; f < plan->n_features; f++) {
            const double x =
                hr_matrix_value(plan->matrices[is_valid], own, plan->features[f].column);
            bins[row * plan->n_features + f] = (uint8_t)bin_of(plan, plan->features[f], (float)x);
        }
    }
    return bins;
}

static int bin_at(const audit *a, const plain_row *row, int32_t feature) {
    return a->of->bins[row->row * a->plan->n_features + feature];
}

static bool goes_right(const hr_twig *twig, int bin) {
    if (twig->cut.first_right == 0) return twig->right.words[bin / 32] >> (bin % 32) & 1U;
    return bin == 0 ? twig->cut.missing_right : bin >= twig->cut.first_right;
}

/* ---- The arithmetic of a split ---- */

static void add_row(const audit *a, const plain_row *row, sums *to) {
    if (row->h == 0.0) return;
    to->g[a->plan->folds[row->row]] += row->g;
    to->h[a->plan->folds[row->row]] += row->h;
    to->g[ALL] += row->g;
    to->h[ALL] += row->h;
}

static sums joined(sums a, double sign, const sums *b) {
    for (int i = 0; i <= ALL; i++) {
        a.g[i] += sign * b->g[i];
        a.h[i] += sign * b->h[i];
    }
    return a;
}

static double free_step(const audit *a, double g, double h) { return -g / (h + a->rule->ridge); }

static double step_of(const audit *a, const node *n, double g, double h) {
    return fmin(fmax(free_step(a, g, h), n->low), n->high);
}

/* Twice the fall of the parabola g t + h t^2 / 2 from 0 to `t`. */
static double fall(double g, double h, double t) { return -2 * g * t - h * t * t; }

/* Bounds count in a gain only under monotone constraints. */
static double worth_of(const audit *a, const node *n, double g, double h) {
    const double step = a->plan->is_monotone ? step_of(a, n, g, h) : free_step(a, g, h);
    return fall(g, h + a->rule->ridge, step);
}

/* What each fold saves by the step of the others. */
static double crossed_fall(const audit *a, const node *n, sums s) {
    double total = 0.0;
    for (int i = 0; i < ALL; i++)
        total += fall(s.g[i], s.h[i], step_of(a, n, s.g[ALL] - s.g[i], s.h[ALL] - s.h[i]));
    return total;
}

static double saving_of(const audit *a, const node *n, const sums *left) {
    if (!a->rule->checks || n->depth == 0) return INFINITY;
    return crossed_fall(a, n, *left) + crossed_fall(a, n, joined(n->all, -1, left)) -
           crossed_fall(a, n, n->all);
}

/* ---- Every cut ---- */

static int direction_of(const audit *a, int32_t feature) {
    return boost_direction(a->of->spec, a->plan->features[feature].column);
}

static void consider(audit *a, const node *n, int32_t feature, const sums *left, int n_categories) {
    const double g[2] = {left->g[ALL], n->all.g[ALL] - left->g[ALL]};
    const double h[2] = {left->h[ALL], n->all.h[ALL] - left->h[ALL]};
    const double least_h = 0.5 * (n->all.h[ALL] / (double)n->n_drawn);
    const double rise = step_of(a, n, g[1], h[1]) - step_of(a, n, g[0], h[0]);
    if (h[0] < least_h || h[1] < least_h || rise * direction_of(a, feature) < 0.0) return;
    const double gain = worth_of(a, n, g[0], h[0]) + worth_of(a, n, g[1], h[1]) -
                        worth_of(a, n, n->all.g[ALL], n->all.h[ALL]) -
                        fmax(n_categories - 2, 0) * a->rule->dispersion;
    const double factor = 0.5 + hr_random_unit(hr_random(n->key, 2 + feature));
    a->candidates[a->n_candidates++] = (candidate){feature, *left, gain, gain * factor};
}

static void cut_numbers(audit *a, const node *n, int32_t feature, const sums *bins) {
    sums left = {0};
    for (int bin = 1; bin < a->plan->features[feature].n_bins; bin++) {
        if (bins[bin].h[ALL] == 0.0) continue;
        left = joined(left, 1, &bins[bin]);
        const sums with_missing = joined(left, 1, &bins[0]);
        consider(a, n, feature, &left, 0);
        if (bins[0].h[ALL] > 0.0) consider(a, n, feature, &with_missing, 0);
    }
}

/* Categories are ordered by their mean slope, which ten rows of the node's own would dilute. */
static void cut_categories(audit *a, const node *n, int32_t feature, const sums *bins) {
    const double mean = n->all.g[ALL] / n->all.h[ALL];
    const double prior = 10.0 * (n->all.h[ALL] / (double)n->n_drawn);
    float keys[HR_MAX_BINS];
    int order[HR_MAX_BINS];
    int n_present = 0;
    for (int bin = 0; bin < a->plan->features[feature].n_bins; bin++) {
        if (bins[bin].h[ALL] == 0.0) continue;
        keys[bin] =
            (float)((bins[bin].g[ALL] - mean * bins[bin].h[ALL]) / (bins[bin].h[ALL] + prior));
        int at = n_present++;
        for (; at > 0 && keys[order[at - 1]] > keys[bin]; at--) order[at] = order[at - 1];
        order[at] = bin;
    }
    sums left = {0};
    for (int i = 0; i < n_present; i++) {
        left = joined(left, 1, &bins[order[i]]);
        consider(a, n, feature, &left, n_present);
    }
}

/* A branch keeps to one group, or to one column, for which group -1 stands. */
static bool may_interact(const audit *a, const node *n, int64_t column) {
    const boost_spec *spec = a->of->spec;
    for (int64_t group = -1; group < spec->n_interaction_groups; group++) {
        bool fits = group < 0 || boost_group_has(spec, group, column);
        for (const node *above = n->parent; fits && above; above = above->parent) {
            const int64_t other = a->plan->features[a->of->twigs[above->number].cut.feature].column;
            fits = group < 0 ? other == column : boost_group_has(spec, group, other);
        }
        if (fits) return true;
    }
    return spec->n_interaction_groups == 0;
}

static void sum_bins(const audit *a, const node *n, int32_t feature, sums *bins) {
    memset(bins, 0, a->plan->features[feature].n_bins * sizeof *bins);
    for (const plain_row *row = n->rows; row < n->rows + n->n_rows; row++)
        add_row(a, row, &bins[bin_at(a, row, feature)]);
}

/* Lists the cuts that are allowed, and returns their highest merit, or 0. */
static double list_candidates(audit *a, const node *n) {
    a->n_candidates = 0;
    if (n->n_drawn < 2 || n->depth == HR_MAX_DEPTH || n->max_leaves == 1) return 0.0;
    for (int32_t f = 0; f < a->plan->n_features; f++) {
        sums bins[HR_MAX_BINS];
        if (!may_interact(a, n, a->plan->features[f].column)) continue;
        sum_bins(a, n, f, bins);
        if (a->plan->features[f].is_categorical) cut_categories(a, n, f, bins);
        else cut_numbers(a, n, f, bins);
    }
    double best = 0.0;
    for (int64_t i = 0; i < a->n_candidates; i++) best = fmax(best, a->candidates[i].merit);
    return best;
}

/* ---- Nodes ---- */

static void require(const node *n, bool holds, const char *claim) {
    if (!holds)
        fail_msg("node %d, of %" PRId64 " drawn rows at depth %d: it is false that %s", n->number,
                 n->n_drawn, n->depth, claim);
}

static double price_of(const audit *a, const node *n) { return n->depth ? a->rule->price : 0.0; }

static void check_no_offer_stands(audit *a, const node *n, double best) {
    const double tol = ROUNDING * n->scale;
    if (best <= tol) return;
    bool is_refused = false;
    for (const candidate *c = a->candidates; c < a->candidates + a->n_candidates; c++) {
        if (c->merit < best - tol) continue;
        if (c->gain < price_of(a, n) + tol) return;
        is_refused |= saving_of(a, n, &c->left) <= tol;
    }
    require(n, is_refused, "a leaf's best offer fails to pay or to pass the check");
    a->census->n_refused++;
}

static int by_residual(const void *a, const void *b) {
    const double difference = ((const plain_row *)a)->residual - ((const plain_row *)b)->residual;
    return (difference > 0.0) - (difference < 0.0);
}

/* The weighted quantile of the residuals, cut down to four significant bits. */
static double quantile_of(const audit *a, const node *n) {
    qsort(n->rows, n->n_rows, sizeof *n->rows, by_residual);
    double quantile = 0.0;
    double below = 0.0;
    for (const plain_row *row = n->rows; below < n->all.h[ALL] * a->plan->quantile; row++) {
        below += row->h;
        quantile = row->residual;
    }
    int exponent = 0;
    const double kept = trunc(16 * frexp(quantile, &exponent));
    return fabs(quantile) < 0x1.2p-32 ? 0.0 : ldexp(kept / 16, exponent);
}

static double value_of(const audit *a, const node *n) {
    return step_of(a, n, n->all.g[ALL], n->all.h[ALL]) * a->rule->value_unit;
}

static void check_leaf(audit *a, const node *n, const hr_twig *twig) {
    const double unit = a->rule->value_unit;
    const double want =
        hr_loss_is_pinball(a->plan->loss)
            ? fmin(fmax(quantile_of(a, n) * a->plan->step, n->low * unit), n->high * unit)
            : value_of(a, n);
    assert_near(twig->value, want, FLOAT_ROUNDING * fabs(want));
    for (const plain_row *row = n->rows; row < n->rows + n->n_rows; row++) {
        a->held_gain -= row->held_g * twig->marginal;
        a->held_size += row->held_g != 0.0;
    }
}

/* Bins without drawn rows: numbers go to the nearer side, and categories with the missing values,
 * which go to the heavier side if there are none. */
static void check_empty_bins(const audit *a, const node *n, const hr_twig *twig, double left_h) {
    const hr_feature feature = a->plan->features[twig->cut.feature];
    sums bins[HR_MAX_BINS];
    sum_bins(a, n, twig->cut.feature, bins);
    require(n, goes_right(twig, 0) == twig->cut.missing_right, "bin 0 is on the missing side");
    require(n, bins[0].h[ALL] > 0.0 || twig->cut.missing_right == (2 * left_h <= n->all.h[ALL]),
            "unseen missing values go to the heavier side");
    int last_left = 0;
    int next = 0;
    for (int bin = 1; bin < feature.n_bins; bin++) {
        const bool is_right = goes_right(twig, bin);
        if (bins[bin].h[ALL] == 0.0)
            require(n, !feature.is_categorical || is_right == twig->cut.missing_right,
                    "unseen categories go with the missing values");
        else if (!is_right) last_left = bin;
        else if (next == 0) next = bin;
    }
    const int middle = next ? (last_left + next + 1) / 2 : feature.n_bins;
    require(n, twig->cut.first_right == (feature.is_categorical ? 0 : middle),
            "the cut is midway between the bins that hold rows");
}

static void check_offer(const audit *a, const node *n, const sums *left, double best) {
    const hr_twig *twig = &a->of->twigs[n->number];
    const double tol = ROUNDING * n->scale;
    const candidate *c = a->candidates;
    const candidate *end = c + a->n_candidates;
    while (c < end && (c->feature != twig->cut.feature || c->left.g[ALL] != left->g[ALL] ||
                       c->left.h[ALL] != left->h[ALL]))
        c++;
    require(n, c < end, "the cut is allowed");
    require(n, c->merit >= best - tol, "the cut has the highest merit");
    require(n, c->gain >= price_of(a, n) - tol, "the cut pays the price");
    require(n, saving_of(a, n, left) > -tol, "the cut passes the check");
    assert_near(twig->gain, c->gain, tol + FLOAT_ROUNDING * c->gain);
    check_empty_bins(a, n, twig, left->h[ALL]);
}

static node with_rows(const audit *a, node n, plain_row *rows, int64_t n_rows) {
    n.rows = rows;
    n.n_rows = n_rows;
    for (const plain_row *row = rows; row < rows + n_rows; row++) {
        add_row(a, row, &n.all);
        n.n_drawn += row->h > 0.0;
        n.scale += row->h > 0.0 ? row->g * row->g / row->h : 0.0;
    }
    return n;
}

static void make_children(const audit *a, const node *n, node children[2]) {
    const hr_twig *twig = &a->of->twigs[n->number];
    int64_t n_left = 0;
    for (int64_t i = 0; i < n->n_rows; i++) {
        const plain_row row = n->rows[i];
        if (goes_right(twig, bin_at(a, &row, twig->cut.feature))) continue;
        n->rows[i] = n->rows[n_left];
        n->rows[n_left++] = row;
    }
    double middle = 0.0;
    for (int side = 0; side < 2; side++) {
        const node young = {.parent = n,
                            .number = twig->child + side,
                            .depth = n->depth + 1,
                            .key = hr_random(n->key, side),
                            .low = n->low,
                            .high = n->high};
        children[side] =
            with_rows(a, young, n->rows + side * n_left, side ? n->n_rows - n_left : n_left);
        middle += step_of(a, n, children[side].all.g[ALL], children[side].all.h[ALL]) / 2;
    }
    const int direction = direction_of(a, twig->cut.feature);
    if (direction) children[direction < 0].high = children[direction > 0].low = middle;
    children[0].max_leaves =
        1 + (int32_t)((n->max_leaves - 1) * children[0].n_drawn / hr_max(1, n->n_drawn));
    children[1].max_leaves = n->max_leaves - children[0].max_leaves;
    for (int side = 0; side < 2; side++)
        children[side].marginal = n->marginal + (twig->gain < 2 * a->rule->price) *
                                                    (value_of(a, &children[side]) - value_of(a, n));
}

/* `size` is the sum of the sizes of the values above, whose rounding the marginal part has. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than HR_MAX_DEPTH. */
static void check_node(audit *a, const node *n, double size) {
    const hr_twig *twig = &a->of->twigs[n->number];
    const double step = free_step(a, n->all.g[ALL], n->all.h[ALL]);
    size += fabs(value_of(a, n));
    a->census->depth = hr_max(a->census->depth, n->depth);
    a->census->n_bounded += step < n->low || step > n->high;
    assert_int_equal(twig->parent, n->parent ? n->parent->number : HR_NO_PARENT);
    assert_near(twig->h, n->all.h[ALL], FLOAT_ROUNDING * n->all.h[ALL]);
    assert_near(twig->marginal, n->marginal, (1 + n->depth) * FLOAT_ROUNDING * size);

    const double best = list_candidates(a, n);
    if (twig->cut.feature == HR_NO_FEATURE) {
        check_no_offer_stands(a, n, best);
        check_leaf(a, n, twig);
        return;
    }
    assert_in_range(twig->cut.feature, 0, a->plan->n_features - 1);
    node children[2];
    make_children(a, n, children);
    check_offer(a, n, &children[0].all, best);
    a->census->n_splits++;
    a->census->n_sets += twig->cut.first_right == 0;
    for (int side = 0; side < 2; side++) check_node(a, &children[side], size);
}

void assert_tree_is_as_defined(const plain_lane *lane, int32_t root, plain_row *rows,
                               tree_census *census) {
    const hr_tree_rule *rule = &lane->lane->rule;
    audit a = {.of = lane,
               .plan = lane->plan,
               .rule = rule,
               .census = census,
               .candidates = SCRATCH(candidate, 2 * (int64_t)lane->plan->n_cells)};
    const node bare = {.number = root,
                       .max_leaves = lane->plan->max_leaves,
                       .key = hr_random(lane->lane->draw.key, 0),
                       .low = -rule->most_ratio,
                       .high = rule->most_ratio};
    const node top = with_rows(&a, bare, rows, lane->plan->n_rows);
    check_node(&a, &top, 0.0);
    /* A total drops under 2^-40 of each term. */
    assert_near(hr_total_value(lane->lane->held_gain), a.held_gain, 0x1p-38 * a.held_size);
}
