/* What a trained linear model answers, against its weights by their definition. */
#include "support/damage.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/linear_case.h"
#include "support/scratch.h"

/* Sums in double of at most some hundred terms, each of about 1. */
static const double ROUNDING = 1e-12;

static int64_t count_vectors(const hr_model *model) {
    return model_array(model, "learner/intercept")->n_values;
}

/* rows x vectors, from the derived weights. */
static double *scores_of(hr_context *ctx, const hr_model *model, const sample *s) {
    hr_arrays *derived = NULL;
    assert_ok(ctx, hr_model_derive(ctx, model, "coef", &derived));
    const double *coef = hr_arrays_find(keep_arrays(derived), "coef")->values;
    const double *intercepts = model_values(model, "learner/intercept");
    const int64_t n = count_vectors(model);
    double *scores = scratch(s->n_rows * n, sizeof *scores);
    for (int64_t i = 0; i < s->n_rows * n; i++) {
        scores[i] = intercepts[i % n];
        for (int64_t j = 0; j < s->n_cols; j++)
            scores[i] += coef[i % n * s->n_cols + j] * sample_row(s, i / n)[j];
    }
    return scores;
}

/* The earliest of the largest. */
static double best_of(const double *values, int64_t n) {
    int64_t best = 0;
    for (int64_t c = 1; c < n; c++)
        if (values[c] > values[best]) best = c;
    return (double)best;
}

static void decisions_are_the_scores_in_every_layout(void **state) {
    static const int64_t shapes[][2] = {{1, 2}, {5, 3}, {300, 2}, {37, 11}, {261, 19}};
    hr_context *ctx = *state;
    for (int64_t i = 0; i < HR_COUNT_OF(shapes); i++) {
        const sample s = SAMPLE(.n_rows = 131, .n_cols = shapes[i][0], .n_classes = shapes[i][1],
                                .values = VALUES_FLOAT, .zeros = 0.4);
        const hr_data *sets[] = {sample_floats(ctx, &s), sample_csr(ctx, &s),
                                 (testing_gpu() ? rows_on_gpu : sample_dense)(ctx, &s)};
        const hr_model *model = reload(ctx, fit_linear(ctx, sets[0], "max_iter=1"));
        const int64_t n = count_vectors(model);
        const double *scores = scores_of(ctx, model, &s);
        for (int64_t d = 0; d < 3; d++) {
            const double *classes = predict(ctx, model, sets[d]);
            assert_all_near(decide(ctx, model, sets[d]), scores, s.n_rows * n, ROUNDING);
            for (int64_t row = 0; row < s.n_rows; row++)
                assert_near(classes[row], n > 1 ? best_of(scores + row * n, n) : scores[row] > 0,
                            0);
        }
    }
}

static void values_and_outliers_follow_the_score(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 3, .n_classes = 2, .offset = 2);
    sample_make_targets(&s);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *line = fit_linear(ctx, data, "loss=squared-epsilon-insensitive");
    const hr_model *fence = fit_linear(ctx, data, "loss=one-class nu=0.2");
    const double *scores = decide(ctx, fence, data);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "256K")); /* Several batches of rows. */
    assert_all_near(predict(ctx, line, data), scores_of(ctx, line, &s), s.n_rows, ROUNDING);
    const double *signs = predict(ctx, fence, data);
    double n_outliers = 0;
    for (int64_t i = 0; i < s.n_rows; i++) {
        assert_near(signs[i], scores[i] > 0 ? 1 : -1, 0);
        n_outliers += signs[i] < 0;
    }
    assert_near(n_outliers / (double)s.n_rows, 0.2, 0.02); /* nu, but for rows near the plane. */
}

/* A row's votes, and those with the margins that break their ties. */
static void count_votes(const double *pairs, int64_t k, double *votes, double *graded) {
    for (int64_t a = 0; a < k; a++) {
        for (int64_t b = a + 1; b < k; b++, pairs++) {
            votes[*pairs > 0 ? a : b]++;
            graded[a] += *pairs;
            graded[b] -= *pairs;
        }
    }
    for (int64_t c = 0; c < k; c++) graded[c] = votes[c] + graded[c] / (3 * (fabs(graded[c]) + 1));
}

static void pairs_vote_and_ties_go_to_the_earliest_or_the_margins(void **state) {
    enum { K = 5, N_PAIRS = 10 };
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 400, .n_cols = 6, .n_classes = K);
    const sample few = {40, s.n_cols, s.x, s.y, NULL};
    const hr_data *data = sample_dense(ctx, &s);
    hr_model *model = fit_linear(ctx, sample_dense(ctx, &few), "multi_class=ovo");
    const double *pairs = scores_of(ctx, model, &s);
    assert_int_equal(hr_model_n_decisions(model), K);
    const double *by_class = decide(ctx, model, data), *by_votes = predict(ctx, model, data);
    assert_ok(ctx, hr_model_set_option(ctx, model, "break_ties", "true"));
    const double *by_margins = predict(ctx, model, data);
    int64_t n_changed = 0;
    for (int64_t i = 0; i < s.n_rows; i++) {
        double votes[K] = {0}, graded[K] = {0};
        count_votes(pairs + i * N_PAIRS, K, votes, graded);
        assert_all_near(by_class + i * K, graded, K, ROUNDING);
        assert_near(by_votes[i], best_of(votes, K), 0);
        assert_near(by_margins[i], best_of(graded, K), 0);
        n_changed += by_votes[i] != by_margins[i];
    }
    assert_true(n_changed > 0);
    assert_ok(ctx, hr_model_set_option(ctx, model, "decision_function_shape", "ovo"));
    assert_int_equal(hr_model_n_decisions(model), N_PAIRS);
    assert_all_near(decide(ctx, reload(ctx, model), data), pairs, s.n_rows * N_PAIRS, ROUNDING);
}

static void check_probabilities(hr_context *ctx, int64_t k, bool is_softmax) {
    const sample s = SAMPLE(.n_rows = 50, .n_cols = 3, .n_classes = k);
    const hr_model *model = fit_linear(ctx, sample_dense(ctx, &s),
                                       is_softmax ? "multi_class=multinomial" : "loss=logistic");
    const double *scores = scores_of(ctx, model, &s);
    sample_scale_row(&s, 0, 1e6);
    const double *got = predict_proba(ctx, model, sample_dense(ctx, &s));
    double *want = SCRATCH(double, k);
    for (int64_t i = 1; i < s.n_rows; i++) {
        double sum = 0;
        for (int64_t c = 0; c < k; c++) {
            const double z = k > 2 ? scores[i * k + c] : (2 * (double)c - 1) * scores[i];
            sum += want[c] = is_softmax && k > 2 ? exp(z) : 1 / (1 + exp(-z));
        }
        for (int64_t c = 0; c < k; c++) assert_near(got[i * k + c], want[c] / sum, ROUNDING);
    }
    double far_sum = 0;
    for (int64_t c = 0; c < k; c++) far_sum += got[c];
    assert_near(far_sum, 1, ROUNDING);
}

static void only_the_logistic_loss_gives_probabilities(void **state) {
    static const char *const without[] = {"loss=hinge", "loss=logistic multi_class=ovo"};
    hr_context *ctx = *state;
    for (int i = 0; i < 4; i++) check_probabilities(ctx, i < 2 ? 2 : 4, i % 2);
    const sample s = SAMPLE(.n_rows = 20, .n_cols = 3, .n_classes = 3);
    const hr_data *data = sample_dense(ctx, &s);
    double out[20 * 3];
    for (int64_t i = 0; i < HR_COUNT_OF(without); i++) {
        const hr_model *model = fit_linear(ctx, data, without[i]);
        assert_int_equal(hr_model_n_probabilities(model), 0);
        assert_fails(ctx, hr_model_predict_proba(ctx, model, data, out), HR_ERR_UNSUPPORTED,
                     "only the loss logistic");
    }
}

static void text_may_be_wider_or_narrower_than_the_model(void **state) {
    hr_context *ctx = *state;
    const hr_model *model =
        fit_linear(ctx, data_from_text(ctx, "0 1:1 3:2\n1 2:1\n2 1:-1 2:3 3:1\n"), "");
    const sample s = {2, 3, .x = (double[]){2, 0, 0, 0, -1, 0}};
    const double *want = scores_of(ctx, model, &s);
    assert_all_near(decide(ctx, model, data_from_text(ctx, "0 1:2\n0 2:-1\n")), want, 6, ROUNDING);
    assert_all_near(decide(ctx, model, data_from_text(ctx, "0 1:2 4:5\n0 2:-1 2000000000:7\n")),
                    want, 6, ROUNDING);
    const sample narrow = {3, 2, .x = s.x};
    double out[3];
    assert_fails(ctx, hr_model_predict(ctx, model, sample_dense(ctx, &narrow), out), HR_ERR_SHAPE,
                 "2 columns");
}

/* Damaged weights may overflow, but a class is never out of range. */
static void use_damaged(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const int64_t n_rows = hr_data_n_rows(data);
    double out[64];
    assert_in_range(n_rows * hr_model_n_decisions(model), 1, HR_COUNT_OF(out));
    hr_model_decide(ctx, model, data, out);
    hr_model_predict_proba(ctx, model, data, out);
    const hr_status status = hr_model_predict(ctx, model, data, out);
    assert_true(status == HR_OK || status == HR_ERR_NUMERIC || status == HR_ERR_SHAPE);
    for (int64_t i = 0; status == HR_OK && hr_model_n_classes(model) > 0 && i < n_rows; i++)
        assert_in_range(out[i], 0, hr_model_n_classes(model) - 1);
}

static void a_file_comes_back_whole_or_is_refused(void **state) {
    static const char *const forms[] = {"multi_class=ovo alphas=0.1,1", "multi_class=multinomial"};
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 12, .n_cols = 2, .n_classes = 4);
    const hr_data *data = sample_csr(ctx, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(forms); i++) {
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        const hr_model *model = fit_linear(ctx, data, forms[i]);
        assert_same_file(ctx, reload(ctx, model), model);
        assert_same_decisions(ctx, reload(ctx, model), model, data, 0);
        assert_true(try_damage(ctx, model, data, use_damaged) > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(decisions_are_the_scores_in_every_layout),
        TEST(values_and_outliers_follow_the_score),
        TEST(pairs_vote_and_ties_go_to_the_earliest_or_the_margins),
        TEST(only_the_logistic_loss_gives_probabilities),
        TEST(text_may_be_wider_or_narrower_than_the_model),
        TEST(a_file_comes_back_whole_or_is_refused),
    };
    return RUN_DEVICE_TESTS(tests);
}
