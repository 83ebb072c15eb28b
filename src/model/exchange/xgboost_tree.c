/* One tree in XGBoost's JSON: an array for each property of a node.
 *
 * XGBoost sends a number left if it is below the threshold, where we do unless it is above. It
 * sends the categories of a set right, so where ours go left the two children change places. */
#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "model/exchange/xgboost.h"
#include "tree/ensemble.h"

enum { NO_CHILD = -1, NO_PARENT = INT32_MAX };

typedef struct node {
    int64_t parent, left, right, column, default_left, is_set;
    float condition, weight, gain, cover;
    const int32_t *set; /* A count and then the members; or NULL. */
} node;

static bool is_set(const hr_ensemble *trees, hr_split split) {
    return trees->categorical && trees->categorical[hr_split_column(split)];
}

static double leaf_value(const hr_xgboost_tree *wanted, hr_link leaf, double *sums) {
    sums[wanted->sum] = 0.0;
    hr_leaf_add(wanted->trees, wanted->number, leaf, sums, 1);
    return sums[wanted->sum] * wanted->factor + wanted->offset;
}

static void describe_split(const hr_ensemble *trees, const hr_tree *tree, hr_link link, node *n) {
    const hr_split split = tree->splits[link];
    n->left = hr_child_node(link, 0);
    n->right = hr_child_node(link, 1);
    n->column = hr_split_column(split);
    n->gain = tree->gains[link];
    n->default_left = is_set(trees, split) || hr_split_missing_side(split) == 0;
    if (!is_set(trees, split)) {
        n->condition = nextafterf(split.threshold, FLT_MAX); /* JSON has no infinity. */
    } else if (tree->sets[split.set] == 0) {
        n->condition = FLT_MAX; /* XGBoost refuses an empty set. */
    } else {
        n->is_set = true;
        n->set = tree->sets + split.set;
    }
}

/* `places` is for each split's position among the nodes, and `sums` for a row's. */
static void describe(const hr_xgboost_tree *wanted, node *nodes, int64_t *places, double *sums) {
    const hr_tree tree = hr_ensemble_tree(wanted->trees, wanted->number);
    for (int64_t ours = 0; ours <= 2 * tree.n_splits; ours++) {
        node n = {.parent = NO_PARENT, .left = NO_CHILD, .right = NO_CHILD};
        hr_link link = tree.root;
        int64_t place = 0;
        if (ours > 0) {
            const int64_t above = (ours - 1) / 2;
            const int side = (int)((ours - 1) % 2);
            const hr_split split = tree.splits[above];
            const bool swaps = is_set(wanted->trees, split) && hr_split_missing_side(split) == 1;
            link = split.child[side];
            place = hr_child_node(above, side != swaps);
            n.parent = places[above];
        }
        n.cover = tree.covers[ours];
        if (link >= 0) {
            places[link] = place;
            describe_split(wanted->trees, &tree, link, &n);
        } else {
            n.condition = n.weight = (float)leaf_value(wanted, link, sums);
        }
        nodes[place] = n;
    }
}

static void write_properties(hr_export *out, const node *nodes, int64_t n_nodes) {
    static const struct {
        const char *opening;
        size_t offset;
        bool is_real;
    } properties[] = {
        {"\"parents\":[", offsetof(node, parent), false},
        {"\"left_children\":[", offsetof(node, left), false},
        {"\"right_children\":[", offsetof(node, right), false},
        {"\"split_indices\":[", offsetof(node, column), false},
        {"\"default_left\":[", offsetof(node, default_left), false},
        {"\"split_type\":[", offsetof(node, is_set), false},
        {"\"split_conditions\":[", offsetof(node, condition), true},
        {"\"base_weights\":[", offsetof(node, weight), true},
        {"\"loss_changes\":[", offsetof(node, gain), true},
        {"\"sum_hessian\":[", offsetof(node, cover), true},
    };
    for (int64_t p = 0; p < HR_COUNT_OF(properties); p++) {
        hr_export_text(out, properties[p].opening);
        for (int64_t i = 0; i < n_nodes; i++) {
            const void *field = (const char *)&nodes[i] + properties[p].offset;
            const char *after = i + 1 < n_nodes ? "," : "],";
            if (!properties[p].is_real) {
                hr_export_number(out, "", (double)*(const int64_t *)field, after);
                continue;
            }
            /* XGBoost takes a number without a point or an exponent for an integer. */
            hr_export_text(out, hr_format_float(*(const float *)field).text);
            hr_export_text(out, after);
        }
    }
}

static void write_sets(hr_export *out, const node *nodes, int64_t n_nodes) {
    enum { MEMBERS, NODES, STARTS, SIZES, N_LISTS };
    static const char *const openings[N_LISTS] = {"\"categories\":[", "\"categories_nodes\":[",
                                                  "\"categories_segments\":[",
                                                  "\"categories_sizes\":["};
    for (int list = MEMBERS; list < N_LISTS; list++) {
        hr_export_text(out, openings[list]);
        for (int64_t i = 0, start = 0; i < n_nodes; i++) {
            const int32_t *set = nodes[i].set;
            if (!set) continue;
            const int64_t of_set[N_LISTS] = {[NODES] = i, [STARTS] = start, [SIZES] = set[0]};
            for (int64_t m = 0; m < (list == MEMBERS ? set[0] : 1); m++)
                hr_export_number(out, start + m > 0 ? "," : "",
                                 (double)(list == MEMBERS ? set[1 + m] : of_set[list]), "");
            start += set[0];
        }
        hr_export_text(out, "],");
    }
}

static hr_status check_leaves(hr_context *ctx, const node *nodes, int64_t n_nodes) {
    for (int64_t i = 0; i < n_nodes; i++)
        if (!isfinite(nodes[i].weight))
            return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                           "XGBoost keeps leaves as float32, and one of this model's is too large");
    return HR_OK;
}

hr_status hr_xgboost_write_tree(hr_export *out, const hr_xgboost_tree *tree) {
    const int64_t n_splits = hr_ensemble_tree(tree->trees, tree->number).n_splits;
    const int64_t n_nodes = 2 * n_splits + 1;
    hr_status status = HR_OK;
    node *nodes = NULL;
    int64_t *places = NULL;
    double *sums = NULL;
    HR_TRY(hr_poll(out->ctx));
    HR_TRY(HR_ALLOC(out->ctx, &nodes, n_nodes));
    HR_TRY(HR_ALLOC(out->ctx, &places, n_splits));
    HR_TRY(HR_ALLOC_ZERO(out->ctx, &sums, hr_ensemble_width(tree->trees)));
    describe(tree, nodes, places, sums);
    HR_TRY(check_leaves(out->ctx, nodes, n_nodes));

    hr_export_number(out, "{\"id\":", (double)tree->id, ",");
    write_properties(out, nodes, n_nodes);
    write_sets(out, nodes, n_nodes);
    hr_export_number(out, "\"tree_param\":{\"num_nodes\":\"", (double)n_nodes, "\",");
    hr_export_number(out, "\"num_feature\":\"", (double)tree->trees->n_cols,
                     "\",\"num_deleted\":\"0\",\"size_leaf_vector\":\"1\"}}");
    status = out->status;
done:
    hr_free(out->ctx, sums);
    hr_free(out->ctx, places);
    hr_free(out->ctx, nodes);
    return status;
}
