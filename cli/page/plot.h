/* Plots on two axes, as SVG. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "range.h"

typedef struct axis {
    const char *title;
    range range;
    const char *first, *last; /* Unless NULL, these label the ends, in place of numbers. */
} axis;

typedef struct plot {
    FILE *out;
    range x, y;
} plot;

/* Points, of which those that are not finite are left out. */
typedef struct series {
    const double *x, *y;
    int64_t n, x_stride, y_stride;
    int64_t colour; /* Below N_COLOURS. */
} series;

plot plot_open(FILE *out, axis x, axis y);
void plot_close(const plot *p);

void plot_line(const plot *p, series points);
void plot_dots(const plot *p, series points);

/* A dashed line from the plot's left end to its right one, at these heights. */
void plot_guide(const plot *p, double left, double right);

/* A column that stands on 0. */
void plot_column(const plot *p, range x, double height);

/* Says which colour is which; it follows the plot. */
void plot_legend(FILE *out, const char *const *names, int64_t n);
