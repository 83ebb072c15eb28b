/* The file that `-o` or `--report` names. Nothing that was there is lost unless the command
 * succeeds. */
#pragma once

#include <stdio.h>

#include "command.h"

typedef struct output {
    FILE *stream;
    const char *name;           /* For messages. */
    char *temporary, *replaced; /* NULL if `stream` is the destination itself. */
} output;

/* Fails if the output is, under any name, a file that the command reads. */
void output_protect_inputs(const arguments *args);

/* That check, for a command that prints a report: `what` -o names may not go there too, and must
 * be writable. */
void output_check_beside_report(const arguments *args, const char *what);

/* The same for the page of --report, which may not be the file of -o either. */
void output_check_page(const arguments *args);

/* A regular file is written under a temporary name until output_commit(). */
output output_open(const char *path);

/* Fails if anything written so far was lost. */
void output_flush(const output *out);

void output_commit(output *out);
