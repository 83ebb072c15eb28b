/* Making a model of another library's file. docs/exchange.md says what becomes of what. */
#pragma once

#include "model/exchange/header.h"
#include "model/file.h"
#include "model/model.h"

/* Tells by its first word whether the source is such a file. */
hr_status hr_import_recognise(hr_context *ctx, hr_file_source *source, bool *is_foreign);
hr_status hr_import_model(hr_context *ctx, hr_file_source *source, hr_model **model);

/* A model in the making, for the reader of each format. */
typedef struct hr_import {
    hr_context *ctx;
    hr_header header;
    hr_options *options;
    hr_arrays *arrays;
    int64_t n_classes; /* 2 if the task has none. */
    int64_t *order;    /* A classifier's "transform/class_order"; else NULL. */
} hr_import;

/* Adds the task and, from nr_class and label, the classes. */
hr_status hr_import_task(hr_import *in, hr_task_kind task);

hr_status hr_import_columns(const hr_import *in, int64_t n_cols, int64_t index_base);

/* Sets an option to the value that a key was found to have, and blames its line for a bad one. */
hr_status hr_import_option(const hr_import *in, hr_key key, const char *name, double value);

hr_status hr_libsvm_read(hr_import *in);
hr_status hr_liblinear_read(hr_import *in);
