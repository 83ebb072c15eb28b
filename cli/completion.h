/* What a shell may put next on a command line. The scripts in cli/shell ask for it. */
#pragma once

#include "command.h"

/* `line` is the words after the program's name, up to the one being typed. Prints a line
 * for each word that could stand there, or after its "="; the shell keeps those that match. Prints
 * nothing where the tables know of none, as for a file. `commands` ends in NULL. */
void print_completions(const command *const *commands, int n_words, char *const *line);
