/* A forest's file whose checksum is right, but whose arrays are not. */
#include <string.h>
#include <zlib.h>

#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_ROWS = 14, MOST_ANSWERS = 6 * N_ROWS };

/* With a categorical column, missing values, and leaves of one class and of several. */
static hr_data *rows(hr_context *ctx, int64_t n_outputs) {
    const sample s = SAMPLE(.n_rows = N_ROWS, .n_cols = 2, .n_classes = 3);
    double *y = SCRATCH(double, N_ROWS *n_outputs);
    for (int64_t i = 0; i < N_ROWS * n_outputs; i++) y[i] = (double)(i * i / 5 % 3);
    for (int64_t row = 0; row < N_ROWS; row++)
        sample_row(&s, row)[1] = row % 5 < 4 ? (double)(row % 5) : NAN;
    hr_data *data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_target(ctx, data, y, HR_F64, N_ROWS, n_outputs));
    assert_ok(ctx, hr_data_set_categories(ctx, data, 1, (const char *[]){"a", "b", "c", "d"}, 4));
    return data;
}

/* Returns whether the file was refused. */
static bool load_and_use(hr_context *ctx, unsigned char *file, int64_t size, const hr_data *data) {
    const uint32_t crc = (uint32_t)crc32_z(0, file, size - 4);
    memcpy(file + size - 4, &crc, 4);
    hr_model *model = NULL;
    const hr_status loaded = hr_model_load_buffer(ctx, file, size, &model);
    assert_int_equal(loaded, model ? HR_OK : HR_ERR_MODEL);
    if (!model) return true;

    double out[MOST_ANSWERS];
    assert_in_range(N_ROWS * answer_width(model), 1, MOST_ANSWERS);
    const bool classes = hr_model_task(model) == HR_TASK_CLASSIFY;
    const hr_status status =
        (classes ? hr_model_predict_proba : hr_model_predict)(ctx, model, data, out);
    assert_true(status == HR_OK || status == HR_ERR_SHAPE);
    for (int64_t i = 0; status == HR_OK && i < N_ROWS * answer_width(model); i++)
        assert_true(classes ? out[i] >= 0 && out[i] <= 1 : !isnan(out[i]));
    hr_arrays *derived = NULL;
    if (status == HR_OK)
        assert_ok(ctx, hr_model_derive(ctx, model, "feature_importances", &derived));
    hr_arrays_free(derived);
    hr_model_free(model);
    return false;
}

static void a_change_to_any_byte_is_refused_or_harmless(void **state) {
    hr_context *ctx = *state;
    static const unsigned char flips[] = {0x01, 0x06, 0x80, 0xFF};
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
    for (int kind = 0; kind < 3; kind++) {
        const hr_data *data = rows(ctx, kind ? 2 : 1);
        const hr_model *model =
            fit_forest(ctx, data, "n_estimators=3 max_depth=3 max_features=1 task=%s",
                       kind < 2 ? "classify" : "regress");
        assert_true(model_array(model, "learner/sets")->n_values > 0);
        assert_true(model_array(model, "learner/values")->n_values > 0);
        int64_t size = 0, header = 0, n_refused = 0;
        assert_ok(ctx, hr_model_save_buffer(ctx, model, NULL, &size));
        unsigned char *file = scratch(size, 1);
        assert_ok(ctx, hr_model_save_buffer(ctx, model, file, &size));
        memcpy(&header, file, sizeof header);
        for (int64_t at = 8 + header; at < size - 4; at++) {
            for (int64_t f = 0; f < HR_COUNT_OF(flips); f++) {
                file[at] ^= flips[f];
                n_refused += load_and_use(ctx, file, size, data);
                file[at] ^= flips[f];
            }
        }
        assert_true(n_refused > size - header);
        assert_false(load_and_use(ctx, file, size, data));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_change_to_any_byte_is_refused_or_harmless)};
    return RUN_TESTS(tests);
}
