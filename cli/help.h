/* A command's help. */
#pragma once

#include <stdnoreturn.h>

#include "flags.h"

/* Prints it and ends the process. `learner` is NULL if none was named, and `title` is the command
 * line so far: "hedgerow train svm". */
noreturn void show_help(const command *cmd, const char *learner, const char *title,
                        const flag_table *flags);

/* What must follow a command's name and `learner`, as " DATA -o MODEL". The caller frees it. */
char *operands_of(const command *cmd, const char *learner);

/* The learners' names, with commas between them. The caller frees it. */
char *learner_names(void);
