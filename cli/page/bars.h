/* A chart with a line for each named value. */
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct bar {
    const char *name;
    double value;  /* NaN if there is none. */
    double spread; /* Shown to either side. */
    int64_t colour;
} bar;

/* Bars start at 0. Dots are for values whose differences matter more than their size. */
typedef enum bar_style { AS_BARS, AS_DOTS } bar_style;

void draw_bars(FILE *out, const bar *bars, int64_t n, bar_style style);
