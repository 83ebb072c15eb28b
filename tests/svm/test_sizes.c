/* Very many columns, classes or rows take memory in line with what is there, or fail early. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_case.h"

/* Renumbering columns changes no kernel value. Rows x columns is past 2^31, as is one index. */
static void columns_that_are_not_used_cost_nothing(void **state) {
    hr_context *ctx = *state;
    const hr_data *narrow = data_from_text(ctx, "1 1:1\n-1 2:1\n1 1:2 3:1\n");
    const hr_data *wide = data_from_text(ctx, "1 1:1\n-1 2000000000:1\n1 1:2 2147483647:1\n");
    const char *const layouts[] = {"auto", "dense", "csr", "ellpack-r", "ertilp", "sertilp"};
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    for (int64_t i = 0; i < HR_COUNT_OF(layouts); i++) {
        const char *settings =
            scratch_text("gamma=0.5 layout=%s kernel=%s", layouts[i], SVM_KERNELS[i]);
        const hr_model *model = reload(ctx, fit(ctx, wide, settings));
        assert_all_near(decide(ctx, model, wide), decide(ctx, fit(ctx, narrow, settings), narrow),
                        3, 0);
    }
}

static void indices_past_32_bits_stay_distinct(void **state) {
    hr_context *ctx = *state;
    const int64_t n_cols = INT64_C(1) << 40;
    const int64_t indices[] = {5, (INT64_C(1) << 32) + 5}, starts[] = {0, 1, 2};
    const sample s = {2, n_cols, (double[]){1, 1}, (double[]){0, 1}, NULL};
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_csr(ctx, s.x, HR_F64, indices, starts, HR_I64, 2, n_cols, &data));
    sample_label(ctx, &s, data);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    const hr_model *model = reload(ctx, fit(ctx, data, "kernel=linear C=10"));
    assert_all_near(decide(ctx, model, data), (double[]){-1, 1}, 2, 1e-6);

    hr_arrays *weights = NULL; /* These cannot but be dense. */
    assert_fails(ctx, hr_model_derive(ctx, model, "coef", &weights), HR_ERR_MEMORY,
                 "8796093022208");
}

/* Class c has the rows at c and c + 1/4, on a line. */
static sample classes_in_a_row(int64_t n_classes) {
    const int64_t n = 2 * n_classes;
    const sample s = {n, 1, SCRATCH(double, n), SCRATCH(double, n), NULL};
    for (int64_t i = 0; i < n; i++) {
        s.y[i] = (double)(i % n_classes);
        s.x[i] = s.y[i] + (i < n_classes ? 0.0 : 0.25);
    }
    return s;
}

/* More pairs than one batch takes. Each pair's border is midway between its nearest rows. */
static void hundreds_of_classes_train_in_batches(void **state) {
    enum { K = 700 };
    hr_context *ctx = *state;
    const sample s = classes_in_a_row(K);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    const hr_model *model = fit(ctx, sample_dense(ctx, &s),
                                "kernel=linear C=100 tol=1e-8 precision=double "
                                "decision_function_shape=ovo");
    const sample origin = {1, 1, (double[]){0}, NULL, NULL};
    const double *values = decide(ctx, model, sample_dense(ctx, &origin));
    for (int i = 0; i < K; i++) {
        for (int j = i + 1; j < K; j++) {
            const double want = (j + (i + 0.25)) / (j - (i + 0.25));
            assert_near(*values++, want, 1e-6 * want);
        }
    }
}

/* Its 300,000 variables alone would take more than the cap. */
static void a_cap_that_cuts_a_fit_into_batches_leaves_no_trace(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 1750, .n_cols = 4, .n_classes = 30);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *free_model = fit(ctx, data, "probability=true");
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "8M"));
    assert_same_file(ctx, fit(ctx, data, "probability=true"), free_model);
}

static void too_many_classes_are_refused_with_the_bytes_needed(void **state) {
    hr_context *ctx = *state;
    const sample s = classes_in_a_row(8000); /* Their pairs take 8 bytes each at first. */
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    assert_fails(ctx, try_fit(ctx, sample_dense(ctx, &s), ""), HR_ERR_MEMORY, "host", "255968000");
}

/* The kernel values of the query alone would take 30 times the cap. */
static void many_rows_are_predicted_alike_under_a_cap(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 6, .n_classes = 2, .zeros = 0.5);
    const sample query = SAMPLE(.n_rows = 100000, .n_cols = 6, .n_classes = 2, .zeros = 0.5);
    for (int sparse = 0; sparse < 2; sparse++) {
        const hr_data *data = (sparse ? sample_csr : sample_dense)(ctx, &query);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        const hr_model *model =
            fit(ctx, sample_dense(ctx, &s), sparse ? "C=0.01 layout=sertilp" : "C=0.01");
        assert_true(model_array(model, "learner/support")->n_values > 1300);
        const double *want = decide(ctx, model, data);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
        assert_all_near(decide(ctx, reload(ctx, model), data), want, query.n_rows, 0);
    }
}

static void the_model_counts_against_the_cap_of_a_prediction(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 5000, .n_classes = 2);
    const hr_model *model = fit(ctx, sample_dense(ctx, &s), "C=0.01");
    const hr_data *query = sample_dense(ctx, &(sample){1, s.n_cols, s.x, NULL, NULL});
    double label = predict(ctx, model, query)[0];
    const int64_t bytes = model_array(model, "learner/vectors")->n_values * (int64_t)sizeof *s.x;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%" PRId64, bytes)));
    assert_fails(ctx, hr_model_predict(ctx, model, query, &label), HR_ERR_MEMORY, "max_memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(columns_that_are_not_used_cost_nothing),
        TEST(indices_past_32_bits_stay_distinct),
        TEST(hundreds_of_classes_train_in_batches),
        TEST(a_cap_that_cuts_a_fit_into_batches_leaves_no_trace),
        TEST(too_many_classes_are_refused_with_the_bytes_needed),
        TEST(many_rows_are_predicted_alike_under_a_cap),
        TEST(the_model_counts_against_the_cap_of_a_prediction),
    };
    return RUN_DEVICE_TESTS(tests);
}
