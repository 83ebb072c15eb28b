/* The compression libraries behind one interface. */
#include "io/codec.h"

#include <bzlib.h>
#include <lzma.h>
#include <string.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Records in `flow` how much of each side a library left. */
static void leave(hr_flow *flow, size_t n_in, size_t n_out) {
    flow->in += flow->n_in - n_in;
    flow->out += flow->n_out - n_out;
    flow->n_in = (uint32_t)n_in;
    flow->n_out = (uint32_t)n_out;
}

static bool gzip_start(void *state, int64_t most_window) {
    enum { GZIP_WRAPPER = 16 };
    (void)most_window; /* It has 32 KB. */
    return inflateInit2((z_stream *)state, GZIP_WRAPPER + MAX_WBITS) == Z_OK;
}

static hr_unpacking gzip_step(void *state, hr_flow *flow) {
    z_stream *z = state;
    z->next_in = (const Bytef *)flow->in;
    z->avail_in = flow->n_in;
    z->next_out = (Bytef *)flow->out;
    z->avail_out = flow->n_out;
    const int result = inflate(z, Z_NO_FLUSH);
    leave(flow, z->avail_in, z->avail_out);
    if (result == Z_OK || result == Z_BUF_ERROR) return HR_UNPACK_MORE;
    if (result == Z_STREAM_END) return HR_UNPACK_END;
    return result == Z_MEM_ERROR ? HR_UNPACK_NO_MEMORY : HR_UNPACK_INVALID;
}

static void gzip_stop(void *state) { inflateEnd(state); }

static bool xz_start(void *state, int64_t most_window) {
    enum { OTHER_BYTES = 1 << 20 }; /* The library's limit also covers its tables. */
    return lzma_stream_decoder(state, most_window + OTHER_BYTES, 0) == LZMA_OK;
}

static hr_unpacking xz_step(void *state, hr_flow *flow) {
    lzma_stream *xz = state;
    xz->next_in = (const uint8_t *)flow->in;
    xz->avail_in = flow->n_in;
    xz->next_out = (uint8_t *)flow->out;
    xz->avail_out = flow->n_out;
    const lzma_ret result = lzma_code(xz, LZMA_RUN);
    leave(flow, xz->avail_in, xz->avail_out);
    if (result == LZMA_OK || result == LZMA_BUF_ERROR) return HR_UNPACK_MORE;
    if (result == LZMA_STREAM_END) return HR_UNPACK_END;
    if (result == LZMA_MEMLIMIT_ERROR) return HR_UNPACK_WIDE_WINDOW;
    return result == LZMA_MEM_ERROR ? HR_UNPACK_NO_MEMORY : HR_UNPACK_INVALID;
}

static void xz_stop(void *state) { lzma_end(state); }

static bool bzip2_start(void *state, int64_t most_window) {
    (void)most_window; /* Its blocks take under 4 MB. */
    return BZ2_bzDecompressInit(state, 0, 0) == BZ_OK;
}

static hr_unpacking bzip2_step(void *state, hr_flow *flow) {
    bz_stream *bz = state;
    bz->next_in = (char *)flow->in; /* Only read; the library predates const. */
    bz->avail_in = flow->n_in;
    bz->next_out = flow->out;
    bz->avail_out = flow->n_out;
    const int result = BZ2_bzDecompress(bz);
    leave(flow, bz->avail_in, bz->avail_out);
    if (result == BZ_OK) return HR_UNPACK_MORE;
    if (result == BZ_STREAM_END) return HR_UNPACK_END;
    return result == BZ_MEM_ERROR ? HR_UNPACK_NO_MEMORY : HR_UNPACK_INVALID;
}

static void bzip2_stop(void *state) { BZ2_bzDecompressEnd(state); }

static bool zstd_start(void *state, int64_t most_window) {
    ZSTD_DCtx **zstd = state;
    *zstd = ZSTD_createDCtx();
    if (!*zstd) return false;
    /* Files made with `zstd --long` need a larger window than is allowed by default. */
    int log = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    while (INT64_C(1) << log > most_window) log--;
    ZSTD_DCtx_setParameter(*zstd, ZSTD_d_windowLogMax, log);
    return true;
}

static hr_unpacking zstd_step(void *state, hr_flow *flow) {
    ZSTD_inBuffer in = {flow->in, flow->n_in, 0};
    ZSTD_outBuffer out = {flow->out, flow->n_out, 0};
    const size_t result = ZSTD_decompressStream(*(ZSTD_DCtx **)state, &out, &in);
    leave(flow, in.size - in.pos, out.size - out.pos);
    if (!ZSTD_isError(result)) return result == 0 ? HR_UNPACK_END : HR_UNPACK_MORE;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_memory_allocation: return HR_UNPACK_NO_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge: return HR_UNPACK_WIDE_WINDOW;
    default: return HR_UNPACK_INVALID;
    }
}

static void zstd_stop(void *state) { ZSTD_freeDCtx(*(ZSTD_DCtx **)state); }

static const hr_codec codecs[] = {
    {"gzip", ".gz", "\x1f\x8b", sizeof(z_stream), gzip_start, gzip_step, gzip_stop},
    {"xz", ".xz", "\3757zXZ", sizeof(lzma_stream), xz_start, xz_step, xz_stop},
    {"bzip2", ".bz2", "BZh", sizeof(bz_stream), bzip2_start, bzip2_step, bzip2_stop},
    {"zstd", ".zst", "\x28\xb5\x2f\xfd", sizeof(ZSTD_DCtx *), zstd_start, zstd_step, zstd_stop},
};

bool hr_has_suffix(const char *path, int64_t length, const char *suffix) {
    const int64_t n = (int64_t)strlen(suffix);
    return length >= n && strncasecmp(path + length - n, suffix, n) == 0;
}

const hr_codec *hr_codec_by_suffix(const char *path) {
    for (int64_t i = 0; i < HR_COUNT_OF(codecs); i++)
        if (hr_has_suffix(path, (int64_t)strlen(path), codecs[i].suffix)) return &codecs[i];
    return NULL;
}

const hr_codec *hr_codec_by_magic(const hr_bytes *bytes) {
    for (int64_t i = 0; i < HR_COUNT_OF(codecs); i++)
        if (hr_bytes_start_with(bytes, codecs[i].magic)) return &codecs[i];
    return NULL;
}
