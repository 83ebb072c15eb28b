/* Writing a file without ever losing the old one. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "files.h"
#include "io/output.h"

static hr_status write_new(hr_context *ctx, const char *path) {
    const hr_piece pieces[] = {{"ne", 2}, {"", 0}, {"w text", 6}};
    return hr_output_write(ctx, path, pieces, HR_COUNT_OF(pieces));
}

static int count_files(const char *folder) {
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    int n = 0;
    while (readdir(listing)) n++;
    closedir(listing);
    return n - 2; /* Less . and .. */
}

static struct stat status_of(const char *path) {
    struct stat info;
    assert_int_equal(lstat(path, &info), 0);
    return info;
}

static void a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(void **state) {
    const char *folder = scratch_folder();
    const char *path = scratch_text("%s/%0255d", folder, 0); /* The longest name there is. */
    umask(027);
    assert_ok(*state, write_new(*state, path));
    assert_int_equal(status_of(path).st_mode & ACCESSPERMS, 0640);

    assert_int_equal(chmod(write_blob(path, BLOB("a longer old text")), 0664), 0);
    assert_ok(*state, write_new(*state, path));
    assert_int_equal(status_of(path).st_mode & ACCESSPERMS, 0664);
    assert_same_blob(read_blob(path), BLOB("new text"));
    assert_int_equal(count_files(folder), 1);
}

static void links_are_followed_even_to_nothing(void **state) {
    const char *folder = scratch_folder();
    const char *first = scratch_text("%s/first", folder);
    const char *second = scratch_text("%s/second", folder);
    assert_int_equal(symlink(second, first), 0);
    assert_int_equal(symlink("target", second), 0);
    for (int round = 0; round < 2; round++) assert_ok(*state, write_new(*state, first));
    assert_true(S_ISLNK(status_of(first).st_mode) && S_ISLNK(status_of(second).st_mode));
    assert_same_blob(read_blob(scratch_text("%s/target", folder)), BLOB("new text"));

    const char *loop = scratch_text("%s/loop", folder);
    assert_int_equal(symlink("loop", loop), 0);
    assert_fails(*state, write_new(*state, loop), HR_ERR_IO, "symbolic links");
}

static void pipes_and_descriptors_are_written_in_place(void **state) {
    const char *fifo = scratch_text("%s/fifo", scratch_folder());
    assert_int_equal(mkfifo(fifo, 0600), 0);
    const int readers[] = {open(fifo, O_RDONLY | O_NONBLOCK), open(scratch_file("old"), O_RDONLY)};
    const char *paths[] = {fifo, scratch_text("/dev/fd/%d", readers[1])};
    for (int64_t i = 0; i < HR_COUNT_OF(paths); i++) {
        char got[16] = {0};
        assert_ok(*state, write_new(*state, paths[i]));
        assert_int_equal(read(readers[i], got, sizeof got - 1), 8);
        assert_string_equal(got, "new text");
        close(readers[i]);
    }
}

static void a_failed_write_leaves_the_old_file_alone(void **state) {
    const char *folder = scratch_folder();
    const char *path = write_blob(scratch_text("%s/file", folder), BLOB("old"));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max}), 0);
    const hr_status status = write_new(*state, path);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(*state, status, HR_ERR_IO, path, "too large");

    hr_context_interrupt(*state);
    assert_int_equal(write_new(*state, path), HR_INTERRUPTED);
    assert_same_blob(read_blob(path), BLOB("old"));
    assert_int_equal(count_files(folder), 1);
}

static void impossible_places_give_the_systems_reason(void **state) {
    const char *folder = scratch_folder();
    assert_fails(*state, write_new(*state, folder), HR_ERR_IO, folder, "Is a directory");
    assert_fails(*state, write_new(*state, scratch_text("%s/no/file", folder)), HR_ERR_IO,
                 "No such");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode),
        TEST(links_are_followed_even_to_nothing),
        TEST(pipes_and_descriptors_are_written_in_place),
        TEST(a_failed_write_leaves_the_old_file_alone),
        TEST(impossible_places_give_the_systems_reason),
    };
    return RUN_TESTS(tests);
}
