/* Other libraries' model files, written out by hand. test_exchange_peers.py has the real ones. */
#include "io/files.h"
#include "support/damage.h"
#include "support/fit.h"
#include "support/gpu_array.h"
#include "support/sample.h"

/* With the row (x, y), the pairs 9:2, 9:5 and 2:5 have the values x - y, x + y and y - 1. */
static const char voters[] = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\n"
                             "rho 0 0 1\nlabel 9 2 5\nprobA -1 -2 -3\nprobB 0.5 0 -1\n"
                             "nr_sv 1 1 1\nSV\n1 1 1:1 \n-1 0 2:1 \n-1 -1 2:-1 \n";

static const char bump[] = "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\n"
                           "total_sv 1\nrho -3\nSV\n2 1:1 2:2 \n";

static const char lookup[] = "svm_type one_class\nkernel_type precomputed\nnr_class 2\n"
                             "total_sv 2\nrho 1\nSV\n2 0:3 \n0.5 0:1 \n";

static const char planes[] = "solver_type L2R_LR\nnr_class 3\nlabel 9 2 5\nnr_feature 2\nbias 2\n"
                             "w\n1 0 -1 \n0 1 -1 \n0 0 0.5 \n";

static const char *const models[] = {voters, bump, lookup, planes};

/* Loads from a copy of the exact size, so that a sanitizer sees any byte read past it. */
static hr_status load(hr_context *ctx, blob file, hr_model **model) {
    char *copy = memcpy(scratch(hr_max(file.size, 1), 1), file.bytes, file.size);
    const hr_status status = hr_model_load_buffer(ctx, copy, file.size, model);
    assert_true((*model != NULL) == (status == HR_OK));
    return status;
}

static hr_model *model_of(hr_context *ctx, const char *text) {
    hr_model *model = NULL;
    assert_ok(ctx, load(ctx, text_blob(text), &model));
    return keep_model(model);
}

static const char *edited(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    assert_non_null(at);
    return scratch_text("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const char *exported(hr_context *ctx, const hr_model *model, const char *format) {
    const char *path = named_file("model", BLOB(""));
    assert_ok(ctx, hr_model_export(ctx, model, format, path));
    return read_blob(path).bytes;
}

static void assert_labels(hr_context *ctx, const char *model_text, const char *rows,
                          const char *want) {
    const hr_model *model = reload(ctx, model_of(ctx, model_text));
    const hr_data *data = data_from_text(ctx, rows);
    const double *classes = predict(ctx, model, data);
    const char *got = "";
    for (int64_t row = 0; row < hr_data_n_rows(data); row++)
        got = scratch_text("%s%s", got, hr_model_class_name(model, (int64_t)classes[row]));
    assert_string_equal(got, want);
}

static void ties_go_by_the_files_order(void **state) {
    hr_context *ctx = *state;
    /* A value of 0 is a vote for the later of a pair, and equal votes go to the earliest. */
    assert_labels(ctx, voters, "0 1:2 2:2\n0 1:1 2:-1\n0 1:0\n0 1:1 2:1\n", "2559");
    const char *two = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\n"
                      "label 7 3\nnr_sv 1 0\nSV\n1 1:1\n";
    const char *signs = "0 1:1\n0 1:0\n0 1:-1\n";
    assert_labels(ctx, two, signs, "733");
    assert_labels(ctx, edited(two, "7 3", "3 7"), signs, "377");

    assert_labels(ctx, planes, "0 1:1 2:1\n0 2:0.5\n0 1:0\n", "925");
    two = "solver_type L2R_LR\nnr_class 2\nlabel 7 3\nnr_feature 1\nbias -1\nw\n1\n";
    assert_labels(ctx, two, signs, "733");
    assert_labels(ctx, edited(two, "7 3", "3 7"), signs, "377");
}

static void decisions_follow_the_ascending_classes(void **state) {
    hr_context *ctx = *state;
    const hr_data *row = data_from_text(ctx, "0 1:8 2:3\n");
    hr_model *model = model_of(ctx, voters);
    assert_ok(ctx, hr_model_set_option(ctx, model, "decision_function_shape", "ovo"));
    assert_all_near(decide(ctx, model, row), (double[]){3 - 1, -(8 - 3), -(8 + 3)}, 3, 0);
    assert_all_near(decide(ctx, model_of(ctx, planes), row), (double[]){3, -10, 8}, 3, 0);
}

static void data_may_be_wider_than_the_vectors(void **state) {
    hr_context *ctx = *state;
    const sample rows = {
        .n_rows = 2, .n_cols = 4, .x = (double[]){1, 2, 0, 0, 1, 0, 1, 1}, .y = (double[]){0, 0}};
    enum { N_FORMS = 3 };
    const hr_data *forms[N_FORMS] = {sample_dense(ctx, &rows), sample_csr(ctx, &rows),
                                     testing_gpu() ? rows_on_gpu(ctx, &rows) : NULL};
    for (int64_t f = 0; f < N_FORMS && forms[f]; f++) {
        assert_all_near(predict(ctx, reload(ctx, model_of(ctx, bump)), forms[f]),
                        (double[]){5, 3 + 2 * exp(-3)}, 2, 1e-14);
        assert_all_near(decide(ctx, model_of(ctx, lookup), forms[f]), (double[]){-0.5, 1.5}, 2, 0);
    }

    double out[2];
    const sample narrow = {.n_rows = 2, .n_cols = 1, .x = rows.x, .y = rows.y};
    const hr_data *data = sample_dense(ctx, &narrow);
    assert_fails(ctx, hr_model_predict(ctx, model_of(ctx, bump), data, out), HR_ERR_SHAPE,
                 "has 1 columns", "at least 2");
    assert_fails(ctx, hr_model_predict(ctx, model_of(ctx, lookup), data, out), HR_ERR_SHAPE,
                 "3 training rows");
    assert_fails(ctx, hr_model_predict(ctx, model_of(ctx, planes), forms[0], out), HR_ERR_SHAPE,
                 "has 4 columns", "needs 2");
}

static void thundersvms_dialect_is_the_same_model(void **state) {
    hr_context *ctx = *state;
    const char *theirs = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\n"
                         "rho 0 0 1 \nlabel 9 2 5 \nnr_sv 1 1 1 \nprobA -1 -2 -3 \n"
                         "probB 0.5 0 -1 \ncoef \n1 -1 1 1 0 1 \nSV \n"
                         "1 1 1:1 \n-1 0 2:1 \n-1 -1 2:-1 \n";
    assert_string_equal(exported(ctx, model_of(ctx, theirs), "libsvm"), voters);
}

static void an_editors_changes_do_not_matter(void **state) {
    hr_context *ctx = *state;
    const char *const endings[] = {"\r\n", "\r", " \t\n\n  "};
    for (int64_t m = 0; m < HR_COUNT_OF(models); m++) {
        for (int64_t e = 0; e < HR_COUNT_OF(endings); e++) {
            const char *text = "\xef\xbb\xbf";
            for (const char *line = models[m]; *line; line = strchr(line, '\n') + 1)
                text = scratch_text("%s%.*s%s", text, (int)strcspn(line, "\n"), line, endings[e]);
            hr_model *model = NULL;
            assert_ok(ctx, hr_model_load(ctx, piped(scratch_file(text)), &model));
            assert_string_equal(
                exported(ctx, keep_model(model), models[m] == planes ? "liblinear" : "libsvm"),
                models[m]);
        }
    }
}

static void a_fault_has_its_line_and_cause(void **state) {
    hr_context *ctx = *state;
    static const struct {
        const char *text, *old, *new, *message;
    } cases[] = {
        {voters, "c_svc", "svc", "line 1: unknown svm_type 'svc'"},
        {voters, "linear", "rbf", "line 10: the header ends without gamma"},
        {voters, "nr_class 3", "nr_class 0", "line 3: nr_class must be a whole number from 1"},
        {voters, "nr_class 3", "nr_class 2000000000", "line 6: label has 3 values, and needs 2"},
        {voters, "total_sv 3", "total_sv 4", "line 9: nr_sv adds up to 3, but total_sv is 4"},
        {voters, "rho 0 0 1", "rho 0", "line 5: rho has 1 value, and needs 3"},
        {voters, "rho 0 0 1", "rho 0 nan 1", "line 5: rho must be a finite number, not 'nan'"},
        {voters, "rho 0 0 1", "rho 0 0,5 1", "line 5: rho must be a finite number, not '0,5'"},
        {voters, "rho", "roh", "line 5: unknown key 'roh'"},
        {voters, "9 2 5", "9 2 9", "line 6: the label 9 is listed twice"},
        {voters, "probA -1 -2 -3\n", "", "line 9: the header ends without probA"},
        {voters, "probB", "probA", "line 8: probA was already given in line 7"},
        {voters, "nr_sv 1 1", "nr_sv 3 -1", "line 9: nr_sv must be a whole number from 0"},
        {voters, "SV", "bias 1\nSV", "line 10: a LIBSVM model has no key bias"},
        {voters, "1 1 1:1 ", "1", "line 11: a support vector needs 2 coefficients"},
        {voters, "1 1 1:1", "1 1:1", "line 11: a coefficient must be a finite number, not '1:1'"},
        {voters, "0 2:1", "0 0 2:1", "line 12: expected index:value, not '0'"},
        {voters, "2:1", "2:1 2:1", "line 12: indices must rise, but 2 follows 2"},
        {voters, "2:1", "-2:1", "line 12: an index must be a whole number from 0"},
        {voters, "2:1", "2:1e999", "line 12: a value must be a finite number"},
        {voters, "2:-1 \n", "2:-1", "line 13: the line has no end"},
        {voters, "2:-1 \n", "2:-1\n\n1 1\n", "line 15: more follows the 3 support vectors"},
        {bump, "0.5", "-1", "line 3: gamma"},
        {bump, "0.5", "1e300", "line 3: gamma"},
        {bump, "nr_class 2", "nr_class 3", "line 4: nr_class must be 2"},
        {bump, "sv 1", "sv 2000000000", "line 8: the file is truncated: it ends after 1 of 2"},
        {bump, "rbf", "precomputed", "line 8: with a precomputed kernel"},
        {lookup, "0:3", "0:0", "line 7: a serial number must be a whole number from 1"},
        {planes, "L2R_LR", "L3R_LR", "line 1: unknown solver_type 'L3R_LR'"},
        {planes, "ure 2", "ure 2000000000", "line 9: the file is truncated: it ends after 3 of"},
        {planes, "bias 2", "bias -1", "line 9: more follows the 2 lines of weights"},
        {planes, "0 1 -1", "0 1", "line 8: the line has 2 weights, and needs 3"},
        {planes, "0.5", "1e308", "line 9: a weight is too large"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        hr_model *model = NULL;
        const char *text = edited(cases[i].text, cases[i].old, cases[i].new);
        assert_fails(ctx, load(ctx, text_blob(text), &model), HR_ERR_MODEL, cases[i].message);
    }
}

static void a_file_cut_anywhere_is_refused(void **state) {
    hr_context *ctx = *state;
    for (int64_t m = 0; m < HR_COUNT_OF(models); m++) {
        for (blob file = text_blob(models[m]); --file.size > (int64_t)strlen("solver_type");) {
            hr_model *model = NULL;
            assert_fails(ctx, load(ctx, file, &model), HR_ERR_MODEL, "line", "truncated");
        }
    }
}

static void predict_and_export(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const int64_t k = hr_model_n_classes(model);
    double *out = SCRATCH(double, hr_data_n_rows(data) * (k + 2));
    const hr_status status = hr_model_predict(ctx, model, data, out);
    assert_true(status == HR_OK || status == HR_ERR_NUMERIC || status == HR_ERR_SHAPE);
    if (status == HR_OK && k > 0) assert_in_range((int64_t)out[0], 0, k - 1);
    if (status == HR_OK && hr_model_n_probabilities(model) > 0)
        assert_ok(ctx, hr_model_predict_proba(ctx, model, data, out));
    const bool is_svm = strcmp(hr_model_learner(model), "svm") == 0;
    const hr_status written =
        hr_model_export(ctx, model, is_svm ? "libsvm" : "liblinear", "/dev/null");
    assert_true(written == HR_OK || written == HR_ERR_UNSUPPORTED);
}

static void whatever_loads_can_be_used(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "0 1:1 3:2\n0 2:-1\n");
    int n_loaded = 0;
    for (int64_t m = 0; m < HR_COUNT_OF(models); m++) {
        char *text = scratch_text("%s", models[m]);
        for (char *at = text; *at; at++) {
            for (const char *other = "019- \n:"; *other; other++) {
                hr_model *model = NULL;
                *at = *other;
                const hr_status status = load(ctx, text_blob(text), &model);
                assert_true(status == HR_OK || status == HR_ERR_MODEL);
                if (model) n_loaded++, predict_and_export(ctx, model, data);
                hr_model_free(model);
            }
            *at = models[m][at - text];
        }
    }
    assert_true(n_loaded > 100);
}

static void so_can_a_damaged_copy_in_our_format(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "0 1:0\n0 2:-1 3:1\n");
    assert_true(try_damage(ctx, model_of(ctx, voters), data, predict_and_export) > 0.2);
}

static void rows_without_weight_do_not_count_as_seen(void **state) {
    hr_context *ctx = *state;
    hr_data *data = data_from_text(ctx, "b 1:1\nc 1:2\na 1:3\nb 1:4\n");
    assert_ok(ctx, hr_data_set_weights(ctx, data, (double[]){0, 1, 1, 1}, 4));
    const hr_model *model = fit(ctx, data, "class_order=first-seen");
    const int64_t want[] = {2, 0, 1};
    assert_memory_equal(model_values(model, "transform/class_order"), want, sizeof want);
    assert_null(hr_arrays_find(hr_model_arrays(fit(ctx, data, "")), "transform/class_order"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ties_go_by_the_files_order),          TEST(decisions_follow_the_ascending_classes),
        TEST(data_may_be_wider_than_the_vectors),  TEST(thundersvms_dialect_is_the_same_model),
        TEST(an_editors_changes_do_not_matter),    TEST(a_fault_has_its_line_and_cause),
        TEST(a_file_cut_anywhere_is_refused),      TEST(whatever_loads_can_be_used),
        TEST(so_can_a_damaged_copy_in_our_format), TEST(rows_without_weight_do_not_count_as_seen),
    };
    return RUN_DEVICE_TESTS(tests);
}
