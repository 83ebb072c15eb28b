/* Row weights in a file of their own. */
#include "reading.h"

static const char *three_rows(void) { return named_file("x.svm", BLOB("1 1:1\n2 1:2\n1 1:3\n")); }

static const char *weights_in(const char *name, blob contents) {
    return scratch_text("weights=%s", named_file(name, contents));
}

static void weights_follow_their_rows_into_any_chunk(void **state) {
    hr_context *ctx = *state;
    const double want[] = {2, 0, 7};
    const char *const files[] = {
        weights_in("w.txt", BLOB("\uFEFF# w\r\n2.0\r\n\r\n 0 \r\n0.7e1")),
        weights_in("w.npy", npy_blob("|u1", false, "(3,)", BLOB("\2\0\7")))};
    for (int64_t f = 0; f < HR_COUNT_OF(files); f++) {
        assert_memory_equal(read_data(ctx, three_rows(), files[f])->weights, want, sizeof want);

        hr_reader *reader = NULL;
        const hr_options *options = reader_options(ctx, scratch_text("chunk_size=1 %s", files[f]));
        assert_ok(ctx, hr_reader_open(ctx, three_rows(), options, &reader));
        for (int64_t row = 0; row < 3; row++) {
            hr_data *chunk = NULL;
            assert_ok(ctx, hr_reader_next(ctx, reader, &chunk));
            assert_near(keep_data(chunk)->weights[0], want[row], 0);
        }
        hr_reader_free(reader);
    }
}

static void bad_weights_name_their_place(void **state) {
    const struct {
        const char *name;
        blob file;
        hr_status status;
        const char *message;
    } cases[] = {
        {"w", BLOB("1\n\n-2\n1\n"), HR_ERR_DATA, "w, line 3: the weight is -2"},
        {"w", BLOB("1\n1\nnan\n"), HR_ERR_DATA, "w, line 3: the weight is nan"},
        {"w", BLOB("inf\n1\n1\n"), HR_ERR_DATA, "w, line 1: the weight is inf"},
        {"w", BLOB("weight\n1\n1\n1\n"), HR_ERR_DATA, "w, line 1: 'weight' is not a weight"},
        {"w", BLOB("1\n0,5\n1\n"), HR_ERR_DATA, "w, line 2: '0,5' is not a weight"},
        {"w", BLOB("0\n0\n0\n"), HR_ERR_DATA, "all row weights are zero"},
        {"w", BLOB(""), HR_ERR_SHAPE, "has 0 weights"},
        {"w", BLOB("1\n1\n"), HR_ERR_SHAPE, "has 2 weights"},
        {"w", BLOB("1\n1\n1\n1\n"), HR_ERR_SHAPE, "has 4 weights"},
        {"w.npy", npy_blob("|i1", false, "(3,)", BLOB("\1\377\1")), HR_ERR_DATA,
         "w.npy, row 1: the weight is -1"},
        {"w.npy", npy_blob("|S1", false, "(3,)", BLOB("123")), HR_ERR_DATA, "holds strings"},
        {"w.npy", npy_blob("|u1", false, "(1, 3)", BLOB("123")), HR_ERR_DATA, "weights have"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(*state,
                     try_read(*state, three_rows(), weights_in(cases[i].name, cases[i].file)),
                     cases[i].status, cases[i].message);
    assert_fails(*state, try_read(*state, three_rows(), "labels=- weights=-"), HR_ERR_OPTION,
                 "standard input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(weights_follow_their_rows_into_any_chunk),
        TEST(bad_weights_name_their_place),
    };
    return RUN_TESTS(tests);
}
