/* After a header, each entry is its size, its CRC-64 and its bytes. Nothing is synced: an entry
 * that a crash has spoilt fails its check, and ends the journal. */
#include "io/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/context.h"
#include "core/memory.h"

typedef struct header {
    char magic[24];
    uint64_t identity;
} header;

typedef struct entry_head {
    uint64_t size, crc;
} entry_head;

/* Never polls, unlike hr_output_write(): finished work is recorded even after an interrupt. */
static hr_status append(hr_context *ctx, const hr_file *file, const void *bytes, int64_t n) {
    for (const char *at = bytes; n > 0;) {
        const int64_t n_written = write(file->fd, at, n);
        if (n_written < 0 && errno != EINTR) return hr_file_fail(ctx, "write", file->name);
        at += hr_max(0, n_written);
        n -= hr_max(0, n_written);
    }
    return HR_OK;
}

static hr_status open_alone(hr_context *ctx, const char *path, hr_file *file) {
    struct stat info;
    HR_CHECK(hr_strdup(ctx, path, &file->name));
    file->fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    file->owns_fd = file->fd >= 0;
    if (!file->owns_fd || fstat(file->fd, &info) != 0) return hr_file_fail(ctx, "open", path);
    file->size = info.st_size;
    if (!S_ISREG(info.st_mode))
        return hr_fail(ctx, HR_ERR_IO, "the checkpoint %s is not a regular file", path);
    /* Some network file systems have no locks, which is no reason to refuse them. */
    if (flock(file->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return HR_OK;
    return hr_fail(ctx, HR_ERR_IO, "the checkpoint %s is in use by another fit", path);
}

static hr_status check_header(hr_context *ctx, const char *path, const hr_bytes *contents,
                              const header *own) {
    if (contents->size < (int64_t)sizeof *own ||
        memcmp(contents->data, own->magic, sizeof own->magic) != 0)
        return hr_fail(ctx, HR_ERR_IO, "%s is not a checkpoint, and is left as it is", path);
    if (memcmp(contents->data, own, sizeof *own) == 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "%s is the checkpoint of a fit with other data, other options or another "
                   "version; remove it, or name another file",
                   path);
}

/* Leaves only the bytes of the sound entries, and returns where those end in the file. */
static int64_t unwrap(hr_bytes *contents) {
    const int64_t size = contents->size;
    int64_t at = sizeof(header);
    entry_head head;
    for (contents->size = 0; size - at >= (int64_t)sizeof head;
         at += (int64_t)(sizeof head + head.size)) {
        memcpy(&head, contents->data + at, sizeof head);
        const char *bytes = contents->data + at + sizeof head;
        if (head.size == 0 || head.size > size - at - sizeof head ||
            lzma_crc64((const uint8_t *)bytes, head.size, 0) != head.crc)
            break;
        memmove(contents->data + contents->size, bytes, head.size);
        contents->size += (int64_t)head.size;
    }
    return at;
}

hr_status hr_journal_open(hr_context *ctx, const char *path, uint64_t identity, hr_journal *journal,
                          hr_bytes *entries) {
    const header own = {"hedgerow checkpoint\n", identity};
    hr_file *file = &journal->file;
    *journal = (hr_journal){.lock = PTHREAD_MUTEX_INITIALIZER};
    HR_CHECK(open_alone(ctx, path, file));
    HR_CHECK(hr_file_fill(ctx, file, entries, sizeof own));
    if (entries->size == 0) return append(ctx, file, &own, sizeof own);
    HR_CHECK(check_header(ctx, path, entries, &own));
    HR_CHECK(hr_file_fill(ctx, file, entries, INT64_MAX));
    return ftruncate(file->fd, unwrap(entries)) == 0 ? HR_OK : hr_file_fail(ctx, "write", path);
}

/* Some file systems report a failed write only on closing. */
hr_status hr_journal_close(hr_context *ctx, hr_journal *journal, hr_status status) {
    hr_file *file = &journal->file;
    if (file->owns_fd && close(file->fd) != 0 && status == HR_OK)
        status = hr_file_fail(ctx, "write", file->name);
    file->owns_fd = false;
    hr_file_close(file);
    return status;
}

hr_status hr_journal_add(hr_context *ctx, hr_journal *journal, const hr_piece *pieces,
                         int64_t n_pieces) {
    entry_head head = {0};
    for (const hr_piece *p = pieces; p < pieces + n_pieces; p++) {
        head.size += p->size;
        head.crc = lzma_crc64(p->bytes, p->size, head.crc);
    }
    pthread_mutex_lock(&journal->lock);
    hr_status status = append(ctx, &journal->file, &head, sizeof head);
    for (const hr_piece *p = pieces; p < pieces + n_pieces && status == HR_OK; p++)
        status = append(ctx, &journal->file, p->bytes, p->size);
    pthread_mutex_unlock(&journal->lock);
    return status;
}
