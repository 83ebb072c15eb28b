/* Laying out named arrays as the bytes of a model file. */
#include <json.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/limits.h"
#include "model/file.h"

enum { WIDEST = 8 };

typedef struct entry {
    const hr_array *array;
    int64_t offsets[2]; /* Of its first byte and past its last, from the end of the header. */
} entry;

/* json-c reports a lack of memory as NULL, so these take any NULL and pass the failure up. */
static bool add_member(json_object *object, const char *name, json_object *value) {
    if (object && value && json_object_object_add(object, name, value) == 0) return true;
    json_object_put(value);
    return false;
}

static json_object *kept_if(bool complete, json_object *object) {
    if (complete) return object;
    json_object_put(object);
    return NULL;
}

static json_object *describe_sizes(const int64_t *sizes, int32_t n) {
    json_object *list = json_object_new_array();
    for (int32_t i = 0; list && i < n; i++) {
        json_object *size = json_object_new_int64(sizes[i]);
        list = kept_if(size && json_object_array_add(list, size) == 0, list);
        if (!list) json_object_put(size);
    }
    return list;
}

static json_object *describe_entry(const entry *e) {
    const hr_array *array = e->array;
    json_object *object = json_object_new_object();
    return kept_if(
        add_member(object, "dtype", json_object_new_string(hr_file_dtype_name(array->dtype))) &&
            add_member(object, "shape", describe_sizes(array->shape, array->n_dims)) &&
            add_member(object, "data_offsets", describe_sizes(e->offsets, 2)),
        object);
}

static json_object *describe_format(void) {
    char version[16];
    (void)snprintf(version, sizeof version, "%d", HR_FILE_VERSION);
    json_object *object = json_object_new_object();
    return kept_if(add_member(object, "format", json_object_new_string(HR_FILE_FORMAT)) &&
                       add_member(object, "format_version", json_object_new_string(version)),
                   object);
}

static json_object *describe_file(const entry *entries, int64_t n_entries) {
    json_object *root = json_object_new_object();
    bool complete = add_member(root, HR_FILE_METADATA, describe_format());
    for (int64_t i = 0; complete && i < n_entries; i++)
        complete = add_member(root, entries[i].array->name, describe_entry(&entries[i]));
    return kept_if(complete, root);
}

/* Makes the first piece: the length and the JSON, padded so that the arrays start aligned. */
static hr_status make_header(hr_context *ctx, const entry *entries, int64_t n_entries,
                             hr_file_image *image) {
    const int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
    hr_status status = HR_OK;
    size_t length = 0;
    json_object *root = describe_file(entries, n_entries);
    const char *json = root ? json_object_to_json_string_length(root, flags, &length) : NULL;
    if (!json) HR_TRY(hr_fail(ctx, HR_ERR_MEMORY, "no memory for the header of a model file"));

    const int64_t padded = hr_round_up((int64_t)length, WIDEST);
    /* Only the arrays that a loaded file brought with it can be so many. */
    HR_TRY(hr_check_count(ctx, "a model file", "bytes of header", padded, HR_FILE_LONGEST_HEADER));
    HR_TRY(HR_ALLOC(ctx, &image->header, HR_FILE_LENGTH_BYTES + padded));
    memcpy(image->header, &padded, HR_FILE_LENGTH_BYTES);
    memset(image->header + HR_FILE_LENGTH_BYTES, ' ', padded);
    memcpy(image->header + HR_FILE_LENGTH_BYTES, json, length);
    image->pieces[0] = (hr_piece){image->header, HR_FILE_LENGTH_BYTES + padded};
    image->size += image->pieces[0].size;
done:
    json_object_put(root);
    return status;
}

/* safetensors allows no gaps, so every array is aligned by putting the widest types first. */
static void place_arrays(entry *entries, int64_t n_entries, hr_file_image *image) {
    for (int64_t width = WIDEST; width > 0; width /= 2) {
        for (entry *e = entries; e < entries + n_entries; e++) {
            if (hr_dtype_size(e->array->dtype) != width) continue;
            const int64_t size = e->array->n_values * width;
            image->pieces[image->n_pieces++] = (hr_piece){e->array->values, size};
            e->offsets[0] = image->size;
            image->size += size;
            e->offsets[1] = image->size;
        }
    }
}

/* Who did the work is no part of a model. */
static bool is_saved(const hr_array *array) { return strncmp(array->name, "run/", 4) != 0; }

/* Counts the arrays to be saved, and lists them in `entries` unless that is NULL. */
static int64_t list_arrays(const hr_arrays *const *sets, entry *entries) {
    int64_t n = 0;
    for (int64_t s = 0; sets[s]; s++)
        for (int64_t i = 0; hr_arrays_at(sets[s], i); i++) {
            if (entries) entries[n].array = hr_arrays_at(sets[s], i);
            n += is_saved(hr_arrays_at(sets[s], i));
        }
    return n;
}

hr_status hr_file_image_make(hr_context *ctx, const hr_arrays *const *sets, hr_file_image *image) {
    /* As bytes, and listed last, it is placed last. */
    const hr_array checksum = {.name = HR_FILE_CHECKSUM,
                               .values = &image->checksum,
                               .n_values = HR_FILE_CHECKSUM_BYTES,
                               .shape = {HR_FILE_CHECKSUM_BYTES},
                               .n_dims = 1,
                               .dtype = HR_U8};
    const int64_t n_entries = list_arrays(sets, NULL) + 1;
    hr_status status = HR_OK;
    entry *entries = NULL;
    *image = (hr_file_image){.n_pieces = 1};

    HR_TRY(HR_ALLOC(ctx, &entries, n_entries));
    HR_TRY(HR_ALLOC(ctx, &image->pieces, 1 + n_entries));
    entries[list_arrays(sets, entries)].array = &checksum;
    place_arrays(entries, n_entries, image);
    HR_TRY(make_header(ctx, entries, n_entries, image));
done:
    hr_free(ctx, entries);
    return status;
}

void hr_file_image_seal(hr_file_image *image) {
    uLong crc = 0;
    for (int64_t i = 0; i < image->n_pieces - 1; i++)
        crc = crc32_z(crc, image->pieces[i].bytes, image->pieces[i].size);
    image->checksum = (uint32_t)crc;
}

void hr_file_image_clear(hr_context *ctx, hr_file_image *image) {
    hr_free(ctx, image->header);
    hr_free(ctx, image->pieces);
    *image = (hr_file_image){0};
}
