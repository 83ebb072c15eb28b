/* Finding the values in a .npy file. It holds a magic string, a version, the header's length, a
 * header such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }, and the values. */
#include "io/npy_array.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"

enum {
    VERSION_AT = 6,
    LENGTH_AT = 8,
    LAST_VERSION = 3,
    LONGEST_HEADER = 1 << 20, /* Far above NumPy's own limit. */
};

static hr_status truncated(hr_context *ctx, const hr_npy *npy, int64_t n_found) {
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s is truncated: %" PRId64 " bytes of values are expected, and %" PRId64
                   " were found",
                   npy->stream->file.name, npy->size, n_found);
}

static hr_status overlong(hr_context *ctx, const hr_npy *npy) {
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s goes on after the %" PRId64 " bytes of its array; a file holds one array",
                   npy->stream->file.name, npy->size);
}

static hr_status damaged_header(hr_context *ctx, const hr_npy *npy) {
    return hr_fail(ctx, HR_ERR_DATA, "%s has a truncated or damaged .npy header",
                   npy->stream->file.name);
}

/* Reads all that precedes the values, and gives the header as a string within `bytes`. */
static hr_status read_header(hr_context *ctx, hr_npy *npy, hr_bytes *bytes, const char **header) {
    const char *name = npy->stream->file.name;
    HR_CHECK(hr_stream_fill(ctx, npy->stream, bytes, LENGTH_AT));
    if (bytes->size == 0) return hr_fail(ctx, HR_ERR_DATA, "%s is empty: it has no rows", name);
    if (!hr_bytes_start_with(bytes, HR_NPY_MAGIC)) {
        HR_CHECK(hr_stream_refuse_packed(ctx, npy->stream, bytes));
        return hr_fail(ctx, HR_ERR_DATA, "%s is not a .npy file: it begins with %s", name,
                       hr_quote((hr_token){bytes->data, bytes->data + bytes->size}).text);
    }
    if (bytes->size < LENGTH_AT) return damaged_header(ctx, npy);
    const int version = (uint8_t)bytes->data[VERSION_AT];
    if (version < 1 || version > LAST_VERSION)
        return hr_fail(ctx, HR_ERR_DATA, "%s has .npy version %d, where 1 to %d are known", name,
                       version, LAST_VERSION);

    const int64_t header_at = LENGTH_AT + (version == 1 ? 2 : 4);
    HR_CHECK(hr_stream_fill(ctx, npy->stream, bytes, header_at));
    uint32_t length = 0;
    memcpy(&length, bytes->data + LENGTH_AT, bytes->size - LENGTH_AT);
    if (length > LONGEST_HEADER)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is damaged: a .npy header may have at most %d bytes, and this one "
                       "claims %" PRIu32,
                       name, LONGEST_HEADER, length);
    npy->start = header_at + length;
    HR_CHECK(hr_stream_fill(ctx, npy->stream, bytes, npy->start));
    if (bytes->size < npy->start) return damaged_header(ctx, npy);

    HR_CHECK(hr_bytes_reserve(ctx, bytes, npy->start + 1));
    bytes->data[npy->start] = '\0';
    *header = bytes->data + header_at;
    return HR_OK;
}

/* The header from the value of `key` on, or "" if it has none. */
static const char *value_of(const char *header, const char *key) {
    const char *p = strstr(header, key);
    if (!p) return "";
    p += strlen(key);
    p += strspn(p, "'\"");
    return p + strspn(p, " :");
}

static bool parse_shape(const char *p, hr_npy *npy) {
    if (*p++ != '(') return false;
    const char *last = p + strlen(p);
    npy->n_rows = 1;
    npy->n_cols = 1;
    /* Python 2 wrote an L after a size. */
    for (p += strspn(p, " "); *p != ')'; p += strspn(p, "L, ")) {
        int64_t size = 0;
        p = hr_scan_int(p, last, &size);
        if (!p || size < 0) return false;
        if (npy->n_dims++ == 0) npy->n_rows = size;
        else npy->n_cols = hr_product(npy->n_cols, size);
    }
    return true;
}

/* Whether `descr`, such as <f8, is a dtype that can be read. */
static bool parse_dtype(hr_token descr, hr_npy *npy) {
    int64_t size = 0;
    if (hr_token_size(descr) < 3 || !strchr("<>|=", descr.first[0]) ||
        hr_scan_int(descr.first + 2, descr.last, &size) != descr.last || size < 1)
        return false;
    npy->big_endian = descr.first[0] == '>';
    npy->kind = descr.first[1];
    npy->item_size = npy->kind == 'U' ? hr_product(size, 4) : size;
    switch (npy->kind) {
    case 'b': return size == 1;
    case 'i':
    case 'u': return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f': return size == 2 || size == 4 || size == 8;
    default: return hr_npy_is_text(npy);
    }
}

static hr_status parse_descr(hr_context *ctx, const char *p, hr_npy *npy) {
    const char *name = npy->stream->file.name;
    if (*p == '[')
        return hr_fail(ctx, HR_ERR_DATA, "%s has a structured dtype; save a plain array", name);
    if (*p != '\'' && *p != '"') return damaged_header(ctx, npy);
    const hr_token descr = {p + 1, strchrnul(p + 1, *p)};
    npy->descr = hr_quote(descr);
    if (parse_dtype(descr, npy)) return HR_OK;
    if (hr_token_has(descr, "O"))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s has the object dtype, whose pickles are never loaded; convert the array "
                       "with astype(float), or astype(str) for labels",
                       name);
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s has the dtype %s; use float16, float32, float64, integers or bool", name,
                   npy->descr.text);
}

static hr_status parse_header(hr_context *ctx, const char *header, hr_npy *npy) {
    HR_CHECK(parse_descr(ctx, value_of(header, "descr"), npy));
    const char *order = value_of(header, "fortran_order");
    npy->fortran_order = strncmp(order, "True", 4) == 0;
    if ((!npy->fortran_order && strncmp(order, "False", 5) != 0) ||
        !parse_shape(value_of(header, "shape"), npy))
        return damaged_header(ctx, npy);
    npy->size = hr_product(hr_product(npy->n_rows, npy->n_cols), npy->item_size);
    return npy->size < INT64_MAX / 2 ? HR_OK : damaged_header(ctx, npy);
}

hr_status hr_npy_open(hr_context *ctx, hr_stream *stream, hr_npy *npy) {
    hr_status status = HR_OK;
    hr_bytes bytes = {0};
    const char *header = NULL;
    *npy = (hr_npy){.stream = stream};

    HR_TRY(read_header(ctx, npy, &bytes, &header));
    HR_TRY(parse_header(ctx, header, npy));
    if (hr_stream_is_plain_file(stream)) {
        const int64_t n_found = stream->file.size - npy->start;
        if (n_found < npy->size) status = truncated(ctx, npy, n_found);
        if (n_found > npy->size) status = overlong(ctx, npy);
    }
done:
    hr_free(ctx, bytes.data);
    return status;
}

/* Reading on to the end also makes a compressed stream verify its checksum. */
static hr_status check_end(hr_context *ctx, const hr_npy *npy) {
    hr_bytes more = {0};
    const hr_status status = hr_stream_fill(ctx, npy->stream, &more, 1);
    hr_free(ctx, more.data);
    return more.size > 0 ? overlong(ctx, npy) : status;
}

/* Compressed contents can only be passed over by unpacking them. */
static hr_status go_to(hr_context *ctx, hr_npy *npy, int64_t offset) {
    enum { STEP = 1 << 20 };
    if (!npy->stream->codec) return hr_file_seek(ctx, &npy->stream->file, npy->start + offset);
    hr_status status = HR_OK;
    hr_bytes passed = {0};
    for (; status == HR_OK && npy->n_read < offset; npy->n_read += passed.size) {
        passed.size = 0;
        status = hr_stream_fill(ctx, npy->stream, &passed, hr_min(STEP, offset - npy->n_read));
        if (status == HR_OK && passed.size == 0) status = truncated(ctx, npy, npy->n_read);
    }
    hr_free(ctx, passed.data);
    return status;
}

hr_status hr_npy_read(hr_context *ctx, hr_npy *npy, int64_t offset, int64_t n, hr_bytes *bytes) {
    if (offset != npy->n_read) HR_CHECK(go_to(ctx, npy, offset));
    const int64_t wanted = bytes->size + n;
    HR_CHECK(hr_stream_fill(ctx, npy->stream, bytes, wanted));
    npy->n_read = offset + n - (wanted - bytes->size);
    if (bytes->size < wanted) return truncated(ctx, npy, npy->n_read);
    return npy->n_read == npy->size ? check_end(ctx, npy) : HR_OK;
}
