/* The figures of a regression's errors. */
#include "residual_figures.h"

#include <inttypes.h>

#include "page.h"
#include "plot.h"

enum { PREDICTED, TARGET, RESIDUAL, POINT_WIDTH };

static range span(range r, const hr_array *points, int column) {
    for (int64_t i = column; i < points->n_values; i += POINT_WIDTH)
        range_include(&r, ((const double *)points->values)[i]);
    return r;
}

/* The dots are a column of `points` by the prediction. */
static plot scatter(FILE *out, const hr_array *points, range x, axis y, int column) {
    const double *values = points->values;
    const plot p = plot_open(out, (axis){.title = "predicted", .range = x}, y);
    plot_dots(&p, (series){values + PREDICTED, values + column, points->shape[0], POINT_WIDTH,
                           POINT_WIDTH, 0});
    return p;
}

static void draw_targets(FILE *out, const hr_array *points) {
    const range both = span(span(EMPTY_RANGE, points, PREDICTED), points, TARGET);
    figure_open(out, FIGURE_NARROW, "Targets");
    const plot p = scatter(out, points, both, (axis){.title = "true", .range = both}, TARGET);
    plot_guide(&p, p.y.low, p.y.high);
    plot_close(&p);
    figure_close(out, "%" PRId64 " of the rows. On the dashed line, a prediction is exact.",
                 points->shape[0]);
}

static void draw_residuals(FILE *out, const hr_array *points) {
    const axis y = {.title = "residual", .range = span((range){0.0, 0.0}, points, RESIDUAL)};
    figure_open(out, FIGURE_NARROW, "Residuals");
    const plot p = scatter(out, points, span(EMPTY_RANGE, points, PREDICTED), y, RESIDUAL);
    plot_guide(&p, 0.0, 0.0);
    plot_close(&p);
    figure_close(out, "The same rows. A residual is the true value less the predicted one.");
}

static void draw_histogram(FILE *out, const hr_arrays *curves) {
    const int64_t n_bins = hr_arrays_find(curves, "residual_weights")->n_values;
    const double *weights = hr_arrays_find(curves, "residual_weights")->values;
    const double *edges = hr_arrays_find(curves, "residual_edges")->values;
    axis y = {.title = "rows"};
    for (int64_t b = 0; b < n_bins; b++) range_include(&y.range, weights[b]);
    figure_open(out, FIGURE_NARROW, "Spread of the residuals");
    const plot p = plot_open(out, (axis){.title = "residual", .range = {*edges, edges[n_bins]}}, y);
    for (int64_t b = 0; b < n_bins; b++)
        plot_column(&p, (range){edges[b], edges[b + 1]}, weights[b]);
    plot_close(&p);
    figure_close(out, "All rows, by weight.");
}

void draw_residual_figures(FILE *out, const hr_arrays *curves) {
    draw_targets(out, hr_arrays_find(curves, "points"));
    draw_residuals(out, hr_arrays_find(curves, "points"));
    draw_histogram(out, curves);
}
