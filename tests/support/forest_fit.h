/* Forests through the public API, and their nodes as the training rows say that they should be. */
#pragma once

#include "forest/plan.h"
#include "support/fit.h"
#include "support/sample.h"
#include "tree/tree.h"

/* As fit() and try_fit(), with settings that are formatted as by printf. */
#define fit_forest(ctx, data, ...)                                                                 \
    fit_options(ctx, data, learner_options(ctx, "forest", scratch_text(__VA_ARGS__)))
#define try_forest(ctx, data, ...)                                                                 \
    try_options(ctx, data, learner_options(ctx, "forest", scratch_text(__VA_ARGS__)))

/* Probabilities or, in regression, values: answer_width() a row. */
double *forest_answers(hr_context *ctx, const hr_model *model, const hr_data *data);
int64_t answer_width(const hr_model *model);

/* A model's trees, read as docs/model-file.md says. It must have no categorical column. */
hr_ensemble model_trees(const hr_model *model);

void assert_same_trees(const hr_model *a, const hr_model *b);

/* A sample for a criterion: of three classes, or with positive targets. */
sample criterion_sample(hr_criterion criterion, sample_spec spec);
const char *criterion_name(hr_criterion criterion);

typedef struct node_facts {
    int64_t parent, left; /* The right child follows the left; a leaf's `left` is 0. */
    int64_t column, depth, n_rows;
    double weight;
    double risk;    /* Its impurity by the textbook, times its share of the root's weight. */
    double *answer; /* The shares of the classes, or the mean or median. */
} node_facts;

typedef struct tree_facts {
    int64_t n_nodes;
    node_facts *nodes;
    int64_t *leaves; /* For each row. */
} tree_facts;

/* Of a tree that was grown on all of the sample, without bootstrap, for one output. */
tree_facts tree_facts_of(const hr_model *model, int64_t tree, const sample *s,
                         hr_criterion criterion);

/* What a node's split takes off the tree's impurity. */
static inline double split_decrease(const tree_facts *tree, int64_t node) {
    const node_facts *children = &tree->nodes[tree->nodes[node].left];
    return tree->nodes[node].risk - children[0].risk - children[1].risk;
}
