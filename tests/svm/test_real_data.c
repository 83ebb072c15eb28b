/* Public data sets give LIBSVM's answers. HEDGEROW_DATA names the folder that holds them. */
#include <stdlib.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static const hr_data *read_part(hr_context *ctx, const char *name, const char *part) {
    const char *folder = getenv("HEDGEROW_DATA");
    hr_data *data = NULL;
    assert_ok(ctx,
              hr_data_read(ctx, scratch_text("%s/%s.%s.svm.xz", folder, name, part), NULL, &data));
    return keep_data(data);
}

/* ThunderSVM's sample file, with the settings under which it loops for ever on a NaN. */
static void thundersvm_test(void **state) {
    const hr_data *data = read_part(*state, "thundersvm-test", "train");
    const hr_model *model = fit(*state, data, "C=100 gamma=0.5");
    assert_string_equal(model_values(model, "report/stop_reason"), "converged");
    assert_int_equal(model_array(model, "learner/support")->n_values, 23);
    assert_near(accuracy(*state, model, data), 0.98, 1e-12);
}

static void assert_answers(hr_context *ctx, const char *name, const char *settings,
                           double objective, double test_accuracy) {
    const hr_model *model = fit(ctx, read_part(ctx, name, "train"), settings);
    assert_string_equal(model_values(model, "report/stop_reason"), "converged");
    assert_near(total_objective(model), objective, 1e-4 * -objective);
    assert_near(accuracy(ctx, model, read_part(ctx, name, "test")), test_accuracy, 0.001);
}

static void a9a(void **state) {
    assert_answers(*state, "a9a", "C=1 gamma=0.05", -10725.85, 0.8509);
}

static void w8a(void **state) { assert_answers(*state, "w8a", "C=8 gamma=0.05", -7971.99, 0.9912); }

static void ijcnn1(void **state) {
    assert_answers(*state, "ijcnn1", "C=32 gamma=2", -33139.9, 0.9870);
}

static void letter(void **state) {
    assert_answers(*state, "letter", "C=16 gamma=4", -22903.3, 0.9796);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(thundersvm_test), TEST(a9a), TEST(w8a), TEST(ijcnn1), TEST(letter),
    };
    if (!getenv("HEDGEROW_DATA")) {
        print_skip("the SVM on real data sets: HEDGEROW_DATA is not set");
        exit_skipped();
    }
    return RUN_DEVICE_TESTS(tests);
}
