/* Saving and loading models: a learner's name and options travel as text arrays beside the
 * model's own. */
#include "model/file.h"

#include <stdio.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/token.h"
#include "model/exchange/import.h"
#include "model/model.h"

#define LEARNER_NAME "learner_name"
#define OPTION_PREFIX "options/"

static hr_status put_settings(hr_context *ctx, const hr_model *model, hr_arrays *settings) {
    HR_CHECK(hr_arrays_put_text(ctx, settings, LEARNER_NAME, hr_model_learner(model)));
    const hr_option_table *table = model->options->table;
    for (int64_t i = 0; i < table->n_rows; i++) {
        if (!hr_option_is_saved(&table->rows[i])) continue;
        char name[128];
        (void)snprintf(name, sizeof name, OPTION_PREFIX "%s", table->rows[i].info.name);
        HR_CHECK(hr_arrays_put_text(ctx, settings, name, model->options->values[i].text));
    }
    return HR_OK;
}

static hr_status copy_image(hr_context *ctx, const hr_file_image *image, char *buffer,
                            int64_t capacity) {
    if (capacity < image->size)
        return hr_fail(ctx, HR_ERR_ARGUMENT,
                       "the model takes %" PRId64 " bytes, and the buffer holds %" PRId64,
                       image->size, capacity);
    for (int64_t i = 0; i < image->n_pieces; i++)
        buffer = mempcpy(buffer, image->pieces[i].bytes, image->pieces[i].size);
    return HR_OK;
}

/* Writes to `path` or to `buffer`, if either is given. `size` is as in hr_model_save_buffer(). */
static hr_status save(hr_context *ctx, const hr_model *model, const char *path, void *buffer,
                      int64_t *size) {
    hr_status status = HR_OK;
    hr_arrays *settings = NULL;
    hr_file_image image = {0};
    hr_enter(ctx);

    HR_TRY(hr_arrays_new(ctx, &settings));
    HR_TRY(put_settings(ctx, model, settings));
    const hr_arrays *const sets[] = {settings, model->arrays, NULL};
    HR_TRY(hr_file_image_make(ctx, sets, &image));
    if (path || buffer) hr_file_image_seal(&image);
    if (path) status = hr_output_write(ctx, path, image.pieces, image.n_pieces);
    if (buffer) status = copy_image(ctx, &image, buffer, *size);
    *size = image.size;
done:
    hr_file_image_clear(ctx, &image);
    hr_arrays_free(settings);
    return hr_leave(ctx, status);
}

hr_status hr_model_save(hr_context *ctx, const hr_model *model, const char *path) {
    HR_REQUIRE(ctx, model && path);
    int64_t size = 0;
    return save(ctx, model, path, NULL, &size);
}

hr_status hr_model_save_buffer(hr_context *ctx, const hr_model *model, void *buffer,
                               int64_t *size) {
    HR_REQUIRE(ctx, model && size);
    return save(ctx, model, NULL, buffer, size);
}

/* A file's arrays, parted into the model's own and those that put_settings() made. */
typedef struct contents {
    const char *name;
    hr_arrays *arrays, *settings;
} contents;

/* The option that an array holds, or NULL. */
static const char *option_of(const hr_array *array) {
    const size_t length = strlen(OPTION_PREFIX);
    return strncmp(array->name, OPTION_PREFIX, length) == 0 ? array->name + length : NULL;
}

static hr_status keep_array(hr_context *ctx, const hr_array *array, void *user) {
    const contents *kept = user;
    const bool is_setting = option_of(array) || strcmp(array->name, LEARNER_NAME) == 0;
    hr_arrays *set = is_setting ? kept->settings : kept->arrays;
    if (!hr_arrays_find(set, array->name)) return hr_arrays_put_copy(ctx, set, array);
    return hr_fail(ctx, HR_ERR_MODEL, "%s is damaged: it has two arrays named %s", kept->name,
                   hr_quote(hr_token_of(array->name)).text);
}

static hr_status default_options(hr_context *ctx, const hr_arrays *settings, hr_options **options) {
    const char *learner = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, settings, LEARNER_NAME, &learner));
    for (int64_t i = 0; hr_learner_name(i); i++)
        if (strcmp(learner, hr_learner_name(i)) == 0) return hr_options_new(ctx, learner, options);
    return hr_fail(ctx, HR_ERR_MODEL, "hedgerow %s has no learner %s; a newer one may",
                   hr_version(), hr_quote(hr_token_of(learner)).text);
}

static hr_status set_options(hr_context *ctx, const hr_arrays *settings, hr_options *options) {
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(settings, i)); i++) {
        const char *name = option_of(array);
        const char *text = NULL;
        if (!name) continue;
        HR_CHECK(hr_arrays_need_text(ctx, settings, array->name, &text));
        const hr_status status = hr_options_set(ctx, options, name, text);
        if (status == HR_ERR_OPTION)
            return hr_fail(
                ctx, HR_ERR_MODEL, "hedgerow %s cannot set the option %s to %s; a newer one may",
                hr_version(), hr_quote(hr_token_of(name)).text, hr_quote(hr_token_of(text)).text);
        HR_CHECK(status);
    }
    return HR_OK;
}

/* Takes over `kept->arrays` if it gets as far as the model. */
static hr_status assemble(hr_context *ctx, contents *kept, hr_model **model) {
    hr_options *options = NULL;
    HR_CHECK(default_options(ctx, kept->settings, &options));
    const hr_status status = set_options(ctx, kept->settings, options);
    if (status != HR_OK) {
        hr_options_free(options);
        return status;
    }
    hr_arrays *arrays = kept->arrays;
    kept->arrays = NULL;
    return hr_model_assemble(ctx, options, arrays, false, model);
}

static hr_status load(hr_context *ctx, hr_file_source *source, hr_model **model) {
    hr_status status = HR_OK;
    contents kept = {.name = source->name};
    bool is_foreign = false;
    HR_CHECK(hr_import_recognise(ctx, source, &is_foreign));
    if (is_foreign) return hr_import_model(ctx, source, model);

    HR_TRY(hr_arrays_new(ctx, &kept.arrays));
    HR_TRY(hr_arrays_new(ctx, &kept.settings));
    HR_TRY(hr_file_visit(ctx, source, keep_array, &kept));
    status = assemble(ctx, &kept, model);
    if (status == HR_ERR_MODEL) hr_explain(ctx, "%s: %s", source->name, hr_context_message(ctx));
done:
    hr_arrays_free(kept.settings);
    hr_arrays_free(kept.arrays);
    return status;
}

hr_status hr_model_load(hr_context *ctx, const char *path, hr_model **model) {
    HR_REQUIRE(ctx, path && model);
    *model = NULL;
    hr_status status = HR_OK;
    hr_file file = {0};
    hr_file_source source = {.name = path, .file = &file};
    hr_enter(ctx);

    HR_TRY(hr_file_open(ctx, path, &file));
    HR_TRY(load(ctx, &source, model));
done:
    hr_free(ctx, source.bytes.data);
    hr_file_close(&file);
    return hr_leave(ctx, status);
}

hr_status hr_model_load_buffer(hr_context *ctx, const void *buffer, int64_t size,
                               hr_model **model) {
    HR_REQUIRE(ctx, size >= 0 && (buffer || size == 0) && model);
    *model = NULL;
    /* Without a file to fill them from, the bytes are only read. */
    hr_file_source source = {.name = "the buffer", .bytes = {(char *)buffer, size, size}};
    hr_enter(ctx);
    return hr_leave(ctx, load(ctx, &source, model));
}
