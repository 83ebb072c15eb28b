/* The library's context, set up from the command line. */
#include "session.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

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

hr_options *session_valid_reader_options(const session *s) {
    return options_of(s, OWNER_VALID_READER, "reader");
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
