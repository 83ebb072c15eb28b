/* Reading the words that follow a command's name. */
#pragma once

#include <stdnoreturn.h>

#include "command.h"

/* `argv[0]` is the command's name. Ends the process on `--help` or a mistake. */
arguments parse_arguments(const command *cmd, int argc, char **argv);

/* Prints the help and ends the process. `learner` is the word after the command's name, if any. */
noreturn void show_command_help(const command *cmd, const char *learner);

bool is_help_flag(const char *word);
