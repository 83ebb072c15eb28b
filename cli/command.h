/* The commands: what each takes from the command line, and what it is given. */
#pragma once

#include <stdbool.h>

#include "hedgerow.h"

/* Whose option a flag sets. The file of --valid has a reader of its own. */
typedef enum option_owner {
    OWNER_CONTEXT,
    OWNER_READER,
    OWNER_VALID_READER,
    OWNER_LEARNER,
    OWNER_SEARCH,
    OWNER_EXPLAIN
} option_owner;

typedef struct setting {
    option_owner owner;
    const hr_option_info *option;
    const char *value;
} setting;

/* A parsed command line. What was not given is NULL or false. */
typedef struct arguments {
    const char *learner, *model, *data, *output, *format, *report;
    bool json, decision, proba, interval, importances, mpi;
    double coverage;   /* Of --interval. */
    setting *settings; /* In the order given, so that the last one wins. */
    int n_settings;
} arguments;

/* The operands come in this order. Data brings with it the options of the reader and the context;
 * a learner brings its own; a model with data brings those that act at prediction. */
enum {
    TAKES_LEARNER = 1,
    TAKES_MODEL = 2,
    TAKES_DATA = 4,
    TAKES_JSON = 8,
    TAKES_ANSWER_KIND = 16, /* --decision, --proba or --interval. */
    TAKES_IMPORTANCES = 32,
    TAKES_FOLDS = 64,  /* The options of a search, but for `narrow`. */
    TAKES_GRID = 128,  /* That too; and lists of values for the learner's options. */
    TAKES_PROBA = 256, /* --proba alone. */
    TAKES_FORMAT = 512,
    TAKES_METHODS = 1024, /* The options of the group "explain". */
    TAKES_REPORT = 2048,
    TAKES_TASK = 4096, /* --task and --seed, for a command that trains every learner. */
    TAKES_MPI = 8192,
};

typedef struct command {
    const char *name;
    const char *summary;
    const char *details; /* Whole lines that end the help, with examples. */
    unsigned takes;
    const char *output_name, *output_help; /* Of `-o`; NULL if there is none. */
    bool needs_output;
    void (*run)(const arguments *args); /* Returns only if it succeeds. */
} command;

extern const command train_command, predict_command, eval_command, cv_command, tune_command,
    compare_command, explain_command, inspect_command, info_command, export_command,
    devices_command;
