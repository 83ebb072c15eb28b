/* Reading the data files that a command line names. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "flags.h"
#include "process.h"
#include "session.h"

void session_read_like(const session *s, hr_options *reader, const hr_model *model) {
    check(s, hr_options_set_data(s->ctx, reader, "schema", hr_model_schema(model)));
}

static hr_data *read_for(const session *s, const char *path, const hr_options *reader,
                         const hr_options *learner) {
    hr_data *data = NULL;
    const bool takes_part = learner && s->reads_parts;
    check(s, takes_part ? hr_data_read_part(s->ctx, path, reader, learner, &data)
                        : hr_data_read(s->ctx, path, reader, &data));
    return data;
}

static hr_data *read_data(const session *s, const hr_model *model, const hr_options *learner) {
    hr_options *reader = session_reader_options(s);
    if (model) session_read_like(s, reader, model);
    return read_for(s, s->args->data, reader, learner);
}

hr_data *session_read_data(const session *s, const hr_model *model) {
    return read_data(s, model, NULL);
}

hr_data *session_rows(const session *s, const hr_data *data, int64_t first, int64_t n_rows) {
    int64_t *rows = need(calloc(n_rows, sizeof *rows));
    for (int64_t i = 0; i < n_rows; i++) rows[i] = first + i;
    hr_data *view = NULL;
    check(s, hr_data_view(s->ctx, data, rows, n_rows, &view));
    free(rows);
    return view;
}

/* Whether a reader's option says how a file is written, and not which rows to take from where. */
static bool describes_format(const hr_option_info *option) {
    return !option_names_answer_file(option) && strcmp(option->name, "byte_start") != 0 &&
           strcmp(option->name, "byte_end") != 0;
}

/* The setting that names the file of --valid, or NULL. Its reader gets the settings of DATA's. */
static const setting *find_valid(const session *s, hr_options *reader) {
    const arguments *args = s->args;
    const setting *file = NULL;
    const setting *extra = NULL;
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++) {
        if (set->option->type == HR_OPT_DATA) file = strcmp(set->value, "none") ? set : NULL;
        if (set->owner == OWNER_VALID_READER) extra = set;
        if (set->owner == OWNER_READER && describes_format(set->option))
            session_set_option(s, reader, set);
    }
    if (!file && extra) fail(EXIT_USAGE, "--valid-%s needs --valid FILE", extra->option->name);
    if (!file) return NULL;
    if (!strcmp(file->value, "-") && !strcmp(args->data, "-"))
        fail(EXIT_USAGE, "only one of DATA and --valid can be standard input");
    if (strcmp(file->value, "-") != 0 && !s->reads_parts && access(file->value, R_OK) != 0)
        fail(EXIT_FAILURE, "cannot open %s: %s", file->value, strerror(errno));
    return file;
}

hr_data *session_read_training(const session *s, hr_options *options) {
    hr_options *reader = session_valid_reader_options(s);
    const setting *file = find_valid(s, reader);
    hr_data *data = read_data(s, *s->earlier, options);
    if (!file) return data;
    if (hr_data_is_table(data)) check(s, hr_options_set_data(s->ctx, reader, "schema", data));
    const hr_data *valid = read_for(s, file->value, reader, options);
    check(s, hr_options_set_data(s->ctx, options, file->option->name, valid));
    return data;
}
