/* Boosted models that are put together from arrays, so that every answer can be worked out. */
#include "boost/calibration.h"
#include "core/context.h"
#include "model/model.h"
#include "support/damage.h"
#include "support/fit.h"
#include "support/forest_case.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/random.h"
#include "support/scratch.h"

enum { N_ROWS = 60, N_COLS = 4, N_MEMBERS = 2, N_ROUNDS = 2, MOST_CLASSES = 6 };

typedef struct spec {
    hr_task_kind task;
    hr_loss_kind loss;
    int64_t n_outputs;
    const int64_t *class_starts;
} spec;

static const spec BINARY = {HR_TASK_CLASSIFY, HR_LOSS_LOG, 1, (const int64_t[]){0, 2}};
static const spec SEVERAL = {HR_TASK_CLASSIFY, HR_LOSS_LOG, 1, (const int64_t[]){0, 4}};
static const spec MIXED = {HR_TASK_CLASSIFY, HR_LOSS_LOG, 3, (const int64_t[]){0, 2, 5, 6}};
static const spec VALUES = {HR_TASK_REGRESS, HR_LOSS_HUBER, 2, NULL};
static const spec COUNTS = {HR_TASK_REGRESS, HR_LOSS_POISSON, 1, NULL};
static const spec RANKS = {HR_TASK_RANK, HR_LOSS_LISTNET, 1, NULL};

typedef struct built {
    hr_booster booster;
    sample rows;
    hr_data *data;
    double *scores, *targets; /* Of those rows, which also calibrate the model. */
    hr_model *model;
} built;

static void put_transform(hr_context *ctx, spec s, hr_arrays *arrays) {
    const struct {
        const char *name;
        int64_t value;
    } counts[] = {{"transform/n_cols", N_COLS},
                  {"transform/index_base", 1},
                  {"report/n_rows", N_ROWS},
                  {"transform/n_outputs", s.n_outputs}};
    for (int i = 0; i < 3 + (s.n_outputs > 1); i++)
        assert_ok(ctx,
                  hr_arrays_put(ctx, arrays, counts[i].name, HR_I64, HR_SCALAR, &counts[i].value));
    assert_ok(ctx, hr_arrays_put_text(ctx, arrays, "transform/task", hr_task_name(s.task)));
    if (!s.class_starts) return;
    const int64_t n_classes = s.class_starts[s.n_outputs];
    char names[MOST_CLASSES][2] = {0};
    double values[MOST_CLASSES] = {0};
    for (int64_t c = 0, o = 0; c < n_classes; c++) {
        o += c == s.class_starts[o + 1];
        values[c] = (double)(c - s.class_starts[o]);
        names[c][0] = (char)('0' + c - s.class_starts[o]);
    }
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "transform/class_names", HR_U8,
                                 HR_VECTOR(2 * n_classes), names));
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "transform/class_values", HR_F64,
                                 HR_VECTOR(n_classes), values));
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "transform/class_starts", HR_I64,
                                 HR_VECTOR(s.n_outputs + 1), s.class_starts));
}

/* Shallow trees of a forest, with new leaves. The last is a lone leaf. */
static void put_trees(hr_context *ctx, hr_booster *booster, hr_arrays *arrays) {
    const int64_t n_scores = booster->trees.n_outputs, n_trees = N_ROUNDS * N_MEMBERS * n_scores;
    hr_forest_plan plan =
        FOREST_CASE(.n_rows = 50, .n_cols = N_COLS, .criterion = HR_SQUARED_ERROR);
    plan.max_depth = 2;
    const hr_ensemble grown = plain_ensemble(&plan, n_trees);
    hr_tree *trees = SCRATCH(hr_tree, n_trees);
    double *base = SCRATCH(double, n_scores);
    uint64_t seed = 3;
    for (int64_t t = 0; t < n_trees; t++) {
        trees[t] = hr_ensemble_tree(&grown, t);
        for (int64_t v = 0; v < trees[t].n_values; v++)
            trees[t].values[v] = random_between(&seed, -2, 2);
        base[t % n_scores] = random_between(&seed, -0.5, 0.5);
    }
    hr_tree *last = &trees[n_trees - 1];
    last->n_splits = 0, last->n_values = 1, last->root = hr_values_link(0, 0);
    booster->base = base;
    booster->n_members = N_MEMBERS;
    assert_ok(ctx, hr_booster_store(ctx, booster, trees, n_trees, arrays));
}

static double *plain_scores(const hr_booster *booster, const hr_matrix *m) {
    const hr_ensemble *trees = &booster->trees;
    double *scores = SCRATCH(double, m->n_rows * trees->n_outputs);
    for (int64_t i = 0; i < m->n_rows * trees->n_outputs; i++) {
        for (int64_t t = i % trees->n_outputs; t < trees->n_trees; t += trees->n_outputs) {
            hr_link leaf = 0;
            plain_walk(trees, t, m, i / trees->n_outputs, &leaf);
            scores[i] += trees->values[trees->starts[t].value - 1 - leaf];
        }
        scores[i] = booster->base[i % trees->n_outputs] + scores[i] / N_MEMBERS;
    }
    return scores;
}

static built build(hr_context *ctx, spec s) {
    built b = {.rows =
                   SAMPLE(.n_rows = N_ROWS, .n_cols = N_COLS, .n_classes = 2, .weighted = true)};
    b.data = sample_dense(ctx, &b.rows);
    const hr_training training = {
        .data = b.data, .n_outputs = s.n_outputs, .class_starts = s.class_starts};
    b.booster = hr_booster_shape(&training, s.loss);
    b.targets = SCRATCH(double, N_ROWS *s.n_outputs);
    for (int64_t i = 0; i < N_ROWS * s.n_outputs; i++) {
        const int64_t n_classes = hr_booster_n_classes(&b.booster, i % s.n_outputs);
        b.targets[i] = (double)(i * i / 7 % (n_classes ? n_classes : 3));
    }
    assert_ok(ctx, hr_data_set_target(ctx, b.data, b.targets, HR_F64, N_ROWS, s.n_outputs));

    hr_arrays *arrays = NULL;
    hr_options *options = NULL;
    hr_enter(ctx);
    assert_ok(ctx, hr_arrays_new(ctx, &arrays));
    assert_ok(ctx, hr_options_new(ctx, "boost", &options));
    put_transform(ctx, s, arrays);
    put_trees(ctx, &b.booster, arrays);
    b.scores = plain_scores(&b.booster, &b.data->matrix);
    const hr_held_out rows = {N_ROWS, b.scores, b.targets, NULL, s.n_outputs, s.class_starts};
    assert_ok(ctx, hr_boost_calibrate(ctx, &b.booster, &rows, arrays));
    assert_ok(ctx, hr_leave(ctx, hr_model_assemble(ctx, options, arrays, false, &b.model)));
    b.model = reload(ctx, keep_model(b.model));
    return b;
}

static double score_named(hr_context *ctx, const built *b, const char *name) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_model_evaluate(ctx, b->model, b->data, &scores));
    const hr_array *score = hr_arrays_find(keep_arrays(scores), name);
    assert_non_null(score);
    return *(const double *)score->values;
}

static void assert_classifies(hr_context *ctx, const built *b, const double *temperatures) {
    const int64_t n_outputs = b->booster.n_outputs, *starts = b->booster.class_starts;
    const double *classes = predict(ctx, b->model, b->data), *score = b->scores;
    const double *got = predict_proba(ctx, b->model, b->data);
    double loss = 0.0, weight = 0.0;
    for (int64_t i = 0; i < N_ROWS * n_outputs; i++) {
        const int64_t o = i % n_outputs, n = starts[o + 1] - starts[o];
        double odds[MOST_CLASSES] = {1.0}, total = n == 2;
        for (int64_t c = n == 2; c < n; c++) total += odds[c] = exp(*score++ / temperatures[o]);
        assert_in_range(classes[i], starts[o], starts[o + 1] - 1);
        for (int64_t c = 0; c < n; c++) {
            assert_near(*got++, odds[c] / total, 1e-14);
            assert_true(odds[c] <= odds[(int64_t)classes[i] - starts[o]]);
        }
        loss -= b->rows.weights[i / n_outputs] * log(odds[(int64_t)b->targets[i]] / total);
        weight += b->rows.weights[i / n_outputs];
    }
    assert_near(score_named(ctx, b, "log_loss"), loss / weight, 1e-12);
}

static void classifiers_answer_by_the_definition(void **state) {
    hr_context *ctx = *state;
    const spec specs[] = {BINARY, SEVERAL, MIXED};
    const int64_t n_scores[] = {1, 4, 5};
    for (int64_t i = 0; i < HR_COUNT_OF(specs); i++) {
        const built b = build(ctx, specs[i]);
        assert_int_equal(hr_model_n_decisions(b.model), n_scores[i]);
        assert_all_near(decide(ctx, b.model, b.data), b.scores, N_ROWS * n_scores[i], 0.0);
        const double *temperatures = model_values(b.model, "calibration/temperatures");
        assert_false(near(temperatures[0], 1.0, 0.01));
        assert_classifies(ctx, &b, temperatures);
        assert_ok(ctx, hr_model_set_option(ctx, b.model, "calibrate", "false"));
        assert_classifies(ctx, &b, (const double[]){1, 1, 1});
    }
}

static void a_label_that_the_model_lacks_costs_the_most(void **state) {
    const built b = build(*state, BINARY);
    for (int row = 0; row < N_ROWS; row++) b.targets[row] = 5;
    assert_ok(*state, hr_data_set_target(*state, b.data, b.targets, HR_F64, N_ROWS, 1));
    assert_near(score_named(*state, &b, "log_loss"), 52 * M_LN2, 1e-12);
}

static void regressions_answer_by_the_definition(void **state) {
    hr_context *ctx = *state;
    for (int counts = 0; counts < 2; counts++) {
        const built b = build(ctx, counts ? COUNTS : VALUES);
        const int64_t n_outputs = b.booster.n_outputs, n = N_ROWS * n_outputs;
        const double *got = predict(ctx, b.model, b.data);
        double *ends = SCRATCH(double, 2 * n);
        assert_ok(ctx, hr_model_predict_interval(ctx, b.model, b.data, 0.8, ends));
        const double *offsets = model_values(b.model, "calibration/offsets");
        const int64_t n_levels = model_array(b.model, "calibration/coverages")->n_values;
        int64_t n_clipped = 0;
        for (int64_t i = 0; i < n; i++) {
            assert_near(got[i], counts ? exp(b.scores[i]) : b.scores[i], counts * 1e-14 * got[i]);
            const double *own = offsets + 2 * (i % n_outputs * n_levels + 79);
            n_clipped += got[i] + own[0] < 0;
            assert_near(ends[2 * i], fmax(got[i] + own[0], counts ? 0 : -INFINITY), 0.0);
            assert_near(ends[2 * i + 1], got[i] + own[1], 0.0);
        }
        assert_true(n_clipped > 0);
    }
}

static void a_ranking_is_scored_by_its_queries(void **state) {
    hr_context *ctx = *state;
    const built b = build(ctx, RANKS);
    assert_int_equal(hr_model_task(b.model), HR_TASK_RANK);
    assert_all_near(predict(ctx, b.model, b.data), b.scores, N_ROWS, 0.0);
    hr_arrays *scores = NULL;
    assert_fails(ctx, hr_model_evaluate(ctx, b.model, b.data, &scores), HR_ERR_DATA, "no groups");
    for (int row = 0; row < N_ROWS; row++) b.targets[row] = exp(b.scores[row]);
    assert_ok(ctx, hr_data_set_target(ctx, b.data, b.targets, HR_F64, N_ROWS, 1));
    assert_ok(ctx, hr_data_set_groups(ctx, b.data, SCRATCH(int64_t, N_ROWS), N_ROWS));
    assert_near(score_named(ctx, &b, "ndcg_at_10"), 1.0, 1e-14);
}

static void leaves_and_importances_follow_the_trees(void **state) {
    static const char *const names[] = {"feature_importances", "cover_importances",
                                        "count_importances"};
    hr_context *ctx = *state;
    const built b = build(ctx, SEVERAL);
    const hr_ensemble *trees = &b.booster.trees;
    assert_int_equal(hr_model_n_trees(b.model), trees->n_trees);
    int64_t *leaves = SCRATCH(int64_t, N_ROWS * trees->n_trees);
    assert_ok(ctx, hr_model_apply(ctx, b.model, b.data, leaves));
    double sums[3][N_COLS + 1] = {0};
    for (int64_t t = 0; t < trees->n_trees; t++) {
        hr_link leaf = 0;
        assert_int_equal(leaves[7 * trees->n_trees + t],
                         plain_walk(trees, t, &b.data->matrix, 7, &leaf));
        const hr_tree tree = hr_ensemble_tree(trees, t);
        for (int64_t node = 0; node <= 2 * tree.n_splits; node++) {
            const hr_link s = node ? tree.splits[(node - 1) / 2].child[(node - 1) % 2] : tree.root;
            for (int by = 0; s >= 0 && by < 3; by++) {
                const double amount = (const double[]){tree.gains[s], tree.covers[node], 1}[by];
                sums[by][tree.splits[s].test / 2] += amount;
                sums[by][N_COLS] += amount;
            }
        }
    }
    hr_arrays *derived = NULL;
    for (int by = 0; by < 3; by++) {
        assert_ok(ctx, hr_model_derive(ctx, b.model, names[by], &derived));
        const double *shares = hr_arrays_at(keep_arrays(derived), 0)->values;
        for (int c = 0; c < N_COLS; c++)
            assert_near(shares[c], sums[by][c] / sums[by][N_COLS], 1e-14);
    }
    assert_fails(ctx, hr_model_derive(ctx, b.model, "coef", &derived), HR_ERR_UNSUPPORTED, "coef",
                 names[1]);
}

static void what_a_model_lacks_is_refused(void **state) {
    hr_context *ctx = *state;
    const built values = build(ctx, COUNTS), ranks = build(ctx, RANKS);
    const hr_data *data = values.data;
    double out[2 * N_ROWS];
    assert_fails(ctx, hr_model_decide(ctx, values.model, data, out), HR_ERR_UNSUPPORTED,
                 "no decision");
    assert_fails(ctx, hr_model_predict_proba(ctx, ranks.model, data, out), HR_ERR_UNSUPPORTED,
                 "ranking");
    assert_fails(ctx, hr_model_predict_interval(ctx, ranks.model, data, 0.9, out),
                 HR_ERR_UNSUPPORTED, "to rank");
    assert_fails(ctx,
                 hr_model_predict_interval(ctx, fit(ctx, data, "type=epsilon-svr"), data, 0.9, out),
                 HR_ERR_UNSUPPORTED, "svm");
    assert_fails(ctx, hr_model_predict_interval(ctx, values.model, data, 0.99, out),
                 HR_ERR_UNSUPPORTED, "too few rows", "0.965");
    for (int i = 0; i < 4; i++)
        assert_fails(ctx,
                     hr_model_predict_interval(ctx, values.model, data,
                                               (const double[]){0, 1, 90, NAN}[i], out),
                     HR_ERR_ARGUMENT, "coverage");
    sample_row(&values.rows, 9)[2] = 1e39;
    assert_fails(ctx, hr_model_predict(ctx, values.model, data, out), HR_ERR_DATA,
                 "row 9, column 2");
}

static void rows_on_a_gpu_are_answered_there_or_on_the_host(void **state) {
    if (!testing_gpu()) skip_because("it needs a GPU");
    hr_context *ctx = *state;
    const built b = build(ctx, MIXED);
    const hr_data *on_gpu = rows_on_gpu(ctx, &b.rows);
    const double *want = predict_proba(ctx, b.model, b.data);
    assert_all_near(predict_proba(ctx, b.model, on_gpu), want, N_ROWS * MOST_CLASSES, 0.0);
    double got[N_ROWS * MOST_CLASSES] = {0};
    double *out = gpu_copy(got, sizeof got);
    assert_ok(ctx, hr_model_predict_proba(ctx, b.model, on_gpu, out));
    gpu_read(got, out, sizeof got);
    assert_all_near(got, want, N_ROWS * MOST_CLASSES, 0.0);
}

static void use(hr_context *ctx, const hr_model *model, const hr_data *data) {
    double out[N_ROWS * MOST_CLASSES];
    const bool classes = hr_model_task(model) == HR_TASK_CLASSIFY;
    const int64_t width = classes ? hr_model_n_probabilities(model) : 2 * hr_model_n_outputs(model);
    assert_in_range(width, 1, MOST_CLASSES);
    const hr_status status = classes ? hr_model_predict_proba(ctx, model, data, out)
                                     : hr_model_predict_interval(ctx, model, data, 0.5, out);
    assert_true(status == HR_OK || status == HR_ERR_SHAPE);
    for (int64_t i = 0; status == HR_OK && i < N_ROWS * width; i++)
        assert_true(classes ? out[i] >= 0 && out[i] <= 1 : out[i & ~1] <= out[i]);
}

static void a_change_to_any_byte_is_refused_or_harmless(void **state) {
    assert_ok(*state, hr_context_set(*state, "device", "cpu"));
    const spec specs[] = {MIXED, COUNTS};
    for (int64_t i = 0; i < HR_COUNT_OF(specs); i++) {
        const built b = build(*state, specs[i]);
        assert_true(try_damage(*state, b.model, b.data, use) > 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(classifiers_answer_by_the_definition),
        TEST(a_label_that_the_model_lacks_costs_the_most),
        TEST(regressions_answer_by_the_definition),
        TEST(a_ranking_is_scored_by_its_queries),
        TEST(leaves_and_importances_follow_the_trees),
        TEST(what_a_model_lacks_is_refused),
        TEST(rows_on_a_gpu_are_answered_there_or_on_the_host),
        TEST(a_change_to_any_byte_is_refused_or_harmless),
    };
    return RUN_DEVICE_TESTS(tests);
}
