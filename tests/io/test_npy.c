/* Reading .npy files in parts, and refusing bad ones. test_peers.py covers what NumPy writes. */
#include "reading.h"

#define ROWS "0 1 2;1 3 4;2 5 -6;"

static blob c_order(void) { return npy_blob("|i1", false, "(3, 2)", BLOB("\1\2\3\4\5\xfa")); }

static blob fortran_order(void) {
    return npy_blob(">i2", true, "(3L, 2L)", BLOB("\0\1\0\3\0\5\0\2\0\4\xff\xfa"));
}

static void either_order_can_be_split_anywhere(void **state) {
    const blob files[] = {c_order(), fortran_order()};
    for (int64_t i = 0; i < HR_COUNT_OF(files); i++) {
        const char *path = named_file("x.npy", files[i]);
        assert_any_split_gives(*state, path, "", ROWS);
        assert_int_equal(read_chunks(*state, path, "chunk_size=1").n_chunks, 3);
        const chunked from_pipe = read_chunks(*state, piped(path), "format=npy chunk_size=1");
        assert_ok(*state, from_pipe.status);
        assert_string_equal(from_pipe.rows, ROWS);
    }
}

static void every_half_precision_number_is_exact(void **state) {
    enum { N = 1 << 16 };
    uint16_t *bits = SCRATCH(uint16_t, N);
    for (int i = 0; i < N; i++) bits[i] = (uint16_t)i;
    const blob file = npy_blob("<f2", false, "(65536, 1)", (blob){(char *)bits, 2 * N});
    const hr_matrix *m = &read_data(*state, named_file("x.npy", file), "")->matrix;
    assert_int_equal(m->dtype, HR_F32);
    /* Each number is the one before plus a step, which doubles every 1024 after the first 2048. */
    double want = 0;
    for (int i = 0; i < 0x7c00; i++) {
        assert_true(hr_matrix_at(m, i, 0) == want && hr_matrix_at(m, 0x8000 + i, 0) == -want);
        want += ldexp(1, (int)hr_max(i / 1024, 1) - 25);
    }
    assert_true(hr_matrix_at(m, 0xfc00, 0) == -INFINITY && isnan(hr_matrix_at(m, 0x7c01, 0)));
}

static void a_file_cut_at_any_byte_is_an_error(void **state) {
    hr_context *ctx = *state;
    const blob whole = c_order();
    const char *path = named_file("x.npy", whole);
    for (int64_t size = 0; size < whole.size; size++)
        assert_fails(ctx, try_read(ctx, write_blob(path, (blob){whole.bytes, size}), ""),
                     HR_ERR_DATA, path);
    assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_DATA, "6 bytes", "5 were found");
    assert_fails(ctx, try_read(ctx, piped(path), "format=npy"), HR_ERR_DATA, "6 bytes",
                 "5 were found");
}

static void a_second_array_is_not_dropped_in_silence(void **state) {
    const char *path = named_file("x.npy", joined(c_order(), c_order()));
    assert_fails(*state, try_read(*state, path, ""), HR_ERR_DATA, "one array");
    assert_fails(*state, try_read(*state, piped(path), "format=npy"), HR_ERR_DATA, "one array");
}

static void unusable_headers_name_the_cause(void **state) {
    hr_context *ctx = *state;
    static const char *const cases[][3] = {
        {"|O", "(1, 1)", "object dtype"},
        {"<c8", "(1, 1)", "'<c8'"},
        {"<f16", "(1, 1)", "'<f16'"},
        {"<M8[s]", "(1, 1)", "'<M8[s]'"},
        {"|S1", "(1, 1)", "strings"},
        {"|u1", "(1,)", "1-dimensional"},
        {"|u1", "()", "0-dimensional"},
        {"|u1", "(1, 1, 1)", "3-dimensional"},
        {"|u1", "(1, -1)", "damaged"},
        {"|u1", "(1, 1", "damaged"},
        {"|u1", "(4294967296, 4294967296)", "damaged"},
        {"|u1", "(1000000000, 1000000)", "truncated"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const char *path =
            named_file("x.npy", npy_blob(cases[i][0], false, cases[i][1], BLOB("\1")));
        assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_DATA, path, cases[i][2]);
        assert_fails(ctx, try_read(ctx, piped(path), "format=npy"), HR_ERR_DATA, cases[i][2]);
    }
    const char *empty = named_file("x.npy", npy_blob("<f8", false, "(0, 3)", BLOB("")));
    assert_fails(ctx, try_read(ctx, empty, ""), HR_ERR_DATA, "no rows");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(either_order_can_be_split_anywhere), TEST(every_half_precision_number_is_exact),
        TEST(a_file_cut_at_any_byte_is_an_error), TEST(a_second_array_is_not_dropped_in_silence),
        TEST(unusable_headers_name_the_cause),
    };
    return RUN_TESTS(tests);
}
