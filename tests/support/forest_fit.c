/* Reading a forest, and sending the training rows through its trees. */
#include "support/forest_fit.h"

#include "support/harness.h"
#include "support/scratch.h"

int64_t answer_width(const hr_model *model) {
    return hr_max(hr_model_n_classes(model), hr_model_n_outputs(model));
}

double *forest_answers(hr_context *ctx, const hr_model *model, const hr_data *data) {
    return hr_model_n_classes(model) ? predict_proba(ctx, model, data) : predict(ctx, model, data);
}

hr_ensemble model_trees(const hr_model *model) {
    return (hr_ensemble){.n_trees = model_array(model, "learner/roots")->n_values,
                         .n_cols = hr_model_n_cols(model),
                         .n_outputs = hr_model_n_outputs(model),
                         .n_classes = hr_model_n_classes(model),
                         .starts = model_values(model, "learner/starts"),
                         .roots = model_values(model, "learner/roots"),
                         .splits = model_values(model, "learner/splits"),
                         .gains = model_values(model, "learner/gains"),
                         .covers = model_values(model, "learner/covers"),
                         .values = model_values(model, "learner/values"),
                         .classes = model_values(model, "learner/classes")};
}

void assert_same_trees(const hr_model *a, const hr_model *b) {
    assert_int_equal(hr_model_fingerprint(a), hr_model_fingerprint(b));
}

sample criterion_sample(hr_criterion criterion, sample_spec spec) {
    spec.n_classes = 3;
    spec.values = VALUES_FLOAT;
    const sample s = sample_generate(spec);
    if (criterion > HR_ENTROPY) sample_make_targets(&s);
    for (int64_t row = 0; criterion > HR_ENTROPY && row < s.n_rows; row++) s.y[row] += 1.0;
    return s;
}

const char *criterion_name(hr_criterion criterion) {
    static const char *const names[] = {"gini", "entropy", "squared_error", "poisson",
                                        "absolute_error"};
    return names[criterion];
}

static double weight_of(const sample *s, int64_t row) { return s->weights ? s->weights[row] : 1.0; }

/* A target that no other is closer to in sum; or, of two such, the middle. */
static double median_of(const sample *s, const int64_t *rows, int64_t n, double weight) {
    double low = INFINITY, high = INFINITY;
    for (int64_t i = 0; i < n; i++) {
        double up_to = 0.0;
        for (int64_t j = 0; j < n; j++)
            up_to += s->y[rows[j]] <= s->y[rows[i]] ? weight_of(s, rows[j]) : 0.0;
        if (2 * up_to >= weight) low = fmin(low, s->y[rows[i]]);
        if (2 * up_to > weight) high = fmin(high, s->y[rows[i]]);
    }
    return (low + high) / 2;
}

static double loss(hr_criterion criterion, double y, const double *answer) {
    switch (criterion) {
    case HR_GINI: return 1 - answer[(int)y];
    case HR_ENTROPY: return -log2(answer[(int)y]);
    case HR_SQUARED_ERROR: return pow(y - *answer, 2);
    case HR_POISSON: return y * log(y / *answer);
    default: return fabs(y - *answer);
    }
}

static void describe(const sample *s, hr_criterion criterion, const int64_t *rows,
                     node_facts *node) {
    for (int64_t i = 0; i < node->n_rows; i++) node->weight += weight_of(s, rows[i]);
    for (int64_t i = 0; i < node->n_rows; i++) {
        const double share = weight_of(s, rows[i]) / node->weight;
        if (criterion <= HR_ENTROPY) node->answer[(int)s->y[rows[i]]] += share;
        else *node->answer += share * s->y[rows[i]];
    }
    if (criterion == HR_ABSOLUTE_ERROR)
        *node->answer = median_of(s, rows, node->n_rows, node->weight);
    for (int64_t i = 0; i < node->n_rows; i++)
        node->risk += weight_of(s, rows[i]) * loss(criterion, s->y[rows[i]], node->answer);
}

tree_facts tree_facts_of(const hr_model *model, int64_t tree, const sample *s,
                         hr_criterion criterion) {
    const hr_ensemble trees = model_trees(model);
    const hr_split *splits = trees.splits + trees.starts[tree].split;
    const int64_t n_nodes = 2 * (trees.starts[tree + 1].split - trees.starts[tree].split) + 1;
    const tree_facts facts = {n_nodes, SCRATCH(node_facts, n_nodes), SCRATCH(int64_t, s->n_rows)};
    int64_t *rows = SCRATCH(int64_t, s->n_rows);
    for (int64_t i = 0; i < n_nodes; i++) {
        node_facts *node = &facts.nodes[i];
        for (int64_t row = 0; row < s->n_rows; row++)
            if (facts.leaves[row] == i) rows[node->n_rows++] = row;
        node->answer = SCRATCH(double, answer_width(model));
        describe(s, criterion, rows, node);
        node->risk /= facts.nodes[0].weight;

        const hr_link link = i == 0 ? trees.roots[tree] : splits[(i - 1) / 2].child[(i - 1) % 2];
        if (link < 0) continue;
        node->left = 2 * link + 1;
        node->column = splits[link].test / 2;
        for (int side = 0; side < 2; side++)
            facts.nodes[node->left + side] = (node_facts){.parent = i, .depth = node->depth + 1};
        for (int64_t j = 0; j < node->n_rows; j++)
            facts.leaves[rows[j]] =
                node->left + (sample_row(s, rows[j])[node->column] > splits[link].threshold);
    }
    return facts;
}
