/* A growing list of strings. */
#include "core/string_list.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

hr_status hr_strings_reserve(hr_context *ctx, hr_strings *list, int64_t n, int64_t n_bytes) {
    if (list->n + n > list->capacity) {
        const int64_t capacity = hr_max(list->n + n, 2 * list->capacity);
        HR_CHECK(HR_RESIZE(ctx, &list->starts, capacity));
        list->capacity = capacity;
    }
    if (list->n_bytes + n_bytes > list->byte_capacity) {
        const int64_t capacity = hr_max(list->n_bytes + n_bytes, 2 * list->byte_capacity);
        HR_CHECK(HR_RESIZE(ctx, &list->bytes, capacity));
        list->byte_capacity = capacity;
    }
    return HR_OK;
}

hr_status hr_strings_add_span(hr_context *ctx, hr_strings *list, const char *text, int64_t length) {
    HR_CHECK(hr_strings_reserve(ctx, list, 1, length + 1));
    list->starts[list->n++] = list->n_bytes;
    memcpy(list->bytes + list->n_bytes, text, length);
    list->bytes[list->n_bytes + length] = '\0';
    list->n_bytes += length + 1;
    return HR_OK;
}

hr_status hr_strings_add(hr_context *ctx, hr_strings *list, const char *text) {
    return hr_strings_add_span(ctx, list, text, (int64_t)strlen(text));
}

hr_status hr_strings_add_packed(hr_context *ctx, hr_strings *list, const char *bytes,
                                int64_t n_bytes) {
    for (int64_t at = 0; at < n_bytes; at += (int64_t)strlen(bytes + at) + 1)
        HR_CHECK(hr_strings_add(ctx, list, bytes + at));
    return HR_OK;
}

void hr_strings_clear(hr_strings *list) {
    free(list->bytes);
    free(list->starts);
    *list = (hr_strings){0};
}
