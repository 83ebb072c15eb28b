/* Decision values, scores and predicted classes follow from the model by their definitions. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

static const char *const KERNELS[] = {"kernel=rbf", "kernel=linear C=0.25",
                                      "kernel=poly degree=3 gamma=auto coef0=1",
                                      "kernel=sigmoid gamma=auto coef0=-0.5"};

static hr_model *fit_pairs(hr_context *ctx, const hr_data *data, const char *settings) {
    return fit(ctx, data, scratch_text("decision_function_shape=ovo %s", settings));
}

/* `data` holds the rows of `query`. */
static void assert_pair_values(hr_context *ctx, const hr_model *model, const sample *train,
                               const sample *query, const hr_data *data) {
    const oracle_svm svm = oracle_from_model(model, train);
    const int64_t n_pairs = svm.n_classes * (svm.n_classes - 1) / 2;
    const double sign = svm.n_classes == 2 ? -1.0 : 1.0;
    assert_int_equal(hr_model_n_decisions(model), n_pairs);
    const double *got = decide(ctx, model, data);
    for (int64_t i = 0; i < query->n_rows; i++) {
        const oracle_value *want = oracle_decide(&svm, sample_row(query, i));
        for (int64_t p = 0; p < n_pairs; p++)
            assert_near(got[i * n_pairs + p], sign * want[p].value, want[p].tol);
    }
}

static void decides(hr_context *ctx, sample train, sample query, const char *settings) {
    const hr_model *model = reload(ctx, fit_pairs(ctx, sample_dense(ctx, &train), settings));
    assert_pair_values(ctx, model, &train, &query, sample_dense(ctx, &query));
}

static void decides_with_every_kernel(hr_context *ctx, sample_spec spec, int64_t n_queries) {
    const sample train = sample_generate(spec);
    spec.n_rows = n_queries;
    spec.seed++;
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++)
        decides(ctx, train, sample_generate(spec), KERNELS[i]);
}

static void pair_values_of_two_classes(void **state) {
    decides_with_every_kernel(*state, (sample_spec){.n_rows = 300, .n_cols = 17, .n_classes = 2},
                              131);
}

static void pair_values_of_many_classes(void **state) {
    const int64_t counts[] = {3, 10, 19, 35};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++)
        decides_with_every_kernel(
            *state, (sample_spec){.n_rows = 280, .n_cols = 33, .n_classes = counts[i]}, 37);
    decides_with_every_kernel(
        *state, (sample_spec){.n_rows = 280, .n_cols = 33, .n_classes = 19, .zeros = 0.7}, 301);
}

static void pair_values_at_ragged_sizes(void **state) {
    const int64_t shapes[][3] = {{3, 1, 1}, {40, 300, 257}, {1400, 3, 129}, {60, 65, 1030}};
    for (int64_t i = 0; i < HR_COUNT_OF(shapes); i++)
        decides_with_every_kernel(
            *state, (sample_spec){.n_rows = shapes[i][0], .n_cols = shapes[i][1], .n_classes = 3},
            shapes[i][2]);
}

static void pair_values_far_from_the_origin(void **state) {
    decides(*state, SAMPLE(.n_rows = 200, .n_cols = 17, .n_classes = 3, .offset = 1e7),
            SAMPLE(.n_rows = 50, .n_cols = 17, .n_classes = 3, .offset = 1e7, .seed = 1),
            "gamma=0.2");
}

static void exact_and_inexact_rows_may_be_mixed(void **state) {
    const sample exact =
        SAMPLE(.n_rows = 60, .n_cols = 20, .n_classes = 2, .values = VALUES_BINARY);
    const sample inexact = SAMPLE(.n_rows = 60, .n_cols = 20, .n_classes = 2);
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++) {
        decides(*state, exact, exact, KERNELS[i]);
        decides(*state, exact, inexact, KERNELS[i]);
        decides(*state, inexact, exact, KERNELS[i]);
    }
}

/* A linear model's tolerance is in proportion to the row, so short rows must keep their digits. */
static void query_rows_of_very_different_lengths(void **state) {
    const sample train = SAMPLE(.n_rows = 100, .n_cols = 17, .n_classes = 3);
    const sample query = SAMPLE(.n_rows = 61, .n_cols = 17, .n_classes = 3, .seed = 1);
    for (int i = 0; i < query.n_rows; i++) sample_scale_row(&query, i, ldexp(1, i - 30));
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++) decides(*state, train, query, KERNELS[i]);
}

static void sparse_and_dense_may_be_mixed(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 90, .n_cols = 300, .n_classes = 3, .zeros = 0.98);
    const sample query = SAMPLE(.n_rows = 40, .n_cols = 300, .n_classes = 3, .zeros = 0.97);
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++) {
        const hr_model *sparse = fit_pairs(ctx, sample_csr(ctx, &s), KERNELS[i]);
        const hr_model *dense = fit_pairs(ctx, sample_dense(ctx, &s), KERNELS[i]);
        assert_pair_values(ctx, sparse, &s, &query, sample_csr(ctx, &query));
        assert_pair_values(ctx, sparse, &s, &query, sample_dense(ctx, &query));
        assert_pair_values(ctx, dense, &s, &query, sample_csr(ctx, &query));
    }
}

enum { N_CLASSES = 5, N_PAIRS = 10 };

static int best_class(const double *scores) {
    int best = 0;
    for (int c = 1; c < N_CLASSES; c++)
        if (scores[c] > scores[best]) best = c;
    return best;
}

/* scikit-learn's rule: a class scores its votes, and under a third more for its margins. */
static void tally(const double *pairs, double *votes, double *scores) {
    double margins[N_CLASSES] = {0};
    for (int i = 0; i < N_CLASSES; i++) {
        for (int j = i + 1; j < N_CLASSES; j++, pairs++) {
            votes[*pairs > 0 ? i : j]++;
            margins[i] += *pairs;
            margins[j] -= *pairs;
        }
    }
    for (int c = 0; c < N_CLASSES; c++)
        scores[c] = votes[c] + margins[c] / (3 * (fabs(margins[c]) + 1));
}

static void classes_and_scores_follow_from_the_pair_values(void **state) {
    hr_context *ctx = *state;
    const sample train = SAMPLE(.n_rows = 200, .n_cols = 30, .n_classes = N_CLASSES);
    const sample query = SAMPLE(.n_rows = 500, .n_cols = 30, .n_classes = N_CLASSES, .seed = 1);
    const hr_data *data = sample_dense(ctx, &query);
    hr_model *model = fit_pairs(ctx, sample_dense(ctx, &train), "kernel=linear");

    const double *pairs = decide(ctx, model, data);
    assert_ok(ctx, hr_model_set_option(ctx, model, "decision_function_shape", "ovr"));
    const double *scores = decide(ctx, model, data);
    const double *by_votes = predict(ctx, model, data);
    assert_ok(ctx, hr_model_set_option(ctx, model, "break_ties", "true"));
    const double *by_scores = predict(ctx, model, data);

    int n_broken_ties = 0;
    for (int64_t i = 0; i < query.n_rows; i++) {
        double votes[N_CLASSES] = {0}, want[N_CLASSES];
        tally(pairs + i * N_PAIRS, votes, want);
        assert_all_near(scores + i * N_CLASSES, want, N_CLASSES, 1e-12);
        assert_near(by_votes[i], best_class(votes), 0);
        assert_near(by_scores[i], best_class(want), 0);
        n_broken_ties += by_votes[i] != by_scores[i];
    }
    assert_true(n_broken_ties > 0);
}

static void a_row_does_not_depend_on_the_rest_of_the_query(void **state) {
    hr_context *ctx = *state;
    const sample train =
        SAMPLE(.n_rows = 400, .n_cols = 33, .n_classes = 3, .values = VALUES_BINARY);
    const sample query = SAMPLE(.n_rows = 700, .n_cols = 33, .n_classes = 3, .seed = 1);
    sample_scale_row(&query, 5, 1e6);
    for (int64_t c = 0; c < query.n_cols; c++) sample_row(&query, 300)[c] = (double)(c % 2);

    const int64_t rows[] = {300, 699, 0, 128, 5, 300};
    for (int64_t k = 0; k < HR_COUNT_OF(KERNELS); k++) {
        const hr_model *model = fit_pairs(ctx, sample_dense(ctx, &train), KERNELS[k]);
        const double *all = decide(ctx, model, sample_dense(ctx, &query));
        for (int64_t n = 1; n <= HR_COUNT_OF(rows); n++) {
            const sample few = sample_take(&query, rows, n);
            const double *got = decide(ctx, model, sample_dense(ctx, &few));
            for (int64_t i = 0; i < n; i++) assert_all_near(got + 3 * i, all + 3 * rows[i], 3, 0);
        }
    }
}

static void a_reloaded_model_decides_exactly_as_before(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 9, .n_classes = 4, .offset = 0.5);
    const hr_data *data = sample_dense(*state, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++) {
        const hr_model *model = fit(*state, data, KERNELS[i]);
        assert_same_decisions(*state, model, reload(*state, model), data, 0);
    }
}

static void only_a_linear_model_has_weights_and_they_give_its_decisions(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 2, .n_classes = 3);
    const hr_data *data = sample_dense(ctx, &s);
    hr_arrays *derived = NULL;
    assert_fails(ctx, hr_model_derive(ctx, fit(ctx, data, ""), "coef", &derived),
                 HR_ERR_UNSUPPORTED, "linear");

    const hr_model *model = fit_pairs(ctx, data, "kernel=linear");
    assert_ok(ctx, hr_model_derive(ctx, model, "coef", &derived));
    const double *w = hr_arrays_find(keep_arrays(derived), "coef")->values;
    const oracle_svm svm = oracle_from_model(model, &s);
    for (int64_t i = 0; i < s.n_rows; i++) {
        const double *x = sample_row(&s, i);
        const oracle_value *want = oracle_decide(&svm, x);
        for (int64_t p = 0; p < 3; p++)
            assert_near(w[2 * p] * x[0] + w[2 * p + 1] * x[1] + svm.intercept[p], want[p].value,
                        1e-12);
    }
}

static void text_may_be_wider_or_narrower_than_the_model(void **state) {
    hr_context *ctx = *state;
    const hr_data *train = data_from_text(ctx, "-1 1:-1\n1 1:1\n");
    const hr_data *wider = data_from_text(ctx, "1 1:1 2:1\n1 1:1\n");
    const hr_model *rbf = fit(ctx, train, "gamma=0.5 C=10");
    assert_all_near(decide(ctx, rbf, wider), (double[]){exp(-0.5), 1}, 2, 1e-5);
    assert_near(*decide(ctx, rbf, data_from_text(ctx, "1\n")), 0, 1e-5);
    assert_all_near(decide(ctx, fit(ctx, train, "kernel=linear C=10"), wider), (double[]){1, 1}, 2,
                    1e-5);
}

static void an_array_of_another_width_is_refused_with_both_widths(void **state) {
    hr_context *ctx = *state;
    const sample train = SAMPLE(.n_rows = 20, .n_cols = 17, .n_classes = 2);
    const sample query = SAMPLE(.n_rows = 1, .n_cols = 23, .n_classes = 2);
    const hr_model *model = fit(ctx, sample_dense(ctx, &train), "");
    double out = 0;
    assert_fails(ctx, hr_model_predict(ctx, model, sample_dense(ctx, &query), &out), HR_ERR_SHAPE,
                 "17", "23");
    assert_fails(ctx, hr_model_decide(ctx, model, sample_csr(ctx, &query), &out), HR_ERR_SHAPE,
                 "17", "23");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(pair_values_of_two_classes),
        TEST(pair_values_of_many_classes),
        TEST(pair_values_at_ragged_sizes),
        TEST(pair_values_far_from_the_origin),
        TEST(exact_and_inexact_rows_may_be_mixed),
        TEST(query_rows_of_very_different_lengths),
        TEST(sparse_and_dense_may_be_mixed),
        TEST(classes_and_scores_follow_from_the_pair_values),
        TEST(a_row_does_not_depend_on_the_rest_of_the_query),
        TEST(a_reloaded_model_decides_exactly_as_before),
        TEST(only_a_linear_model_has_weights_and_they_give_its_decisions),
        TEST(text_may_be_wider_or_narrower_than_the_model),
        TEST(an_array_of_another_width_is_refused_with_both_widths),
    };
    return RUN_DEVICE_TESTS(tests);
}
