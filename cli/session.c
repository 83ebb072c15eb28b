/* The library's context, set up from the command line. */
#include "session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "flags.h"
#include "output.h"
#include "process.h"
#include "progress.h"
#include "ranks.h"
#include "report.h"
#include "signals.h"

void check(const session *s, hr_status status) {
    stop_if_signalled();
    if (status != HR_OK)
        fail(status == HR_ERR_OPTION ? EXIT_USAGE : EXIT_FAILURE, "%s", hr_context_message(s->ctx));
}

/* Prediction in chunks would otherwise give the same warning for each. */
static void warn_once(void *user, hr_warning kind, const char *message) {
    static json_object *given; /* As keys, since there may be one for each column. */
    (void)kind;
    if (!given) given = report_object();
    if (json_object_object_get_ex(given, message, NULL)) return;
    report_set(given, message, report_integer(1));
    report_append(user, report_text(message));
    complain("warning: %s", message);
}

session session_start(const arguments *args) {
    session s = {.args = args, .warnings = report_list()};
    s.earlier = need(calloc(1, sizeof(const hr_model *)));
    if (hr_context_new(&s.ctx) != HR_OK) fail(EXIT_FAILURE, "out of memory");
    if (args->mpi) check(&s, ranks_join(s.ctx));
    if (hr_context_n_ranks(s.ctx) > 1 && strcmp(args->data, "-") == 0)
        fail(EXIT_USAGE, "standard input reaches only one rank; with --mpi, DATA must be a file");
    signals_catch(s.ctx);
    if (ranks_is_first()) {
        progress_attach(s.ctx);
        hr_context_on_warning(s.ctx, warn_once, s.warnings);
    }
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++)
        if (set->owner == OWNER_CONTEXT)
            check(&s, hr_context_set(s.ctx, set->option->name, set->value));
    if (args->report && ranks_is_first()) output_check_page(args);
    return s;
}

/* An option that holds a model is given the name of its file. One that holds data waits for
 * session_read_training(), so that no mistake on the command line comes to light after a long read.
 */
void session_set_option(const session *s, hr_options *options, const setting *set) {
    const char *name = set->option->name;
    if (set->option->type == HR_OPT_MODEL && strcmp(set->value, "none") != 0) {
        hr_model *model = NULL;
        check(s, hr_model_load(s->ctx, set->value, &model));
        check(s, hr_options_set_model(s->ctx, options, name, model));
        *s->earlier = model;
    } else if (set->option->type != HR_OPT_DATA) {
        check(s, hr_options_set(s->ctx, options, name, set->value));
    }
}

static hr_options *options_of(const session *s, option_owner owner, const char *group) {
    const arguments *args = s->args;
    hr_options *options = NULL;
    check(s, hr_options_new(s->ctx, group, &options));
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++)
        if (set->owner == owner) session_set_option(s, options, set);
    return options;
}

hr_options *session_reader_options(const session *s) {
    return options_of(s, OWNER_READER, "reader");
}

hr_options *session_learner_options(const session *s) {
    return options_of(s, OWNER_LEARNER, s->args->learner);
}

hr_options *session_search_options(const session *s) {
    return options_of(s, OWNER_SEARCH, "search");
}

hr_options *session_explain_options(const session *s) {
    return options_of(s, OWNER_EXPLAIN, "explain");
}

hr_options *session_task_options(const session *s) {
    return options_of(s, OWNER_LEARNER, TASK_GROUP);
}

hr_model *session_load_model(const session *s) {
    const arguments *args = s->args;
    hr_model *model = NULL;
    check(s, hr_model_load(s->ctx, args->model, &model));
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++)
        if (set->owner == OWNER_LEARNER)
            check(s, hr_model_set_option(s->ctx, model, set->option->name, set->value));
    return model;
}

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
    hr_options *reader = options_of(s, OWNER_VALID_READER, "reader");
    const setting *file = find_valid(s, reader);
    hr_data *data = read_data(s, *s->earlier, options);
    if (!file) return data;
    if (hr_data_is_table(data)) check(s, hr_options_set_data(s->ctx, reader, "schema", data));
    const hr_data *valid = read_for(s, file->value, reader, options);
    check(s, hr_options_set_data(s->ctx, options, file->option->name, valid));
    return data;
}

void session_report_device(const session *s, json_object *report) {
    report_set(report, "device", report_text(hr_context_device(s->ctx)));
    report_set(report, "device_reason", report_text(hr_context_device_reason(s->ctx)));
}

void session_report_fit(const session *s, json_object *report, double reading, double fitting) {
    session_report_device(s, report);
    report_set(report, "read_seconds", report_seconds(reading));
    report_set(report, "fit_seconds", report_seconds(fitting));
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
