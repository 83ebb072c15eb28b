/* What takes a GPU to test: agreement with the CPU, and rows that are in the GPU's memory. */
#include "support/fit.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

static const char *const SETTINGS[] = {TIGHT, TIGHT " kernel=linear C=0.25",
                                       TIGHT " kernel=poly gamma=auto coef0=1",
                                       TIGHT " kernel=sigmoid gamma=0.01 coef0=-1"};

static void the_cpu_trains_and_predicts_alike(void **state) {
    hr_context *gpu = *state, *cpu = NULL;
    assert_int_equal(hr_context_new(&cpu), HR_OK);
    assert_ok(cpu, hr_context_set(keep_context(cpu), "device", "cpu"));
    const sample s = SAMPLE(.n_rows = 1800, .n_cols = 33, .n_classes = 3, .weighted = true);
    const hr_data *data = sample_dense(cpu, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(SETTINGS); i++) {
        const hr_model *on_gpu = fit(gpu, data, SETTINGS[i]);
        const hr_model *on_cpu = fit(cpu, data, SETTINGS[i]);
        assert_contains(hr_context_device(gpu), "cuda:");
        assert_string_equal(hr_context_device(cpu), "cpu");
        assert_near(total_objective(on_gpu), total_objective(on_cpu),
                    1e-5 * -total_objective(on_cpu));
        assert_same_decisions(cpu, on_gpu, on_cpu, data, TIGHT_AGREEMENT);
        /* One model on both: only the rounding of its thousand kernel values differs. */
        assert_all_near(decide(cpu, reload(cpu, on_gpu), data), decide(gpu, on_gpu, data),
                        3 * s.n_rows, 5e-4);
    }
}

static hr_data *float_columns_on_gpu(hr_context *ctx, const sample *s) {
    const int64_t n_values = s->n_rows * s->n_cols;
    float *columns = SCRATCH(float, n_values);
    for (int64_t i = 0; i < n_values; i++)
        columns[i] = (float)sample_row(s, i % s->n_rows)[i / s->n_rows];
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_cuda(ctx, gpu_copy(columns, n_values * sizeof(float)), HR_F32,
                                     s->n_rows, s->n_cols, 1, s->n_rows, 0, NULL, &data));
    return sample_label(ctx, s, data);
}

static void assert_as_from_the_host(hr_context *ctx, const sample *s, const hr_data *data) {
    const hr_data *host = sample_dense(ctx, s);
    const hr_model *want = fit(ctx, host, TIGHT);
    const hr_model *got = fit(ctx, data, TIGHT);
    assert_optimal(ctx, got, s, NULL);
    assert_same_decisions(ctx, got, want, host, TIGHT_AGREEMENT);
    assert_all_near(decide(ctx, want, data), decide(ctx, want, host), 3 * s->n_rows, 0);
}

static void rows_in_gpu_memory_train_as_from_the_host(void **state) {
    hr_context *ctx = *state;
    const sample s =
        SAMPLE(.n_rows = 300, .n_cols = 19, .n_classes = 3, .values = VALUES_FLOAT, .offset = 2);
    assert_as_from_the_host(ctx, &s, rows_on_gpu(ctx, &s));
    assert_as_from_the_host(ctx, &s, float_columns_on_gpu(ctx, &s));

    int64_t rows[140];
    for (int64_t i = 0; i < HR_COUNT_OF(rows); i++) rows[i] = 299 - 2 * i;
    hr_data *view = NULL;
    assert_ok(ctx, hr_data_view(ctx, rows_on_gpu(ctx, &s), rows, HR_COUNT_OF(rows), &view));
    const sample taken = sample_take(&s, rows, HR_COUNT_OF(rows));
    assert_as_from_the_host(ctx, &taken, keep_data(view));
}

static void results_may_stay_in_gpu_memory(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 19, .n_classes = 3);
    const hr_data *data = rows_on_gpu(ctx, &s);
    const hr_model *model = fit(ctx, data, "");
    const size_t size = 3 * s.n_rows * sizeof(double);
    double *got = scratch(1, size);
    double *out = gpu_copy(got, size);
    assert_ok(ctx, hr_model_decide(ctx, model, data, out));
    gpu_read(got, out, size);
    assert_all_near(got, decide(ctx, model, data), 3 * s.n_rows, 0);
}

static void a_nan_in_gpu_memory_is_named_by_row_and_column(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 20, .n_classes = 2);
    sample_row(&s, 137)[18] = NAN;
    assert_fails(*state, try_fit(*state, rows_on_gpu(*state, &s), ""), HR_ERR_DATA, "row 137",
                 "column 18");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_cpu_trains_and_predicts_alike),
        TEST(rows_in_gpu_memory_train_as_from_the_host),
        TEST(results_may_stay_in_gpu_memory),
        TEST(a_nan_in_gpu_memory_is_named_by_row_and_column),
    };
    return RUN_GPU_TESTS(tests);
}
