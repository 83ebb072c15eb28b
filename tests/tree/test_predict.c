/* A back end predicts the very bits that a plain walk of each tree gives. */
#include "backend/cpu/tree/sieve.h"
#include "core/context.h"
#include "support/fit.h"
#include "support/forest_case.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/random.h"
#include "support/scratch.h"
#include "tree/backend.h"
#include "tree/ensemble.h"

static hr_status ask(hr_context *ctx, const hr_tree_query *query) {
    const hr_worker worker = test_worker(ctx);
    hr_enter(ctx);
    return hr_leave(ctx, worker.backend->tree->predict(&worker, query));
}

static uint64_t new_identity(void) {
    static uint64_t last;
    return ++last;
}

static void *answer(hr_context *ctx, hr_tree_query query, hr_tree_output output, int64_t width) {
    query.output = output;
    query.out = SCRATCH(double, query.matrix->n_rows *width);
    memset(query.out, 0xFF, query.matrix->n_rows * width * sizeof(double));
    assert_ok(ctx, ask(ctx, &query));
    return query.out;
}

static void add_leaf(const hr_ensemble *trees, int64_t tree, hr_link leaf, double *sums) {
    const int64_t payload = -1 - leaf;
    int64_t at = trees->starts[tree].value + payload - trees->n_classes;
    if (trees->take_turns) sums[tree % trees->n_outputs] += trees->values[at];
    else if (trees->n_classes == 0)
        for (int64_t o = 0; o < trees->n_outputs; o++) sums[o] += trees->values[at + o];
    else if (payload < trees->n_classes) sums[payload] += 1.0;
    else
        for (bool last = false; !last; at++) {
            last = trees->classes[at] < 0;
            sums[last ? -1 - trees->classes[at] : trees->classes[at]] += trees->values[at];
        }
}

static void assert_predicts(hr_context *ctx, const hr_ensemble *trees, const hr_matrix *m) {
    if (testing_gpu() && hr_matrix_is_sparse(m, trees->n_cols)) return;
    const hr_tree_query query = {.trees = trees, .identity = new_identity(), .matrix = m};
    const int64_t width = hr_ensemble_width(trees);
    const int64_t *leaves = answer(ctx, query, HR_TREE_LEAVES, trees->n_trees);
    double *means = SCRATCH(double, m->n_rows *width);
    for (int64_t row = 0; row < m->n_rows; row++) {
        for (int64_t t = 0; t < trees->n_trees; t++) {
            hr_link leaf = 0;
            assert_int_equal(leaves[row * trees->n_trees + t], plain_walk(trees, t, m, row, &leaf));
            add_leaf(trees, t, leaf, means + row * width);
        }
        for (int64_t i = 0; i < width; i++) means[row * width + i] /= trees->divisor;
    }
    assert_all_near(answer(ctx, query, HR_TREE_MEANS, width), means, m->n_rows * width, 0.0);
    if (trees->n_classes == 0) return;

    const double *chosen = answer(ctx, query, HR_TREE_CLASSES, trees->n_outputs);
    for (int64_t i = 0; i < m->n_rows * trees->n_outputs; i++) {
        const double *shares = means + i / trees->n_outputs * width;
        const int64_t *range = trees->class_starts + i % trees->n_outputs;
        const int64_t best = (int64_t)chosen[i];
        assert_in_range(best, range[0], range[1] - 1);
        for (int64_t c = range[0]; c < range[1]; c++)
            assert_true(c < best ? shares[c] < shares[best] : shares[c] <= shares[best]);
    }
}

static void every_kind_of_tree_on_every_layout(void **state) {
    static const int64_t n_queries[] = {1, 2, 7, 33, 257, 1000, 64};
    for (int i = 0; i < 42; i++) {
        case_spec spec = {.n_rows = i % 13 == 12 ? 1 : 150,
                          .n_cols = 1 + i % 11 * 2,
                          .criterion = i % 3 ? HR_GINI : HR_SQUARED_ERROR,
                          .n_classes = i % 8 == 1 ? 70 : 2 + i % 5,
                          .n_outputs = i % 7 == 3 ? 2 : 1,
                          .n_categories = i % 4 == 2 ? 12 : 0,
                          .missing = i % 2 ? 0.1 : 0.0,
                          .seed = i};
        hr_forest_plan plan = forest_case(spec);
        if (i % 2) plan.max_depth = 4;
        const hr_ensemble trees = plain_ensemble(&plan, 1 + i * 5 % 19);
        spec.n_rows = n_queries[i % HR_COUNT_OF(n_queries)];
        spec.layout = (case_layout)(i % N_CASE_LAYOUTS);
        spec.missing = i % 3 == 2 ? 0.0 : 0.2;
        spec.zeros = 0.3;
        spec.seed += 100;
        assert_ok(*state, hr_context_set(*state, "threads", i % 3 ? "1" : "3"));
        assert_predicts(*state, &trees, forest_case(spec).matrix);
        release_kept();
    }
}

/* Labels are noisy and leaves mixed, so rows are settled after various numbers of trees. */
static void close_votes_among_many_trees(void **state) {
    for (int i = 0; i < 4; i++) {
        case_spec spec = {.n_rows = 60, .n_cols = 4, .n_classes = 2 + i, .n_outputs = 1 + i / 2};
        hr_forest_plan plan = forest_case(spec);
        if (i % 2) plan.max_depth = 3;
        const hr_ensemble trees = plain_ensemble(&plan, 64 + i);
        spec.n_rows = 600;
        spec.seed = 100;
        assert_predicts(*state, &trees, forest_case(spec).matrix);
    }
}

static void thresholds_and_their_neighbours(void **state) {
    enum { N_COLS = 9 };
    const hr_forest_plan plan =
        FOREST_CASE(.n_rows = 300, .n_cols = N_COLS, .criterion = HR_SQUARED_ERROR);
    const hr_ensemble trees = plain_ensemble(&plan, 3);
    const int64_t n_rows = 3 * trees.starts[3].split;
    const hr_matrix *m = FOREST_CASE(.n_rows = n_rows, .n_cols = N_COLS).matrix;
    for (int64_t row = 0; row < n_rows; row++) {
        const hr_split split = trees.splits[row / 3];
        const float towards[] = {-FLT_MAX, split.threshold, FLT_MAX};
        ((float *)m->values)[row * N_COLS + hr_split_column(split)] =
            nextafterf(split.threshold, towards[row % 3]);
    }
    assert_predicts(*state, &trees, m);
}

/* Low and high categories, and values that are none. */
static void categories_of_any_size(void **state) {
    static const float strangers[] = {-1.0F, -0.0F, 0.5F, 62.5F, 63.0F, 64.0F, 90.0F, 3e9F, NAN};
    const case_spec spec = {.n_rows = 700, .n_cols = 5, .n_categories = 80, .missing = 0.05};
    const hr_forest_plan plan = forest_case(spec);
    const hr_ensemble trees = plain_ensemble(&plan, 4);
    for (int64_t row = 0; row < spec.n_rows; row += 5)
        ((float *)plan.matrix->values)[row * spec.n_cols + 1] =
            strangers[row % HR_COUNT_OF(strangers)];
    assert_predicts(*state, &trees, plan.matrix);
    assert_predicts(*state, &trees,
                    FOREST_CASE(.n_rows = 200, .n_cols = 5, .n_categories = 80, .zeros = 0.97,
                                .layout = CASE_CSR)
                        .matrix);
}

static void sparse_rows_of_another_width(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 200, .n_cols = 40, .zeros = 0.8);
    const hr_ensemble trees = plain_ensemble(&plan, 5);
    for (int i = 0; i < 6; i++)
        assert_predicts(*state, &trees,
                        FOREST_CASE(.n_rows = 90, .n_cols = 25 + i / 2 * 15,
                                    .zeros = i % 2 ? 0.98 : 0.5, .layout = CASE_CSR)
                            .matrix);
}

static void many_rows_or_columns(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 400, .n_cols = 12);
    const hr_ensemble trees = plain_ensemble(&plan, 3);
    const int64_t n_rows = testing_gpu() ? 300001 : 20001;
    assert_predicts(*state, &trees, FOREST_CASE(.n_rows = n_rows, .n_cols = 12).matrix);

    hr_forest_plan wide = FOREST_CASE(.n_rows = 40, .n_cols = 20000);
    wide.max_features = 5;
    const hr_ensemble wide_trees = plain_ensemble(&wide, 3);
    assert_predicts(*state, &wide_trees, wide.matrix);
}

/* On a GPU the rows then take several batches, of which the last is short. */
static void a_tight_budget_changes_no_answer(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 200, .n_cols = 12);
    const hr_ensemble trees = plain_ensemble(&plan, 40);
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    assert_ok(*state, hr_context_set(*state, "max_memory", testing_gpu() ? "400K" : "100K"));
    assert_predicts(*state, &trees, FOREST_CASE(.n_rows = 5001, .n_cols = 12).matrix);
}

static void infinite_values_are_refused(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 100, .n_cols = 6);
    const hr_ensemble trees = plain_ensemble(&plan, 2);
    for (int i = 0; i < 4; i++) {
        const int64_t n_rows = i < 2 ? 1 : 300;
        const hr_matrix *m = FOREST_CASE(.n_rows = n_rows, .n_cols = 6, .layout = i % 2).matrix;
        /* The last column is constant in training, so no walk reads it. */
        hr_set_real((void *)m->values, m->dtype, n_rows * 6 - 1, i % 2 ? -1e39 : INFINITY);
        const hr_tree_query query = {&trees, new_identity(), m, HR_TREE_CLASSES,
                                     SCRATCH(double, n_rows)};
        assert_int_equal(ask(*state, &query), HR_ERR_NUMERIC);
    }
}

/* Trees of a regression on rows like `spec`. Thresholds keep four bits, so that they recur, and
 * leaves are of many sizes, so that the order of a sum shows in its bits. */
static hr_ensemble taking_turns(case_spec spec, int64_t max_depth, int64_t n_trees,
                                int64_t n_outputs) {
    spec.criterion = HR_SQUARED_ERROR;
    hr_forest_plan plan = forest_case(spec);
    plan.max_depth = max_depth;
    plan.max_features = hr_min(plan.max_features, 3);
    hr_ensemble trees = plain_ensemble(&plan, n_trees);
    for (int64_t v = 0; v < trees.starts[n_trees].value; v++)
        ((double *)trees.values)[v] = ldexp(random_between(&spec.seed, -1, 1), (int)(v % 20));
    for (hr_split *s = (hr_split *)trees.splits; s < trees.splits + trees.starts[n_trees].split;
         s++)
        if (!trees.categorical || !trees.categorical[hr_split_column(*s)]) s->set &= ~0xFFFFF;
    trees.take_turns = true;
    trees.n_outputs = n_outputs;
    trees.divisor = 3.0;
    return trees;
}

/* Whether the CPU's one thread would sieve so many rows. */
static bool is_sieved(hr_context *ctx, const hr_ensemble *trees, int64_t n_rows) {
    hr_sieve_plan plan = {0};
    const int64_t most = hr_sieve_most_questions(trees, n_rows, 1);
    hr_enter(ctx);
    if (most >= 0) assert_ok(ctx, hr_sieve_plan_make(ctx, trees, most, &plan));
    const bool planned = plan.steps != NULL;
    hr_sieve_plan_clear(ctx, &plan);
    hr_leave(ctx, HR_OK);
    return planned;
}

/* The CPU walks few rows and sieves many. A GPU takes up to 64 of an output's trees at once. */
static void trees_that_take_turns(void **state) {
    static const int64_t n_queries[] = {1, 15, 33, 511, 512, 513, 1100};
    static const int64_t n_outputs[] = {1, 2, 5, 26};
    int n_sieved = 0;
    for (int i = 0; i < 35; i++) {
        case_spec spec = {.n_rows = i % 13 == 12 ? 1 : 80,
                          .n_cols = 1 + i % 11 * 2,
                          .n_categories = i % 3 == 2 ? 70 : 0,
                          .missing = i % 2 ? 0.1 : 0.0,
                          .seed = i};
        const hr_ensemble trees = taking_turns(spec, 1 + i % 6, 20 + 4 * i, n_outputs[i % 4]);
        spec.n_rows = n_queries[i % HR_COUNT_OF(n_queries)];
        spec.layout = (case_layout)(i % N_CASE_LAYOUTS);
        spec.missing = 0.2;
        spec.zeros = i % 10 == 3 ? 0.98 : 0.3;
        spec.seed += 100;
        assert_ok(*state, hr_context_set(*state, "threads", i % 8 ? "1" : "3"));
        assert_predicts(*state, &trees, forest_case(spec).matrix);
        n_sieved += is_sieved(*state, &trees, spec.n_rows);
        release_kept();
    }
    assert_in_range(n_sieved, 12, 25);
}

/* Their leaves take two bytes to number. Half of the rows lie on a threshold. */
static void large_trees_that_take_turns(void **state) {
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    for (int i = 0; i < 2; i++) {
        case_spec spec = {.n_rows = 900, .n_cols = 9, .n_categories = i ? 12 : 0, .missing = 0.05};
        const hr_ensemble trees = taking_turns(spec, 40, 40, 3);
        assert_true(hr_ensemble_most_splits(&trees) > 256);
        spec.n_rows = 2000;
        const hr_matrix *m = forest_case(spec).matrix;
        for (int64_t row = 0; row < spec.n_rows; row += 2) {
            const hr_split split = trees.splits[row];
            if (!trees.categorical || !trees.categorical[hr_split_column(split)])
                ((float *)m->values)[row * spec.n_cols + hr_split_column(split)] = split.threshold;
        }
        assert_true(is_sieved(*state, &trees, spec.n_rows));
        assert_predicts(*state, &trees, m);
    }
}

/* On a GPU these give blocks of 128, 64 and 32 rows, and then rows too wide to stage. */
static void many_rows_or_columns_taking_turns(void **state) {
    static const int64_t n_cols[] = {12, 100, 200, 300};
    for (int64_t i = 0; i < HR_COUNT_OF(n_cols); i++) {
        case_spec spec = {.n_rows = 60, .n_cols = n_cols[i]};
        const hr_ensemble trees = taking_turns(spec, 3, 151, 4);
        spec.n_rows = testing_gpu() ? 20001 : 1201;
        const hr_matrix *m = forest_case(spec).matrix;
        assert_ok(*state, hr_context_set(*state, "max_memory", "1G"));
        assert_predicts(*state, &trees, m);
        assert_ok(*state, hr_context_set(*state, "threads", "1"));
        assert_ok(*state, hr_context_set(*state, "max_memory", testing_gpu() ? "2M" : "200K"));
        assert_predicts(*state, &trees, m);

        ((float *)m->values)[spec.n_rows * spec.n_cols - 1] = INFINITY;
        const hr_tree_query query = {&trees, new_identity(), m, HR_TREE_MEANS,
                                     SCRATCH(double, 4 * spec.n_rows)};
        assert_int_equal(ask(*state, &query), HR_ERR_NUMERIC);
        release_kept();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_tree_on_every_layout),
        TEST(close_votes_among_many_trees),
        TEST(thresholds_and_their_neighbours),
        TEST(sparse_rows_of_another_width),
        TEST(many_rows_or_columns),
        TEST(a_tight_budget_changes_no_answer),
        TEST(infinite_values_are_refused),
        TEST(categories_of_any_size),
        TEST(trees_that_take_turns),
        TEST(large_trees_that_take_turns),
        TEST(many_rows_or_columns_taking_turns),
    };
    return RUN_DEVICE_TESTS(tests);
}
