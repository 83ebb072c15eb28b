/* The options that bound a tree, against the textbook's impurities of the rows in its nodes. */
#include <string.h>

#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_CRITERIA = HR_ABSOLUTE_ERROR + 1 };

/* Weights are rounded to 2^-30 of their sum, and covers and gains are floats. */
#define ROUNDING 1e-5

/* One fully grown tree. Its rows' weights differ, so that no two splits gain the same. */
typedef struct grown {
    hr_criterion criterion;
    sample s;
    const hr_data *data;
    tree_facts tree;
    bool *splits; /* For each node, whether a smaller tree should still split it. */
} grown;

static hr_model *fit_one(hr_context *ctx, const grown *g, const char *limits) {
    return fit_forest(ctx, g->data, "n_estimators=1 bootstrap=false criterion=%s %s",
                      criterion_name(g->criterion), limits);
}

static grown grow_fully(hr_context *ctx, hr_criterion criterion) {
    grown g = {.criterion = criterion,
               .s = criterion_sample(criterion,
                                     (sample_spec){.n_rows = 250, .n_cols = 5, .weighted = true})};
    g.data = sample_dense(ctx, &g.s);
    g.tree = tree_facts_of(fit_one(ctx, &g, ""), 0, &g.s, criterion);
    g.splits = SCRATCH(bool, g.tree.n_nodes);
    return g;
}

/* The model is the full tree cut back to `splits`, and its leaves answer for their rows. */
static void assert_cut_back(hr_context *ctx, const grown *g, const char *limits) {
    const hr_model *model = reload(ctx, fit_one(ctx, g, limits));
    const node_facts *nodes = g->tree.nodes;
    int64_t *ends = SCRATCH(int64_t, g->tree.n_nodes);
    int64_t n_nodes = 1;
    for (int64_t i = 1; i < g->tree.n_nodes; i++) {
        const int64_t parent = nodes[i].parent;
        ends[i] = ends[parent] == parent && g->splits[parent] ? i : ends[parent];
        n_nodes += ends[i] == i;
    }
    assert_int_equal(model_array(model, "learner/covers")->n_values, n_nodes);
    const int64_t width = answer_width(model);
    const double *answers = forest_answers(ctx, model, g->data);
    for (int64_t row = 0; row < g->s.n_rows; row++)
        assert_all_near(answers + row * width, nodes[ends[g->tree.leaves[row]]].answer, width,
                        ROUNDING);
}

static void keep_best_first(const grown *g, int64_t max_leaves) {
    memset(g->splits, 0, g->tree.n_nodes);
    for (int64_t n_leaves = 1; n_leaves < max_leaves; n_leaves++) {
        int64_t best = -1;
        for (int64_t i = 0; i < g->tree.n_nodes; i++) {
            const node_facts *node = &g->tree.nodes[i];
            if (!node->left || g->splits[i] || (i > 0 && !g->splits[node->parent])) continue;
            if (best < 0 || split_decrease(&g->tree, i) > split_decrease(&g->tree, best)) best = i;
        }
        if (best >= 0) g->splits[best] = true;
    }
}

/* Breiman's way: again and again, the branch that saves the least for each of its splits. */
static void cut_weakest_links(const grown *g, double alpha) {
    double *saved = SCRATCH(double, g->tree.n_nodes);
    double *n_splits = SCRATCH(double, g->tree.n_nodes);
    while (g->splits[0]) {
        int64_t weakest = -1;
        for (int64_t i = g->tree.n_nodes - 1; i >= 0; i--) {
            const int64_t left = g->tree.nodes[i].left;
            saved[i] = n_splits[i] = 0.0;
            if (!g->splits[i]) continue;
            saved[i] = split_decrease(&g->tree, i) + saved[left] + saved[left + 1];
            n_splits[i] = 1 + n_splits[left] + n_splits[left + 1];
            if (weakest < 0 || saved[i] / n_splits[i] < saved[weakest] / n_splits[weakest])
                weakest = i;
        }
        if (saved[weakest] / n_splits[weakest] > alpha) return;
        g->splits[weakest] = false;
    }
}

static void depth_and_rows_stop_a_branch(void **state) {
    for (int criterion = 0; criterion < N_CRITERIA; criterion++) {
        const grown g = grow_fully(*state, criterion);
        for (int64_t i = 0; i < g.tree.n_nodes; i++) g.splits[i] = g.tree.nodes[i].depth < 3;
        assert_cut_back(*state, &g, "max_depth=3");
        for (int64_t i = 0; i < g.tree.n_nodes; i++) g.splits[i] = g.tree.nodes[i].n_rows >= 8;
        assert_cut_back(*state, &g, "min_samples_split=8");
        assert_cut_back(*state, &g, "min_samples_split=0.029"); /* 7.25 rows. */
    }
}

static void min_impurity_decrease_is_in_the_textbook_unit(void **state) {
    for (int criterion = 0; criterion < N_CRITERIA; criterion++) {
        const grown g = grow_fully(*state, criterion);
        for (int halvings = 5; halvings < 12; halvings++) {
            const double least = ldexp(g.tree.nodes[0].risk, -halvings);
            for (int64_t i = 0; i < g.tree.n_nodes; i++)
                g.splits[i] = g.tree.nodes[i].left && split_decrease(&g.tree, i) >= least;
            assert_cut_back(*state, &g, scratch_text("min_impurity_decrease=%.17g", least));
        }
    }
}

static void max_leaf_nodes_keeps_the_best_splits_first(void **state) {
    static const int limits[] = {2, 3, 10, 31, 1000};
    for (int criterion = 0; criterion < N_CRITERIA; criterion++) {
        const grown g = grow_fully(*state, criterion);
        for (int64_t i = 0; i < HR_COUNT_OF(limits); i++) {
            keep_best_first(&g, limits[i]);
            assert_cut_back(*state, &g, scratch_text("max_leaf_nodes=%d", limits[i]));
        }
    }
}

static void ccp_alpha_cuts_the_weakest_links(void **state) {
    for (int criterion = 0; criterion < N_CRITERIA; criterion++) {
        const grown g = grow_fully(*state, criterion);
        for (int halvings = 0; halvings < 10; halvings++) {
            const double alpha = ldexp(g.tree.nodes[0].risk, -halvings);
            const int max_leaves = halvings % 2 ? 1000 : 25;
            keep_best_first(&g, max_leaves);
            cut_weakest_links(&g, alpha);
            assert_cut_back(*state, &g,
                            scratch_text("ccp_alpha=%.17g max_leaf_nodes=%d", alpha, max_leaves));
        }
    }
}

static void leaves_are_as_small_as_allowed_and_no_smaller(void **state) {
    const grown g = grow_fully(*state, HR_SQUARED_ERROR);
    static const char *const limits[] = {"min_samples_leaf=4", "min_samples_leaf=0.013",
                                         "min_weight_fraction_leaf=0.02"};
    for (int64_t l = 0; l < HR_COUNT_OF(limits); l++) {
        const tree_facts tree = tree_facts_of(fit_one(*state, &g, limits[l]), 0, &g.s, g.criterion);
        int64_t fewest = INT64_MAX;
        double lightest = 1.0;
        for (const node_facts *node = tree.nodes; node < tree.nodes + tree.n_nodes; node++) {
            fewest = hr_min(fewest, node->n_rows);
            lightest = fmin(lightest, node->weight / tree.nodes[0].weight);
        }
        if (l < 2) assert_int_equal(fewest, 4);
        else assert_true(lightest >= 0.02 && lightest < 0.022);
    }
}

static void covers_are_weights_and_importances_are_shares_of_the_decrease(void **state) {
    enum { N_TREES = 4, N_COLS = 5 };
    hr_context *ctx = *state;
    for (int criterion = 0; criterion < N_CRITERIA; criterion++) {
        const grown g = grow_fully(ctx, criterion);
        const hr_model *model = fit_one(ctx, &g, "n_estimators=4 max_features=2 max_leaf_nodes=40");
        const float *cover = model_values(model, "learner/covers");
        double want[N_COLS] = {0};
        for (int64_t t = 0; t < N_TREES; t++) {
            const tree_facts tree = tree_facts_of(model, t, &g.s, criterion);
            double total = tree.nodes[0].risk;
            for (int64_t i = 0; i < tree.n_nodes; i++) {
                assert_near(*cover++ / tree.nodes[i].weight, 1.0, ROUNDING);
                if (!tree.nodes[i].left) total -= tree.nodes[i].risk;
            }
            for (int64_t i = 0; i < tree.n_nodes; i++)
                if (tree.nodes[i].left)
                    want[tree.nodes[i].column] += split_decrease(&tree, i) / total / N_TREES;
        }
        hr_arrays *derived = NULL;
        assert_ok(ctx, hr_model_derive(ctx, model, "feature_importances", &derived));
        assert_all_near(hr_arrays_at(keep_arrays(derived), 0)->values, want, N_COLS, ROUNDING);
    }
}

static void apply_gives_the_leaf_of_each_row(void **state) {
    enum { N_TREES = 3 };
    hr_context *ctx = *state;
    const grown g = grow_fully(ctx, HR_GINI);
    const hr_model *model = fit_one(ctx, &g, "n_estimators=3 ccp_alpha=0.002");
    int64_t *leaves = SCRATCH(int64_t, g.s.n_rows * N_TREES);
    assert_ok(ctx, hr_model_apply(ctx, model, g.data, leaves));
    for (int64_t t = 0; t < N_TREES; t++) {
        const tree_facts tree = tree_facts_of(model, t, &g.s, HR_GINI);
        for (int64_t row = 0; row < g.s.n_rows; row++)
            assert_int_equal(leaves[row * N_TREES + t], tree.leaves[row]);
    }
}

static void max_features_rounds_down_to_at_least_one(void **state) {
    static const struct {
        const char *settings;
        int64_t count;
    } cases[] = {{"", 6},
                 {"task=regress", 48},
                 {"max_features=log2", 5},
                 {"max_features=all", 48},
                 {"max_features=1", 1},
                 {"max_features=1.0", 48},
                 {"max_features=0.35", 16},
                 {"max_features=0.001", 1},
                 {"max_features=99", 48}};
    const sample s = SAMPLE(.n_rows = 20, .n_cols = 48, .n_classes = 2);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_model *model =
            fit_forest(*state, sample_dense(*state, &s), "n_estimators=1 %s", cases[i].settings);
        assert_int_equal(*(const int64_t *)model_values(model, "report/max_features"),
                         cases[i].count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(depth_and_rows_stop_a_branch),
        TEST(min_impurity_decrease_is_in_the_textbook_unit),
        TEST(max_leaf_nodes_keeps_the_best_splits_first),
        TEST(ccp_alpha_cuts_the_weakest_links),
        TEST(leaves_are_as_small_as_allowed_and_no_smaller),
        TEST(covers_are_weights_and_importances_are_shares_of_the_decrease),
        TEST(apply_gives_the_leaf_of_each_row),
        TEST(max_features_rounds_down_to_at_least_one),
    };
    return RUN_DEVICE_TESTS(tests);
}
