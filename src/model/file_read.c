/* Finding the named arrays in bytes that claim to be a model file. Nothing is trusted, and no
 * more is read than the checks so far have justified. */
#include <json.h>
#include <string.h>
#include <zlib.h>

#include "core/context.h"
#include "core/number.h"
#include "io/token.h"
#include "model/file.h"

enum { DEEPEST_HEADER = 32 };

/* How every header that we write begins. It tells a broken model from some other file. */
static const char signature[] = "{\"" HR_FILE_METADATA "\":{\"format\":\"" HR_FILE_FORMAT "\"";

/* Far above any real size, and low enough that two can be added. */
static const int64_t size_limit = INT64_MAX / 4;

typedef struct entry {
    hr_array array;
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
    const int64_t n = hr_min(bytes->size - HR_FILE_LENGTH_BYTES, sizeof signature - 1);
    return memcmp(bytes->data + HR_FILE_LENGTH_BYTES, signature, n) == 0;
}

static hr_status read_header_length(hr_context *ctx, hr_file_source *source, int64_t *length) {
    const hr_bytes *bytes = &source->bytes;
    HR_CHECK(read_up_to(ctx, source, HR_FILE_LENGTH_BYTES + sizeof signature));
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

/* Parses the header into `*root`, and gives the offset at which the arrays start. */
static hr_status read_header(hr_context *ctx, hr_file_source *source, json_object **root,
                             int64_t *start) {
    int64_t length = 0;
    HR_CHECK(read_header_length(ctx, source, &length));
    *start = HR_FILE_LENGTH_BYTES + length;
    HR_CHECK(read_up_to(ctx, source, *start));
    const hr_bytes *bytes = &source->bytes;

    json_tokener *parser = json_tokener_new_ex(DEEPEST_HEADER);
    if (!parser) return hr_fail(ctx, HR_ERR_MEMORY, "no memory for the header of a model file");
    const int64_t n_present = hr_min(length, bytes->size - HR_FILE_LENGTH_BYTES);
    *root = json_tokener_parse_ex(parser, bytes->data + HR_FILE_LENGTH_BYTES, (int)n_present);
    const int64_t n_parsed = (int64_t)json_tokener_get_parse_end(parser);
    const bool is_deep = json_tokener_get_error(parser) == json_tokener_error_depth;
    json_tokener_free(parser);

    if (*root && n_parsed == length) return HR_OK;
    if (!is_signed(bytes)) return foreign(ctx, source);
    if (is_deep)
        return hr_fail(ctx, HR_ERR_MODEL,
                       "%s is damaged: a header may have at most %d levels, and this one has more",
                       source->name, DEEPEST_HEADER);
    if (n_parsed == n_present && n_present < length)
        return truncated(ctx, source, "more than ", *start);
    return damaged(ctx, source, "its header cannot be read");
}

/* A member that is a string, or else "". */
static const char *text_member(const json_object *object, const char *name) {
    json_object *member = json_object_object_get(object, name);
    return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : "";
}

static hr_status check_format(hr_context *ctx, const hr_file_source *source,
                              const json_object *root) {
    const json_object *metadata = json_object_object_get(root, HR_FILE_METADATA);
    if (strcmp(text_member(metadata, "format"), HR_FILE_FORMAT) != 0) return foreign(ctx, source);
    const hr_token text = hr_token_of(text_member(metadata, "format_version"));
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
static int32_t parse_sizes(const json_object *list, int32_t capacity, int64_t *sizes) {
    if (!json_object_is_type(list, json_type_array)) return -1;
    const size_t n = json_object_array_length(list);
    if (n > (size_t)capacity) return -1;
    for (size_t i = 0; i < n; i++) {
        const json_object *size = json_object_array_get_idx(list, i);
        sizes[i] = json_object_get_int64(size);
        if (!json_object_is_type(size, json_type_int) || sizes[i] < 0 || sizes[i] > size_limit)
            return -1;
    }
    return (int32_t)n;
}

static bool parse_dtype(const char *name, hr_dtype *dtype) {
    for (int i = 0; hr_file_dtype_name(i); i++) {
        *dtype = (hr_dtype)i;
        if (strcmp(name, hr_file_dtype_name(i)) == 0) return true;
    }
    return false;
}

/* Whether `object` describes an array whose type, shape and offsets agree. */
static bool parse_entry(const char *name, const json_object *object, entry *e) {
    *e = (entry){.array = {.name = name, .n_values = 1}};
    hr_array *array = &e->array;
    array->n_dims = parse_sizes(json_object_object_get(object, "shape"), HR_MAX_DIMS, array->shape);
    if (array->n_dims < 0 || !parse_dtype(text_member(object, "dtype"), &array->dtype) ||
        parse_sizes(json_object_object_get(object, "data_offsets"), 2, e->offsets) != 2)
        return false;
    for (int32_t i = 0; i < array->n_dims; i++)
        array->n_values = hr_product(array->n_values, array->shape[i]);
    return e->offsets[1] - e->offsets[0] ==
           hr_product(array->n_values, hr_dtype_size(array->dtype));
}

/* Gives the bytes that follow the header. The arrays lie within them and add up to them, so that
 * copying the arrays takes no more memory than the file has bytes. */
static hr_status measure_arrays(hr_context *ctx, const hr_file_source *source, json_object *root,
                                int64_t *size) {
    entry e;
    if (!parse_entry("", json_object_object_get(root, HR_FILE_CHECKSUM), &e) ||
        e.offsets[1] - e.offsets[0] != HR_FILE_CHECKSUM_BYTES)
        return damaged(ctx, source, "its header describes no checksum");
    *size = e.offsets[1];

    int64_t n_left = *size;
    json_object_object_foreach(root, name, object) {
        if (strcmp(name, HR_FILE_METADATA) == 0) continue;
        if (!parse_entry(name, object, &e) || e.offsets[1] > *size)
            return hr_fail(ctx, HR_ERR_MODEL, "%s is damaged: the array %s is wrongly described",
                           source->name, hr_quote(hr_token_of(name)).text);
        n_left -= e.offsets[1] - e.offsets[0];
        if (n_left < 0) break;
    }
    return n_left == 0 ? HR_OK : damaged(ctx, source, "its arrays overlap or leave gaps");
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

static hr_status visit_arrays(hr_context *ctx, json_object *root, const char *values,
                              hr_file_visitor visit, void *user) {
    json_object_object_foreach(root, name, object) {
        if (strcmp(name, HR_FILE_METADATA) == 0 || strcmp(name, HR_FILE_CHECKSUM) == 0) continue;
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
    hr_status status = HR_OK;
    json_object *root = NULL;
    int64_t start = 0;
    int64_t size = 0;

    HR_TRY(read_header(ctx, source, &root, &start));
    /* Before the rest, which a later version may do otherwise. */
    HR_TRY(check_format(ctx, source, root));
    HR_TRY(measure_arrays(ctx, source, root, &size));
    HR_TRY(read_arrays(ctx, source, start + size));
    HR_TRY(visit_arrays(ctx, root, source->bytes.data + start, visit, user));
done:
    json_object_put(root);
    return status;
}
