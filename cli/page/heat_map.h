/* A matrix of shaded numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct heat_cell {
    double value; /* NaN if there is none. */
    double shade; /* From 0 to 1. */
    bool is_best, is_partial;
} heat_cell;

typedef struct heat_axis {
    const char *title;
    const char **names;
    int64_t n;
} heat_axis;

/* `cells` is row-major. */
void draw_heat_map(FILE *out, heat_axis down, heat_axis across, const heat_cell *cells);
