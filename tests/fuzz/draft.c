#include "fuzz/draft.h"

#include "model/file.h"

void draft_put(draft *d, hr_array array) {
    int64_t i = 0;
    while (i < d->n && strcmp(d->arrays[i].name, array.name) != 0) i++;
    if (i == MOST_ARRAYS) return;
    d->arrays[i] = array;
    d->n = hr_max(d->n, i + 1);
}

void draft_remove(draft *d, int64_t index) { d->arrays[index] = d->arrays[--d->n]; }

static hr_status put_copy(hr_context *ctx, const hr_array *array, void *d) {
    (void)ctx;
    hr_array copy = *array;
    copy.name = blob_text(text_blob(array->name));
    copy.values = joined(array_blob(array), BLOB("")).bytes;
    draft_put(d, copy);
    return HR_OK;
}

draft *draft_read(hr_context *ctx, blob file) {
    draft *d = SCRATCH(draft, 1);
    hr_file_source source = {.name = "the input", .bytes = {file.bytes, file.size, file.size}};
    return hr_file_visit(ctx, &source, put_copy, d) == HR_OK && d->n > 0 ? d : NULL;
}

blob draft_write(hr_context *ctx, const draft *d) {
    hr_arrays *arrays = NULL;
    assert_ok(ctx, hr_arrays_new(ctx, &arrays));
    keep_arrays(arrays);
    for (int64_t i = 0; i < d->n; i++)
        assert_ok(ctx, hr_arrays_put_copy(ctx, arrays, &d->arrays[i]));
    hr_file_image image;
    assert_ok(ctx, hr_file_image_make(ctx, (const hr_arrays *const[]){arrays, NULL}, &image));
    hr_file_image_seal(&image);
    const blob file = {SCRATCH(char, image.size), image.size};
    char *end = file.bytes;
    for (int64_t i = 0; i < image.n_pieces; i++)
        end = mempcpy(end, image.pieces[i].bytes, image.pieces[i].size);
    hr_file_image_clear(ctx, &image);
    return file;
}
