/* Laying out named arrays as the bytes of a model file. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/limits.h"
#include "model/file.h"

enum {
    WIDEST = 8,
    ENTRY_ROOM = 256 /* In the header, beside the name: some 50 bytes and six numbers. */
};

typedef struct entry {
    const hr_array *array;
    int64_t offsets[2]; /* Of its first byte and past its last, from the end of the header. */
} entry;

/* Writes at `end`, and returns the new end. */
static char *describe_entry(char *end, const entry *e) {
    const hr_array *array = e->array;
    end += sprintf(end, ",\"%s\":{\"dtype\":\"%s\",\"shape\":[", array->name,
                   hr_file_dtype_name(array->dtype));
    for (int32_t d = 0; d < array->n_dims; d++)
        end += sprintf(end, "%s%" PRId64, d > 0 ? "," : "", array->shape[d]);
    return end + sprintf(end, "],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}", e->offsets[0],
                         e->offsets[1]);
}

/* Makes the first piece: the length and the JSON, padded so that the arrays start aligned. No name
 * needs an escape: ours have none, and loading refuses them. */
static hr_status make_header(hr_context *ctx, const entry *entries, int64_t n_entries,
                             hr_file_image *image) {
    int64_t room = ENTRY_ROOM;
    for (int64_t i = 0; i < n_entries; i++)
        room += ENTRY_ROOM + (int64_t)strlen(entries[i].array->name);
    HR_CHECK(HR_ALLOC(ctx, &image->header, room));

    char *json = image->header + HR_FILE_LENGTH_BYTES;
    char *end =
        json + sprintf(json, HR_FILE_SIGNATURE ",\"format_version\":\"%d\"}", HR_FILE_VERSION);
    for (int64_t i = 0; i < n_entries; i++) end = describe_entry(end, &entries[i]);
    *end++ = '}';
    while ((end - json) % WIDEST != 0) *end++ = ' ';

    const int64_t length = end - json;
    /* Only the arrays that a loaded file brought with it can be so many. */
    HR_CHECK(
        hr_check_count(ctx, "a model file", "bytes of header", length, HR_FILE_LONGEST_HEADER));
    memcpy(image->header, &length, HR_FILE_LENGTH_BYTES);
    image->pieces[0] = (hr_piece){image->header, HR_FILE_LENGTH_BYTES + length};
    image->size += image->pieces[0].size;
    return HR_OK;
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
