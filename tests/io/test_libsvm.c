/* Reading LIBSVM text. */
#include "reading.h"
#include "support/random.h"

static void assert_reads_as(hr_context *ctx, const char *text, const char *want) {
    assert_any_split_gives(ctx, scratch_file(text), "", want);
}

static void rows_keep_their_lines_labels_and_indices(void **state) {
    assert_reads_as(*state, "+1 1:0.5 3:-2\n\n-1.0\n2e0\t2:1e3  \n",
                    "0@1 +1=1 1:0.5 3:-2;1@3 -1.0=-1;2@4 2e0=2 2:1000;");
}

static void comments_qids_and_any_line_ending_are_understood(void **state) {
    const char *endings[] = {"\n", "\r\n", "\r"};
    for (int64_t i = 0; i < HR_COUNT_OF(endings); i++)
        assert_reads_as(*state,
                        scratch_text("# a:b%s1 qid:4 1:0.5 # id:9%s %s-1 qid:-7 1:-0.5#x",
                                     endings[i], endings[i], endings[i]),
                        "0@2 1=1 q4 1:0.5;1@4 -1=-1 q-7 1:-0.5;");
}

static void byte_order_marks_are_skipped_in_joined_files_too(void **state) {
    assert_reads_as(*state, "\uFEFFcat 1:1\n\uFEFFcat 1:2\n", "0@1 cat 1:1;1@2 cat 1:2;");
}

static void words_are_labels_and_labels_may_be_absent(void **state) {
    assert_reads_as(*state, "café 1:1\nC# 2:1\n<=50K\n", "0@1 café 1:1;1@2 C# 2:1;2@3 <=50K;");
    assert_reads_as(*state, "1:1 2:2\n 2:3\n", "0@1 1:1 2:2;1@2 2:3;");
}

static void unsorted_rows_are_sorted(void **state) {
    assert_reads_as(*state, "1 3:1 1:2\n1 9:9 2:2 7:7 0:0 8:8 5:5 4:4\n",
                    "0@1 1=1 1:2 3:1;1@2 1=1 0:0 2:2 4:4 5:5 7:7 8:8 9:9;");
}

static void nan_and_infinity_are_passed_on(void **state) {
    assert_reads_as(*state, "nan 1:NaN 2:-inf\n", "0@1 nan=nan 1:nan 2:-inf;");
}

static void the_index_base_is_guessed_or_given(void **state) {
    static const struct {
        const char *text, *settings;
        int64_t base, n_cols, zero_line;
    } cases[] = {
        {"1 1:1 5:1", "", 1, 5, 0},
        {"1 5:1\n1 2:1 0:1\n1 0:1", "", 0, 6, 2},
        {"1 1:1 5:1", "index_base=0", 0, 6, 0},
        {"1 1:1 5:1", "index_base=1", 1, 5, 0},
        {"1", "", 1, 0, 0},
        {"1 0:1 2147483647:1", "", 0, 2147483648, 1},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_data *data = read_data(*state, scratch_file(cases[i].text), cases[i].settings);
        assert_int_equal(data->matrix.index_base, cases[i].base);
        assert_int_equal(data->matrix.n_cols, cases[i].n_cols);
        assert_int_equal(data->text_columns.zero_line, cases[i].zero_line);
        assert_int_equal(data->text_columns.base_guessed, *cases[i].settings == '\0');
        assert_true(data->text_columns.open_ended);
    }
    assert_fails(*state, try_read(*state, scratch_file("1 1:1\n1 0:1"), "index_base=1"),
                 HR_ERR_DATA, "line 2", "'0:1'", "index_base");
}

static void faults_name_file_line_and_cause_in_any_chunk(void **state) {
    hr_context *ctx = *state;
    static const char *const cases[][3] = {
        {"1 1:0.5x", "line 1: '1:0.5x'", "not a number"},
        {"1 1:1\n1 2:", "line 2: '2:'", "no value"},
        {"1 2: 3", "line 1: '2:'", "no value"},
        {"1 1:.", "line 1: '1:.'", "not a number"},
        {"1 1:1e", "line 1: '1:1e'", "not a number"},
        {"1 1:+-1", "line 1: '1:+-1'", "not a number"},
        {"1 1:1e999", "line 1: '1:1e999'", "range"},
        {"1 1:2:3", "line 1: '1:2:3'", "not a number"},
        {"1 1:0,5", "line 1: '1:0,5'", "decimals take a point"},
        {"1 -3:1", "line 1: '-3:1'", "unsigned"},
        {"1 :1", "line 1: ':1'", "index:value"},
        {"1 1:1 7", "line 1: '7'", "index:value"},
        {"1 2147483648:1", "line 1: '2147483648:1'", "2147483647"},
        {"1 18446744073709551617:1", "line 1: '18446744073709551617:1'", "2147483647"},
        {"1 2:1 1:1 2:5", "line 1", "index 2 appears twice"},
        {"1 qid:x 1:1", "line 1: 'qid:x'", "whole number"},
        {"1 1:1 qid:3", "line 1: 'qid:3'", "after the label"},
        {"1 qid:1 1:1\n1 1:1", "line 2", "no qid, but line 1 has one"},
        {"1 1:1\n\ncat 1:1\n1 1:x", "line 3: the label 'cat'", "'1' on line 1"},
        {"cat 1:1\n1 1:1", "line 2: the label '1'", "'cat' on line 1"},
        {"1 1:1\n1:1", "line 2", "no label"},
        {"1:1\n1 1:1", "line 2", "line 1 has none"},
        {"1,2 1:1", "line 1: '1,2'", "not one label"},
        {"y,a,b\n1,2,3", "line 1: 'y,a,b'", "CSV"},
        {"1;2;3", "line 1: '1;2;3'", "CSV"},
        {"1, 2, 3", "line 1: '1,'", "CSV"},
        {"1\t2\t3", "line 1: '2'", "CSV"},
        {"a\x1b[2J 1:1", "line 1: 'a\\x1b[2J'", "control character"},
        {"1\u00a01:1", "line 1: '1\\u00a01:1'", "index:value"},
        {"a 1:1\ncaf\xe9 1:1", "line 2: 'caf\\xe9'", "option encoding"},
        {"", "", "has no rows"},
        {"# only this\n\n", "", "has no rows"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const char *path = scratch_file(cases[i][0]);
        assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_DATA, path, cases[i][1], cases[i][2]);
        const char *message = scratch_text("%s", hr_context_message(ctx));
        assert_fails(ctx, read_chunks(ctx, path, "chunk_size=1").status, HR_ERR_DATA, message);
    }
}

static void a_long_token_is_quoted_in_part(void **state) {
    const char *path = scratch_file(scratch_text("1 1:x%0100000d", 0));
    assert_fails(*state, try_read(*state, path, ""), HR_ERR_DATA, "'1:x000", "000...'");
    assert_true(strlen(hr_context_message(*state)) < 300);
}

/* Decimals on both sides of the 15 digits that are read by one division. */
static void random_numeral(uint64_t *seed, char *out) {
    out = stpcpy(out, (const char *[]){"", "-", "+"}[random_below(seed, 3)]);
    const int64_t n_digits = 1 + random_below(seed, 20);
    const int64_t point = random_below(seed, n_digits + 2);
    for (int64_t i = 0; i <= n_digits; i++) {
        if (i == point) *out++ = '.';
        if (i < n_digits) *out++ = (char)('0' + random_below(seed, 10));
    }
    *out = '\0';
    if (random_below(seed, 5) == 0) sprintf(out, "e%d", (int)random_below(seed, 500) - 250);
}

/* Writes a row, and what print_rows() should make of it by strtod(). */
static void write_random_row(uint64_t *seed, int row, int line, FILE *file, FILE *want) {
    char numeral[64];
    random_numeral(seed, numeral);
    fprintf(file, "%s qid:%d", numeral, row / 10);
    fprintf(want, "%d@%d %s=%.17g q%d", row, line, numeral, strtod(numeral, NULL), row / 10);
    /* One row is longer than a slice. */
    const int n_entries = row == 5000 ? 10000 : (int)random_below(seed, 12);
    for (int i = 0, index = 0; i < n_entries; i++) {
        index += 1 + (int)random_below(seed, 1000);
        random_numeral(seed, numeral);
        fprintf(file, " %d:%s", index, numeral);
        fprintf(want, " %d:%.17g", index, strtod(numeral, NULL));
    }
    fputs(row % 3 ? "\n" : " # a:b\r\n", file);
    fputc(';', want);
}

/* Some megabytes, so that there are several blocks. Gives the rows that they hold. */
static const char *write_random_file(const char *path, int n_rows) {
    uint64_t seed = 1;
    char *rows = NULL;
    size_t size = 0;
    FILE *want = open_memstream(&rows, &size);
    FILE *file = fopen(path, "w");
    for (int row = 0, line = 1; row < n_rows; row++, line++) {
        if (random_below(&seed, 50) == 0) line += fputc('\n', file) != EOF;
        write_random_row(&seed, row, line, file, want);
    }
    fclose(file);
    fclose(want);
    return keep(rows, free);
}

static void a_large_file_equals_strtod_on_any_threads_chunks_and_ranges(void **state) {
    hr_context *ctx = *state;
    const char *path = scratch_file("");
    const char *want = write_random_file(path, 40000);
    const char *threads[] = {"1", "2", "7"};
    for (int64_t i = 0; i < HR_COUNT_OF(threads); i++) {
        assert_ok(ctx, hr_context_set(ctx, "threads", threads[i]));
        assert_true(strcmp(rows_of(read_data(ctx, path, "")), want) == 0);
    }
    const chunked chunks = read_chunks(ctx, piped(path), "chunk_size=300K");
    assert_true(chunks.n_chunks > 5 && strcmp(chunks.rows, want) == 0);
    const char *parts = scratch_text("%s%s%s", rows_of(read_data(ctx, path, "byte_end=700001")),
                                     rows_of(read_data(ctx, path, "byte_start=700001 byte_end=2M")),
                                     rows_of(read_data(ctx, path, "byte_start=2M")));
    assert_true(strcmp(parts, want) == 0);
}

static void the_first_of_many_faults_is_reported(void **state) {
    enum { N_LINES = 100000, LINE_BYTES = 6 };
    char *text = SCRATCH(char, N_LINES *LINE_BYTES + 1);
    for (int i = 0; i < N_LINES; i++)
        stpcpy(text + i * LINE_BYTES, i >= 30000 && i % 1000 == 0 ? "1 1:x\n" : "1 1:1\n");
    assert_ok(*state, hr_context_set(*state, "threads", "7"));
    assert_fails(*state, try_read(*state, scratch_file(text), ""), HR_ERR_DATA, "line 30001:");
}

static void a_range_holds_the_rows_that_start_in_it(void **state) {
    const char *path = scratch_file("1 1:1\n2 1:2\n3 1:3\n");
    assert_string_equal(rows_of(read_data(*state, path, "byte_start=6 byte_end=7")),
                        "1@2 2=2 1:2;");
    assert_string_equal(rows_of(read_data(*state, path, "byte_start=7 byte_end=12")), "");
}

static void random_text_gives_one_result_however_it_is_cut(void **state) {
    hr_context *ctx = *state;
    static const char *const words[] = {"1",      " 2:1", " 1:.5",  " 0:-3",   "\n1",
                                        "\n",     "\r",   " ",      "#",       ":",
                                        " qid:1", "e",    "\uFEFF", "\n-1 3:1"};
    uint64_t seed = 2;
    const char *path = scratch_file("");
    int n_valid = 0;
    for (int trial = 0; trial < 1000; trial++) {
        char text[128] = "1";
        char *end = text + 1;
        for (int64_t n = random_below(&seed, 10); n > 0; n--)
            end = stpcpy(end, words[random_below(&seed, HR_COUNT_OF(words))]);
        write_blob(path, text_blob(text));
        const chunked whole = read_chunks(ctx, path, "");
        const char *message = scratch_text("%s", hr_context_message(ctx));
        const chunked cut = read_chunks(ctx, path, "chunk_size=1");
        assert_int_equal(cut.status, whole.status);
        if (whole.status == HR_OK) assert_string_equal(cut.rows, whole.rows);
        else assert_string_equal(hr_context_message(ctx), message);
        n_valid += whole.status == HR_OK;
    }
    assert_in_range(n_valid, 100, 900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rows_keep_their_lines_labels_and_indices),
        TEST(comments_qids_and_any_line_ending_are_understood),
        TEST(byte_order_marks_are_skipped_in_joined_files_too),
        TEST(words_are_labels_and_labels_may_be_absent),
        TEST(unsorted_rows_are_sorted),
        TEST(nan_and_infinity_are_passed_on),
        TEST(the_index_base_is_guessed_or_given),
        TEST(faults_name_file_line_and_cause_in_any_chunk),
        TEST(a_long_token_is_quoted_in_part),
        TEST(a_large_file_equals_strtod_on_any_threads_chunks_and_ranges),
        TEST(the_first_of_many_faults_is_reported),
        TEST(a_range_holds_the_rows_that_start_in_it),
        TEST(random_text_gives_one_result_however_it_is_cut),
    };
    return RUN_TESTS(tests);
}
