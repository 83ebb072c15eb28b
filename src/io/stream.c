/* The contents of a data file, decompressed if its name says so. */
#include "io/stream.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"

enum {
    PACKED_BYTES = 1 << 16,
    LONGEST_STEP = 1 << 20, /* Of output, between polls of the context. */
    USUAL_WINDOW = 1 << 27, /* What the presets of xz and zstd keep within. */
};

hr_status hr_stream_open(hr_context *ctx, const char *path, hr_stream *stream) {
    if (strcmp(path, "-") == 0) return hr_file_open_stdin(ctx, &stream->file);
    HR_CHECK(hr_file_open(ctx, path, &stream->file));
    stream->codec = hr_codec_by_suffix(path);
    if (!stream->codec) return HR_OK;
    stream->most_window = hr_max(USUAL_WINDOW, hr_memory_left(ctx));
    return hr_alloc(ctx, 1, stream->codec->state_size, false, &stream->state);
}

void hr_stream_close(hr_stream *stream) {
    if (stream->started) stream->codec->stop(stream->state);
    free(stream->state);
    free(stream->packed.data);
    hr_file_close(&stream->file);
    *stream = (hr_stream){0};
}

bool hr_stream_is_plain_file(const hr_stream *stream) {
    return !stream->codec && stream->file.size != HR_UNKNOWN;
}

bool hr_stream_is_named(const hr_stream *stream, const char *suffix) {
    const char *name = stream->file.name;
    const size_t length = strlen(name) - (stream->codec ? strlen(stream->codec->suffix) : 0);
    return hr_has_suffix(name, (int64_t)length, suffix);
}

hr_status hr_stream_refuse_packed(hr_context *ctx, const hr_stream *stream, const hr_bytes *head) {
    const char *name = stream->file.name;
    const hr_codec *codec = hr_codec_by_magic(head);
    if (codec)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s holds data compressed with %s; decompress it, or give it as a file "
                       "whose name ends in %s",
                       name, codec->name, codec->suffix);
    if (hr_bytes_start_with(head, "PK\3\4"))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is a zip archive, such as .npz or .xlsx; unpack it or save it as "
                       "CSV, LIBSVM text or .npy",
                       name);
    return HR_OK;
}

static hr_status refuse(hr_context *ctx, const hr_stream *stream, hr_unpacking step) {
    const char *name = stream->file.name;
    if (step == HR_UNPACK_NO_MEMORY)
        return hr_fail(ctx, HR_ERR_MEMORY, "not enough host memory to decompress %s", name);
    if (step == HR_UNPACK_WIDE_WINDOW)
        return hr_fail(ctx, HR_ERR_MEMORY,
                       "not enough host memory to decompress %s: its window may have at most "
                       "%" PRId64 " bytes, and it asks for more",
                       name, stream->most_window);
    return hr_fail(ctx, HR_ERR_DATA, "%s is damaged, or is not compressed with %s as its name says",
                   name, stream->codec->name);
}

/* Leaves some packed bytes to take, unless the file has ended. */
static hr_status refill(hr_context *ctx, hr_stream *stream) {
    if (stream->n_unpacked < stream->packed.size) return hr_poll(ctx);
    stream->packed.size = 0;
    stream->n_unpacked = 0;
    return hr_file_fill(ctx, &stream->file, &stream->packed, PACKED_BYTES);
}

/* Starts the next of the compressed streams that lie end to end in the file, if there is one.
 * gzip and xz allow zeros between them. */
static hr_status start_next(hr_context *ctx, hr_stream *stream) {
    const hr_bytes *packed = &stream->packed;
    do {
        HR_CHECK(refill(ctx, stream));
        if (packed->size == 0) return HR_OK;
        while (stream->n_unpacked < packed->size && packed->data[stream->n_unpacked] == 0)
            stream->n_unpacked++;
    } while (stream->n_unpacked == packed->size);
    memset(stream->state, 0, stream->codec->state_size);
    stream->started = stream->codec->start(stream->state, stream->most_window);
    return stream->started ? HR_OK : refuse(ctx, stream, HR_UNPACK_NO_MEMORY);
}

static hr_status unpack_some(hr_context *ctx, hr_stream *stream, hr_bytes *bytes, int64_t wanted) {
    HR_CHECK(refill(ctx, stream));
    HR_CHECK(hr_bytes_make_room(ctx, bytes, wanted, 0));
    const int64_t room = hr_min(hr_min(wanted, bytes->capacity) - bytes->size, LONGEST_STEP);
    hr_flow flow = {.in = stream->packed.data + stream->n_unpacked,
                    .n_in = (uint32_t)(stream->packed.size - stream->n_unpacked),
                    .out = bytes->data + bytes->size,
                    .n_out = (uint32_t)room};
    const hr_unpacking step = stream->codec->step(stream->state, &flow);
    stream->n_unpacked = stream->packed.size - flow.n_in;
    bytes->size += room - flow.n_out;

    if (step == HR_UNPACK_END) {
        stream->codec->stop(stream->state);
        stream->started = false;
    } else if (step != HR_UNPACK_MORE) {
        return refuse(ctx, stream, step);
    } else if (stream->packed.size == 0 && flow.n_out == room) {
        return hr_fail(ctx, HR_ERR_DATA, "%s is truncated: it ends in the middle of its %s data",
                       stream->file.name, stream->codec->name);
    }
    return HR_OK;
}

hr_status hr_stream_fill(hr_context *ctx, hr_stream *stream, hr_bytes *bytes, int64_t wanted) {
    if (!stream->codec) return hr_file_fill(ctx, &stream->file, bytes, wanted);
    while (bytes->size < wanted) {
        if (!stream->started) HR_CHECK(start_next(ctx, stream));
        if (!stream->started) break;
        HR_CHECK(unpack_some(ctx, stream, bytes, wanted));
    }
    return HR_OK;
}
