/* Classes as the originals see them: labels cut to whole numbers, in order of first appearance. */
#pragma once

#include "rows.h"

typedef struct classes {
    int64_t n;
    int32_t *labels;
    int64_t *sizes;
    int32_t *of_row; /* Positions in `labels`. */
} classes;

/* With `plus_first`, the two labels -1 and 1 are ordered 1, -1 whichever comes first. */
classes classes_find(const rows *r, bool plus_first);

/* The position of a label, or -1. */
int64_t classes_index(const classes *c, double label);
