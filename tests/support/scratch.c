/* The stack of things to free when a test ends. */
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/harness.h"

typedef struct kept {
    void *object;
    void (*release)(void *object);
    struct kept *earlier;
} kept;

static kept *latest;

void *keep(void *object, void (*release)(void *object)) {
    kept *entry = malloc(sizeof *entry);
    if (!entry) abort();
    *entry = (kept){object, release, latest};
    latest = entry;
    return object;
}

void release_kept(void) {
    while (latest) {
        kept *entry = latest;
        latest = entry->earlier;
        entry->release(entry->object);
        free(entry);
    }
}

static void release_context(void *ctx) { hr_context_free(ctx); }
static void release_options(void *options) { hr_options_free(options); }
static void release_arrays(void *arrays) { hr_arrays_free(arrays); }
static void release_data(void *data) { hr_data_free(data); }
static void release_model(void *model) { hr_model_free(model); }
static void release_file(void *path) { unlink(path); }

hr_context *keep_context(hr_context *ctx) { return keep(ctx, release_context); }
hr_options *keep_options(hr_options *options) { return keep(options, release_options); }
hr_arrays *keep_arrays(hr_arrays *arrays) { return keep(arrays, release_arrays); }
hr_data *keep_data(hr_data *data) { return keep(data, release_data); }
hr_model *keep_model(hr_model *model) { return keep(model, release_model); }

void *scratch(int64_t count, size_t size) {
    void *memory = calloc(hr_max(count, 1), size);
    if (!memory) abort();
    return keep(memory, free);
}

char *scratch_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) abort();
    va_end(arguments);
    return keep(text, free);
}

const char *scratch_file(const char *text) {
    char *path = scratch_text("%s/hedgerow-test-XXXXXX", P_tmpdir);
    const int file = mkstemp(path);
    assert_true(file >= 0);
    keep(path, release_file);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    return path;
}
