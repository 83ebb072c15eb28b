/* Rows that are spread over ranks give the booster of one process, bit for bit. */
#include "boost/purpose.h"
#include "support/boost_case.h"
#include "support/harness.h"
#include "support/ranks.h"
#include "support/scratch.h"

#define BRIEF "budget=0.4 max_iter=5 "

/* The rows of one rank. The parts are uneven, and the last is tiny. */
static hr_data *part_of(hr_context *ctx, const hr_data *data, int rank, int n_ranks) {
    const int64_t n = hr_data_n_rows(data);
    const int64_t starts[] = {0, n / 3, n_ranks == 2 ? n : n - n / 40, n};
    int64_t *rows = SCRATCH(int64_t, n);
    for (int64_t row = 0; row < n; row++) rows[row] = row;
    hr_data *part = NULL;
    assert_ok(ctx,
              hr_data_view(ctx, data, rows + starts[rank], starts[rank + 1] - starts[rank], &part));
    assert_ok(ctx, hr_data_set_part(ctx, keep_data(part)));
    return part;
}

static void assert_same_array(const hr_model *got, const hr_model *want, const char *name) {
    const hr_array *wanted = hr_arrays_find(hr_model_arrays(want), name);
    if (!wanted) return;
    assert_int_equal(model_array(got, name)->n_values, wanted->n_values);
    assert_all_near(model_array(got, name)->values, wanted->values, wanted->n_values, 0);
}

/* The second rank is always on the CPU, so with a GPU the two back ends grow the trees together. */
static void assert_case_splits(hr_context *ctx, const boost_case *c, int n_ranks) {
    rank_part parts[MOST_RANKS] = {{.threads = "1"}, {.device = "cpu", .threads = "3"}};
    for (int r = 0; r < n_ranks; r++) {
        hr_options *options = boost_case_of(ctx, c->spec).options;
        if (c->valid)
            assert_ok(ctx, hr_options_set_data(ctx, options, "eval_set",
                                               part_of(ctx, c->valid, r, n_ranks)));
        parts[r].options = options;
        parts[r].data = part_of(ctx, c->data, r, n_ranks);
    }
    const hr_model *want = fit_case(ctx, c);
    const hr_model *got = fit_on_ranks(parts, n_ranks);
    assert_true(model_array(want, "learner/gains")->n_values > 0);
    assert_same_array(got, want, "report/learning_curve");
    assert_same_array(got, want, "calibration/temperatures");
    assert_same_array(got, want, "calibration/offsets");
    assert_int_equal(hr_model_fingerprint(got), hr_model_fingerprint(want));
}

#define assert_splits(n_ranks, ...) split(*state, n_ranks, (boost_spec){__VA_ARGS__})
static void split(hr_context *ctx, int n_ranks, boost_spec spec) {
    const boost_case c = boost_case_of(ctx, spec);
    assert_case_splits(ctx, &c, n_ranks);
}

static void every_loss(void **state) {
    for (hr_loss_kind loss = HR_LOSS_LOG; loss <= HR_LOSS_CUSTOM; loss++)
        if (loss != HR_LOSS_LISTNET)
            assert_splits(2 + loss % 2, BRIEF "quantile=0.8 delta=0.3 power=1.3", loss,
                          .n_rows = 1200, .n_cols = 4, .n_classes = loss == HR_LOSS_LOG ? 2 : 0,
                          .missing = 0.1, .weighted = loss % 3 != 0, .seed = loss);
}

static void whole_queries(void **state) {
    enum { N_ROWS = 1200, QUERY_ROWS = 10 };
    const boost_case c = BOOST_CASE(*state, BRIEF, HR_LOSS_LISTNET, .n_rows = N_ROWS, .n_cols = 4);
    int64_t groups[N_ROWS];
    for (int64_t row = 0; row < N_ROWS; row++) groups[row] = row / QUERY_ROWS;
    assert_ok(*state, hr_data_set_groups(*state, c.data, groups, N_ROWS));
    assert_case_splits(*state, &c, 3);
}

static void classes_and_outputs(void **state) {
    assert_splits(3, BRIEF "class_weight=balanced", .n_classes = 3, .n_rows = 2000, .n_cols = 5);
    assert_splits(2, BRIEF, .n_outputs = 3, .n_rows = 700, .n_cols = 5, .grouped = true);
}

static void columns_of_every_kind(void **state) {
    assert_splits(3, BRIEF, .n_rows = 3000, .n_cols = 6, .n_categories = 700, .missing = 0.1);
    assert_splits(3, BRIEF, .n_rows = 2000, .n_cols = 40, .zeros = 0.9, .layout = CASE_CSR);
    assert_splits(2, BRIEF, .n_rows = 2000, .n_cols = 9, .monotone = true,
                  .n_interaction_groups = 3);
}

static void an_eval_set_in_parts(void **state) {
    assert_splits(2, BRIEF, .n_rows = 2000, .n_cols = 5, .n_valid = 300, .weighted = true);
}

/* The 60 lanes alone are more than fit in a wave of so many cells. */
static void more_open_nodes_than_a_wave_holds(void **state) {
    assert_splits(2, "budget=0.2 max_iter=4", .n_classes = 12, .n_rows = 2000, .n_cols = 100);
}

static void more_rows_than_the_cuts_sample(void **state) {
    assert_splits(3, "budget=0.4 max_iter=2", .n_rows = 140000, .n_cols = 2);
}

static void a_few_nodes(void **state) {
    assert_splits(2, "max_iter=2", HR_LOSS_QUANTILE, .n_rows = 300, .n_cols = 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_loss),
        TEST(whole_queries),
        TEST(classes_and_outputs),
        TEST(columns_of_every_kind),
        TEST(an_eval_set_in_parts),
        TEST(more_open_nodes_than_a_wave_holds),
        TEST(more_rows_than_the_cuts_sample),
        TEST(a_few_nodes),
    };
    return RUN_DEVICE_TESTS(tests);
}
