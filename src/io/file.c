/* Reading a file or a pipe, in a way that an interrupt can always stop. */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/context.h"
#include "core/memory.h"

enum {
    WAIT_MS = 50,           /* On a silent pipe, between polls of the context. */
    LONGEST_READ = 1 << 25, /* Between polls of the context. */
    PIECE = 1 << 18,        /* What one thread reads at a time. */
};

hr_status hr_file_fail(hr_context *ctx, const char *verb, const char *name) {
    char cause[128];
    return hr_fail(ctx, HR_ERR_IO, "cannot %s %s: %s", verb, name,
                   strerror_r(errno, cause, sizeof cause));
}

static hr_status measure(hr_context *ctx, hr_file *file) {
    struct stat info;
    if (fstat(file->fd, &info) != 0) return hr_file_fail(ctx, "read", file->name);
    const off_t start = S_ISREG(info.st_mode) ? lseek(file->fd, 0, SEEK_CUR) : -1;
    file->size = start < 0 ? HR_UNKNOWN : hr_max(info.st_size - start, 0);
    return HR_OK;
}

hr_status hr_file_open(hr_context *ctx, const char *path, hr_file *file) {
    HR_CHECK(hr_strdup(ctx, path, &file->name));
    /* Opening a named pipe waits for its writer. */
    while ((file->fd = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
        if (errno != EINTR) return hr_file_fail(ctx, "open", path);
        HR_CHECK(hr_poll(ctx));
    }
    file->owns_fd = true;
    return measure(ctx, file);
}

hr_status hr_file_open_stdin(hr_context *ctx, hr_file *file) {
    HR_CHECK(hr_strdup(ctx, "standard input", &file->name));
    file->fd = STDIN_FILENO;
    return measure(ctx, file);
}

void hr_file_close(hr_file *file) {
    if (file->owns_fd) close(file->fd);
    free(file->name);
    *file = (hr_file){0};
}

hr_status hr_file_seek(hr_context *ctx, hr_file *file, int64_t offset) {
    if (lseek(file->fd, offset - file->offset, SEEK_CUR) < 0)
        return hr_file_fail(ctx, "seek in", file->name);
    file->offset = offset;
    file->at_end = false;
    return HR_OK;
}

/* Like read(), for `n` bytes that a regular file should have. Copying from the page cache and
 * faulting in `out` are most of the cost, and both divide among threads. */
static int64_t read_in_parallel(hr_context *ctx, int fd, char *out, int64_t n) {
    const off_t start = lseek(fd, 0, SEEK_CUR);
    int64_t n_read = n;
#pragma omp parallel for num_threads(hr_threads(ctx)) reduction(min : n_read)
    for (int64_t at = 0; at < n; at += PIECE) {
        const int64_t length = hr_min(PIECE, n - at);
        const int64_t got = pread(fd, out + at, length, start + at);
        if (got < length) n_read = hr_min(n_read, at + hr_max(got, 0));
    }
    if (n_read == 0) return read(fd, out, n); /* To learn why, in this thread's errno. */
    return lseek(fd, n_read, SEEK_CUR) < 0 ? -1 : n_read;
}

/* Like read(), but gives up with EAGAIN after a short wait. A signal alone would not do to end
 * the wait, since it may arrive just before it or go to another thread. */
static int64_t read_when_ready(int fd, char *out, int64_t n) {
    struct pollfd waiting = {.fd = fd, .events = POLLIN};
    const int n_ready = poll(&waiting, 1, WAIT_MS);
    if (n_ready == 0) errno = EAGAIN;
    return n_ready > 0 ? read(fd, out, n) : -1;
}

static int64_t read_some(hr_context *ctx, const hr_file *file, char *out, int64_t n) {
    if (file->size == HR_UNKNOWN) return read_when_ready(file->fd, out, n);
    const int64_t n_present = hr_min(n, file->size - file->offset);
    if (n_present > PIECE) return read_in_parallel(ctx, file->fd, out, n_present);
    return read(file->fd, out, n);
}

hr_status hr_file_fill(hr_context *ctx, hr_file *file, hr_bytes *bytes, int64_t wanted) {
    while (bytes->size < wanted && !file->at_end) {
        const bool sized = file->size >= file->offset && file->size > 0;
        hr_set_progress(ctx, "reading", sized ? (double)file->offset / (double)file->size : -1);
        HR_CHECK(hr_poll(ctx));
        /* One byte over, for the read that finds the end. */
        HR_CHECK(hr_bytes_make_room(ctx, bytes, wanted, sized ? file->size - file->offset + 1 : 0));

        const int64_t room = hr_min(hr_min(wanted, bytes->capacity) - bytes->size, LONGEST_READ);
        const int64_t n_read = read_some(ctx, file, bytes->data + bytes->size, room);
        if (n_read < 0) {
            if (errno == EINTR || errno == EAGAIN) continue;
            return hr_file_fail(ctx, "read", file->name);
        }
        file->at_end = n_read == 0;
        file->offset += n_read;
        bytes->size += n_read;
    }
    /* Ctrl-C also ends the writer of a pipe, which must not pass for the end of the input. */
    return hr_poll(ctx);
}
