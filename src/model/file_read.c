/* Finding the named arrays in bytes that claim to be a model file. Nothing is trusted, and no
 * more is read than the checks so far have justified. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/order.h"
#include "io/json.h"
#include "model/file.h"

enum { LONGEST_NAME = 255 };

/* Far above any real size, and low enough that two can be added. */
static const int64_t size_limit = INT64_MAX / 4;

typedef struct entry {
    hr_array array;
    char name[LONGEST_NAME + 1];
    int64_t offsets[2]; /* Of its first byte and past its last, from the end of the header. */
} entry;

static hr_status read_up_to(hr_context *ctx, hr_file_source *source, int64_t size) {
    return source->file ? hr_file_fill(ctx, source->file, &source->bytes, size) : HR_OK;
}

static hr_status foreign(hr_context *ctx, const hr_file_source *source) {
    return hr_fail(ctx, HR_ERR_MODEL, "%s is not a hedgerow model", source->name);
}

static hr_status damaged(hr_context *ctx, const hr_file_source *source, const char *cause) {
    return hr_fail(ctx, HR_ERR_MODEL, "%s is damaged: %s", source->name, cause);
}

static hr_status truncated(hr_context *ctx, const hr_file_source *source, const char *bound,
                           int64_t expected) {
    return hr_fail(ctx, HR_ERR_MODEL,
                   "%s is truncated: it has %" PRId64 " bytes where %s%" PRId64 " are expected",
                   source->name, source->bytes.size, bound, expected);
}

/* Whether the header begins with the signature, as far as the bytes go. */
static bool is_signed(const hr_bytes *bytes) {
    const int64_t n = hr_min(bytes->size - HR_FILE_LENGTH_BYTES, sizeof HR_FILE_SIGNATURE - 1);
    return memcmp(bytes->data + HR_FILE_LENGTH_BYTES, HR_FILE_SIGNATURE, n) == 0;
}

static hr_status read_header_length(hr_context *ctx, hr_file_source *source, int64_t *length) {
    const hr_bytes *bytes = &source->bytes;
    HR_CHECK(read_up_to(ctx, source, HR_FILE_LENGTH_BYTES + sizeof HR_FILE_SIGNATURE));
    if (bytes->size <= HR_FILE_LENGTH_BYTES)
        return hr_fail(ctx, HR_ERR_MODEL, "%s is %s: truncated, or not a hedgerow model",
                       source->name, bytes->size == 0 ? "empty" : "too short");
    uint64_t stated = 0;
    memcpy(&stated, bytes->data, sizeof stated);
    *length = (int64_t)stated;
    if (stated <= HR_FILE_LONGEST_HEADER) return HR_OK;
    if (!is_signed(bytes)) return foreign(ctx, source);
    return hr_fail(
        ctx, HR_ERR_MODEL,
        "%s is damaged: a header may have at most %d bytes, and this one claims %" PRIu64,
        source->name, HR_FILE_LONGEST_HEADER, stated);
}

/* The header, or as much of it as there is. Reading more of the source may move it. */
static hr_token header_text(const hr_file_source *source, int64_t start) {
    const hr_bytes *bytes = &source->bytes;
    return (hr_token){bytes->data + HR_FILE_LENGTH_BYTES, bytes->data + hr_min(start, bytes->size)};
}

static hr_token header_of(const hr_file_source *source, int64_t start) {
    return hr_json_scan(header_text(source, start)).value;
}

/* Checks that the header is JSON, and gives the offset at which the arrays start. */
static hr_status read_header(hr_context *ctx, hr_file_source *source, int64_t *start) {
    int64_t length = 0;
    HR_CHECK(read_header_length(ctx, source, &length));
    *start = HR_FILE_LENGTH_BYTES + length;
    HR_CHECK(read_up_to(ctx, source, *start));

    const hr_token text = header_text(source, *start);
    const hr_json_extent found = hr_json_scan(text);
    const bool is_whole = hr_token_size(text) == length;
    if (found.value.first && found.end == text.last && is_whole) return HR_OK;
    if (!is_signed(&source->bytes)) return foreign(ctx, source);
    if (found.is_too_deep)
        return hr_fail(ctx, HR_ERR_MODEL,
                       "%s is damaged: a header may have at most %d levels, and this one has more",
                       source->name, HR_JSON_DEEPEST);
    if (found.end == text.last && !is_whole) return truncated(ctx, source, "more than ", *start);
    return damaged(ctx, source, "its header cannot be read");
}

static bool spells(hr_token token, const char *text) {
    return hr_tokens_equal(token, hr_token_of(text));
}

/* A member that is a string, or else "". */
static hr_token text_member(hr_token object, const char *name) {
    const hr_token text = hr_json_inside(hr_json_member(object, name), '"');
    return text.first ? text : hr_token_of("");
}

static hr_status check_format(hr_context *ctx, const hr_file_source *source, hr_token header) {
    const hr_token metadata = hr_json_member(header, HR_FILE_METADATA);
    if (!spells(text_member(metadata, "format"), HR_FILE_FORMAT)) return foreign(ctx, source);
    const hr_token text = text_member(metadata, "format_version");
    int64_t version = 0;
    if (hr_scan_int(text.first, text.last, &version) != text.last || version < 1)
        return damaged(ctx, source, "it has no valid format version");
    if (version > HR_FILE_VERSION)
        return hr_fail(ctx, HR_ERR_MODEL,
                       "%s has format version %" PRId64 ", later than the version %d that hedgerow "
                       "%s reads; it needs a newer hedgerow",
                       source->name, version, HR_FILE_VERSION, hr_version());
    return HR_OK;
}

/* Reads a list of at most `capacity` sizes and gives their count, or -1 for anything else. */
static int32_t parse_sizes(hr_token list, int32_t capacity, int64_t *sizes) {
    hr_token rest = hr_json_inside(list, '[');
    if (!rest.first) return -1;
    int32_t n = 0;
    for (hr_token size; hr_json_next(&rest, &size); n++)
        if (n == capacity || hr_scan_int(size.first, size.last, &sizes[n]) != size.last ||
            sizes[n] < 0 || sizes[n] > size_limit)
            return -1;
    return n;
}

static bool parse_dtype(hr_token name, hr_dtype *dtype) {
    for (int i = 0; hr_file_dtype_name(i); i++) {
        *dtype = (hr_dtype)i;
        if (spells(name, hr_file_dtype_name(i))) return true;
    }
    return false;
}

/* Whether the name is plain, and `object` describes an array whose type, shape and offsets agree.
 */
static bool parse_entry(hr_token name, hr_token object, entry *e) {
    *e = (entry){.array = {.name = e->name, .n_values = 1}};
    if (hr_token_size(name) > LONGEST_NAME || !hr_token_is_printable(name) ||
        hr_token_has(name, "\\"))
        return false;
    memcpy(e->name, name.first, hr_token_size(name));

    hr_array *array = &e->array;
    array->n_dims = parse_sizes(hr_json_member(object, "shape"), HR_MAX_DIMS, array->shape);
    if (array->n_dims < 0 || !parse_dtype(text_member(object, "dtype"), &array->dtype) ||
        parse_sizes(hr_json_member(object, "data_offsets"), 2, e->offsets) != 2)
        return false;
    for (int32_t i = 0; i < array->n_dims; i++)
        array->n_values = hr_product(array->n_values, array->shape[i]);
    return e->offsets[1] - e->offsets[0] ==
           hr_product(array->n_values, hr_dtype_size(array->dtype));
}

static int by_offsets(const void *a, const void *b) {
    const int order = hr_by_int64(a, b);
    return order != 0 ? order
                      : hr_by_int64(&((const hr_span *)a)->last, &((const hr_span *)b)->last);
}

static bool lie_end_to_end(hr_span *spans, int64_t n_spans, int64_t size) {
    qsort(spans, n_spans, sizeof *spans, by_offsets);
    int64_t end = 0;
    for (int64_t i = 0; i < n_spans; end = spans[i++].last)
        if (spans[i].first != end) return false;
    return end == size;
}

/* Gives the bytes that follow the header. The arrays fill them exactly, so that copying the arrays
 * takes no more memory than the file has bytes. */
static hr_status measure_arrays(hr_context *ctx, const hr_file_source *source, hr_token header,
                                int64_t *size) {
    enum { SHORTEST_ENTRY = sizeof "dtype" + sizeof "shape" + sizeof "data_offsets" };
    entry e;
    if (!parse_entry(hr_token_of(""), hr_json_member(header, HR_FILE_CHECKSUM), &e) ||
        e.offsets[1] - e.offsets[0] != HR_FILE_CHECKSUM_BYTES)
        return damaged(ctx, source, "its header describes no checksum");
    *size = e.offsets[1];

    hr_status status = HR_OK;
    hr_span *spans = NULL;
    int64_t n_spans = 0;
    HR_TRY(HR_ALLOC(ctx, &spans, hr_token_size(header) / SHORTEST_ENTRY));
    hr_token rest = hr_json_inside(header, '{');
    for (hr_token name, object; hr_json_next_member(&rest, &name, &object);) {
        if (spells(name, HR_FILE_METADATA)) continue;
        if (!parse_entry(name, object, &e) || e.offsets[1] > *size)
            HR_TRY(hr_fail(ctx, HR_ERR_MODEL, "%s is damaged: the array %s is wrongly described",
                           source->name, hr_quote(name).text));
        spans[n_spans++] = (hr_span){e.offsets[0], e.offsets[1]};
    }
    if (!lie_end_to_end(spans, n_spans, *size))
        status = damaged(ctx, source, "its arrays overlap or leave gaps");
done:
    hr_free(ctx, spans);
    return status;
}

static hr_status read_arrays(hr_context *ctx, hr_file_source *source, int64_t file_size) {
    const hr_bytes *bytes = &source->bytes;
    HR_CHECK(read_up_to(ctx, source, file_size + 1));
    if (bytes->size < file_size) return truncated(ctx, source, "", file_size);
    if (bytes->size > file_size) return damaged(ctx, source, "more bytes follow its end");

    uint32_t checksum = 0;
    const int64_t n_covered = file_size - HR_FILE_CHECKSUM_BYTES;
    memcpy(&checksum, bytes->data + n_covered, sizeof checksum);
    if (checksum != crc32_z(0, (const Bytef *)bytes->data, n_covered))
        return damaged(ctx, source, "its checksum does not match");
    return HR_OK;
}

static hr_status visit_arrays(hr_context *ctx, hr_token header, const char *values,
                              hr_file_visitor visit, void *user) {
    hr_token rest = hr_json_inside(header, '{');
    for (hr_token name, object; hr_json_next_member(&rest, &name, &object);) {
        if (spells(name, HR_FILE_METADATA) || spells(name, HR_FILE_CHECKSUM)) continue;
        entry e;
        (void)parse_entry(name, object, &e); /* measure_arrays() accepted it. */
        e.array.values = values + e.offsets[0];
        HR_CHECK(hr_poll(ctx));
        HR_CHECK(visit(ctx, &e.array, user));
    }
    return HR_OK;
}

hr_status hr_file_visit(hr_context *ctx, hr_file_source *source, hr_file_visitor visit,
                        void *user) {
    int64_t start = 0;
    int64_t size = 0;
    HR_CHECK(read_header(ctx, source, &start));
    const hr_token header = header_of(source, start);
    /* Before the rest, which a later version may do otherwise. */
    HR_CHECK(check_format(ctx, source, header));
    HR_CHECK(measure_arrays(ctx, source, header, &size));
    HR_CHECK(read_arrays(ctx, source, start + size));
    return visit_arrays(ctx, header_of(source, start), source->bytes.data + start, visit, user);
}
