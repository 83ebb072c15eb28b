/* Finding the bytes, or the files, that are this rank's. */
#include "io/part.h"

#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/data.h"
#include "io/file.h"
#include "io/reader.h"
#include "io/reader_options.h"

/* The pattern has the mark. The caller frees `own`. */
static hr_status name_own_file(hr_context *ctx, const char *pattern, char **own) {
    const char *mark = strstr(pattern, HR_RANK_MARK);
    if (asprintf(own, "%.*s%d%s", (int)(mark - pattern), pattern, hr_own_rank(ctx),
                 mark + strlen(HR_RANK_MARK)) >= 0)
        return HR_OK;
    *own = NULL;
    return hr_fail(ctx, HR_ERR_MEMORY, "no memory for the name of a file");
}

static hr_status name_own_answers(hr_context *ctx, hr_options *options, int row) {
    const char *name = options->table->rows[row].info.name;
    const char *pattern = options->values[row].text;
    if (!*pattern) return HR_OK;
    if (!strstr(pattern, HR_RANK_MARK))
        return hr_fail(ctx, HR_ERR_OPTION,
                       "each rank has its own data, so %s needs " HR_RANK_MARK " in its name too",
                       name);
    char *own = NULL;
    HR_CHECK(name_own_file(ctx, pattern, &own));
    const hr_status status = hr_options_set(ctx, options, name, own);
    free(own);
    return status;
}

static hr_status read_own_files(hr_context *ctx, const char *pattern, const hr_options *options,
                                hr_data **data) {
    hr_status status = HR_OK;
    hr_options *own = NULL;
    char *path = NULL;
    HR_TRY(hr_options_copy(ctx, options, &own));
    for (int row = HR_READER_LABELS; row <= HR_READER_GROUPS; row++)
        HR_TRY(name_own_answers(ctx, own, row));
    HR_TRY(name_own_file(ctx, pattern, &path));
    status = hr_read_whole(ctx, path, own, NULL, data);
done:
    free(path);
    hr_options_free(own);
    return status;
}

/* The bytes of all rows. */
static hr_status measure(hr_context *ctx, const char *path, const hr_options *options,
                         hr_span *rows) {
    struct stat info;
    if (strcmp(path, "-") == 0 || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return hr_fail(ctx, HR_ERR_IO, "ranks can share only a regular file, which %s is not",
                       path);
    hr_reader *reader = NULL;
    HR_CHECK(hr_reader_start(ctx, path, options, NULL, false, &reader));
    rows->first = hr_reader_offset(reader);
    const hr_status status = hr_reader_find_end(ctx, reader, &rows->last);
    hr_reader_free(reader);
    return status;
}

/* Moves a cut on to where the group changes. A row's faults are left to the rank that gets it. */
static hr_status pass_group(hr_context *ctx, const char *path, const hr_options *options,
                            int64_t *cut) {
    hr_status status = HR_OK;
    hr_reader *reader = NULL;
    hr_data *first = NULL;
    hr_data *next = NULL;
    HR_TRY(hr_reader_start(ctx, path, options, &(hr_span){*cut, INT64_MAX}, true, &reader));
    HR_TRY(hr_reader_take(ctx, reader, 1, &first));
    for (bool is_same = first->groups && first->matrix.n_rows > 0; is_same;) {
        *cut = hr_reader_offset(reader);
        HR_TRY(hr_reader_take(ctx, reader, 1, &next));
        is_same = next->matrix.n_rows > 0 && next->groups && *next->groups == *first->groups;
        hr_data_free(next);
    }
done:
    hr_data_free(first);
    hr_reader_free(reader);
    return status;
}

static hr_status find_start(hr_context *ctx, const char *path, const hr_options *options,
                            bool keeps_groups, hr_span *rows, int64_t *start) {
    const int rank = hr_own_rank(ctx);
    const int n_ranks = hr_n_ranks(ctx);
    hr_status status = HR_OK;
    hr_withdraw(ctx);
    HR_TRY(measure(ctx, path, options, rows));
    *start = rows->first + (rows->last - rows->first) * rank / n_ranks;
    if (keeps_groups && rank > 0) HR_TRY(pass_group(ctx, path, options, start));
done:
    hr_rejoin(ctx);
    return status;
}

/* By its length and its start. Each machine might have a part of its own under one name. */
static hr_status check_is_shared(hr_context *ctx, const char *path, int64_t length) {
    enum { COMPARED_BYTES = 1 << 20 };
    hr_status status = HR_OK;
    hr_file file = {0};
    hr_bytes start = {0};
    bool is_same = false;
    HR_TRY(hr_file_open(ctx, path, &file));
    HR_TRY(hr_file_fill(ctx, &file, &start, COMPARED_BYTES));
    HR_TRY(hr_ranks_are_alike(ctx, lzma_crc64((const uint8_t *)start.data, start.size, length),
                              &is_same));
    if (!is_same)
        status =
            hr_fail(ctx, HR_ERR_DATA,
                    "%s is not the same file on every rank; files of their own need " HR_RANK_MARK
                    " in their name",
                    path);
done:
    hr_free(ctx, start.data);
    hr_file_close(&file);
    return status;
}

static hr_status read_share(hr_context *ctx, const char *path, const hr_options *options,
                            bool keeps_groups, hr_data **data) {
    const int rank = hr_own_rank(ctx);
    hr_status status = HR_OK;
    hr_reader *reader = NULL;
    int64_t *starts = NULL;
    hr_span rows = {0};
    HR_TRY(HR_ALLOC_ZERO(ctx, &starts, hr_n_ranks(ctx) + 1));
    HR_TRY(find_start(ctx, path, options, keeps_groups, &rows, &starts[rank]));
    HR_TRY(check_is_shared(ctx, path, rows.last));
    HR_TRY(hr_ranks_add(ctx, starts, hr_n_ranks(ctx)));
    starts[hr_n_ranks(ctx)] = INT64_MAX;
    HR_TRY(hr_reader_start(ctx, path, options, &(hr_span){starts[rank], starts[rank + 1]}, false,
                           &reader));
    status = hr_reader_take(ctx, reader, INT64_MAX, data);
done:
    hr_reader_free(reader);
    hr_free(ctx, starts);
    return status;
}

hr_status hr_read_part(hr_context *ctx, const char *path, const hr_options *options,
                       bool keeps_groups, hr_data **data) {
    if (strstr(path, HR_RANK_MARK)) HR_CHECK(read_own_files(ctx, path, options, data));
    else if (hr_has_other_ranks(ctx)) HR_CHECK(read_share(ctx, path, options, keeps_groups, data));
    else HR_CHECK(hr_read_whole(ctx, path, options, NULL, data));
    return hr_data_set_part(ctx, *data);
}
