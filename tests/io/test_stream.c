/* How the bytes of a data file arrive: compressed, encoded, through pipes, or not at all. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "packing.h"
#include "reading.h"

#define TEXT "1 1:0.5\n-1 2:3\n"
#define ROWS "0@1 1=1 1:0.5;1@2 -1=-1 2:3;"

static void compressed_streams_are_read_end_to_end(void **state) {
    FOR_EACH_CODEC(codec) {
        const blob parts = joined(codec->pack(BLOB("1 1:0.")), codec->pack(BLOB("5\n-1 2:3\n")));
        const char *path = named_file(codec->file_name, joined(parts, BLOB("\0\0\0\0")));
        assert_string_equal(rows_of(read_data(*state, path, "")), ROWS);
        assert_string_equal(read_chunks(*state, path, "chunk_size=1").rows, ROWS);
    }
}

static void large_compressed_files_equal_plain_ones(void **state) {
    enum { N_ROWS = 60000 };
    char *text = SCRATCH(char, N_ROWS * 32);
    char *end = text;
    for (uint32_t i = 0; i < N_ROWS; i++) end += sprintf(end, "%u 1:%u\n", i, i * i * 2654435761U);
    const char *want = rows_of(read_data(*state, scratch_file(text), ""));
    FOR_EACH_CODEC(codec) {
        const char *path = named_file(codec->file_name, codec->pack(text_blob(text)));
        assert_true(strcmp(rows_of(read_data(*state, path, "")), want) == 0);
    }
}

static void compressed_data_cut_at_any_byte_is_an_error(void **state) {
    FOR_EACH_CODEC(codec) {
        const blob whole = codec->pack(BLOB(TEXT));
        const char *path = named_file(codec->file_name, whole);
        for (int64_t size = 1; size < whole.size; size++) {
            write_blob(path, (blob){whole.bytes, size});
            assert_fails(*state, try_read(*state, path, ""), HR_ERR_DATA, path, "truncated");
        }
    }
}

static void a_name_that_belies_the_contents_is_explained(void **state) {
    hr_context *ctx = *state;
    FOR_EACH_CODEC(codec) {
        const blob packed = codec->pack(BLOB(TEXT));
        const char *cause = scratch_text("compressed with %s", codec->name);
        assert_fails(ctx, try_read(ctx, named_file("a.svm", packed), ""), HR_ERR_DATA, cause);
        assert_fails(ctx, try_read(ctx, named_file("a.npy", packed), ""), HR_ERR_DATA, cause);
        assert_fails(ctx, try_read(ctx, named_file(codec->file_name, BLOB(TEXT)), ""), HR_ERR_DATA,
                     "not compressed with", codec->name);
        assert_fails(ctx,
                     try_read(ctx, named_file(codec->file_name, joined(packed, BLOB(TEXT))), ""),
                     HR_ERR_DATA, "damaged");
    }
    const blob npy = npy_blob("|u1", false, "(1, 1)", BLOB("\1"));
    assert_fails(ctx, try_read(ctx, named_file("a", npy), ""), HR_ERR_DATA, "NumPy", "format");
    assert_fails(ctx, try_read(ctx, named_file("a.npz", BLOB("PK\3\4-\0")), ""), HR_ERR_DATA,
                 "zip");
    assert_true(hr_data_is_table(read_data(ctx, named_file("a.csv", BLOB("a\n1\n")), "")));
    assert_ok(ctx, try_read(ctx, named_file("a.csv", BLOB(TEXT)), "format=libsvm"));
}

static void other_encodings_need_the_option(void **state) {
    hr_context *ctx = *state;
    const char *wide = named_file("a", BLOB("\xff\xfe\xe9\0 \0001\0:\0002\0\r\0\n\0"));
    assert_fails(ctx, try_read(ctx, wide, ""), HR_ERR_DATA, "line 1", "encoding to UTF-16");
    assert_string_equal(rows_of(read_data(ctx, wide, "encoding=UTF-16")), "0@1 é 1:2;");
    assert_string_equal(rows_of(read_data(ctx, wide, "encoding=UTF-16LE")), "0@1 é 1:2;");

    const char *latin = scratch_file("a 1:1\n\xe9 1:2");
    assert_string_equal(rows_of(read_data(ctx, latin, "encoding=CP1252")), "0@1 a 1:1;1@2 é 1:2;");
    assert_fails(ctx, try_read(ctx, latin, "encoding=ASCII"), HR_ERR_DATA, "line 2", "\\xe9",
                 "encoding");
    assert_fails(ctx, try_read(ctx, latin, "encoding=Klingon"), HR_ERR_OPTION, "'Klingon'");
}

static void characters_survive_the_edges_of_buffers(void **state) {
    enum { N_ROWS = 30000 };
    char *text = SCRATCH(char, N_ROWS * 7 + 1);
    for (int i = 0; i < N_ROWS; i++) stpcpy(text + i * 7, "\x94\x4c 1:1\n");
    const hr_data *data = read_data(*state, scratch_file(text), "encoding=SHIFT_JIS");
    assert_int_equal(data->matrix.n_rows, N_ROWS);
    for (int i = 0; i < N_ROWS; i++)
        assert_string_equal(hr_strings_at(&data->target.text, i), "猫");
}

static void ranges_are_refused_where_bytes_cannot_be_counted(void **state) {
    hr_context *ctx = *state;
    const char *path = scratch_file(TEXT);
    assert_fails(ctx, try_read(ctx, named_file("a.gz", gzip(BLOB(TEXT))), "byte_start=1"),
                 HR_ERR_OPTION, "byte_start", "is compressed");
    assert_fails(ctx, try_read(ctx, piped(path), "byte_end=9"), HR_ERR_OPTION, "pipe");
    assert_fails(ctx, try_read(ctx, path, "byte_end=9 encoding=CP1252"), HR_ERR_OPTION, "UTF-8");
    assert_fails(ctx, try_read(ctx, path, "byte_start=9 byte_end=8"), HR_ERR_OPTION, "before");
}

static void unreadable_paths_give_the_systems_reason(void **state) {
    const char *folder = scratch_folder();
    const char *absent = scratch_text("%s/absent", folder);
    assert_fails(*state, try_read(*state, absent, ""), HR_ERR_IO, absent, "No such file");
    assert_fails(*state, try_read(*state, folder, ""), HR_ERR_IO, folder, "Is a directory");
}

static void a_dash_is_standard_input_from_where_it_stands(void **state) {
    const int file = open(scratch_file("junk" TEXT), O_RDONLY);
    assert_int_equal(lseek(file, 4, SEEK_SET), 4);
    assert_int_equal(dup2(file, STDIN_FILENO), STDIN_FILENO);
    const hr_data *data = read_data(*state, "-", "");
    assert_string_equal(rows_of(data), ROWS);
    assert_string_equal(data->origin.name, "standard input");
    close(file);
}

static void *interrupt_soon(void *ctx) {
    usleep(100000);
    hr_context_interrupt(ctx);
    return NULL;
}

static int cancel_reading(void *user, const hr_progress *progress) {
    (void)user;
    return strcmp(progress->stage, "reading") == 0;
}

static void a_silent_pipe_can_be_given_up(void **state) {
    hr_context *ctx = *state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const char *path = scratch_text("/dev/fd/%d", ends[0]);

    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, ctx), 0);
    assert_int_equal(try_read(ctx, path, ""), HR_INTERRUPTED);
    pthread_join(thread, NULL);
    hr_context_on_progress(ctx, cancel_reading, NULL);
    assert_int_equal(try_read(ctx, path, ""), HR_INTERRUPTED);
    close(ends[0]);
    close(ends[1]);
}

static void a_reader_does_not_go_on_after_a_failure(void **state) {
    hr_context *ctx = *state;
    hr_reader *reader = NULL;
    hr_data *chunk = NULL;
    const char *path = scratch_file("1 1:x\n1 1:1\n");
    assert_ok(ctx, hr_reader_open(ctx, path, reader_options(ctx, "chunk_size=1"), &reader));
    assert_fails(ctx, hr_reader_next(ctx, reader, &chunk), HR_ERR_DATA, "line 1");
    assert_fails(ctx, hr_reader_next(ctx, reader, &chunk), HR_ERR_ARGUMENT, "cannot go on");
    hr_reader_free(reader);
}

static void chunks_fit_a_budget_that_the_whole_does_not(void **state) {
    enum { N_ROWS = 150000 };
    hr_context *ctx = *state;
    char *text = SCRATCH(char, N_ROWS * 14 + 1);
    for (int i = 0; i < N_ROWS; i++) stpcpy(text + i * 14, "1 1:1 2:1 3:1\n");
    const char *path = scratch_file(text);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "4M"));
    assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_MEMORY, "max_memory");
    assert_ok(ctx, read_chunks(ctx, path, "chunk_size=256K").status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(compressed_streams_are_read_end_to_end),
        TEST(large_compressed_files_equal_plain_ones),
        TEST(compressed_data_cut_at_any_byte_is_an_error),
        TEST(a_name_that_belies_the_contents_is_explained),
        TEST(other_encodings_need_the_option),
        TEST(characters_survive_the_edges_of_buffers),
        TEST(ranges_are_refused_where_bytes_cannot_be_counted),
        TEST(unreadable_paths_give_the_systems_reason),
        TEST(a_dash_is_standard_input_from_where_it_stands),
        TEST(a_silent_pipe_can_be_given_up),
        TEST(a_reader_does_not_go_on_after_a_failure),
        TEST(chunks_fit_a_budget_that_the_whole_does_not),
    };
    return RUN_TESTS(tests);
}
