/* Stand-ins for the programs of LIBSVM, LIBLINEAR and ThunderSVM. */
#pragma once

#include <stdio.h>

/* Ends in NULL. */
extern const struct tool *const dropin_tools[];

/* If the program's own name or its first argument is a tool's, runs that and does not return. */
void dropin_dispatch(char **argv);

/* The paragraph of `hedgerow --help` that names the tools. */
void dropin_list(FILE *out);
