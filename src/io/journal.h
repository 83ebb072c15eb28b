/* A journal: a file that is only added to, so that a kill costs at most the entry being written. */
#pragma once

#include <pthread.h>

#include "io/file.h"
#include "io/output.h"

/* All zeros is closed. */
typedef struct hr_journal {
    hr_file file;
    pthread_mutex_t lock;
} hr_journal;

/* Opens the journal of the job `identity`, or makes it, and gives the entries that it has, end to
 * end. Any other file is refused, and left as it is. The caller closes the journal and frees the
 * entries, also on failure. */
hr_status hr_journal_open(hr_context *ctx, const char *path, uint64_t identity, hr_journal *journal,
                          hr_bytes *entries);

/* Returns `status` or, if that is HR_OK, a failure to close. */
hr_status hr_journal_close(hr_context *ctx, hr_journal *journal, hr_status status);

static inline bool hr_journal_is_open(const hr_journal *journal) { return journal->file.name; }

/* Adds one entry, of these pieces. Any thread may call it. */
hr_status hr_journal_add(hr_context *ctx, hr_journal *journal, const hr_piece *pieces,
                         int64_t n_pieces);
