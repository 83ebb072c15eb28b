/* Saving and loading models. test_safetensors.py holds the format against another reader. */
#include <zlib.h>

#include "io/files.h"
#include "support/fit.h"
#include "support/sample.h"

static hr_model *small_model(hr_context *ctx) {
    return fit(ctx, data_from_text(ctx, "cat 1:1\ndog 2:-1\nox 1:-1 3:2\n"), "C=3 kernel=poly");
}

static blob bytes_of(hr_context *ctx, const hr_model *model) {
    blob file = {0};
    assert_ok(ctx, hr_model_save_buffer(ctx, model, NULL, &file.size));
    file.bytes = SCRATCH(char, file.size);
    assert_ok(ctx, hr_model_save_buffer(ctx, model, file.bytes, &file.size));
    return file;
}

/* Loads from a copy of the exact size, so that a sanitizer sees any byte read past it. */
static hr_status load(hr_context *ctx, blob file, hr_model **model) {
    char *copy = malloc(hr_max(file.size, 1));
    assert_non_null(copy);
    const hr_status status =
        hr_model_load_buffer(ctx, memcpy(copy, file.bytes, file.size), file.size, model);
    free(copy);
    assert_true((*model != NULL) == (status == HR_OK));
    return status;
}

static hr_status try_load(hr_context *ctx, blob file) {
    hr_model *model = NULL;
    const hr_status status = load(ctx, file, &model);
    hr_model_free(model);
    return status;
}

static blob sealed(blob file) {
    const uint32_t crc = (uint32_t)crc32_z(0, (Bytef *)file.bytes, file.size - 4);
    memcpy(file.bytes + file.size - 4, &crc, 4);
    return file;
}

/* The file with the first `old` replaced, and the header's length and the checksum made right. */
static blob edited(blob file, const char *old, const char *new) {
    char *at = memmem(file.bytes, file.size, old, strlen(old));
    assert_non_null(at);
    char *rest = at + strlen(old);
    const blob result = joined(joined((blob){file.bytes, at - file.bytes}, text_blob(new)),
                               (blob){rest, file.bytes + file.size - rest});
    *(int64_t *)result.bytes += result.size - file.size;
    return sealed(result);
}

static void every_route_gives_the_same_bytes_and_decisions(void **state) {
    hr_context *ctx = *state;
    const sample rows = SAMPLE(.n_rows = 300, .n_cols = 400, .n_classes = 3, .zeros = 0.3);
    for (int sparse = 0; sparse < 2; sparse++) {
        const hr_data *data = sparse ? sample_csr(ctx, &rows) : sample_dense(ctx, &rows);
        const hr_model *model = fit(ctx, data, "class_weight=0:2,1:0.5");
        const char *path = scratch_file("");
        assert_ok(ctx, hr_model_save(ctx, model, path));
        assert_same_blob(read_blob(path), bytes_of(ctx, model));

        const char *sources[] = {path, piped(path)};
        for (int64_t s = 0; s < HR_COUNT_OF(sources); s++) {
            hr_model *loaded = NULL;
            assert_ok(ctx, hr_model_load(ctx, sources[s], &loaded));
            assert_same_blob(bytes_of(ctx, keep_model(loaded)), read_blob(path));
            assert_int_equal(hr_model_fingerprint(loaded), hr_model_fingerprint(model));
            assert_same_decisions(ctx, loaded, model, data, 0);
        }
    }
}

static void options_that_change_no_result_are_left_out(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "1 1:1\n2 1:-1\n");
    const hr_model *model = fit(ctx, data, "C=3 cache_size=7");
    assert_same_blob(bytes_of(ctx, model), bytes_of(ctx, fit(ctx, data, "C=3.0")));
    assert_string_equal(hr_options_get(hr_model_options(reload(ctx, model)), "C"), "3");
}

static void an_absent_option_takes_its_default(void **state) {
    hr_model *model = NULL;
    const blob file = bytes_of(*state, small_model(*state));
    assert_ok(*state, load(*state, edited(file, "options/C\"", "unknown/C\""), &model));
    assert_string_equal(hr_options_get(hr_model_options(keep_model(model)), "C"), "1");
}

static void a_small_buffer_is_refused_with_the_size_needed(void **state) {
    const hr_model *model = small_model(*state);
    const blob file = bytes_of(*state, model);
    int64_t size = file.size - 1;
    assert_fails(*state, hr_model_save_buffer(*state, model, SCRATCH(char, size), &size),
                 HR_ERR_ARGUMENT, "buffer");
    assert_int_equal(size, file.size);
}

static void a_file_cut_at_any_byte_is_truncated(void **state) {
    const blob file = bytes_of(*state, small_model(*state));
    for (int64_t size = 0; size < file.size; size++)
        assert_fails(*state, try_load(*state, (blob){file.bytes, size}), HR_ERR_MODEL, "truncated");
    assert_fails(*state, try_load(*state, joined(file, BLOB("\n"))), HR_ERR_MODEL, "damaged");
}

static void a_change_to_any_byte_is_noticed(void **state) {
    const blob file = bytes_of(*state, small_model(*state));
    const char *name_at = memmem(file.bytes, file.size, "format_version", 14);
    const char *signed_until = name_at + strlen("format_version\":\"1\"}");
    for (char *p = file.bytes; p < file.bytes + file.size; p++) {
        const char old = *p;
        *p = (char)(old ^ (1 << (p - file.bytes) % 8));
        assert_fails(*state, try_load(*state, file), HR_ERR_MODEL,
                     p < signed_until ? "" : "damaged");
        *p = old;
    }
}

/* With the checksum made right, only the other checks stand between the bytes and prediction. */
static void assert_changes_refused_or_harmless(hr_context *ctx, blob file) {
    const hr_data *data = data_from_text(ctx, "1:1 2:1\n");
    int n_refused = 0;
    for (char *p = file.bytes + 8 + *(int64_t *)file.bytes; p < file.bytes + file.size - 4; p++) {
        const char old = *p;
        *p = 0x7f;
        hr_model *model = NULL;
        const hr_status loaded = load(ctx, sealed(file), &model);
        assert_int_equal(loaded, model ? HR_OK : HR_ERR_MODEL);
        double label = 0;
        const hr_status predicted = model ? hr_model_predict(ctx, model, data, &label) : HR_OK;
        assert_true(predicted == HR_OK || predicted == HR_ERR_NUMERIC);
        if (predicted == HR_OK) assert_in_range(label, 0, 2);
        n_refused += !model;
        hr_model_free(model);
        *p = old;
    }
    assert_true(n_refused > 0);
}

/* Any width is consistent with sparse vectors or a precomputed kernel, so none may cost memory. */
static void a_resealed_change_is_refused_or_harmless(void **state) {
    hr_context *ctx = *state;
    const char *rows = "cat 1:1\ndog 2:0.5\nox 1:0.5 3:2\n";
    const char *const cases[][2] = {
        {rows, "kernel=poly"},
        {rows, "kernel=rbf probability=true"},
        {"cat 0:1 1:1\ndog 0:2 2:1\nox 0:3 3:1\n", "kernel=precomputed"}};
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_changes_refused_or_harmless(
            ctx, bytes_of(ctx, fit(ctx, data_from_text(ctx, cases[i][0]), cases[i][1])));
}

static void the_width_of_a_model_without_vectors_costs_no_memory(void **state) {
    enum { WIDTH = 0x5432 };
    hr_context *ctx = *state;
    const sample s = {2, WIDTH, SCRATCH(double, 2 * WIDTH), (double[]){1, 2}, NULL};
    memset(s.x, 0, 2 * WIDTH * sizeof *s.x);
    const hr_model *flat = fit(ctx, sample_dense(ctx, &s), "type=epsilon-svr epsilon=9");
    const blob file = edited(bytes_of(ctx, flat), "[0,21554]", "[0,4000000000]");
    const int64_t width = WIDTH, claimed = 4000000000;
    memcpy(memmem(file.bytes, file.size, &width, sizeof width), &claimed, sizeof claimed);

    hr_model *model = NULL;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
    assert_ok(ctx, load(ctx, sealed(file), &model));
    assert_int_equal(hr_model_n_cols(keep_model(model)), claimed);
    assert_near(predict(ctx, model, data_from_text(ctx, "1:1 2:1\n"))[0], 1.5, 1e-12);
}

static void wrong_headers_are_told_apart(void **state) {
    static const char *const cases[][3] = {
        {"\"format_version\":\"1\"", "\"format_version\": \"12\"", "format version 12"},
        {"\"format_version\":\"1\"", "\"format_version\":1", "no valid format version"},
        {"\"hedgerow\"", "\"pt\"", "not a hedgerow model"},
        {"\"shape\":[3]", "\"shape\":[2147483647]", "wrongly described"},
        {"\"shape\":[3]", "\"shape\":[3,1,1,1,1]", "wrongly described"},
        {"\"shape\":[3]", "\"shape\":[-3,-1]", "wrongly described"},
        {"\"F64\"", "\"U64\"", "wrongly described"},
        {"\"checksum\"", "\"other\"", "no checksum"},
        {"\"checksum\"",
         "\"x\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]},\"checksum\"", "overlap"},
        {"options/tol", "options/C", "two arrays named 'options/C'"},
        {"options/tol", "options\\/tol", "wrongly described"},
        {"\"shape\":[3]", "\"shape\":[3.0]", "wrongly described"},
        {"\"shape\":[3]", "\"shape\":[3,]", "header cannot be read"},
        {"\"shape\":[3]", "\"shape\" [3]", "header cannot be read"},
        {"learner/intercept", "learner/other", "learner/intercept"},
        {"options/tol", "options/novel", "option 'novel'"},
        {"svm", "ai\x1b", "no learner 'ai\\x1b'"},
    };
    const blob file = bytes_of(*state, small_model(*state));
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(*state, try_load(*state, edited(file, cases[i][0], cases[i][1])), HR_ERR_MODEL,
                     cases[i][2]);
}

static void a_header_may_be_laid_out_and_added_to_as_json_allows(void **state) {
    const hr_model *model = small_model(*state);
    const blob file = bytes_of(*state, model);
    const blob spaced = edited(file, "\"shape\":[3]", "\n\"shape\" :\t[ 3\r\n] ");
    const blob added =
        edited(spaced, "{\"dtype\"", "{\"a\\\"}\":[{},[-1e+3,null],\"]\\\\\"],\"dtype\"");
    hr_model *loaded = NULL;
    assert_ok(*state, load(*state, added, &loaded));
    assert_same_blob(bytes_of(*state, keep_model(loaded)), file);
}

static void other_files_are_refused_without_being_read_through(void **state) {
    hr_context *ctx = *state;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "1M"));
    const char *paths[] = {scratch_file("+1 1:0.5 2:0.25\n-1 1:3\n"), "/dev/zero"};
    hr_model *model = NULL;
    for (int64_t i = 0; i < HR_COUNT_OF(paths); i++)
        assert_fails(ctx, hr_model_load(ctx, paths[i], &model), HR_ERR_MODEL, paths[i],
                     "is not a hedgerow model");
}

static void a_size_that_is_only_claimed_is_not_allocated(void **state) {
    hr_context *ctx = *state;
    const char *header =
        "{\"__metadata__\":{\"format\":\"hedgerow\",\"format_version\":\"1\"},"
        "\"x\":{\"dtype\":\"U8\",\"shape\":[1000000000000],\"data_offsets\":[0,1000000000000]},"
        "\"checksum\":{\"dtype\":\"U8\",\"shape\":[4],\"data_offsets\":[1000000000000,"
        "1000000000004]}}";
    int64_t length = (int64_t)strlen(header);
    const char *path = named_file("m.hr", joined((blob){(char *)&length, 8}, text_blob(header)));
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "1M"));
    hr_model *model = NULL;
    assert_fails(ctx, hr_model_load(ctx, path, &model), HR_ERR_MODEL, "truncated");
    assert_fails(ctx, hr_model_load(ctx, piped(path), &model), HR_ERR_MODEL, "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_route_gives_the_same_bytes_and_decisions),
        TEST(options_that_change_no_result_are_left_out),
        TEST(an_absent_option_takes_its_default),
        TEST(a_small_buffer_is_refused_with_the_size_needed),
        TEST(a_file_cut_at_any_byte_is_truncated),
        TEST(a_change_to_any_byte_is_noticed),
        TEST(a_resealed_change_is_refused_or_harmless),
        TEST(the_width_of_a_model_without_vectors_costs_no_memory),
        TEST(wrong_headers_are_told_apart),
        TEST(a_header_may_be_laid_out_and_added_to_as_json_allows),
        TEST(other_files_are_refused_without_being_read_through),
        TEST(a_size_that_is_only_claimed_is_not_allocated),
    };
    return RUN_TESTS(tests);
}
