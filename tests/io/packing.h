/* Bytes compressed in each format that the readers take. */
#pragma once

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "files.h"

static inline blob room_for(blob plain) {
    return (blob){SCRATCH(char, plain.size + 1024), plain.size + 1024};
}

static inline blob gzip(blob plain) {
    const char *path = scratch_file("");
    gzFile file = gzopen(path, "wb1");
    assert_int_equal(gzwrite(file, plain.bytes, (unsigned)plain.size), plain.size);
    assert_int_equal(gzclose(file), Z_OK);
    return read_blob(path);
}

static inline blob xz(blob plain) {
    const blob out = room_for(plain);
    size_t size = 0;
    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)plain.bytes,
                                             plain.size, (uint8_t *)out.bytes, &size, out.size),
                     LZMA_OK);
    return (blob){out.bytes, (int64_t)size};
}

static inline blob bzip2(blob plain) {
    const blob out = room_for(plain);
    unsigned size = (unsigned)out.size;
    assert_int_equal(
        BZ2_bzBuffToBuffCompress(out.bytes, &size, plain.bytes, (unsigned)plain.size, 1, 0, 0),
        BZ_OK);
    return (blob){out.bytes, size};
}

static inline blob zstd(blob plain) {
    const blob out = room_for(plain);
    const size_t size = ZSTD_compress(out.bytes, out.size, plain.bytes, plain.size, 1);
    assert_false(ZSTD_isError(size));
    return (blob){out.bytes, (int64_t)size};
}

static const struct codec {
    const char *name, *file_name;
    blob (*pack)(blob plain);
} codecs[] = {{"gzip", "a.gz", gzip},
              {"xz", "a.svm.XZ", xz},
              {"bzip2", "a.bz2", bzip2},
              {"zstd", "a.zst", zstd}};

#define FOR_EACH_CODEC(c)                                                                          \
    for (const struct codec *(c) = codecs; (c) < codecs + HR_COUNT_OF(codecs); (c)++)
