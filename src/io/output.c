/* Writing a file so that a failure never costs the one it replaces. */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/context.h"
#include "io/file.h"

enum {
    LONGEST_WRITE = 1 << 24, /* Between polls of the context. */
    MAX_LINKS = 40,          /* As in the kernel. */
    NEW_FILE_MODE = 0666,    /* Less the umask. */
};

typedef struct output {
    const char *path;
    const hr_piece *pieces;
    int64_t n_pieces;
} output;

typedef struct file_name {
    char text[PATH_MAX];
} file_name;

/* Replaces the last component of `name` by `leaf`, or all of it if `leaf` is absolute. */
static bool set_leaf(file_name *name, const char *leaf) {
    const char *slash = strrchr(name->text, '/');
    const size_t kept = slash && leaf[0] != '/' ? slash + 1 - name->text : 0;
    const size_t size = strlen(leaf) + 1;
    if (kept + size > sizeof name->text) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(name->text + kept, leaf, size);
    return true;
}

/* A link in /proc, where /dev/stdout leads, stands for an open descriptor and not for a name. */
static bool is_in_proc(file_name name) {
    struct statfs system;
    return set_leaf(&name, ".") && statfs(name.text, &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

/* Follows symbolic links to a name that need not exist yet, which realpath() would refuse. */
static bool follow_links(file_name *name) {
    for (int i = 0; i < MAX_LINKS; i++) {
        file_name link = {0};
        if (is_in_proc(*name) || readlink(name->text, link.text, sizeof link.text - 1) < 0)
            return true;
        if (!set_leaf(name, link.text)) return false;
    }
    errno = ELOOP;
    return false;
}

static hr_status write_pieces(hr_context *ctx, const output *out, int fd) {
    for (int64_t i = 0; i < out->n_pieces; i++) {
        const hr_piece *piece = &out->pieces[i];
        for (int64_t at = 0; at < piece->size;) {
            HR_CHECK(hr_poll(ctx));
            const int64_t n_written =
                write(fd, (const char *)piece->bytes + at, hr_min(piece->size - at, LONGEST_WRITE));
            if (n_written < 0 && errno != EINTR) return hr_file_fail(ctx, "write", out->path);
            at += hr_max(n_written, 0);
        }
    }
    return HR_OK;
}

/* Some file systems report a failed write only on closing. */
static hr_status close_output(hr_context *ctx, const output *out, int fd, hr_status status) {
    if (close(fd) != 0 && status == HR_OK) return hr_file_fail(ctx, "write", out->path);
    return status;
}

/* As /dev/stdout does in a command that was given `>> log`. */
static bool names_appended_stdout(const char *path) {
    struct stat named;
    struct stat standard;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           named.st_dev == standard.st_dev && named.st_ino == standard.st_ino &&
           fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND;
}

static hr_status write_in_place(hr_context *ctx, const output *out) {
    const int start = names_appended_stdout(out->path) ? O_APPEND : O_TRUNC;
    int fd = -1;
    /* Opening a named pipe waits for its reader. */
    while ((fd = open(out->path, O_WRONLY | start | O_CLOEXEC)) < 0) {
        if (errno != EINTR) return hr_file_fail(ctx, "write", out->path);
        HR_CHECK(hr_poll(ctx));
    }
    return close_output(ctx, out, fd, write_pieces(ctx, out, fd));
}

/* Creates a file in the folder of `name`, and changes `name` to it. Not mkstemp(), whose mode
 * could only be widened by reading the umask, which no thread can do safely. */
static int create_beside(file_name *name, mode_t mode) {
    for (unsigned attempt = 0;; attempt++) {
        char leaf[64];
        (void)snprintf(leaf, sizeof leaf, ".hedgerow-%d-%u.tmp", getpid(), attempt);
        if (!set_leaf(name, leaf)) return -1;
        const int fd = open(name->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd >= 0 || errno != EEXIST) return fd;
    }
}

/* `old` describes the file at `target`, or is NULL if there is none. */
static hr_status write_and_rename(hr_context *ctx, const output *out, const file_name *target,
                                  const struct stat *old) {
    /* Renaming would go through even where the file itself is write-protected. */
    if (old && access(target->text, W_OK) != 0) return hr_file_fail(ctx, "write", out->path);
    const mode_t mode = old ? old->st_mode & ACCESSPERMS : NEW_FILE_MODE;
    file_name temporary = *target;
    const int fd = create_beside(&temporary, mode);
    if (fd < 0) return hr_file_fail(ctx, "write", out->path);
    /* Restores what the umask took. A file system without modes may refuse, at no loss. */
    if (old) (void)fchmod(fd, mode);

    hr_status status = write_pieces(ctx, out, fd);
    if (status == HR_OK && fsync(fd) != 0) status = hr_file_fail(ctx, "write", out->path);
    status = close_output(ctx, out, fd, status);
    if (status == HR_OK && rename(temporary.text, target->text) != 0)
        status = hr_file_fail(ctx, "write", out->path);
    if (status != HR_OK) unlink(temporary.text);
    return status;
}

hr_status hr_output_write(hr_context *ctx, const char *path, const hr_piece *pieces,
                          int64_t n_pieces) {
    const output out = {path, pieces, n_pieces};
    file_name target = {0};
    if (!set_leaf(&target, path) || !follow_links(&target)) return hr_file_fail(ctx, "write", path);
    struct stat old;
    if (lstat(target.text, &old) != 0) return write_and_rename(ctx, &out, &target, NULL);
    if (S_ISREG(old.st_mode)) return write_and_rename(ctx, &out, &target, &old);
    return write_in_place(ctx, &out);
}
