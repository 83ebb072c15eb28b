/* Users' bytes as text. Labels and file names may hold anything; what cannot be shown becomes
 * \xNN, byte by byte. The process must be in a UTF-8 LC_CTYPE. */
#pragma once

#include "hedgerow.h"

/* A copy that is valid UTF-8, as JSON requires. The caller frees it. */
char *text_valid(const char *bytes);

/* A copy that also holds no control character, for a terminal. The caller frees it. */
char *text_printable(const char *bytes);

/* The strings of a text array, which they point into. The caller frees the list. */
const char **text_list(const hr_array *array);

/* The columns that printable text takes on a terminal. */
int text_width(const char *text);
