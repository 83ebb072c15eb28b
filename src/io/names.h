/* Columns as users name them. */
#pragma once

#include "io/levels.h"

/* Appends the names in "a,b\,c" to `names`. */
hr_status hr_split_names(hr_context *ctx, const char *list, hr_strings *names);

/* Finds fields by name: as spelt or, failing that, in any letter case. All zeros is closed. */
typedef struct hr_name_index {
    hr_levels spelt, folded;
    int64_t *by_spelt, *by_folded; /* The first field of each level; -1 if its spellings differ. */
    int64_t *twin;                 /* For each field, the next of the same spelling, or -1. */
} hr_name_index;

/* The caller closes the index, even on failure. */
hr_status hr_name_index_open(hr_context *ctx, const hr_strings *names, hr_name_index *index);
void hr_name_index_close(hr_context *ctx, hr_name_index *index);

/* The first field of that name, or -1. */
hr_status hr_name_index_find(hr_context *ctx, const hr_name_index *index, const char *name,
                             int64_t *field);
