/* A save meets a full disk, or its process is killed, at each of its system calls in turn. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/job.h"
#include "faults/ledger.h"
#include "io/files.h"
#include "support/fit.h"

#define OLD BLOB("an older model")

static ledger calls;
static bool kills;

static bool fails(void) {
    if (ledger_grants(&calls, &calls)) return false;
    if (kills) raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

/* The linker's --wrap puts these between the library and the system. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*) */
__typeof__(write) __real_write;
__typeof__(fsync) __real_fsync;
__typeof__(close) __real_close;
__typeof__(rename) __real_rename;

/* A disk that is filling up takes only a part of what it is given. */
ssize_t __wrap_write(int file, const void *bytes, size_t n) {
    return fails() ? -1 : __real_write(file, bytes, hr_min((int64_t)n, 1000));
}

int __wrap_fsync(int file) { return fails() ? -1 : __real_fsync(file); }
int __wrap_close(int file) { return __real_close(file) != 0 || fails() ? -1 : 0; }
int __wrap_rename(const char *from, const char *to) {
    return fails() ? -1 : __real_rename(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*) */

static hr_status write_model(hr_context *ctx, const job *j, const char *format, int64_t n_calls) {
    ledger_ration(&calls, n_calls, 1);
    return format ? hr_model_export(ctx, j->model, format, j->output_path)
                  : hr_model_save(ctx, j->model, j->output_path);
}

static bool has_temporary_beside(const char *path) {
    glob_t found;
    const int length = (int)(basename(path) - path);
    const int result = glob(scratch_text("%.*s.hedgerow*", length, path), 0, NULL, &found);
    globfree(&found);
    return result != GLOB_NOMATCH;
}

/* Returns the number of calls. */
static int64_t fail_each_call(hr_context *ctx, const job *j, const char *format) {
    write_blob(j->output_path, OLD);
    for (int64_t n = 0;; n++) {
        const hr_status status = write_model(ctx, j, format, n);
        if (!ledger_relent(&calls)) {
            assert_ok(ctx, status);
            return n;
        }
        assert_fails(ctx, status, HR_ERR_IO, j->output_path, "No space left");
        assert_same_blob(read_blob(j->output_path), OLD);
        assert_false(has_temporary_beside(j->output_path));
    }
}

static void kill_at(hr_context *ctx, const job *j, const char *format, int64_t n) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        kills = true;
        _exit(write_model(ctx, j, format, n));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void spoil_each_call(hr_context *ctx, const job *j, const char *format) {
    const int64_t n_calls = fail_each_call(ctx, j, format);
    const blob whole = read_blob(j->output_path);
    assert_true(n_calls >= 3 + whole.size / 1000);

    write_blob(j->output_path, OLD);
    for (int64_t n = 0; n < n_calls; n++) {
        kill_at(ctx, j, format, n);
        assert_same_blob(read_blob(j->output_path), OLD);
    }
    /* What the killed left behind is in nobody's way. */
    assert_true(has_temporary_beside(j->output_path));
    assert_ok(ctx, write_model(ctx, j, format, INT64_MAX));
    assert_same_blob(read_blob(j->output_path), whole);
    if (!format) assert_same_blob(whole, read_blob(j->model_path));
}

static void keeps_the_old_file(hr_context *ctx, const char *learner) {
    job j;
    for (int64_t i = 0; job_at(ctx, learner, i, &j); i++) {
        if (i == 0) spoil_each_call(ctx, &j, NULL);
        j.output_path = named_file("exported", OLD);
        if (j.spec.format) spoil_each_call(ctx, &j, j.spec.format);
    }
}

FOR_EACH_LEARNER(keeps_the_old_file)

/* The fit fails with the disk, and with room again it goes on to the model that it would have been.
 */
static void resumes_from_a_full_disk(hr_context *ctx, const char *learner) {
    job j;
    assert_true(job_at(ctx, learner, 0, &j));
    hr_options *options = learner_options(ctx, learner, j.spec.settings);
    for (int64_t n = 0;; n++) {
        unlink(j.output_path);
        assert_ok(ctx, hr_options_set(ctx, options, "checkpoint", j.output_path));
        ledger_ration(&calls, n, 1);
        const hr_status status = try_options(ctx, j.data, options);
        if (!ledger_relent(&calls)) {
            assert_ok(ctx, status);
            assert_true(n > 2);
            return;
        }
        assert_fails(ctx, status, HR_ERR_IO, j.output_path, "No space left");
        assert_same_file(ctx, fit_options(ctx, j.data, options), j.model);
    }
}

LEARNER_TEST(resumes_from_a_full_disk, forest)
LEARNER_TEST(resumes_from_a_full_disk, boost)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEARNER_TESTS(keeps_the_old_file),
        TEST(forest_resumes_from_a_full_disk),
        TEST(boost_resumes_from_a_full_disk),
    };
    return RUN_TESTS(tests);
}
