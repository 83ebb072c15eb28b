/* The library's context, set up from the command line. It lasts until the process ends, as does
 * what these functions return. */
#pragma once

#include <json.h>

#include "command.h"

typedef struct session {
    const arguments *args;
    hr_context *ctx;
    json_object *warnings;    /* Each distinct one so far; they are also printed as they come. */
    const hr_model **earlier; /* Holds the model of --warm-start once that is loaded. */
    bool reads_parts;         /* Whether to read only what this rank needs for training. */
} session;

/* Fails at once if the page of --report could not be written. */
session session_start(const arguments *args);

/* Fails with the library's message unless `status` is HR_OK; stops if Ctrl-C was pressed. */
void check(const session *s, hr_status status);

/* The options of the reader, that of --valid, the learner, the search or an explanation, with the
 * command line's settings. */
hr_options *session_reader_options(const session *s);
hr_options *session_valid_reader_options(const session *s);
hr_options *session_learner_options(const session *s);
hr_options *session_search_options(const session *s);
hr_options *session_explain_options(const session *s);

/* Options that hold --task. */
hr_options *session_task_options(const session *s);

/* Applies one of those settings. */
void session_set_option(const session *s, hr_options *options, const setting *set);

/* Loads MODEL, and applies the settings that act at prediction. */
hr_model *session_load_model(const session *s);

/* Has a reader take a table's columns as the model's. */
void session_read_like(const session *s, hr_options *reader, const hr_model *model);

/* Reads all of DATA: for a model, unless that is NULL. */
hr_data *session_read_data(const session *s, const hr_model *model);

/* A view of some rows of `data`, which the caller frees. */
hr_data *session_rows(const session *s, const hr_data *data, int64_t first, int64_t n_rows);

/* Reads DATA, and the file of --valid, if there is one, into the learner's options. */
hr_data *session_read_training(const session *s, hr_options *options);

/* Adds to a report where the last work ran, and why there. */
void session_report_device(const session *s, json_object *report);

/* The same, and how long it took to read the data and to train. */
void session_report_fit(const session *s, json_object *report, double reading, double fitting);

/* Seconds on a monotonic clock. */
double seconds_now(void);
