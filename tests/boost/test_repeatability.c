/* One seed gives one booster: on any threads, on any device, and from any layout. */
#include "boost/purpose.h"
#include "support/boost_case.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "tree/backend.h"

/* Long steps, so that a few rounds pass from small trees to large ones. */
#define BRIEF "budget=0.4 max_iter=6 "
#define FIXED BRIEF "early_stopping=false "

static hr_model *fit_on(hr_context *ctx, const char *device, const char *threads,
                        const boost_case *c) {
    assert_ok(ctx, hr_context_set(ctx, "device", device));
    assert_ok(ctx, hr_context_set(ctx, "threads", threads));
    hr_model *model = fit_case(ctx, c);
    assert_contains(hr_context_device(ctx), device);
    return model;
}

/* The curve comes first, since it tells the round that went wrong, even one that was not kept. */
static void assert_same_fit(hr_context *ctx, const boost_spec *spec, const hr_model *got,
                            const hr_model *want) {
    const char *name = scratch_text("%s on %" PRId64 " x %" PRId64 " in layout %d, on %s",
                                    hr_loss_name(spec->loss), spec->n_rows, spec->n_cols,
                                    spec->layout, hr_context_device(ctx));
    const hr_array *curves[] = {model_array(got, "report/learning_curve"),
                                model_array(want, "report/learning_curve")};
    for (int64_t i = 0; i < hr_min(curves[0]->n_values, curves[1]->n_values); i++) {
        const double a = hr_real_at(curves[0]->values, HR_F64, i);
        const double b = hr_real_at(curves[1]->values, HR_F64, i);
        if (a != b)
            fail_msg("%s: the loss of round %" PRId64 " is %.17g, not %.17g", name, i, a, b);
    }
    if (hr_model_fingerprint(got) != hr_model_fingerprint(want))
        fail_msg("%s: the trees differ", name);
    assert_same_file(ctx, got, want);
}

/* Returns the model of one CPU thread. */
static const hr_model *assert_case_repeats(hr_context *ctx, const boost_case *c) {
    const hr_model *want = fit_on(ctx, "cpu", "1", c);
    assert_same_fit(ctx, &c->spec, fit_on(ctx, "cpu", "7", c), want);
    if (testing_gpu() && !hr_matrix_is_sparse(&c->data->matrix, c->spec.n_cols))
        assert_same_fit(ctx, &c->spec, fit_on(ctx, test_device(), "2", c), want);
    return want;
}

static int64_t count_splits(const hr_model *model) {
    return model_array(model, "learner/gains")->n_values;
}

/* Returns the splits of the model. */
#define REPEAT(...) repeat(*state, (boost_spec){__VA_ARGS__})
static int64_t repeat(hr_context *ctx, boost_spec spec) {
    const boost_case c = boost_case_of(ctx, spec);
    return count_splits(reload(ctx, assert_case_repeats(ctx, &c)));
}

/* Agreement would say little if nothing were learned. */
#define assert_repeats(...) assert_true(REPEAT(__VA_ARGS__) > 0)

static void every_loss(void **state) {
    for (hr_loss_kind loss = HR_LOSS_LOG; loss <= HR_LOSS_CUSTOM; loss++)
        for (int weighted = 0; weighted < 2; weighted++)
            assert_repeats(BRIEF "quantile=0.8 delta=0.3 power=1.3", loss, .n_rows = 2500,
                           .n_cols = 5, .n_classes = loss == HR_LOSS_LOG ? 2 : 0, .missing = 0.1,
                           .weighted = weighted, .seed = loss);
}

static void many_classes(void **state) {
    assert_repeats(BRIEF, .n_classes = 3, .n_rows = 5000, .n_cols = 17);
    assert_repeats(BRIEF "class_weight=balanced", .n_classes = 3, .n_rows = 900, .n_cols = 5);
    assert_repeats("max_iter=3", .n_classes = 40, .n_rows = 1500, .n_cols = 4, .weighted = true);
    assert_repeats(FIXED, .n_classes = 40, .n_rows = 5000, .n_cols = 3);
}

static void several_outputs(void **state) {
    static const hr_loss_kind losses[] = {HR_LOSS_SQUARED, HR_LOSS_HUBER,          HR_LOSS_QUANTILE,
                                          HR_LOSS_POISSON, HR_LOSS_ADAPTIVE_HUBER, HR_LOSS_CUSTOM};
    for (int64_t i = 0; i < HR_COUNT_OF(losses); i++)
        assert_repeats(BRIEF, losses[i], .n_outputs = 3, .n_rows = 700, .n_cols = 5,
                       .weighted = i % 2);
    assert_repeats(BRIEF, .n_classes = 2, .n_outputs = 3, .n_rows = 1200, .n_cols = 5);
}

static void groups(void **state) {
    assert_repeats(BRIEF, .n_classes = 2, .n_rows = 5000, .n_cols = 7, .grouped = true);
    assert_repeats(BRIEF, HR_LOSS_LISTNET, .n_rows = 5000, .n_cols = 7, .n_valid = 700);
}

static void missing_values(void **state) {
    assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 17, .missing = 0.02);
    assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 9, .missing = 0.7, .n_classes = 2);
}

static void categories(void **state) {
    static const int64_t counts[] = {3, 255, 700};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) {
        assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 6, .n_categories = counts[i]);
        assert_repeats(FIXED, .n_rows = 9000, .n_cols = 6, .n_categories = counts[i],
                       .n_classes = 3, .missing = 0.1, .zeros = 0.3, .n_valid = 500);
    }
}

static void mostly_zeros(void **state) {
    assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 70, .zeros = 0.9);
    assert_repeats(FIXED, .n_rows = 9000, .n_cols = 17, .zeros = 0.8, .missing = 0.02,
                   .n_categories = 9, .layout = CASE_CSR);
}

static void very_sparse_rows(void **state) {
    assert_repeats(FIXED, .n_rows = 9000, .n_cols = 70, .zeros = 0.985, .n_categories = 9,
                   .layout = CASE_CSR, .n_valid = 300);
}

static void monotone_constraints(void **state) {
    assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 9, .missing = 0.1, .monotone = true);
    assert_repeats(FIXED, .n_rows = 9000, .n_cols = 9, .n_classes = 2, .n_categories = 20,
                   .monotone = true);
    assert_repeats(BRIEF, HR_LOSS_ABSOLUTE, .n_rows = 900, .n_cols = 4, .monotone = true);
}

static void interaction_constraints(void **state) {
    assert_repeats(BRIEF, .n_rows = 5000, .n_cols = 9, .n_interaction_groups = 3);
    assert_repeats(FIXED, .n_rows = 9000, .n_cols = 17, .n_categories = 700,
                   .n_interaction_groups = 66, .monotone = true);
}

static void eval_set_in_any_layout(void **state) {
    for (case_layout layout = 0; layout < N_CASE_LAYOUTS; layout++)
        assert_repeats(BRIEF, .n_rows = 4000, .n_cols = 9, .zeros = 0.4, .missing = 0.05,
                       .n_classes = layout % 2 ? 3 : 0, .weighted = layout > 2, .layout = layout,
                       .n_valid = 1 + 1100 * layout, .valid_layout = (layout + 2) % N_CASE_LAYOUTS);
}

static void warm_starts(void **state) {
    hr_context *ctx = *state;
    const boost_spec specs[] = {
        {"max_iter=3", .n_rows = 5000, .n_cols = 6, .n_categories = 30, .missing = 0.1},
        {"max_iter=3", .n_rows = 900, .n_cols = 6, .n_classes = 3, .n_valid = 200},
        {"max_iter=3", HR_LOSS_TWEEDIE, .n_rows = 900, .n_cols = 6, .layout = CASE_VIEW},
        {FIXED, HR_LOSS_CUSTOM, .n_rows = 900, .n_cols = 6, .layout = CASE_CSR}};
    for (int64_t i = 0; i < HR_COUNT_OF(specs); i++) {
        const boost_case c = boost_case_of(ctx, specs[i]);
        const hr_model *earlier = reload(ctx, fit_on(ctx, "cpu", "1", &c));
        assert_ok(ctx, hr_options_set_model(ctx, c.options, "warm_start", earlier));
        assert_true(count_splits(assert_case_repeats(ctx, &c)) > count_splits(earlier));
    }
}

static void a_fit_to_its_end(void **state) {
    assert_repeats("budget=0.5", .n_rows = 400, .n_cols = 4, .n_classes = 2);
}

static void hardly_any_rows(void **state) {
    static const int64_t counts[] = {1, 2, 39, 41};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) {
        const int64_t n = counts[i];
        assert_int_equal(REPEAT(FIXED, .n_rows = n, .n_cols = 3) > 0, n > 1);
        REPEAT(BRIEF, .n_rows = n, .n_cols = 17, .n_classes = hr_min(n, 3));
        REPEAT(BRIEF, HR_LOSS_QUANTILE, .n_rows = n, .n_cols = 1, .weighted = true);
    }
}

static void many_rows(void **state) {
    assert_repeats("budget=0.4 max_iter=12", .n_rows = 150000, .n_cols = 5, .missing = 0.05,
                   .n_categories = 40, .weighted = true);
    assert_repeats("max_iter=3", .n_rows = 150000, .n_cols = 1, .n_classes = 3);
    assert_repeats("max_iter=3", HR_LOSS_ABSOLUTE, .n_rows = 70000, .n_cols = 2);
}

static void many_columns(void **state) {
    assert_repeats("max_iter=3", .n_rows = 1000, .n_cols = 70, .n_classes = 3);
    assert_repeats("max_iter=3", .n_rows = 600, .n_cols = 300, .missing = 0.1);
}

/* The hundred categorical columns alone have about 70,000. */
static void more_cells_than_16_bits_count(void **state) {
    assert_repeats("max_iter=3 early_stopping=false", .n_rows = 7000, .n_cols = 300,
                   .n_categories = 700);
}

static void no_useful_column(void **state) {
    assert_int_equal(REPEAT(BRIEF, .n_rows = 5000, .n_cols = 3, .zeros = 1, .n_classes = 3), 0);
    assert_int_equal(REPEAT(FIXED, HR_LOSS_QUANTILE, .n_rows = 9000, .n_cols = 1, .missing = 1), 0);
}

static void the_layout_changes_no_tree_but_the_seed_does(void **state) {
    hr_context *ctx = *state;
    boost_spec spec = {BRIEF, .n_rows = 1500, .n_cols = 17, .zeros = 0.2, .missing = 0.05};
    const boost_case first = boost_case_of(ctx, spec);
    const hr_model *want = fit_on(ctx, "cpu", "1", &first);
    for (spec.layout = 0; spec.layout < N_CASE_LAYOUTS; spec.layout++) {
        const boost_case c = boost_case_of(ctx, spec);
        assert_same_fit(ctx, &c.spec, fit_on(ctx, test_device(), "7", &c), want);
    }
    assert_ok(ctx, hr_options_set(ctx, first.options, "seed", "1"));
    assert_int_not_equal(hr_model_fingerprint(fit_case(ctx, &first)), hr_model_fingerprint(want));
}

static void rows_in_the_memory_of_a_gpu(void **state) {
    hr_context *ctx = *state;
    if (!testing_gpu()) skip_because("it needs a GPU");
    const boost_spec specs[] = {
        {BRIEF, .n_rows = 5000, .n_cols = 17, .n_classes = 3, .missing = 0.1},
        {BRIEF, .n_rows = 150000, .n_cols = 3, .layout = CASE_DOUBLES, .weighted = true},
        {BRIEF, HR_LOSS_CUSTOM, .n_rows = 900, .n_cols = 9, .layout = CASE_VIEW},
        {BRIEF, .n_rows = 900, .n_cols = 9, .n_valid = 300, .valid_layout = CASE_CSR},
        {BRIEF, .n_rows = 900, .n_cols = 9, .n_valid = 300, .valid_layout = CASE_VIEW}};
    for (int64_t i = 0; i < HR_COUNT_OF(specs); i++) {
        boost_spec spec = specs[i];
        const boost_case host = boost_case_of(ctx, spec);
        spec.on_gpu = true;
        spec.valid_on_gpu = spec.valid_layout != CASE_CSR;
        const boost_case gpu = boost_case_of(ctx, spec);
        for (int n_fits = 0; n_fits < 2; n_fits++) {
            const hr_model *want = fit_on(ctx, "cpu", "1", &host);
            assert_same_fit(ctx, &gpu.spec, fit_on(ctx, test_device(), "2", &gpu), want);
            assert_ok(ctx, hr_options_set_model(ctx, host.options, "warm_start", want));
            assert_ok(ctx, hr_options_set_model(ctx, gpu.options, "warm_start", want));
        }
    }
}

static void a_few_rounds_of_classes(void **state) {
    assert_repeats("max_iter=2", .n_rows = 300, .n_cols = 3, .n_classes = 3, .n_categories = 6,
                   .missing = 0.1, .n_valid = 50);
}

static void a_few_rounds_of_quantiles(void **state) {
    assert_repeats("max_iter=2", HR_LOSS_QUANTILE, .n_rows = 300, .n_cols = 4, .zeros = 0.4,
                   .weighted = true, .monotone = true, .n_interaction_groups = 3);
}

static void a_few_rounds_of_a_custom_loss(void **state) {
    assert_repeats("max_iter=2", HR_LOSS_CUSTOM, .n_rows = 300, .n_cols = 2, .layout = CASE_CSR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_few_rounds_of_classes),
        TEST(a_few_rounds_of_quantiles),
        TEST(a_few_rounds_of_a_custom_loss),
        TEST(every_loss),
        TEST(many_classes),
        TEST(several_outputs),
        TEST(groups),
        TEST(missing_values),
        TEST(categories),
        TEST(mostly_zeros),
        TEST(very_sparse_rows),
        TEST(monotone_constraints),
        TEST(interaction_constraints),
        TEST(eval_set_in_any_layout),
        TEST(warm_starts),
        TEST(a_fit_to_its_end),
        TEST(hardly_any_rows),
        TEST(many_rows),
        TEST(many_columns),
        TEST(more_cells_than_16_bits_count),
        TEST(no_useful_column),
        TEST(the_layout_changes_no_tree_but_the_seed_does),
        TEST(rows_in_the_memory_of_a_gpu),
    };
    return RUN_DEVICE_TESTS(tests);
}
