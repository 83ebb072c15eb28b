/* Splits and metrics against their definitions. */
#include <float.h>

#include "searching.h"

enum { FOLDS = 4, MOST_CLASSES = 4 };

static const int64_t *row_splits(hr_context *ctx, const char *settings, const hr_data *data) {
    const hr_options *stump = learner_options(ctx, "forest", "n_estimators=1 max_depth=1");
    const char *all = scratch_text("folds=%d out_of_fold=true %s", FOLDS, settings);
    return integers(validate(ctx, all, stump, data), "row_split");
}

static void assert_even(const int64_t *counts) {
    for (int64_t a = 0; a < FOLDS; a++)
        for (int64_t b = 0; b < FOLDS; b++) assert_true(counts[a] - counts[b] <= 1);
}

static void stratified_folds_are_even_in_all_and_in_each_class(void **state) {
    hr_context *ctx = *state;
    for (int64_t n_rows = 41; n_rows < 49; n_rows++) {
        const sample s = SAMPLE(.n_rows = n_rows, .n_cols = 2, .n_classes = 3);
        for (int64_t row = 0; row < n_rows; row++) s.y[row] = (row % 7 == 0) + (row % 3 == 0);
        const int64_t *split = row_splits(ctx, "", sample_dense(ctx, &s));
        int64_t counts[4][FOLDS] = {{0}};
        for (int64_t row = 0; row < n_rows; row++) {
            counts[(int64_t)s.y[row]][split[row]]++;
            counts[3][split[row]]++;
        }
        for (int64_t c = 0; c < 4; c++) assert_even(counts[c]);
    }
}

static void the_seed_alone_settles_the_folds(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 50, .n_cols = 2, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const int64_t *first = row_splits(ctx, "seed=1", data);
    assert_memory_equal(first, row_splits(ctx, "seed=1", data), 50 * sizeof *first);
    assert_memory_not_equal(first, row_splits(ctx, "seed=2", data), 50 * sizeof *first);
}

static void unshuffled_folds_are_blocks(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 11, .n_cols = 2, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const int64_t plain[] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3};
    const int64_t by_time[] = {-1, -1, -1, 0, 0, 1, 1, 2, 2, 3, 3};
    assert_memory_equal(row_splits(ctx, "split=plain shuffle=false", data), plain, sizeof plain);
    assert_memory_equal(row_splits(ctx, "split=time", data), by_time, sizeof by_time);
}

/* A tree that may not split predicts the mean of its training rows, here of their numbers. */
static void a_split_by_time_trains_on_all_of_the_past_alone(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 23, .n_cols = 2, .n_classes = 2);
    for (int64_t row = 0; row < s.n_rows; row++) s.y[row] = (double)row;
    const hr_options *mean = learner_options(
        ctx, "forest", "task=regress n_estimators=1 bootstrap=false min_samples_split=99");
    const hr_arrays *results =
        validate(ctx, "split=time folds=3 out_of_fold=true", mean, sample_dense(ctx, &s));
    for (int64_t row = 8; row < s.n_rows; row++) {
        const int64_t n_past = row - (row - 8) % 5;
        assert_near(reals(results, "predictions")[row], (double)(n_past - 1) / 2, 1e-6);
    }
}

static void groups_stay_whole_in_folds_of_like_size(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 2, .n_classes = 2);
    hr_data *data = sample_dense(ctx, &s);
    int64_t groups[200];
    for (int64_t row = 0; row < s.n_rows; row++) groups[row] = row * row % 37 * 1000 - 5000;
    assert_ok(ctx, hr_data_set_groups(ctx, data, groups, s.n_rows));
    const int64_t *split = row_splits(ctx, "", data);
    int64_t sizes[FOLDS] = {0};
    for (int64_t row = 0; row < s.n_rows; row++) {
        sizes[split[row]]++;
        for (int64_t other = 0; other < row; other++)
            assert_true(groups[row] != groups[other] || split[row] == split[other]);
    }
    for (int64_t fold = 0; fold < FOLDS; fold++) /* No group has more than 12 rows. */
        assert_in_range(sizes[fold], 50 - 12, 50 + 12);
}

/* One split's answers. A row that it did not test has the weight 0. */
typedef struct answers {
    int64_t n_rows, n_classes;
    const double *y, *weights, *predicted, *probabilities;
} answers;

static answers answers_of(const sample *s, int64_t n_classes, const hr_arrays *results,
                          int64_t split) {
    double *weights = SCRATCH(double, s->n_rows);
    for (int64_t row = 0; row < s->n_rows; row++)
        weights[row] = integers(results, "row_split")[row] == split ? s->weights[row] : 0.0;
    const double *p = n_classes ? reals(results, "probabilities") : NULL;
    return (answers){s->n_rows, n_classes, s->y, weights, reals(results, "predictions"), p};
}

static double probability(const answers *a, int64_t row, int64_t c) {
    return a->probabilities[row * a->n_classes + c];
}

/* ROC AUC is the chance that a row of the class outranks one of another, with a tie as half.
 * Average precision is the mean, over the class's rows, of its share of those ranked as high. */
static void add_areas(const answers *a, int64_t c, double share, double *roc, double *precision) {
    double wins = 0.0, pairs = 0.0, precisions = 0.0, positives = 0.0;
    for (int64_t i = 0; i < a->n_rows; i++) {
        if (a->y[i] != (double)c || a->weights[i] == 0.0) continue;
        double hits = 0.0, claims = 0.0;
        for (int64_t j = 0; j < a->n_rows; j++) {
            const double lead = probability(a, i, c) - probability(a, j, c);
            const double other = a->y[j] == (double)c ? 0.0 : a->weights[j];
            wins += a->weights[i] * other * ((lead > 0) + (lead >= 0)) / 2;
            pairs += a->weights[i] * other;
            hits += (lead <= 0) * (a->weights[j] - other);
            claims += (lead <= 0) * a->weights[j];
        }
        precisions += a->weights[i] * hits / claims;
        positives += a->weights[i];
    }
    *roc += share * wins / pairs;
    *precision += share * precisions / positives;
}

enum { ACCURACY, BALANCED, F1, ROC, PRECISION, LOG_LOSS, N_CLASS_METRICS };

static void define_class_metrics(const answers *a, double *want) {
    double right[MOST_CLASSES] = {0}, actual[MOST_CLASSES] = {0}, claimed[MOST_CLASSES] = {0};
    double total = 0.0;
    for (int64_t row = 0; row < a->n_rows; row++) total += a->weights[row];
    for (int64_t row = 0; row < a->n_rows; row++) {
        const int64_t c = (int64_t)a->y[row];
        const double share = a->weights[row] / total;
        actual[c] += share;
        claimed[(int64_t)a->predicted[row]] += share;
        right[c] += share * (a->predicted[row] == a->y[row]);
        want[LOG_LOSS] -= share * log(fmax(probability(a, row, c), DBL_EPSILON));
    }
    for (int64_t c = 0; c < a->n_classes; c++) {
        const double share = a->n_classes == 2 ? (double)c : 1.0 / (double)a->n_classes;
        want[ACCURACY] += right[c];
        want[BALANCED] += right[c] / actual[c] / (double)a->n_classes;
        want[F1] += share * 2 / (actual[c] / right[c] + claimed[c] / right[c]);
        add_areas(a, c, share, &want[ROC], &want[PRECISION]);
    }
}

/* Few trees give many tied probabilities, and some of 0. Only the order of the sums differs. */
static void metrics_of_classes_are_their_definitions(void **state) {
    hr_context *ctx = *state;
    for (int n_classes = 2; n_classes <= MOST_CLASSES; n_classes++) {
        const sample s =
            SAMPLE(.n_rows = 400, .n_cols = 4, .n_classes = n_classes, .weighted = true);
        for (int64_t row = 0; row < s.n_rows; row += 3) s.y[row] = (double)(row % 7 % n_classes);
        const hr_arrays *results =
            validate(ctx, "folds=4 out_of_fold=true",
                     learner_options(ctx, "forest", "n_estimators=4"), sample_dense(ctx, &s));
        assert_string_equal(words(results, "metrics"),
                            "accuracy balanced_accuracy f1 roc_auc pr_auc log_loss ");
        for (int64_t split = 0; split < FOLDS; split++) {
            const answers a = answers_of(&s, n_classes, results, split);
            double want[N_CLASS_METRICS] = {0};
            define_class_metrics(&a, want);
            assert_all_near(reals(results, "scores") + split * N_CLASS_METRICS, want,
                            N_CLASS_METRICS, 1e-12);
        }
    }
}

static void metrics_of_numbers_are_their_definitions(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 4, .n_classes = 3, .weighted = true);
    sample_make_targets(&s);
    const hr_arrays *results =
        validate(ctx, "folds=4 out_of_fold=true", learner_options(ctx, "forest", "n_estimators=4"),
                 sample_dense(ctx, &s));
    assert_memory_equal(integers(results, "direction"), ((int64_t[]){-1, -1, 1}),
                        3 * sizeof(int64_t));
    for (int64_t split = 0; split < FOLDS; split++) {
        const answers a = answers_of(&s, 0, results, split);
        double total = 0.0, y = 0.0, y2 = 0.0, errors = 0.0, squares = 0.0;
        for (int64_t row = 0; row < s.n_rows; row++) {
            total += a.weights[row];
            y += a.weights[row] * a.y[row];
            y2 += a.weights[row] * a.y[row] * a.y[row];
            errors += a.weights[row] * fabs(a.y[row] - a.predicted[row]);
            squares += a.weights[row] * pow(a.y[row] - a.predicted[row], 2);
        }
        const double want[] = {sqrt(squares / total), errors / total,
                               1 - squares / (y2 - y * y / total)};
        assert_all_near(reals(results, "scores") + split * 3, want, 3, 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(stratified_folds_are_even_in_all_and_in_each_class),
        TEST(the_seed_alone_settles_the_folds),
        TEST(unshuffled_folds_are_blocks),
        TEST(a_split_by_time_trains_on_all_of_the_past_alone),
        TEST(groups_stay_whole_in_folds_of_like_size),
        TEST(metrics_of_classes_are_their_definitions),
        TEST(metrics_of_numbers_are_their_definitions),
    };
    return RUN_TESTS(tests);
}
