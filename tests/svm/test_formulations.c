/* The formulations at their edges: lone classes, odd weights, and limits on nu. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_case.h"

static void one_label_suits_all_but_classifiers(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "7 1:1\n7 1:2\n");
    assert_fails(ctx, try_fit(ctx, data, "type=c-svc"), HR_ERR_DATA, "2 classes", "7");
    assert_fails(ctx, try_fit(ctx, data, "type=nu-svc"), HR_ERR_DATA, "2 classes", "7");

    const char *const regressions[] = {"type=epsilon-svr", "type=nu-svr"};
    for (int64_t i = 0; i < HR_COUNT_OF(regressions); i++) {
        const hr_model *model = reload(ctx, fit(ctx, data, regressions[i]));
        assert_int_equal(hr_model_n_classes(model), 0);
        assert_all_near(predict(ctx, model, data), (double[]){7, 7}, 2, 1e-3);
    }
    const hr_model *detector = reload(ctx, fit(ctx, data, "type=one-class gamma=0.5"));
    assert_all_near(predict(ctx, detector, data_from_text(ctx, "0 1:1.5\n0 1:9\n")),
                    (double[]){1, -1}, 2, 0);
}

static void a_class_of_one_row_has_probabilities_and_a_warning(void **state) {
    hr_context *ctx = *state;
    const sample s = {6, 1, (double[]){0, 1, 2, 3, 4, 5}, (double[]){0, 0, 0, 0, 0, 1}, NULL};
    const hr_data *data = sample_dense(ctx, &s);
    for (int seed = 0; seed < 8; seed++) {
        const warning_log *log = log_warnings(ctx);
        const hr_model *model = fit(ctx, data, scratch_text("probability=true seed=%d", seed));
        assert_contains(log->last[HR_WARN_DATA], "class");
        assert_contains(log->last[HR_WARN_DATA], "1");
        const double *values = decide(ctx, model, data), *p = predict_proba(ctx, model, data);
        for (int64_t i = 0; i < s.n_rows; i++) {
            assert_near(p[2 * i] + p[2 * i + 1], 1, 1e-12);
            for (int64_t j = 0; j < s.n_rows; j++)
                if (values[j] > values[i]) assert_true(p[2 * j + 1] >= p[2 * i + 1]);
        }
    }
}

static void a_weight_of_zero_removes_its_row(void **state) {
    hr_context *ctx = *state;
    const sample s = {4, 1, (double[]){0, 1, 2, 3}, (double[]){0, 0, 1, 1}, (double[]){0, 1, 1, 1}};
    const sample rest = {3, 1, s.x + 1, s.y + 1, NULL};
    const hr_data *data = sample_dense(ctx, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(SVM_TYPES); i++) {
        const char *settings = scratch_text(TIGHT " gamma=0.5 type=%s", SVM_TYPES[i]);
        print_message("%s\n", settings);
        const hr_model *model = fit(ctx, data, settings);
        assert_optimal(ctx, model, &s, NULL);
        assert_same_decisions(ctx, model, fit(ctx, sample_dense(ctx, &rest), settings), data,
                              TIGHT_AGREEMENT);
    }
}

static void a_class_of_no_weight_keeps_its_probability_column(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 5, .n_classes = 3, .weighted = true);
    for (int64_t i = 0; i < s.n_rows; i++)
        if (s.y[i] == 1) s.weights[i] = 0;
    const hr_data *data = sample_dense(ctx, &s);
    for (int64_t type = 0; type < 2; type++) {
        const char *settings = scratch_text("probability=true type=%s", SVM_TYPES[type]);
        const hr_model *model = reload(ctx, fit(ctx, data, settings));
        assert_int_equal(hr_model_n_probabilities(model), 3);
        const double *p = predict_proba(ctx, model, data);
        for (int64_t i = 0; i < s.n_rows; i++, p += 3) {
            assert_near(p[0] + p[1] + p[2], 1, 1e-12);
            assert_near(p[1], 0, 0.05);
        }
    }
}

static void fractional_weights(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 7, .n_classes = 3, .weighted = true);
    for (int64_t i = 0; i < HR_COUNT_OF(SVM_TYPES); i++) {
        const char *settings = scratch_text("C=2 type=%s", SVM_TYPES[i]);
        print_message("%s\n", settings);
        assert_optimal(*state, fit(*state, sample_dense(*state, &s), settings), &s, NULL);
    }
}

static void an_infeasible_nu_is_refused_with_its_limit(void **state) {
    hr_context *ctx = *state;
    sample s = {4, 1, (double[]){0, 1, 2, 5}, (double[]){1, 1, 1, -1}, NULL};
    assert_fails(ctx, try_fit(ctx, sample_dense(ctx, &s), "type=nu-svc nu=0.6"), HR_ERR_OPTION,
                 "nu", "0.5");
    assert_ok(ctx, try_fit(ctx, sample_dense(ctx, &s), "type=nu-svc nu=0.49"));

    s.weights = (double[]){1, 1, 1, 2};
    assert_ok(ctx, try_fit(ctx, sample_dense(ctx, &s), "type=nu-svc nu=0.6"));
    assert_fails(ctx, try_fit(ctx, sample_dense(ctx, &s), "type=nu-svc nu=0.9"), HR_ERR_OPTION,
                 "nu", "0.8");
}

static void options_out_of_range_are_named(void **state) {
    hr_context *ctx = *state;
    const char *const bad[][2] = {{"nu", "0"},       {"nu", "1.5"},          {"epsilon", "-1"},
                                  {"type", "c-svr"}, {"precision", "float"}, {"layout", "coo"}};
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++)
        assert_fails(ctx, hr_options_set(ctx, svm_options(ctx, ""), bad[i][0], bad[i][1]),
                     HR_ERR_OPTION, bad[i][0], bad[i][1]);
}

/* Every variable is at its bound, so the gap is minus infinity and only one side bounds rho. */
static void a_nu_of_one_gives_a_finite_model(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 3, .n_classes = 1);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] = (double)(i % 2);
    const hr_data *data = sample_dense(ctx, &s);
    const char *const types[] = {"nu-svc", "one-class", "nu-svr"};
    for (int64_t t = 0; t < HR_COUNT_OF(types); t++) {
        const hr_model *model = reload(ctx, fit(ctx, data, scratch_text("nu=1 type=%s", types[t])));
        const double *values = decide(ctx, model, data);
        for (int64_t i = 0; i < s.n_rows; i++) assert_true(isfinite(values[i]));
    }
}

static void a_tube_of_no_width_and_one_that_holds_every_row(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 3, .n_classes = 2);
    sample_make_targets(&s);
    const hr_data *data = sample_dense(ctx, &s);
    assert_optimal(ctx, fit(ctx, data, "type=epsilon-svr epsilon=0"), &s, NULL);

    const hr_model *flat = reload(ctx, fit(ctx, data, "type=epsilon-svr epsilon=50"));
    assert_int_equal(model_array(flat, "learner/support")->n_values, 0);
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < s.n_rows; i++) {
        low = fmin(low, s.y[i]);
        high = fmax(high, s.y[i]);
    }
    assert_near(predict(ctx, flat, data)[0], (low + high) / 2, 1e-12);
}

static void chi_square_refuses_a_negative_value_by_row_and_column(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 20, .n_classes = 3);
    sample_fold_signs(&s);
    const char *const kernels[] = {"kernel=chi2", "kernel=normalized-chi2 layout=csr",
                                   "kernel=exp-chi2 precision=double"};
    double *out = SCRATCH(double, s.n_rows);
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(kernels); i++) {
        hr_data *(*const store)(hr_context *, const sample *) = i % 2 ? sample_csr : sample_dense;
        sample_row(&s, 137)[18] = 0;
        const hr_model *model = fit(ctx, store(ctx, &s), kernels[i / 2]);
        sample_row(&s, 137)[18] = -0.25;
        const hr_data *data = store(ctx, &s);
        assert_fails(ctx, try_fit(ctx, data, kernels[i / 2]), HR_ERR_DATA, "row 137", "column 18");
        assert_fails(ctx, hr_model_predict(ctx, model, data, out), HR_ERR_DATA, "row 137",
                     "column 18");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_label_suits_all_but_classifiers),
        TEST(a_class_of_one_row_has_probabilities_and_a_warning),
        TEST(a_weight_of_zero_removes_its_row),
        TEST(a_class_of_no_weight_keeps_its_probability_column),
        TEST(fractional_weights),
        TEST(an_infeasible_nu_is_refused_with_its_limit),
        TEST(options_out_of_range_are_named),
        TEST(a_nu_of_one_gives_a_finite_model),
        TEST(a_tube_of_no_width_and_one_that_holds_every_row),
        TEST(chi_square_refuses_a_negative_value_by_row_and_column),
    };
    return RUN_DEVICE_TESTS(tests);
}
