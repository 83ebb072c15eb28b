/* Each learner refuses one row, column or class more than docs/limits.md states. The whole program
 * runs under caps on memory and time that work on such data would break at once. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/arrays.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { CAP_BYTES = 1 << 30, CAP_SECONDS = 60 };

static const char *const learners[] = {"svm", "linear", "forest", "boost"};

/* With strides of zero, one value stands for a matrix of any size. */
static hr_data *ones(hr_context *ctx, int64_t n_rows, int64_t n_cols) {
    static const float one = 1.0F;
    hr_data *data = NULL;
    /* Each thread's stack and heap would count against the cap. */
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_ok(ctx, hr_data_from_dense(ctx, &one, HR_F32, n_rows, n_cols, 0, 0, &data));
    return keep_data(data);
}

/* Each output of row i is i. */
static hr_data *numbered(hr_context *ctx, int64_t n_rows, int64_t n_cols, int64_t n_outputs) {
    hr_data *data = ones(ctx, n_rows, n_cols);
    int32_t *target = SCRATCH(int32_t, n_rows * n_outputs);
    for (int64_t i = 0; i < n_rows * n_outputs; i++) target[i] = (int32_t)(i / n_outputs);
    assert_ok(ctx, hr_data_set_target(ctx, data, target, HR_I32, n_rows, n_outputs));
    return data;
}

static hr_status train(hr_context *ctx, const char *learner, const char *settings,
                       const hr_data *data) {
    return try_options(ctx, data, learner_options(ctx, learner, settings));
}

static const char *one_past(int64_t most, const char *what) {
    return scratch_text("takes at most %" PRId64 " %s, and there are %" PRId64, most, what,
                        most + 1);
}

/* Data at a limit gets as far as its lack of labels. */
static void rows_are_limited(void **state) {
    hr_context *ctx = *state;
    const int64_t most[] = {2147483647, 2147483647, 536870912, 2147418111};
    for (int64_t i = 0; i < HR_COUNT_OF(learners); i++) {
        assert_fails(ctx, train(ctx, learners[i], "", ones(ctx, most[i], 1)), HR_ERR_DATA,
                     "has no");
        assert_fails(ctx, train(ctx, learners[i], "", ones(ctx, most[i] + 1, 1)),
                     HR_ERR_UNSUPPORTED, one_past(most[i], "rows"));
    }
}

static void columns_are_limited(void **state) {
    hr_context *ctx = *state;
    const int64_t most[] = {2147483646, 2147483646, 2147483647, 2147483647};
    for (int64_t i = 0; i < HR_COUNT_OF(learners); i++) {
        assert_fails(ctx, train(ctx, learners[i], "", ones(ctx, 2, most[i])), HR_ERR_DATA,
                     "has no");
        assert_fails(ctx, train(ctx, learners[i], "", numbered(ctx, 2, most[i] + 1, 1)),
                     HR_ERR_UNSUPPORTED, one_past(most[i], i == 0 ? "columns in use" : "columns"));
    }
}

static void scaled_columns_are_limited(void **state) {
    hr_context *ctx = *state;
    assert_fails(ctx, train(ctx, "svm", "scale=standard", numbered(ctx, 2, 2147483648, 1)),
                 HR_ERR_UNSUPPORTED, "scaling", one_past(2147483647, "columns"));
}

static void classes_are_limited(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = numbered(ctx, 131073, 1, 1);
    for (int64_t i = 0; i < HR_COUNT_OF(learners); i++)
        assert_fails(ctx, train(ctx, learners[i], "task=classify", data), HR_ERR_DATA,
                     "row 131072: there are more than 131072 distinct labels");
    const hr_options *options = learner_options(ctx, "forest", "task=classify n_estimators=1");
    const hr_model *model = fit_options(ctx, numbered(ctx, 131072, 1, 1), options);
    assert_int_equal(hr_model_n_classes(reload(ctx, model)), 131072);
}

/* At the limit, the pairs are refused only for their memory. */
static void classes_in_pairs_are_limited(void **state) {
    hr_context *ctx = *state;
    const hr_data *most = numbered(ctx, 8192, 1, 1);
    const hr_data *more = numbered(ctx, 8193, 1, 1);
    assert_fails(ctx, train(ctx, "svm", "", more), HR_ERR_UNSUPPORTED, one_past(8192, "classes"));
    assert_fails(ctx, train(ctx, "linear", "multi_class=ovo", more), HR_ERR_UNSUPPORTED,
                 one_past(8192, "classes in pairs"));
    assert_fails(ctx, train(ctx, "linear", "multi_class=ovo", numbered(ctx, 4, 536870911, 1)),
                 HR_ERR_UNSUPPORTED, one_past(536870910, "columns with these classes"));
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
    assert_fails(ctx, train(ctx, "svm", "", most), HR_ERR_MEMORY, "more bytes are needed");
    assert_fails(ctx, train(ctx, "linear", "multi_class=ovo", most), HR_ERR_MEMORY,
                 "more bytes are needed");
}

static void outputs_are_limited(void **state) {
    hr_context *ctx = *state;
    assert_fails(ctx, train(ctx, "boost", "task=regress", numbered(ctx, 2, 1, 1048577)),
                 HR_ERR_UNSUPPORTED, one_past(1048576, "classes or outputs"));
}

static void draws_are_limited(void **state) {
    hr_context *ctx = *state;
    assert_fails(ctx, train(ctx, "forest", "max_samples=536870913", numbered(ctx, 2, 1, 1)),
                 HR_ERR_OPTION, "at most 536870912");
}

static void categories_are_limited(void **state) {
    hr_context *ctx = *state;
    enum { MOST = 1 << 24 };
    hr_data *data = numbered(ctx, 2, 1, 1);
    const char **names = SCRATCH(const char *, MOST + 1);
    for (int64_t i = 0; i <= MOST; i++) names[i] = "";
    assert_ok(ctx, hr_data_set_categories(ctx, data, 0, names, MOST + 1));
    for (int64_t i = 2; i < HR_COUNT_OF(learners); i++)
        assert_fails(ctx, train(ctx, learners[i], "", data), HR_ERR_UNSUPPORTED,
                     "column 0 has more than 16777216 categories");
}

/* As a loaded file may bring along. */
static void a_model_with_too_many_arrays_to_load_is_not_saved(void **state) {
    hr_context *ctx = *state;
    const hr_model *model =
        fit_options(ctx, numbered(ctx, 2, 1, 1), learner_options(ctx, "forest", ""));
    hr_arrays *arrays = (hr_arrays *)hr_model_arrays(model);
    for (int i = 0; i < 256; i++)
        assert_ok(ctx, hr_arrays_put_text(ctx, arrays, scratch_text("report/%01024d", i), ""));
    int64_t size = 0;
    assert_fails(ctx, hr_model_save_buffer(ctx, model, NULL, &size), HR_ERR_UNSUPPORTED,
                 "at most 262144 bytes of header");
}

/* These are within every limit on counts. The budget knows of the cap, so it is not the system
 * that refuses. */
static void what_cannot_fit_is_refused_with_its_bytes(void **state) {
    hr_context *ctx = *state;
    const char *needed = "more bytes are needed";
    assert_fails(ctx, train(ctx, "boost", "task=classify", numbered(ctx, 50000, 1, 1)),
                 HR_ERR_MEMORY, needed);
    assert_fails(ctx, train(ctx, "forest", "n_estimators=2147483647", numbered(ctx, 2, 1, 1)),
                 HR_ERR_MEMORY, needed);
    assert_fails(ctx, train(ctx, "linear", "layout=dense", numbered(ctx, 2, 300000000, 1)),
                 HR_ERR_MEMORY, needed);
}

/* Above what the process has mapped already, which is terabytes under a sanitizer. */
static bool set_caps(void) {
    char pages[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file) return false;
    const bool is_read = fgets(pages, sizeof pages, file) != NULL;
    (void)fclose(file);
    const rlim_t bytes = strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + CAP_BYTES;
    return is_read && setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0 &&
           setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS}) == 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rows_are_limited),
        TEST(columns_are_limited),
        TEST(scaled_columns_are_limited),
        TEST(classes_are_limited),
        TEST(classes_in_pairs_are_limited),
        TEST(outputs_are_limited),
        TEST(draws_are_limited),
        TEST(a_model_with_too_many_arrays_to_load_is_not_saved),
        TEST(what_cannot_fit_is_refused_with_its_bytes),
        TEST(categories_are_limited),
    };
    if (set_caps()) return RUN_TESTS(tests);
    perror("cannot cap the process");
    return EXIT_FAILURE;
}
