/* A set of options: finding them by name and replacing their values. */
#include "core/options.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/option_value.h"

enum { NOT_FOUND = -1 };

hr_status hr_options_from_table(hr_context *ctx, const hr_option_table *table,
                                hr_options **options) {
    hr_status status = HR_OK;
    hr_options *made = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &made, 1));
    made->table = table;
    HR_TRY(HR_ALLOC_ZERO(ctx, &made->values, table->n_rows));
    for (int64_t i = 0; i < table->n_rows; i++) {
        const hr_option *option = &table->rows[i];
        HR_TRY(hr_option_parse(ctx, option, option->info.default_text, &made->values[i]));
    }
    *options = made;
    made = NULL;
done:
    hr_options_free(made);
    return status;
}

hr_status hr_options_copy(hr_context *ctx, const hr_options *from, hr_options **options) {
    hr_status status = HR_OK;
    hr_options *made = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &made, 1));
    made->table = from->table;
    HR_TRY(HR_ALLOC_ZERO(ctx, &made->values, from->table->n_rows));
    for (int64_t i = 0; i < from->table->n_rows; i++) {
        const hr_option_value *old = &from->values[i];
        hr_option_value *value = &made->values[i];
        *value = (hr_option_value){
            .callback = old->callback, .user = old->user, .model = old->model, .data = old->data};
        HR_TRY(hr_option_parse(ctx, &from->table->rows[i], old->text, value));
    }
    *options = made;
    made = NULL;
done:
    hr_options_free(made);
    return status;
}

void hr_options_free(hr_options *options) {
    if (!options) return;
    for (int64_t i = 0; options->values && i < options->table->n_rows; i++)
        hr_option_clear(&options->values[i]);
    free(options->values);
    free(options);
}

bool hr_option_is_saved(const hr_option *option) {
    return !(option->info.flags & HR_OPTION_UNSAVED) && option->info.type != HR_OPT_CALLBACK &&
           option->info.type != HR_OPT_MODEL && option->info.type != HR_OPT_DATA;
}

static int64_t find_row(const hr_option_table *table, const char *name) {
    for (int64_t i = 0; i < table->n_rows; i++) {
        const hr_option_info *info = &table->rows[i].info;
        if (strcmp(info->name, name) == 0 || (info->alias && strcmp(info->alias, name) == 0))
            return i;
    }
    return NOT_FOUND;
}

hr_status hr_options_find(hr_context *ctx, const hr_options *options, const char *name,
                          int64_t *row) {
    const hr_option_table *table = options->table;
    *row = find_row(table, name);
    if (*row != NOT_FOUND) return HR_OK;
    hr_explain(ctx, "unknown option '%s'; those of %s are", name, table->group);
    for (int64_t i = 0; i < table->n_rows; i++)
        hr_explain(ctx, "%s%s %s", hr_context_message(ctx), i ? "," : "", table->rows[i].info.name);
    return HR_ERR_OPTION;
}

static hr_status find_of_type(hr_context *ctx, const hr_options *options, const char *name,
                              hr_option_type type, const char *noun, int64_t *row) {
    HR_CHECK(hr_options_find(ctx, options, name, row));
    if (options->table->rows[*row].info.type == type) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "%s does not take %s", name, noun);
}

/* Takes over `value`, and keeps it only if it was `made` without error. */
static hr_status replace(hr_option_value *slot, hr_option_value *value, hr_status made) {
    hr_option_clear(made == HR_OK ? slot : value);
    if (made == HR_OK) *slot = *value;
    return made;
}

hr_status hr_options_set(hr_context *ctx, hr_options *options, const char *name,
                         const char *value) {
    HR_REQUIRE(ctx, options && name && value);
    int64_t row = 0;
    HR_CHECK(hr_options_find(ctx, options, name, &row));
    hr_option_value parsed = {0};
    const hr_status made = hr_option_parse(ctx, &options->table->rows[row], value, &parsed);
    return replace(&options->values[row], &parsed, made);
}

static hr_status set_numbers(hr_context *ctx, hr_options *options, int64_t row,
                             const char *const *labels, const double *numbers, int64_t n) {
    hr_option_value list = {0};
    const hr_status made =
        hr_option_from_numbers(ctx, &options->table->rows[row], labels, numbers, n, &list);
    return replace(&options->values[row], &list, made);
}

hr_status hr_options_set_array(hr_context *ctx, hr_options *options, const char *name,
                               const double *values, int64_t n_values) {
    HR_REQUIRE(ctx, options && name && (n_values == 0 || (n_values > 0 && values)));
    int64_t row = 0;
    HR_CHECK(find_of_type(ctx, options, name, HR_OPT_ARRAY, "an array", &row));
    return set_numbers(ctx, options, row, NULL, values, n_values);
}

hr_status hr_options_set_map(hr_context *ctx, hr_options *options, const char *name,
                             const char *const *labels, const double *values, int64_t n_values) {
    HR_REQUIRE(ctx, options && name && (n_values == 0 || (n_values > 0 && labels && values)));
    int64_t row = 0;
    HR_CHECK(find_of_type(ctx, options, name, HR_OPT_MAP, "a map", &row));
    return set_numbers(ctx, options, row, labels, values, n_values);
}

hr_status hr_options_set_callback(hr_context *ctx, hr_options *options, const char *name,
                                  hr_callback callback, void *user) {
    HR_REQUIRE(ctx, options && name);
    int64_t row = 0;
    HR_CHECK(find_of_type(ctx, options, name, HR_OPT_CALLBACK, "a callback", &row));
    options->values[row].callback = callback;
    options->values[row].user = user;
    return HR_OK;
}

hr_status hr_options_set_model(hr_context *ctx, hr_options *options, const char *name,
                               const hr_model *model) {
    HR_REQUIRE(ctx, options && name);
    int64_t row = 0;
    HR_CHECK(find_of_type(ctx, options, name, HR_OPT_MODEL, "a model", &row));
    options->values[row].model = model;
    return HR_OK;
}

hr_status hr_options_set_data(hr_context *ctx, hr_options *options, const char *name,
                              const hr_data *data) {
    HR_REQUIRE(ctx, options && name);
    int64_t row = 0;
    HR_CHECK(find_of_type(ctx, options, name, HR_OPT_DATA, "a data set", &row));
    options->values[row].data = data;
    return HR_OK;
}

const char *hr_options_get(const hr_options *options, const char *name) {
    const int64_t row = find_row(options->table, name);
    return row == NOT_FOUND ? NULL : options->values[row].text;
}
