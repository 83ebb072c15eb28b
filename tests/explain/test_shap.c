/* SHAP values of trees are those of the definition, and the same bits on every back end. */
#include "core/context.h"
#include "support/fit.h"
#include "support/forest_case.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/scratch.h"
#include "tree/ask.h"
#include "tree/ensemble.h"
#include "tree/shap.h"

static int64_t count_values(const hr_ensemble *trees, hr_players players, const hr_matrix *m) {
    return m->n_rows * hr_shap_count_outputs(trees) * (players.n + 1);
}

static hr_status try_shap(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                          const hr_matrix *m, double *out) {
    hr_enter(ctx);
    return hr_leave(ctx, hr_trees_shap(ctx, trees, players, NULL, &(hr_data){.matrix = *m}, out));
}

/* Also holds the back end, with the context's settings, to the bits of one CPU thread. */
static double *shap(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                    const hr_matrix *m) {
    const int64_t n = count_values(trees, players, m);
    double *got = memset(SCRATCH(double, n), 0xFF, n * sizeof *got);
    assert_ok(ctx, try_shap(ctx, trees, players, m, got));
    assert_int_equal(strcmp(hr_context_device(ctx), "cpu") != 0, testing_gpu());

    hr_context *plain = NULL;
    double *want = SCRATCH(double, n);
    assert_int_equal(hr_context_new(&plain), HR_OK);
    assert_ok(plain, hr_context_set(keep_context(plain), "device", "cpu"));
    assert_ok(plain, hr_context_set(plain, "threads", "1"));
    assert_ok(plain, try_shap(plain, trees, players, m, want));
    assert_all_near(got, want, n, 0.0);
    return got;
}

/* ---- The definition ---- */

typedef struct game {
    const hr_ensemble *trees;
    hr_players players;
    const hr_matrix *m;
    int64_t row;
} game;

/* Adds `share` of what the row expects from a node on, if these players are present. */
// NOLINTNEXTLINE(misc-no-recursion)
static void expect(const game *g, int64_t number, hr_link link, uint32_t present, double share,
                   double *sums) {
    const int64_t width = hr_ensemble_width(g->trees);
    if (link < 0) {
        double leaf[16] = {0};
        assert_true(width <= HR_COUNT_OF(leaf));
        hr_leaf_add(g->trees, number, link, leaf, 1);
        for (int64_t i = 0; i < width; i++) sums[i] += share * leaf[i];
        return;
    }
    const hr_tree tree = hr_ensemble_tree(g->trees, number);
    const hr_split split = tree.splits[link];
    const int32_t column = hr_split_column(split);
    const float *covers = tree.covers + hr_child_node(link, 0);
    if (present >> (g->players.of_column ? g->players.of_column[column] : column) & 1U) {
        const float x = plain_feature(g->m, g->row, column);
        const int side = hr_split_side(split, g->trees->categorical, tree.sets, x);
        expect(g, number, split.child[side], present, share, sums);
        return;
    }
    for (int side = 0; side < 2; side++)
        expect(g, number, split.child[side], present,
               share * covers[side] / ((double)covers[0] + covers[1]), sums);
}

static bool is_first_of_two(const hr_ensemble *trees, int64_t sum) {
    for (int64_t o = 0; trees->n_classes > 0 && o < trees->n_outputs; o++)
        if (trees->class_starts[o] == sum) return trees->class_starts[o + 1] == sum + 2;
    return false;
}

/* Shapley's sum over all coalitions, for one row. */
static double *brute_force(const game *g) {
    const int64_t n = g->players.n;
    const int64_t width = hr_ensemble_width(g->trees);
    double *payoffs = SCRATCH(double, width << n);
    for (uint32_t set = 0; set < 1U << n; set++)
        for (int64_t t = 0; t < g->trees->n_trees; t++)
            expect(g, t, g->trees->roots[t], set, 1.0 / g->trees->divisor, payoffs + set * width);

    double *values = SCRATCH(double, width *(n + 1));
    double *run = values;
    for (int64_t sum = 0; sum < width; sum++) {
        if (is_first_of_two(g->trees, sum)) continue;
        for (uint32_t set = 0; set + 1 < 1U << n; set++) {
            const double size = __builtin_popcount(set);
            const double weight =
                tgamma(size + 1) * tgamma((double)n - size) / tgamma((double)n + 1);
            for (int64_t p = 0; p < n; p++)
                run[p] +=
                    weight * (payoffs[(set | 1U << p) * width + sum] - payoffs[set * width + sum]);
        }
        run[n] = payoffs[sum];
        run += n + 1;
    }
    return values;
}

/* Some hundreds of roundings, of numbers up to the largest leaf. */
static double tolerance(const hr_ensemble *trees) {
    double most = 1.0;
    for (int64_t v = 0; v < trees->starts[trees->n_trees].value; v++)
        most = fmax(most, fabs(trees->values[v]));
    return 1e-13 * most * (double)trees->n_trees / trees->divisor;
}

/* Checks about `n_checked` of the rows, the last among them. */
static void assert_shapley(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                           const hr_matrix *m, int64_t n_checked) {
    const double *got = shap(ctx, trees, players, m);
    const int64_t n = count_values(trees, players, m) / m->n_rows;
    for (int64_t row = m->n_rows - 1; row >= 0; row -= hr_ceil_div(m->n_rows, n_checked))
        assert_all_near(got + row * n, brute_force(&(game){trees, players, m, row}), n,
                        tolerance(trees));
}

static void assert_adds_up(hr_context *ctx, const hr_ensemble *trees, const hr_matrix *m) {
    const double *run = shap(ctx, trees, (hr_players){.n = trees->n_cols}, m);
    const int64_t width = hr_ensemble_width(trees);
    double *means = SCRATCH(double, m->n_rows *width);
    hr_enter(ctx);
    assert_ok(ctx, hr_leave(ctx, hr_trees_ask(ctx, trees, hr_trees_new_identity(trees),
                                              &(hr_data){.matrix = *m}, HR_TREE_MEANS, means)));
    const double tol = tolerance(trees);
    for (int64_t i = 0; i < m->n_rows * width; i++) {
        if (is_first_of_two(trees, i % width)) continue;
        double total = 0.0;
        for (int64_t c = 0; c <= trees->n_cols; c++) total += *run++;
        assert_near(total, means[i], tol);
    }
}

/* ---- Cases ---- */

static void check_kind(hr_context *ctx, int i) {
    static const int64_t n_queries[] = {1, 33, 7, 64, 100};
    static const int32_t shared[] = {0, 1, 2, 0, 1, 0, 2};
    case_spec spec = {.n_rows = i % 13 == 12 ? 1 : 90,
                      .n_cols = 7 - i % 7,
                      .criterion = i % 3 ? HR_GINI : HR_SQUARED_ERROR,
                      .n_classes = 2 + i % 4,
                      .n_outputs = i % 5 == 3 ? 2 : 1,
                      .n_categories = i % 4 < 2 ? 12 : 0,
                      .missing = i % 2 ? 0.1 : 0.0,
                      .seed = i};
    hr_forest_plan plan = forest_case(spec);
    if (i % 2) plan.max_depth = 4;
    hr_ensemble trees = plain_ensemble(&plan, 2 + i % 3);
    if (i % 6 == 0 && spec.n_outputs == 1) {
        trees.take_turns = true;
        trees.n_outputs = 2;
    }
    spec.n_rows = n_queries[i % HR_COUNT_OF(n_queries)];
    spec.layout = (case_layout)(i / 2 % N_CASE_LAYOUTS);
    spec.missing = spec.zeros = 0.2;
    spec.seed += 100;
    const hr_matrix *m = forest_case(spec).matrix;
    assert_shapley(ctx, &trees, (hr_players){.n = spec.n_cols}, m, 5);
    assert_shapley(ctx, &trees, (hr_players){3, shared}, m, 100);
    release_kept();
}

static void a_few_kinds_match_the_definition(void **state) {
    for (int i = 0; i < 4; i++) check_kind(*state, i);
}

static void every_kind_of_tree_on_every_layout(void **state) {
    for (int i = 4; i < 45; i++) check_kind(*state, i);
}

/* One tree in which split s asks whether column s % n_cols is above 0.5. Its left child is a leaf
 * with `share` of the cover. */
static hr_ensemble chain(int32_t n_splits, int64_t n_cols, float share) {
    hr_tree_start *starts = SCRATCH(hr_tree_start, 2);
    hr_split *splits = SCRATCH(hr_split, n_splits);
    float *covers = SCRATCH(float, 2 * n_splits + 1);
    double *values = SCRATCH(double, n_splits + 1);
    starts[1] = (hr_tree_start){n_splits, n_splits + 1, 0};
    for (int32_t s = 0; s < n_splits; s++) {
        splits[s] = (hr_split){.threshold = 0.5F,
                               .test = hr_split_test(s % n_cols, false),
                               .child = {~s, s + 1 < n_splits ? s + 1 : ~n_splits}};
        covers[hr_child_node(s, 0)] = share;
        covers[hr_child_node(s, 1)] = 1.0F - share;
    }
    values[n_splits] = 1.0;
    return (hr_ensemble){.n_trees = 1,
                         .n_cols = n_cols,
                         .n_outputs = 1,
                         .starts = starts,
                         .roots = SCRATCH(hr_link, 1),
                         .splits = splits,
                         .gains = SCRATCH(float, n_splits),
                         .covers = covers,
                         .values = values,
                         .sets = SCRATCH(int32_t, 0),
                         .divisor = 1.0};
}

/* Rows of ones, in which row r > 0 has a 0 in column 7r % n_cols. */
static hr_matrix nearly_ones(int64_t n_rows, int64_t n_cols) {
    float *x = SCRATCH(float, n_rows *n_cols);
    for (int64_t i = 0; i < n_rows * n_cols; i++) x[i] = 1.0F;
    for (int64_t r = 1; r < n_rows; r++) x[r * n_cols + 7 * r % n_cols] = 0.0F;
    return (hr_matrix){.n_rows = n_rows,
                       .n_cols = n_cols,
                       .values = x,
                       .row_stride = n_cols,
                       .col_stride = 1,
                       .gpu = HR_ON_HOST};
}

/* Only the last leaf pays, and for the first row all players are alike, so they share equally. */
static void check_chain(hr_context *ctx, int32_t depth, int32_t n_players, float share) {
    const hr_ensemble trees = chain(depth, n_players, share);
    const hr_matrix m = nearly_ones(35, n_players);
    const double *got = shap(ctx, &trees, (hr_players){.n = n_players}, &m);
    const double base = pow(1.0 - share, depth);
    for (int32_t p = 0; p < n_players; p++) assert_near(got[p], (1.0 - base) / n_players, 1e-14);
    assert_near(got[n_players], base, 1e-13);

    for (int32_t s = 0; s < depth; s++) ((double *)trees.values)[s] = sin(s);
    assert_adds_up(ctx, &trees, &m);
}

static void a_few_dozen_players_on_a_path(void **state) { check_chain(*state, 37, 37, 0.125F); }

/* Dividing factors out of a polynomial has lost every digit long before these depths. */
static void very_deep_trees_keep_their_digits(void **state) {
    check_chain(*state, 600, 600, 0.5F);
    check_chain(*state, 600, 300, 0x1p-10F);
    check_chain(*state, 5000, 5, 0.75F);
}

static void a_few_more_points_than_a_pass_takes(void **state) {
    enum { N_PLAYERS = 2 * HR_SHAP_POINTS + 1 };
    const hr_ensemble trees = chain(N_PLAYERS + 3, N_PLAYERS, 0.3F);
    for (int s = 0; s < N_PLAYERS + 3; s++) ((double *)trees.values)[s] = cos(s);
    const hr_matrix m = nearly_ones(3, N_PLAYERS);
    assert_shapley(*state, &trees, (hr_players){.n = N_PLAYERS}, &m, 1);
}

static void a_few_large_sets_of_categories(void **state) {
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 900, .n_cols = 3, .n_categories = 300);
    hr_forest_plan shallow = plan;
    shallow.max_depth = 4;
    const hr_ensemble trees = plain_ensemble(&shallow, 3);
    int32_t largest = 0;
    for (const int32_t *set = trees.sets; set < trees.sets + trees.starts[3].set_word;
         set += 1 + *set)
        largest = (int32_t)hr_max(largest, *set);
    assert_true(largest > 64); /* Such sets are searched, and smaller ones compared. */
    assert_shapley(*state, &trees, (hr_players){.n = 3}, plan.matrix, 100);
}

static void leaves_of_any_size(void **state) {
    const hr_matrix m = nearly_ones(3, 4);
    const hr_players players = {.n = 4};
    const hr_ensemble trees = chain(4, 4, 0.5F);
    const double *of_one = shap(*state, &trees, players, &m);
    for (int exponent = -900; exponent <= 1023; exponent += 641) {
        ((double *)trees.values)[4] = ldexp(1.0, exponent);
        const double *got = shap(*state, &trees, players, &m);
        for (int64_t i = 0; i < count_values(&trees, players, &m); i++)
            assert_near(got[i], ldexp(of_one[i], exponent), 0.0);
    }
}

static void many_rows_classes_or_columns_add_up(void **state) {
    assert_ok(*state, hr_context_set(*state, "threads", "3"));
    const hr_forest_plan plan =
        FOREST_CASE(.n_rows = 600, .n_cols = 30, .n_classes = 26, .n_categories = 80);
    const hr_ensemble trees = plain_ensemble(&plan, 5);
    const int64_t n_rows = testing_gpu() ? 20001 : 401;
    assert_adds_up(*state, &trees,
                   FOREST_CASE(.n_rows = n_rows, .n_cols = 30, .n_categories = 80).matrix);

    hr_forest_plan wide = FOREST_CASE(.n_rows = 200, .n_cols = 2000, .zeros = 0.99);
    wide.max_features = 100;
    const hr_ensemble wide_trees = plain_ensemble(&wide, 3);
    for (int64_t n_cols = 1500; n_cols <= 2500; n_cols += 500)
        assert_adds_up(
            *state, &wide_trees,
            FOREST_CASE(.n_rows = 70, .n_cols = n_cols, .zeros = 0.99, .layout = CASE_CSR).matrix);
}

/* The trees then take several plans, and on a GPU the rows several batches. */
static void a_tight_budget_changes_no_bit(void **state) {
    hr_forest_plan plan = FOREST_CASE(.n_rows = 300, .n_cols = 40);
    plan.max_depth = 8;
    const hr_ensemble trees = plain_ensemble(&plan, 60);
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    assert_ok(*state, hr_context_set(*state, "max_memory", testing_gpu() ? "1M" : "200K"));
    assert_adds_up(*state, &trees, FOREST_CASE(.n_rows = 701, .n_cols = 40).matrix);
}

static void a_few_rows_on_the_gpu(void **state) {
    if (!testing_gpu()) skip_because("no GPU is being tested");
    const hr_ensemble trees = chain(9, 6, 0.25F);
    const hr_players players = {.n = 6};
    hr_matrix m = nearly_ones(40, 6);
    const double *want = shap(*state, &trees, players, &m);
    m.values = gpu_copy(m.values, sizeof(float[40][6]));
    m.gpu = 0;
    double got[40 * 7];
    assert_ok(*state, try_shap(*state, &trees, players, &m, got));
    assert_all_near(got, want, HR_COUNT_OF(got), 0.0);
}

static void infinite_values_and_interrupts_stop_it(void **state) {
    const hr_ensemble trees = chain(2, 3, 0.5F);
    const hr_players players = {.n = 3};
    const hr_matrix m = nearly_ones(2, 3);
    double out[2 * 4];
    hr_context_interrupt(*state);
    assert_int_equal(try_shap(*state, &trees, players, &m, out), HR_INTERRUPTED);
    ((float *)m.values)[5] = INFINITY;
    assert_fails(*state, try_shap(*state, &trees, players, &m, out), HR_ERR_DATA, "row 1, column 2",
                 "infinity");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_few_kinds_match_the_definition),
        TEST(a_few_dozen_players_on_a_path),
        TEST(a_few_more_points_than_a_pass_takes),
        TEST(a_few_large_sets_of_categories),
        TEST(a_few_rows_on_the_gpu),
        TEST(every_kind_of_tree_on_every_layout),
        TEST(very_deep_trees_keep_their_digits),
        TEST(leaves_of_any_size),
        TEST(many_rows_classes_or_columns_add_up),
        TEST(a_tight_budget_changes_no_bit),
        TEST(infinite_values_and_interrupts_stop_it),
    };
    return RUN_DEVICE_TESTS(tests);
}
