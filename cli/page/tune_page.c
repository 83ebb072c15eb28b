/* The page of `tune`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../search_results.h"
#include "../text.h"
#include "bars.h"
#include "heat_map.h"
#include "page.h"
#include "pages.h"

typedef struct grid {
    const hr_arrays *results;
    const char **options, **values, **states;
    int64_t n_options, n_candidates;
    int64_t *order; /* The best first. */
} grid;

static const char *value_of(const grid *g, int64_t candidate, int64_t option) {
    return g->values[candidate * g->n_options + option];
}

/* The "mean" or the "std" of the metric that decides. */
static double score_of(const grid *g, const char *name, int64_t candidate) {
    return result_number(g->results, name, candidate * result_sizes_of(g->results).n_metrics);
}

static bool is_partial(const grid *g, int64_t candidate) {
    return strcmp(g->states[candidate], "scored") != 0 && !isnan(score_of(g, "mean", candidate));
}

/* Its place on the axis, or the axis's length. */
static int64_t place_of(const heat_axis *axis, const char *value) {
    int64_t place = 0;
    while (place < axis->n && strcmp(axis->names[place], value) != 0) place++;
    return place;
}

/* The option's distinct values. The caller frees `names`. */
static heat_axis axis_of(const grid *g, int64_t option) {
    heat_axis axis = {g->options[option], need(calloc(g->n_candidates, sizeof *axis.names)), 1};
    axis.names[0] = value_of(g, 0, option);
    for (int64_t c = 1; c < g->n_candidates; c++) {
        const char *value = value_of(g, c, option);
        if (place_of(&axis, value) == axis.n) axis.names[axis.n++] = value;
    }
    return axis;
}

/* By the share of the cells that one beats, since a few poor scores would leave the rest alike. */
static void shade(heat_cell *cells, int64_t n, double direction) {
    for (heat_cell *cell = cells; cell < cells + n; cell++) {
        int64_t n_beaten = 0;
        for (int64_t i = 0; i < n; i++) n_beaten += direction * (cell->value - cells[i].value) > 0;
        cell->shade = (double)n_beaten / (double)n;
    }
}

static void draw_map(FILE *out, const grid *g, int64_t row_option, int64_t column_option) {
    const heat_axis down = axis_of(g, row_option);
    const heat_axis across = axis_of(g, column_option);
    heat_cell *cells = need(calloc(down.n * across.n, sizeof *cells));
    bool has_partial = false;
    /* The worst first, so that each cell is left with its best. A grid fills them all. */
    for (int64_t i = g->n_candidates - 1; i >= 0; i--) {
        const int64_t c = g->order[i];
        cells[place_of(&down, value_of(g, c, row_option)) * across.n +
              place_of(&across, value_of(g, c, column_option))] =
            (heat_cell){.value = score_of(g, "mean", c),
                        .is_best = c == result_best(g->results),
                        .is_partial = is_partial(g, c)};
        has_partial |= is_partial(g, c);
    }
    shade(cells, down.n * across.n, result_number(g->results, "direction", 0));
    char *title = formatted("%s by %s", down.title, across.title);
    figure_open(out, FIGURE_WIDE, title);
    draw_heat_map(out, down, across, cells);
    figure_close(out, "The mean %s%s. Darker is better, and the best has a frame.%s",
                 result_text(g->results, "metrics", 0),
                 g->n_options > 2 ? ", at the best values of the other options" : "",
                 has_partial ? " A star marks a score from a sample, or from some folds." : "");
    free(title);
    free(cells);
    free(across.names);
    free(down.names);
}

static void draw_only_option(FILE *out, const grid *g) {
    bar *bars = need(calloc(g->n_candidates, sizeof *bars));
    bool has_partial = false;
    for (int64_t c = 0; c < g->n_candidates; c++) {
        bars[c] =
            (bar){g->values[c], score_of(g, "mean", c), score_of(g, "std", c), is_partial(g, c)};
        has_partial |= is_partial(g, c);
    }
    figure_open(out, FIGURE_WIDE, g->options[0]);
    draw_bars(out, bars, g->n_candidates, AS_DOTS);
    figure_close(out, "The mean %s, and its standard deviation.%s",
                 result_text(g->results, "metrics", 0),
                 has_partial ? " Orange marks a score from a sample, or from some folds." : "");
    free(bars);
}

/* The map is of C by gamma if both vary, and otherwise of the first two options. */
static void draw_scores(FILE *out, const grid *g) {
    const heat_axis options = {.names = g->options, .n = g->n_options};
    const int64_t cost = place_of(&options, "C");
    const int64_t gamma = place_of(&options, "gamma");
    if (cost < g->n_options && gamma < g->n_options) draw_map(out, g, cost, gamma);
    else if (g->n_options > 1) draw_map(out, g, 0, 1);
    else if (g->n_options == 1) draw_only_option(out, g);
}

void write_tune_page(const session *s, json_object *report, json_object *rows,
                     const hr_arrays *results) {
    grid g = {.results = results,
              .options = text_list(hr_arrays_find(results, "options")),
              .values = text_list(hr_arrays_find(results, "values")),
              .states = text_list(hr_arrays_find(results, "state")),
              .n_candidates = result_sizes_of(results).n_candidates,
              .order = results_by_rank(results)};
    while (g.options[g.n_options]) g.n_options++;
    output page = page_open(s, "tune", report);
    draw_scores(page.stream, &g);
    figure_open(page.stream, FIGURE_WIDE, "Candidates");
    page_table(page.stream, rows);
    figure_close(page.stream, "Means and standard deviations over the folds.");
    page_close(s, &page);
    free(g.order);
    free(g.states);
    free(g.values);
    free(g.options);
}
