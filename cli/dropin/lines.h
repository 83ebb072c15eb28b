/* LIBSVM text, a line at a time, by the originals' rules. The library's reader is more lenient
 * (blank lines, any order, words as labels), and keeps the labels to itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdnoreturn.h>

typedef struct lines {
    FILE *file;
    const char *path;
    int64_t min_index; /* The lowest that the tool allows. */
    int64_t number;    /* Of the current line, from 1. */

    char *text;
    size_t capacity;
    const char *at, *end; /* What is left of the line. */
    int64_t next_index;   /* The lowest that may follow. */
} lines;

/* Moves to the next line; false at the end of the file. */
bool lines_next(lines *in);

/* Takes the line's first word; false unless it is a finite number. */
bool lines_label(lines *in, double *label);

/* Takes the next index:value; false at the end of the line. Quits if it is malformed. */
bool lines_entry(lines *in, int64_t *index, double *value);

noreturn void lines_refuse(const lines *in);
