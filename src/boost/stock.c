/* From twigs to trees. Numbering the nodes breadth first leaves no trace of how they were grown. */
#include "boost/stock.h"

#include "core/context.h"
#include "core/memory.h"
#include "tree/grove.h"

typedef struct copying {
    const hr_boost_plan *plan;
    const hr_twig *twigs;
    double value_unit, gain_unit, cover_unit;
    hr_tree *tree;
    int64_t n_splits, n_values, n_set_words;
} copying;

/* Writes a categorical split's set, if `words` is not NULL, and returns its length. */
static int32_t write_set(const hr_boost_plan *plan, const hr_twig *twig, int32_t *words) {
    const hr_feature feature = plan->features[twig->cut.feature];
    int32_t n = 0;
    for (int bin = 1; bin < feature.n_bins; bin++) {
        if (hr_set_has(&twig->right, bin) == twig->cut.missing_right) continue;
        n++;
        if (words) words[n] = (int32_t)plan->edges[feature.first_cell + bin - 1];
    }
    if (words) words[0] = n;
    return 1 + n;
}

/* Counts a tree's splits and the words of its sets, and sums its gains, in a fixed order. */
static void size_up(const hr_boost_plan *plan, const hr_twig *twigs, int32_t root, double price,
                    hr_tree *tree, hr_yield *yield) {
    int32_t pending[HR_MAX_DEPTH + 1] = {root};
    for (int n = 1; n > 0;) {
        const hr_twig *twig = &twigs[pending[--n]];
        if (twig->cut.feature == HR_NO_FEATURE) continue;
        tree->n_splits++;
        if (twig->cut.first_right == 0) tree->n_set_words += write_set(plan, twig, NULL);
        yield->all += twig->gain;
        if (twig->gain < 2.0 * price) yield->marginal += twig->gain;
        pending[n++] = twig->child;
        pending[n++] = twig->child + 1;
    }
    tree->n_values = tree->n_splits + 1;
}

static float within_float(double x, double least) {
    return (float)(x < least ? least : x < FLT_MAX ? x : FLT_MAX);
}

/* Stores the next node. A split's links start as the numbers of its children's twigs. */
static hr_link copy_node(copying *c, int32_t number) {
    const hr_twig *twig = &c->twigs[number];
    hr_tree *tree = c->tree;
    tree->covers[c->n_splits + c->n_values] = within_float(twig->h * c->cover_unit, FLT_MIN);
    if (twig->cut.feature == HR_NO_FEATURE) {
        tree->values[c->n_values] = twig->value * c->value_unit + 0.0;
        return hr_values_link(0, c->n_values++);
    }
    const hr_feature feature = c->plan->features[twig->cut.feature];
    hr_split split = {.threshold = HR_ABOVE_ALL,
                      .test = hr_split_test(feature.column, twig->cut.missing_right),
                      .child = {twig->child, twig->child + 1}};
    if (feature.is_categorical) {
        split.set = (int32_t)c->n_set_words;
        c->n_set_words += write_set(c->plan, twig, tree->sets + split.set);
    } else if (twig->cut.first_right < feature.n_bins) {
        split.threshold = c->plan->edges[feature.first_cell + twig->cut.first_right - 2];
    }
    tree->splits[c->n_splits] = split;
    tree->gains[c->n_splits] = within_float(twig->gain * c->gain_unit, 0.0);
    return (hr_link)c->n_splits++;
}

static void copy_tree(copying c, int32_t root) {
    c.tree->root = copy_node(&c, root);
    for (hr_split *split = c.tree->splits; split < c.tree->splits + c.n_splits; split++)
        for (int side = 0; side < 2; side++) split->child[side] = copy_node(&c, split->child[side]);
}

static int64_t bytes_of(const hr_tree *tree) {
    return (int64_t)sizeof *tree + hr_tree_bytes(tree, false);
}

/* Makes room for a round, whose trees are all zeros. */
static hr_status reserve(hr_context *ctx, int32_t n_lanes, hr_stock *stock) {
    if (stock->n_trees + n_lanes > stock->capacity) {
        const int64_t capacity = stock->n_trees + stock->n_trees / 4 + n_lanes;
        HR_CHECK(HR_RESIZE(ctx, &stock->trees, capacity));
        stock->capacity = capacity;
    }
    memset(stock->trees + stock->n_trees, 0, n_lanes * sizeof *stock->trees);
    return HR_OK;
}

/* Gives memory to the trees of that round, whose counts are set, and takes them in. */
static hr_status admit(hr_context *ctx, int32_t n_lanes, hr_stock *stock) {
    const int64_t n_before = stock->n_trees;
    hr_status status = HR_OK;
    while (status == HR_OK && stock->n_trees < n_before + n_lanes) {
        status = hr_tree_alloc(ctx, false, &stock->trees[stock->n_trees]);
        if (status == HR_OK) stock->n_bytes += bytes_of(&stock->trees[stock->n_trees++]);
    }
    if (status != HR_OK) hr_stock_cut(ctx, stock, n_before);
    return status;
}

hr_status hr_stock_add(hr_context *ctx, const hr_boost_setup *setup, const hr_thicket *thicket,
                       double n_rows, hr_stock *stock, hr_yield *yields) {
    const hr_boost_lane *lanes = thicket->lanes;
    const hr_boost_plan *plan = &setup->plan;
    const int32_t n_lanes = hr_count_lanes(plan);
    HR_CHECK(reserve(ctx, n_lanes, stock));
    hr_tree *trees = stock->trees + stock->n_trees;
    for (int32_t l = 0; l < n_lanes; l++) {
        yields[l] = (hr_yield){0};
        size_up(plan, thicket->nodes.twigs, l, lanes[l].rule.price, &trees[l], &yields[l]);
    }
    HR_CHECK(admit(ctx, n_lanes, stock));
    for (int32_t l = 0; l < n_lanes; l++) {
        const copying c = {.plan = plan,
                           .twigs = thicket->nodes.twigs,
                           .value_unit = setup->units[hr_output_of(plan, l % plan->n_scores)].score,
                           .gain_unit = hr_gain_unit(&lanes[l]) * plan->step / n_rows,
                           .cover_unit = setup->weight_unit / lanes[l].draw.scale.h,
                           .tree = &trees[l]};
        copy_tree(c, l);
    }
    return HR_OK;
}

hr_status hr_stock_add_idle(hr_context *ctx, const hr_boost_setup *setup, hr_stock *stock) {
    const int32_t n_lanes = hr_count_lanes(&setup->plan);
    HR_CHECK(reserve(ctx, n_lanes, stock));
    hr_tree *trees = stock->trees + stock->n_trees;
    for (int32_t l = 0; l < n_lanes; l++) trees[l].n_values = 1;
    HR_CHECK(admit(ctx, n_lanes, stock));
    const hr_twig leaf = {.cut.feature = HR_NO_FEATURE, .h = 1.0F};
    for (int32_t l = 0; l < n_lanes; l++)
        copy_tree(
            (copying){.plan = &setup->plan, .twigs = &leaf, .cover_unit = 1.0, .tree = &trees[l]},
            0);
    return HR_OK;
}

void hr_stock_cut(hr_context *ctx, hr_stock *stock, int64_t n_trees) {
    while (stock->n_trees > n_trees) {
        hr_tree *tree = &stock->trees[--stock->n_trees];
        stock->n_bytes -= bytes_of(tree);
        hr_tree_free(ctx, tree);
    }
}

void hr_stock_clear(hr_context *ctx, hr_stock *stock) {
    hr_stock_cut(ctx, stock, 0);
    hr_free(ctx, stock->trees);
    *stock = (hr_stock){0};
}
