/* Opening files, with the originals' complaints. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Quits with "COMPLAINT PATH" unless the file can be read. */
FILE *file_open(const char *path, const char *complaint);

/* Quits in the same way if the file could not be written, and also if it is one of the inputs,
 * either of which may be NULL. Changes nothing. */
void file_check_writable(const char *path, const char *complaint, const char *data,
                         const char *model);

bool file_is_regular(const char *path);
