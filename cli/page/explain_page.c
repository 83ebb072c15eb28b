/* The page of `explain`. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../ranked.h"
#include "../report.h"
#include "../text.h"
#include "bars.h"
#include "page.h"
#include "pages.h"
#include "plot.h"
#include "style.h"

enum { MOST_BARS = 20, MOST_CURVES = 24 };

typedef struct note {
    char text[96];
} note;

/* To end a caption, if some of `n` things were left out. */
static note note_rest(int64_t n, int64_t most, const char *things) {
    note rest = {""};
    if (n > most)
        snprintf(rest.text, sizeof rest.text, " These are the first %" PRId64 " of %" PRId64 " %s.",
                 most, n, things);
    return rest;
}

static const char *word(const hr_arrays *results, const char *name) {
    return hr_arrays_find(results, name)->values;
}

/* The largest entries of `sizes`. A matrix of one row keeps its signs. `spreads` may be NULL. */
static note draw_largest(FILE *out, const hr_array *names, const hr_array *sizes,
                         const hr_array *spreads) {
    const int64_t n = sizes->shape[sizes->n_dims - 1];
    const char **labels = text_list(names);
    ranked *order = rank_entries(sizes);
    bar bars[MOST_BARS];
    int64_t n_bars = 0;
    for (const ranked *r = order; r < order + n && n_bars < MOST_BARS; r++) {
        const double value = sizes->n_values == n ? array_value(sizes, r->index) : r->size;
        const double spread = spreads ? array_value(spreads, r->index) : 0.0;
        bars[n_bars++] = (bar){labels[r->index], value, spread, value < 0.0};
    }
    draw_bars(out, bars, n_bars, AS_BARS);
    free(order);
    free(labels);
    return note_rest(n, MOST_BARS, "by size");
}

static void draw_importances(FILE *out, const hr_arrays *results) {
    const hr_array *columns = hr_arrays_find(results, "columns");
    const hr_array *means = hr_arrays_find(results, "permutation/mean");
    const hr_array *shap = hr_arrays_find(results, "shap/mean_abs");
    if (means) {
        figure_open(out, FIGURE_NARROW, "Permutation importance");
        const note rest =
            draw_largest(out, columns, means, hr_arrays_find(results, "permutation/std"));
        figure_close(out, "How much worse the %s of %.5g is with the column shuffled.%s",
                     word(results, "permutation/metric"),
                     array_value(hr_arrays_find(results, "permutation/score"), 0), rest.text);
    }
    if (shap) {
        figure_open(out, FIGURE_NARROW, "SHAP values");
        const note rest = draw_largest(out, columns, shap, NULL);
        figure_close(out, "How far the column moves a row's %s, on average.%s",
                     word(results, "shap/response"), rest.text);
    }
}

static void draw_weights(FILE *out, const hr_arrays *results) {
    const hr_array *weights = hr_arrays_find(results, "weights/scaled");
    if (!weights) return;
    figure_open(out, FIGURE_NARROW, "Weights");
    const note rest = draw_largest(out, hr_arrays_find(results, "weights/features"), weights, NULL);
    const bool is_one = weights->shape[0] == 1;
    figure_close(out, "%s %s, on the columns as the model scales them.%s",
                 is_one ? "The weights for" : "The mean size of the weights over the",
                 is_one ? word(results, "weights/outputs") : "outputs", rest.text);
}

/* The partial dependence on one column. */
typedef struct curve {
    const char *response;
    const char **outputs, **labels;
    const double *grid, *values;
    int64_t n, n_outputs, n_shown; /* Of its points, of all outputs, and of those drawn. */
} curve;

static void draw_lines(FILE *out, const curve *c, const char *column, bool is_date) {
    axis x = {.title = column, .range = EMPTY_RANGE};
    axis y = {.title = c->response, .range = EMPTY_RANGE};
    for (int64_t i = 0; i < c->n; i++) {
        range_include(&x.range, c->grid[i]);
        for (int64_t o = 0; o < c->n_shown; o++)
            range_include(&y.range, c->values[i * c->n_outputs + o]);
    }
    if (is_date) {
        x.first = c->labels[0];
        x.last = c->labels[c->n - 1];
    }
    const plot p = plot_open(out, x, y);
    for (int64_t o = 0; o < c->n_shown; o++) {
        const series points = {c->grid, c->values + o, c->n, 1, c->n_outputs, o};
        plot_line(&p, points);
        plot_dots(&p, points);
    }
    plot_close(&p);
}

static void draw_categories(FILE *out, const curve *c) {
    bar *bars = need(calloc(c->n * c->n_shown, sizeof *bars));
    for (int64_t i = 0; i < c->n; i++)
        for (int64_t o = 0; o < c->n_shown; o++)
            bars[i * c->n_shown + o] =
                (bar){o == 0 ? c->labels[i] : "", c->values[i * c->n_outputs + o], 0.0, o};
    draw_bars(out, bars, c->n * c->n_shown, AS_DOTS);
    free(bars);
}

static void draw_dependence(FILE *out, const hr_arrays *results) {
    const hr_array *which = hr_arrays_find(results, "dependence/columns");
    if (!which) return;
    const hr_array *values = hr_arrays_find(results, "dependence/values");
    const double *grid = hr_arrays_find(results, "dependence/grid")->values;
    const int64_t *starts = hr_arrays_find(results, "dependence/starts")->values;
    const char **columns = text_list(hr_arrays_find(results, "columns"));
    const char **kinds = text_list(hr_arrays_find(results, "dependence/kinds"));
    const char **labels = text_list(hr_arrays_find(results, "dependence/labels"));
    curve c = {.response = word(results, "dependence/response"),
               .outputs = text_list(hr_arrays_find(results, "dependence/outputs")),
               .n_outputs = values->shape[1],
               .n_shown = values->shape[1] < N_COLOURS ? values->shape[1] : N_COLOURS};
    for (int64_t i = 0; i < which->n_values && i < MOST_CURVES; i++) {
        const char *column = columns[(int64_t)array_value(which, i)];
        c.n = starts[i + 1] - starts[i];
        if (c.n == 0) continue; /* It has nothing but gaps. */
        c.labels = labels + starts[i];
        c.grid = grid + starts[i];
        c.values = (const double *)values->values + starts[i] * c.n_outputs;
        char *title = formatted("Dependence on %s", column);
        figure_open(out, FIGURE_NARROW, title);
        if (strcmp(kinds[i], "category") == 0) draw_categories(out, &c);
        else draw_lines(out, &c, column, strcmp(kinds[i], "date") == 0);
        plot_legend(out, c.outputs, c.n_shown);
        figure_close(out, "The mean %s if every row had this value.%s%s", c.response,
                     note_rest(c.n_outputs, N_COLOURS, "outputs").text,
                     i + 1 == MOST_CURVES ? note_rest(which->n_values, MOST_CURVES, "columns").text
                                          : "");
        free(title);
    }
    free(c.outputs);
    free(labels);
    free(kinds);
    free(columns);
}

void write_explain_page(const session *s, json_object *report, const hr_arrays *results) {
    output page = page_open(s, "explain", report);
    draw_importances(page.stream, results);
    draw_weights(page.stream, results);
    draw_dependence(page.stream, results);
    page_close(s, &page);
}
