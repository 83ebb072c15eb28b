/* The flags of a command, as a table for argp. Most come from the library's own descriptions of
 * its options, so a new option or learner needs nothing here. */
#pragma once

#include <argp.h>

#include "command.h"

/* The keys of the command's own flags. A library option's key is KEY_SETTING plus its row. */
enum {
    KEY_HELP = 'h',
    KEY_OUTPUT = 'o',
    KEY_JSON = 256,
    KEY_DECISION,
    KEY_PROBA,
    KEY_INTERVAL,
    KEY_IMPORTANCES,
    KEY_FORMAT,
    KEY_REPORT,
    KEY_MPI,
    KEY_SETTING,
};

typedef struct flag_table {
    struct argp_option *rows; /* Ends in a row of zeros. */
    setting *settings;        /* For each row; only a boolean's has its value already. */
    int n_rows;
} flag_table;

/* `learner` is NULL if the command takes none, or none was named. The table is never freed. */
flag_table flags_of(const command *cmd, const char *learner);

/* The learner whose option `task` has the words that hr_compare() takes. */
#define TASK_GROUP "forest"

/* The option of that name, which the group has. */
const hr_option_info *option_find(const char *group, const char *name);

/* Whether a reader's option is a file with something for each row, as --labels is. */
bool option_names_answer_file(const hr_option_info *option);

/* The flag whose long name is exactly the `length` bytes at `name`, or NULL. */
const struct argp_option *flags_find(const flag_table *flags, const char *name, size_t length);

/* The long name that those bytes most likely stand for, or NULL if none is close. */
const char *flags_suggest(const flag_table *flags, const char *name, size_t length);
