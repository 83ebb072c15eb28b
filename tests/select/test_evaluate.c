/* hr_model_evaluate(): matching labels to a model's classes, and the scores that follow. */
#include "support/harness.h"
#include "support/random.h"

#define PACKED(text) text, sizeof(text)

/* Every model here has one column and puts x = c in class c, so a test states its predictions. */
static const double ON_EACH_CLASS[] = {0, 1, 2};
static const double NUMBERS[] = {-1, 4, 10};
static const char *const WORDS[] = {"ant", "bee", "cat"};

typedef struct labelled_rows {
    const double *x;
    const void *labels; /* NULL for none. */
    hr_dtype dtype;
    int64_t n;
    const double *weights;
} labelled_rows;

static hr_data *data_of(hr_context *ctx, labelled_rows rows) {
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, rows.x, HR_F64, rows.n, 1, 1, 1, &data));
    if (rows.labels)
        assert_ok(ctx, hr_data_set_target(ctx, data, rows.labels, rows.dtype, rows.n, 1));
    if (rows.weights) assert_ok(ctx, hr_data_set_weights(ctx, data, rows.weights, rows.n));
    return data;
}

static hr_model *model_of(hr_context *ctx, const void *classes, hr_dtype dtype) {
    hr_data *data = data_of(ctx, (labelled_rows){ON_EACH_CLASS, classes, dtype, 3, NULL});
    hr_options *options = NULL;
    hr_model *model = NULL;
    assert_ok(ctx, hr_options_new(ctx, "svm", &options));
    assert_ok(ctx, hr_train(ctx, options, data, &model));
    hr_options_free(options);
    hr_data_free(data);
    return model;
}

/* Scores `rows` with a model of these three classes. */
static hr_status evaluate(hr_context *ctx, const void *classes, hr_dtype dtype, labelled_rows rows,
                          hr_arrays **scores) {
    hr_model *model = model_of(ctx, classes, dtype);
    hr_data *data = data_of(ctx, rows);
    const hr_status status = hr_model_evaluate(ctx, model, data, scores);
    hr_data_free(data);
    hr_model_free(model);
    return status;
}

static void assert_score(const hr_arrays *scores, const char *name, const double *want, int64_t n) {
    const hr_array *score = hr_arrays_find(scores, name);
    assert_non_null(score);
    assert_int_equal(score->dtype, HR_F64);
    assert_int_equal(score->n_values, n);
    /* Sums of at most a few hundred terms near 1. */
    for (int64_t i = 0; i < n; i++) assert_near(((const double *)score->values)[i], want[i], 1e-11);
}

static void assert_accuracy(const hr_arrays *scores, double want) {
    assert_score(scores, "accuracy", &want, 1);
}

static void assert_classes(const hr_arrays *scores, const char *packed, int64_t n_bytes) {
    const hr_array *classes = hr_arrays_find(scores, "classes");
    assert_int_equal(classes->n_values, n_bytes);
    assert_memory_equal(classes->values, packed, n_bytes);
}

static void scores_match_a_case_worked_by_hand(void **state) {
    const double x[] = {0, 0, 1, 1, 1, 0};
    const char *const labels[] = {"ant", "ant", "ant", "bee", "cat", "cat"};
    const labelled_rows rows = {x, labels, HR_STRING, 6, NULL};
    hr_arrays *scores = NULL;
    assert_ok(*state, evaluate(*state, WORDS, HR_STRING, rows, &scores));
    assert_classes(scores, PACKED("ant\0bee\0cat"));
    assert_accuracy(scores, 0.5);
    assert_score(scores, "confusion", (double[]){2, 1, 0, 0, 1, 0, 1, 1, 0}, 9);
    assert_score(scores, "support", (double[]){3, 1, 2}, 3);
    assert_score(scores, "precision", (double[]){2.0 / 3, 1.0 / 3, 0}, 3); /* No cat predicted. */
    assert_score(scores, "recall", (double[]){2.0 / 3, 1, 0}, 3);
    assert_score(scores, "f1", (double[]){2.0 / 3, 0.5, 0}, 3);
    hr_arrays_free(scores);
}

static void weighted_scores_match_their_definitions(void **state) {
    enum { N = 200 };
    double x[N], labels[N], weights[N];
    double right[3] = {0}, actual[3] = {0}, claimed[3] = {0};
    uint64_t seed = 5;
    for (int i = 0; i < N; i++) {
        const int64_t truth = random_below(&seed, 3);
        const int64_t guess = random_below(&seed, 3);
        x[i] = (double)guess;
        labels[i] = NUMBERS[truth];
        weights[i] = i % 7 == 0 ? 0.0 : random_between(&seed, 0.1, 3.0);
        actual[truth] += weights[i];
        claimed[guess] += weights[i];
        if (truth == guess) right[truth] += weights[i];
    }
    double precision[3], recall[3], f1[3];
    for (int c = 0; c < 3; c++) {
        precision[c] = right[c] / claimed[c];
        recall[c] = right[c] / actual[c];
        f1[c] = 2.0 / (1.0 / precision[c] + 1.0 / recall[c]);
    }
    const labelled_rows rows = {x, labels, HR_F64, N, weights};
    hr_arrays *scores = NULL;
    assert_ok(*state, evaluate(*state, NUMBERS, HR_F64, rows, &scores));
    assert_accuracy(scores, (right[0] + right[1] + right[2]) / (actual[0] + actual[1] + actual[2]));
    assert_score(scores, "support", actual, 3);
    assert_score(scores, "precision", precision, 3);
    assert_score(scores, "recall", recall, 3);
    assert_score(scores, "f1", f1, 3);
    hr_arrays_free(scores);
}

static void numeric_labels_match_by_value(void **state) {
    const double x[] = {0, 0, 1, 2, 2, 2};
    const char *const labels[] = {"-1.0", "-1", "+4", "1e1", "7", "7.0"};
    const labelled_rows rows = {x, labels, HR_STRING, 6, NULL};
    hr_arrays *scores = NULL;
    assert_ok(*state, evaluate(*state, NUMBERS, HR_F64, rows, &scores));
    assert_classes(scores, PACKED("-1\0"
                                  "4\0"
                                  "10\0"
                                  "7"));
    assert_score(scores, "support", (double[]){2, 1, 1, 2}, 4);
    assert_accuracy(scores, 4.0 / 6);
    hr_arrays_free(scores);
}

static void unseen_labels_are_mistakes_with_rows_of_their_own(void **state) {
    const double x[] = {0, 1, 2, 0};
    const int32_t labels[] = {100, 4, 20, -5};
    const labelled_rows rows = {x, labels, HR_I32, 4, (double[]){1, 1, 2, 0}};
    hr_arrays *scores = NULL;
    assert_ok(*state, evaluate(*state, NUMBERS, HR_F64, rows, &scores));
    /* In order of value, and without -5, whose only row is removed by its weight. */
    assert_classes(scores, PACKED("-1\0"
                                  "4\0"
                                  "10\0"
                                  "20\0"
                                  "100"));
    assert_accuracy(scores, 0.25);
    const double confusion[5][5] = {{0}, {0, 1}, {0}, {0, 0, 2}, {1}};
    assert_score(scores, "confusion", (const double *)confusion, 25);
    hr_arrays_free(scores);
}

static void numbers_match_the_words_that_spell_them(void **state) {
    const char *const classes[] = {"1", "2", "other"};
    const labelled_rows rows = {ON_EACH_CLASS, (int64_t[]){1, 2, 2}, HR_I64, 3, NULL};
    hr_arrays *scores = NULL;
    assert_ok(*state, evaluate(*state, classes, HR_STRING, rows, &scores));
    assert_score(scores, "support", (double[]){1, 2, 0}, 3);
    assert_accuracy(scores, 2.0 / 3);
    hr_arrays_free(scores);
}

static void labels_that_could_never_match_are_refused(void **state) {
    const char *const mixed[] = {"-1", "4", "ten"};
    const labelled_rows words = {ON_EACH_CLASS, mixed, HR_STRING, 3, NULL};
    const labelled_rows numbers = {ON_EACH_CLASS, NUMBERS, HR_F64, 3, NULL};
    hr_arrays *scores = NULL;
    assert_fails(*state, evaluate(*state, NUMBERS, HR_F64, words, &scores), HR_ERR_DATA, "row 2",
                 "'ten'", "classes are numbers");
    assert_fails(*state, evaluate(*state, WORDS, HR_STRING, numbers, &scores), HR_ERR_DATA,
                 "labels are numbers", "'ant'");
    assert_null(scores);
}

static void missing_and_nan_labels_are_refused(void **state) {
    const labelled_rows none = {ON_EACH_CLASS, NULL, HR_F64, 3, NULL};
    const labelled_rows holed = {ON_EACH_CLASS, (double[]){4, NAN, 4}, HR_F64, 3, NULL};
    hr_arrays *scores = NULL;
    assert_fails(*state, evaluate(*state, NUMBERS, HR_F64, none, &scores), HR_ERR_DATA, "label");
    assert_fails(*state, evaluate(*state, NUMBERS, HR_F64, holed, &scores), HR_ERR_DATA, "row 1");
    assert_null(scores);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(scores_match_a_case_worked_by_hand),
        TEST(weighted_scores_match_their_definitions),
        TEST(numeric_labels_match_by_value),
        TEST(unseen_labels_are_mistakes_with_rows_of_their_own),
        TEST(numbers_match_the_words_that_spell_them),
        TEST(labels_that_could_never_match_are_refused),
        TEST(missing_and_nan_labels_are_refused),
    };
    return RUN_DEVICE_TESTS(tests);
}
