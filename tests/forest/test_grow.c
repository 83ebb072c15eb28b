/* A back end grows the very bytes that the plain grower does. */
#include <stdatomic.h>
#include <stdlib.h>

#include "core/context.h"
#include "support/forest_case.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/random.h"
#include "support/scratch.h"

enum { MOST_TREES = 300 };

/* Hands out trees whose numbers neither start at 0 nor follow one another. */
typedef struct list_queue {
    hr_tree_queue queue;
    int64_t batch;       /* The most that one call gets. */
    int64_t unwanted;    /* The position of a tree that another worker has delivered, or -1. */
    hr_status reserving; /* What reserve() returns. */
    bool has_classes;
    atomic_int_fast64_t next;
    hr_tree trees[MOST_TREES];
    bool finished[MOST_TREES];
} list_queue;

static int64_t number_at(int64_t position) { return 3 + 2 * position; }
static int64_t position_of(int64_t number) { return (number - 3) / 2; }

static int64_t take(hr_tree_queue *queue, int64_t most, int64_t *numbers) {
    list_queue *list = (list_queue *)queue;
    most = hr_min(most, list->batch);
    const int64_t first = atomic_fetch_add(&list->next, most);
    const int64_t n = hr_max(0, hr_min(most, queue->n_trees - first));
    for (int64_t i = 0; i < n; i++) numbers[i] = number_at(first + i);
    return n;
}

static bool wanted(const hr_tree_queue *queue, int64_t number) {
    return position_of(number) != ((const list_queue *)queue)->unwanted;
}

/* Each array is allocated alone and filled with junk, so that overruns and gaps show. */
static void *junk(int64_t count, size_t size) {
    return memset(malloc(count * size + !count), 0x5A, count * size);
}

static hr_status reserve(hr_tree_queue *queue, int64_t number, hr_tree *tree) {
    list_queue *list = (list_queue *)queue;
    tree->covers = NULL;
    if (list->reserving != HR_OK || !wanted(queue, number)) return list->reserving;
    tree->splits = junk(tree->n_splits, sizeof *tree->splits);
    tree->gains = junk(tree->n_splits, sizeof *tree->gains);
    tree->covers = junk(2 * tree->n_splits + 1, sizeof *tree->covers);
    tree->values = junk(tree->n_values, sizeof *tree->values);
    tree->classes = list->has_classes ? junk(tree->n_values, sizeof *tree->classes) : NULL;
    tree->sets = junk(tree->n_set_words, sizeof *tree->sets);
    list->trees[position_of(number)] = *tree;
    return HR_OK;
}

static void finish(hr_tree_queue *queue, int64_t number) {
    ((list_queue *)queue)->finished[position_of(number)] = true;
}

static void free_queue(void *queue) {
    for (int i = 0; i < MOST_TREES; i++) plain_tree_free(&((list_queue *)queue)->trees[i]);
}

static list_queue *queue_of(int64_t n_trees) {
    list_queue *list = keep(SCRATCH(list_queue, 1), free_queue);
    list->queue = (hr_tree_queue){n_trees, take, wanted, reserve, finish};
    list->batch = n_trees;
    list->unwanted = -1;
    return list;
}

static hr_status grow(hr_context *ctx, const hr_forest_plan *plan, list_queue *list) {
    const hr_worker worker = test_worker(ctx);
    list->has_classes = plan->n_classes > 0;
    hr_enter(ctx);
    return hr_leave(ctx, worker.backend->forest->grow(&worker, plan, &list->queue));
}

/* What is wrong with a tree, or NULL. The first split that differs says the most. */
static const char *difference(const hr_tree *got, const hr_tree *want) {
    for (int64_t s = 0; s < hr_min(got->n_splits, want->n_splits); s++) {
        const hr_split a = got->splits[s], b = want->splits[s];
        if (a.set != b.set || a.test != b.test || got->gains[s] != want->gains[s])
            return scratch_text(
                "split %" PRId64 " has test %u, threshold %a and gain %a, not %u, %a and %a", s,
                a.test, a.threshold, got->gains[s], b.test, b.threshold, want->gains[s]);
    }
    if (got->n_splits != want->n_splits) return "the number of splits differs";
    if (got->n_values != want->n_values) return "the number of values differs";
    if (got->n_set_words != want->n_set_words) return "the length of the sets differs";
    if (got->root != want->root) return "the root differs";
#define DIFFERS(array, count)                                                                      \
    (want->array && memcmp(got->array, want->array, (count) * sizeof *want->array) != 0)
    if (DIFFERS(splits, want->n_splits)) return "a link differs";
    if (DIFFERS(gains, want->n_splits)) return "the sign of a gain differs";
    if (DIFFERS(covers, 2 * want->n_splits + 1)) return "a cover differs";
    if (DIFFERS(values, want->n_values)) return "a value differs";
    if (DIFFERS(classes, want->n_values)) return "a class differs";
    return DIFFERS(sets, want->n_set_words) ? "a set differs" : NULL;
}

static void assert_delivered(const hr_forest_plan *plan, const list_queue *list) {
    for (int64_t i = 0; i < list->queue.n_trees; i++) {
        assert_int_equal(list->finished[i], i != list->unwanted);
        if (i == list->unwanted) continue;
        hr_tree want = plain_tree(plan, number_at(i));
        const char *fault = difference(&list->trees[i], &want);
        plain_tree_free(&want);
        if (fault)
            fail_msg("seed %" PRIu64 ", %" PRId64 " x %" PRId64 ", criterion %d, tree %" PRId64
                     ": %s",
                     plan->seed, plan->matrix->n_rows, plan->matrix->n_cols, plan->criterion,
                     number_at(i), fault);
    }
}

static void assert_grows(hr_context *ctx, const hr_forest_plan *plan, int64_t n_trees) {
    if (testing_gpu() && hr_forest_cpu_only(plan)) return;
    list_queue *list = queue_of(n_trees);
    assert_ok(ctx, grow(ctx, plan, list));
    assert_delivered(plan, list);
}

static bool one_in(uint64_t *seed, int64_t n) { return random_below(seed, n) == 0; }

/* Draws the shape and the options that `spec` leaves open. */
static hr_forest_plan varied_case(case_spec spec, int64_t most_rows) {
    uint64_t seed = ~spec.seed;
    spec.n_rows = 1 + random_below(&seed, one_in(&seed, 3) ? hr_min(most_rows, 70) : most_rows);
    if (!spec.n_cols) spec.n_cols = 1 + random_below(&seed, 20);
    if (!spec.n_classes) spec.n_classes = 2 + random_below(&seed, one_in(&seed, 4) ? 40 : 4);
    if (!spec.layout) spec.layout = (case_layout)random_below(&seed, N_CASE_LAYOUTS);
    if (spec.zeros == 0.0 && one_in(&seed, 3)) spec.zeros = 0.6;
    if (one_in(&seed, 3)) spec.missing = one_in(&seed, 4) ? 0.9 : 0.15;
    spec.weights = (case_weights)random_below(&seed, N_CASE_WEIGHTS);

    hr_forest_plan plan = forest_case(spec);
    plan.max_features = 1 + random_below(&seed, hr_min(spec.n_cols, 20));
    if (one_in(&seed, 4)) plan.min_varying = plan.max_features;
    plan.random_cuts = one_in(&seed, 4);
    if (one_in(&seed, 5)) plan.max_depth = 1 + random_below(&seed, 6);
    if (one_in(&seed, 4)) plan.min_leaf_rows = 2 + random_below(&seed, 8);
    plan.min_split_rows = 2 * plan.min_leaf_rows + (one_in(&seed, 5) ? random_below(&seed, 40) : 0);
    if (one_in(&seed, 6)) plan.min_leaf_share = 0.02;
    if (one_in(&seed, 3)) plan.bfs_threshold = 1 + random_below(&seed, spec.n_rows);
    if (one_in(&seed, 6)) {
        hr_tree tree = plain_tree(&plan, number_at(0));
        plan.min_gain = tree.gains[tree.n_splits / 8];
        plain_tree_free(&tree);
    }
    return plan;
}

/* Criteria take turns, from `spec.criterion` to `last`. */
static void assert_cases(hr_context *ctx, case_spec spec, hr_criterion last, int n_cases,
                         int64_t most_rows) {
    const hr_criterion first = spec.criterion;
    for (int i = 0; i < n_cases; i++, spec.seed++) {
        spec.criterion = (hr_criterion)(first + i / 2 % (last - first + 1));
        const int64_t n_rows = spec.criterion == HR_ABSOLUTE_ERROR ? 70 : most_rows;
        const hr_forest_plan plan = varied_case(spec, n_rows);
        assert_ok(ctx, hr_context_set(ctx, "threads", i % 5 == 4 ? "7" : i % 5 == 3 ? "2" : "1"));
        assert_grows(ctx, &plan, 2);
        release_kept();
    }
}

static void need_cpu(void) {
    if (testing_gpu()) skip_because("only the CPU grows such trees");
}

static void classes(void **state) {
    assert_cases(*state, (case_spec){.criterion = HR_GINI}, HR_ENTROPY, 120, 700);
}

static void regression(void **state) {
    assert_cases(*state, (case_spec){.criterion = HR_SQUARED_ERROR, .seed = 1000}, HR_POISSON, 100,
                 700);
}

static void absolute_error(void **state) {
    need_cpu();
    assert_cases(*state, (case_spec){.criterion = HR_ABSOLUTE_ERROR, .seed = 2000},
                 HR_ABSOLUTE_ERROR, 30, 0);
}

static void several_outputs(void **state) {
    need_cpu();
    assert_cases(*state, (case_spec){.n_outputs = 3, .seed = 3000}, HR_ABSOLUTE_ERROR, 30, 300);
}

static void categorical_columns(void **state) {
    need_cpu();
    assert_cases(*state, (case_spec){.n_categories = 6, .seed = 4000}, HR_ABSOLUTE_ERROR, 30, 300);
    assert_cases(*state, (case_spec){.n_categories = 400, .n_outputs = 2, .seed = 4100},
                 HR_ABSOLUTE_ERROR, 10, 300);
}

static void monotone_constraints(void **state) {
    need_cpu();
    assert_cases(*state, (case_spec){.n_classes = 2, .monotone = true, .seed = 5000},
                 HR_ABSOLUTE_ERROR, 40, 300);
}

static void very_sparse_rows(void **state) {
    need_cpu();
    const case_spec mixed = {
        .n_cols = 40, .n_categories = 5, .zeros = 0.97, .layout = CASE_CSR, .seed = 6100};
    assert_cases(*state, mixed, HR_ABSOLUTE_ERROR, 10, 500);
    const case_spec spec = {.n_cols = 150, .zeros = 0.985, .layout = CASE_CSR, .seed = 6000};
    assert_cases(*state, spec, HR_ABSOLUTE_ERROR, 20, 200);
}

/* As the frequent words of texts do, these columns have far more entries than a small node rows. */
static void long_columns_among_sparse_ones(void **state) {
    need_cpu();
    for (int i = 0; i < 4; i++) {
        hr_forest_plan plan =
            FOREST_CASE(.n_rows = 600, .n_cols = 9, .criterion = (hr_criterion)i, .zeros = 0.3,
                        .missing = 0.1, .layout = CASE_CSR, .seed = 6200 + i);
        plan.sparse = true;
        assert_grows(*state, &plan, 1);
    }
}

/* Enough rows for the methods of big nodes, and for ranks beyond 16 bits. */
static void big_nodes(void **state) {
    for (int i = 0; i < (testing_gpu() ? 10 : 4); i++) {
        hr_forest_plan plan =
            FOREST_CASE(.n_rows = i == 2 || i == 4 ? 90000 : 9000, .n_cols = 9,
                        .criterion = (hr_criterion)(i % 4), .n_classes = 7,
                        .missing = i % 3 == 1 ? 0.1 : 0.0,
                        .weights = (case_weights)((i + 1) % N_CASE_WEIGHTS), .seed = 7000 + i);
        plan.random_cuts = i == 5 || i == 6;
        if (plan.matrix->n_rows > 9000 && !testing_gpu()) plan.max_depth = 4;
        assert_grows(*state, &plan, 1 + testing_gpu());
        release_kept();
    }
}

/* Little enough work for a race detector, yet it takes each of a GPU's ways to search a node. */
static void a_few_nodes_of_every_size(void **state) {
    static const int64_t n_rows[] = {9000, 9000, 300, 300};
    for (int i = 0; i < HR_COUNT_OF(n_rows); i++) {
        hr_forest_plan plan =
            FOREST_CASE(.n_rows = n_rows[i], .n_cols = 3, .n_classes = i == 2 ? 400 : 3,
                        .criterion = i % 2 ? HR_SQUARED_ERROR : HR_GINI, .missing = 0.1,
                        .weights = i < 2 ? CASE_ALL_ROWS : CASE_DRAWN_BALANCED, .seed = 8000);
        plan.max_features = 2;
        plan.min_split_rows = n_rows[i] / 10;
        plan.random_cuts = i == 3;
        assert_grows(*state, &plan, 1);
    }
}

/* A GPU has room for a few of the trees at a time, and to sort a few of their columns at once. */
static void a_tight_budget_changes_no_tree(void **state) {
    hr_forest_plan plan = FOREST_CASE(.n_rows = 15000, .n_cols = 9, .n_classes = 7);
    plan.max_depth = 3;
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    assert_ok(*state, hr_context_set(*state, "max_memory", "5M"));
    assert_grows(*state, &plan, 5);
    assert_ok(*state, hr_context_set(*state, "max_memory", "100K"));
    assert_int_equal(grow(*state, &plan, queue_of(5)), HR_ERR_MEMORY);
}

static void many_classes_or_columns(void **state) {
    const hr_forest_plan tall = FOREST_CASE(.n_rows = 2500, .n_cols = 5, .n_classes = 1100);
    assert_grows(*state, &tall, 1);
    hr_forest_plan wide = FOREST_CASE(.n_rows = 150, .n_cols = 1500, .zeros = 0.9);
    wide.max_features = 300;
    assert_grows(*state, &wide, 2);
}

/* Many rows are equal, and the columns are more than any back end packs into bits. */
static void columns_of_two_values(void **state) {
    static const int64_t widths[] = {9, 64, 70, 300};
    for (int i = 0; i < 8; i++) {
        const int64_t n_cols = widths[i / 2];
        hr_forest_plan plan =
            FOREST_CASE(.n_rows = 300, .n_cols = n_cols, .criterion = (hr_criterion)(i % 4),
                        .weights = (case_weights)(i % N_CASE_WEIGHTS), .seed = 8000 + i);
        uint64_t seed = plan.seed;
        float *x = (float *)plan.matrix->values;
        for (int64_t at = 0; at < 200 * n_cols; at++)
            x[at] = (float)(one_in(&seed, 2 + at % n_cols % 9) ^ at % n_cols % 2);
        memcpy(x + 200 * n_cols, x, 100 * n_cols * sizeof *x);
        plan.max_features = 8;
        plan.random_cuts = i % 3 == 2;
        assert_grows(*state, &plan, 2);
    }
}

/* Too many ranks for a cache, of every width, in nodes of every size. */
static void a_large_matrix(void **state) {
    hr_forest_plan plan = FOREST_CASE(.n_rows = 70000, .n_cols = 11, .missing = 0.02, .seed = 8100);
    plan.n_draws = 2000;
    assert_grows(*state, &plan, 1);
}

/* Every split peels off one row, so the depth is that of the rows. */
static void a_very_deep_tree(void **state) {
    enum { N_ROWS = 1200 };
    hr_forest_plan plan =
        FOREST_CASE(.n_rows = N_ROWS, .n_cols = 1, .n_classes = 2, .weights = CASE_ALL_ROWS);
    for (int row = 0; row < N_ROWS; row++) {
        ((float *)plan.matrix->values)[row] = (float)row;
        ((int32_t *)plan.labels)[row] = row % 2;
    }
    assert_grows(*state, &plan, 1);
}

/* These caps leave room for the ranks and a thread or two, but not for all that would be quickest.
 */
static void little_memory_takes_fewer_threads_and_copies(void **state) {
    need_cpu();
    assert_ok(*state, hr_context_set(*state, "threads", "7"));
    for (int sparse = 0; sparse < 2; sparse++) {
        hr_forest_plan plan =
            FOREST_CASE(.n_rows = 20000, .n_cols = 45, .zeros = sparse ? 0.9 : 0.0,
                        .layout = sparse ? CASE_CSR : CASE_FLOATS, .seed = 8200);
        plan.sparse = sparse;
        plan.n_draws = 150;
        assert_ok(*state, hr_context_set(*state, "max_memory", "3M"));
        assert_grows(*state, &plan, 3);
        assert_ok(*state, hr_context_set(*state, "max_memory", "500K"));
        assert_int_equal(grow(*state, &plan, queue_of(3)), HR_ERR_MEMORY);
    }
}

static void many_trees_in_ragged_batches(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 60, .n_cols = 6);
    assert_grows(*state, &plan, MOST_TREES);
    list_queue *list = queue_of(20);
    list->batch = 7;
    list->unwanted = 9;
    assert_ok(*state, grow(*state, &plan, list));
    assert_delivered(&plan, list);
}

static void infinite_values_are_refused(void **state) {
    for (case_layout layout = CASE_FLOATS; layout <= CASE_DOUBLES; layout++) {
        const hr_forest_plan plan = FOREST_CASE(.n_rows = 500, .n_cols = 6, .layout = layout);
        hr_set_real((void *)plan.matrix->values, plan.matrix->dtype, 2999,
                    layout ? 1e39 : -INFINITY);
        assert_int_equal(grow(*state, &plan, queue_of(3)), HR_ERR_NUMERIC);
    }
}

static void failures_are_passed_on(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 500, .n_cols = 6);
    list_queue *list = queue_of(5);
    list->reserving = HR_ERR_MEMORY;
    assert_int_equal(grow(*state, &plan, list), HR_ERR_MEMORY);
    test_worker(*state);
    hr_context_interrupt(*state);
    assert_int_equal(grow(*state, &plan, queue_of(5)), HR_INTERRUPTED);
    assert_grows(*state, &plan, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(classes),
        TEST(regression),
        TEST(absolute_error),
        TEST(several_outputs),
        TEST(categorical_columns),
        TEST(monotone_constraints),
        TEST(very_sparse_rows),
        TEST(long_columns_among_sparse_ones),
        TEST(big_nodes),
        TEST(a_few_nodes_of_every_size),
        TEST(a_tight_budget_changes_no_tree),
        TEST(many_classes_or_columns),
        TEST(columns_of_two_values),
        TEST(a_large_matrix),
        TEST(a_very_deep_tree),
        TEST(little_memory_takes_fewer_threads_and_copies),
        TEST(many_trees_in_ragged_batches),
        TEST(infinite_values_are_refused),
        TEST(failures_are_passed_on),
    };
    return RUN_DEVICE_TESTS(tests);
}
