/* Labels in a file of their own. */
#include "reading.h"

static const char *two_rows(void) {
    return named_file("x.npy", npy_blob("|u1", false, "(2, 1)", BLOB("\7\10")));
}

static const char *labels_in(const char *name, blob contents) {
    return scratch_text("labels=%s", named_file(name, contents));
}

static void text_labels_follow_their_rows_into_any_part(void **state) {
    assert_any_split_gives(*state, two_rows(),
                           labels_in("y", BLOB("\uFEFF# y\r\n+1\r\n 2.0 \r\n\r\n")),
                           "0 +1=1 7;1 2.0=2 8;");
    assert_any_split_gives(*state, scratch_file("5 1:1\n# note\n6 1:2\n"),
                           labels_in("y", BLOB("New York\na:b")), "0@1 New York 1:1;1@3 a:b 1:2;");
}

static void npy_labels_are_numbers_or_strings(void **state) {
    const struct {
        blob file;
        const char *want;
    } cases[] = {
        {npy_blob("|i1", false, "(2,)", BLOB("\xfd\50")), "0 =-3 7;1 =40 8;"},
        {npy_blob("|b1", true, "(2, 1)", BLOB("\1\0")), "0 =1 7;1 =0 8;"},
        {npy_blob("|S3", false, "(2,)", BLOB("cat1\0\0")), "0 cat 7;1 1 8;"},
        {npy_blob(">U2", false, "(2,)", BLOB("\0\0\0\xe9\0\0\0\0\0\1\xf4\x08\0\0\0x")),
         "0 é 7;1 🐈x 8;"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_any_split_gives(*state, two_rows(), labels_in("y.npy", cases[i].file),
                               cases[i].want);
}

static void npy_labels_have_a_column_for_each_output(void **state) {
    const struct {
        blob file;
        const char *want;
    } cases[] = {
        {npy_blob("|u1", false, "(2, 3)", BLOB("\1\2\3\4\5\6")), "0 =1 =2 =3 7;1 =4 =5 =6 8;"},
        {npy_blob("|u1", true, "(2, 3)", BLOB("\1\4\2\5\3\6")), "0 =1 =2 =3 7;1 =4 =5 =6 8;"},
        {npy_blob("|S2", true, "(2, 2)", BLOB("a\0ccbbd\0")), "0 a bb 7;1 cc d 8;"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_any_split_gives(*state, two_rows(), labels_in("y.npy", cases[i].file),
                               cases[i].want);
}

static void a_label_is_placed_in_its_own_file(void **state) {
    const hr_data *data = read_data(*state, two_rows(), labels_in("y.txt", BLOB("1\n\n2\n")));
    assert_contains(hr_target_place(data, 1).text, "y.txt, line 3");
    assert_contains(hr_data_place(data, 1).text, "x.npy, row 1");
}

static void the_counts_must_match(void **state) {
    hr_context *ctx = *state;
    const char *paths[] = {two_rows(), scratch_file("1:1\n1:2\n")};
    for (int64_t i = 0; i < HR_COUNT_OF(paths); i++) {
        const char *few = scratch_text("chunk_size=1 %s", labels_in("y", BLOB("1\n")));
        const char *many = scratch_text("chunk_size=1 %s", labels_in("y", BLOB("1\n2\n3\n")));
        assert_fails(ctx, try_read(ctx, paths[i], few), HR_ERR_SHAPE, "2 rows", "1 labels");
        assert_fails(ctx, try_read(ctx, paths[i], many), HR_ERR_SHAPE, "2 rows", "3 labels");
        assert_fails(ctx, read_chunks(ctx, paths[i], few).status, HR_ERR_SHAPE, "1 labels");
        assert_fails(ctx, read_chunks(ctx, paths[i], many).status, HR_ERR_SHAPE, "3 labels");
    }
}

static void bad_labels_name_their_place(void **state) {
    const struct {
        const char *name;
        blob file;
        const char *cause;
    } cases[] = {
        {"y", BLOB("1\ncat\n"), "line 2: the label 'cat'"},
        {"y", BLOB("0,cat\n1,dog\n"), "line 1: '0,cat' is not one label"},
        {"y", BLOB("a\n\xe9\n"), "line 2: '\\xe9' is not UTF-8"},
        {"y.npy", npy_blob("|u1", false, "(2, 1, 2)", BLOB("\1\0\0\1")), "(n, outputs)"},
        {"y.npy", npy_blob("|u1", false, "(2, 0)", BLOB("")), "(n, outputs)"},
        {"y.npy", npy_blob("|S1", true, "(2, 2)", BLOB("a\nbc")), "row 1: the label '\\x0a'"},
        {"y.npy", npy_blob("|S1", false, "(2,)", BLOB("a\n")), "row 1: the label '\\x0a'"},
        {"y.npy", npy_blob("|S1", false, "(2,)", BLOB("a\0")), "row 1: the label ''"},
        {"y.npy", npy_blob("<U1", false, "(2,)", BLOB("a\0\0\0\0\xd8\0\0")), "row 1"},
        {"y.npy", npy_blob(">i8", false, "(1,)", BLOB("\0\x20\0\0\0\0\0\1")), "2^53"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(*state, try_read(*state, two_rows(), labels_in(cases[i].name, cases[i].file)),
                     HR_ERR_DATA, cases[i].cause);
    assert_fails(*state, try_read(*state, "-", "labels=-"), HR_ERR_OPTION, "standard input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(text_labels_follow_their_rows_into_any_part),
        TEST(npy_labels_are_numbers_or_strings),
        TEST(npy_labels_have_a_column_for_each_output),
        TEST(a_label_is_placed_in_its_own_file),
        TEST(the_counts_must_match),
        TEST(bad_labels_name_their_place),
    };
    return RUN_TESTS(tests);
}
