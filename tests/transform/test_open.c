/* The file of a table's model, whose checksum is right but whose arrays are not. */
#include "io/reading.h"
#include "support/damage.h"
#include "support/fit.h"

enum { N_ROWS = 4 };

static void use(hr_context *ctx, const hr_model *model, const hr_data *table) {
    double out[N_ROWS];
    assert_int_equal(hr_model_n_outputs(model), 1);
    assert_int_equal(hr_data_n_cols(hr_model_schema(model)), hr_model_n_cols(model));
    const hr_status status = hr_model_predict(ctx, model, table, out);
    assert_true(status == HR_OK || status == HR_ERR_SHAPE || status == HR_ERR_DATA ||
                status == HR_ERR_NUMERIC);
}

static void a_change_to_any_byte_is_refused_or_harmless(void **state) {
    hr_context *ctx = *state;
    const char *path = scratch_file("town,sold,area,y\n"
                                    "a,2020-01-06,1,0.5\n"
                                    "b,2020-02-03,,1.5\n"
                                    ",2020-01-06,3,2.5\n"
                                    "a,2020-02-03,4,9.5\n");
    const hr_data *table = read_data(ctx, path, "format=csv target=y");
    const hr_model *coded = fit_options(ctx, table, learner_options(ctx, "linear", ""));
    const hr_model *tree =
        fit_options(ctx, table, learner_options(ctx, "forest", "n_estimators=1"));
    assert_true(try_damage(ctx, coded, table, use) > 0.25);
    assert_true(try_damage(ctx, tree, table, use) > 0.25);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_change_to_any_byte_is_refused_or_harmless)};
    return RUN_TESTS(tests);
}
