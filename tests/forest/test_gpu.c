/* Forests from rows that are in a GPU's memory. */
#include "support/forest_fit.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/scratch.h"

static void the_model_is_that_of_rows_on_the_host(void **state) {
    hr_context *ctx = *state;
    static const char *const settings[] = {"oob_score=true", "task=regress max_leaf_nodes=30",
                                           "criterion=absolute_error ccp_alpha=0.001"};
    const sample s = SAMPLE(.n_rows = 900, .n_cols = 7, .n_classes = 3, .weighted = true);
    const hr_data *on_gpu = rows_on_gpu(ctx, &s), *on_host = sample_dense(ctx, &s);
    assert_ok(ctx, hr_context_set(ctx, "device", "all"));
    for (int64_t i = 0; i < HR_COUNT_OF(settings); i++) {
        const hr_model *model = fit_forest(ctx, on_gpu, "n_estimators=6 %s", settings[i]);
        assert_string_equal(hr_context_device(ctx), i < 2 ? "cuda:0" : "cpu");
        assert_same_file(ctx, model, fit_forest(ctx, on_host, "n_estimators=6 %s", settings[i]));

        double *got = SCRATCH(double, s.n_rows);
        double *out = gpu_copy(got, s.n_rows * sizeof *got);
        assert_ok(ctx, hr_model_predict(ctx, model, on_gpu, out));
        gpu_read(got, out, s.n_rows * sizeof *got);
        assert_all_near(got, predict(ctx, model, on_host), s.n_rows, 0);
    }
}

static void an_infinite_value_is_refused_with_its_place(void **state) {
    const sample s = SAMPLE(.n_rows = 900, .n_cols = 3, .n_classes = 2);
    sample_row(&s, 801)[2] = 1e39;
    assert_fails(*state, try_forest(*state, rows_on_gpu(*state, &s), "n_estimators=2"), HR_ERR_DATA,
                 "row 801, column 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_model_is_that_of_rows_on_the_host),
        TEST(an_infinite_value_is_refused_with_its_place),
    };
    return RUN_GPU_TESTS(tests);
}
