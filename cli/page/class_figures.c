/* The figures of a classifier's scores. Where classes are too many, they show the commonest. */
#include "class_figures.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../ranked.h"
#include "../report.h"
#include "../text.h"
#include "heat_map.h"
#include "page.h"
#include "plot.h"
#include "style.h"

enum { MOST_IN_MATRIX = 30, MOST_IN_NARROW_MATRIX = 4 };

typedef struct choice {
    int64_t classes[MOST_IN_MATRIX];
    const char *names[MOST_IN_MATRIX];
    int64_t n;
    char note[96]; /* To end a caption, if some were left out. */
} choice;

static int ascending(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a;
    const int64_t y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* The `most` commonest of the classes from `first` up to `end`, in their own order. */
static choice choose(const hr_arrays *scores, int64_t first, int64_t end, int64_t most) {
    const hr_array *support = hr_arrays_find(scores, "support");
    const char **names = text_list(hr_arrays_find(scores, "classes"));
    ranked *order = rank_entries(support);
    choice chosen = {0};
    for (const ranked *r = order; r < order + support->n_values && chosen.n < most; r++)
        if (r->index >= first && r->index < end) chosen.classes[chosen.n++] = r->index;
    qsort(chosen.classes, chosen.n, sizeof *chosen.classes, ascending);
    for (int64_t i = 0; i < chosen.n; i++) chosen.names[i] = names[chosen.classes[i]];
    if (chosen.n < end - first)
        snprintf(chosen.note, sizeof chosen.note,
                 " These are the %" PRId64 " commonest of %" PRId64 " classes.", chosen.n, end);
    free(order);
    free(names);
    return chosen;
}

/* Of two classes, the first's curve only mirrors the second's. */
static choice choose_curves(const hr_arrays *scores, const hr_array *curves) {
    return choose(scores, curves->shape[0] == 2, curves->shape[0], N_COLOURS);
}

static void draw_confusion(FILE *out, const hr_arrays *scores, choice *shown) {
    const hr_array *confusion = hr_arrays_find(scores, "confusion");
    const hr_array *support = hr_arrays_find(scores, "support");
    heat_cell cells[MOST_IN_MATRIX * MOST_IN_MATRIX];
    for (int64_t i = 0; i < shown->n * shown->n; i++) {
        const int64_t actual = shown->classes[i / shown->n];
        const double count =
            array_value(confusion, actual * confusion->shape[1] + shown->classes[i % shown->n]);
        cells[i] = (heat_cell){.value = count, .shade = count / array_value(support, actual)};
    }
    figure_open(out, shown->n > MOST_IN_NARROW_MATRIX ? FIGURE_WIDE : FIGURE_NARROW,
                "Confusion matrix");
    draw_heat_map(out, (heat_axis){"true", shown->names, shown->n},
                  (heat_axis){"predicted", shown->names, shown->n}, cells);
    figure_close(out, "Rows, shaded by their share of the true class.%s", shown->note);
}

/* Each class has `n` points, whose first two numbers are their x and y. */
static void draw_curves(FILE *out, const hr_array *curves, const choice *shown, const char *x_title,
                        const char *y_title, bool with_dots) {
    const int64_t n = curves->shape[1];
    const int64_t stride = curves->shape[2];
    const plot p = plot_open(out, (axis){.title = x_title, .range = {0.0, 1.0}},
                             (axis){.title = y_title, .range = {0.0, 1.0}});
    plot_guide(&p, 0.0, 1.0);
    for (int64_t i = 0; i < shown->n; i++) {
        const double *first = (const double *)curves->values + shown->classes[i] * n * stride;
        const series points = {first, first + 1, n, stride, stride, i};
        plot_line(&p, points);
        if (with_dots) plot_dots(&p, points);
    }
    plot_close(&p);
}

static void draw_roc(FILE *out, const hr_arrays *scores, const hr_arrays *curves) {
    const hr_array *roc = hr_arrays_find(curves, "roc");
    if (!roc) return;
    const choice shown = choose_curves(scores, roc);
    char *labels[N_COLOURS];
    for (int64_t i = 0; i < shown.n; i++) {
        const double area = array_value(hr_arrays_find(curves, "roc_auc"), shown.classes[i]);
        labels[i] = isnan(area) ? formatted("%s (no curve)", shown.names[i])
                                : formatted("%s (AUC %.4f)", shown.names[i], area);
    }
    figure_open(out, FIGURE_NARROW, "ROC");
    draw_curves(out, roc, &shown, "false positive rate", "true positive rate", false);
    plot_legend(out, (const char *const *)labels, shown.n);
    figure_close(out, "A class against the rest. The dashed line is chance.%s", shown.note);
    for (int64_t i = 0; i < shown.n; i++) free(labels[i]);
}

static void draw_calibration(FILE *out, const hr_arrays *scores, const hr_arrays *curves) {
    const hr_array *bins = hr_arrays_find(curves, "calibration");
    if (!bins) return;
    const choice shown = choose_curves(scores, bins);
    figure_open(out, FIGURE_NARROW, "Calibration");
    draw_curves(out, bins, &shown, "predicted probability", "share of rows in the class", true);
    plot_legend(out, shown.names, shown.n);
    figure_close(out, "Rows in %" PRId64 " bins. On the dashed line, probabilities come true.%s",
                 bins->shape[1], shown.note);
}

static void draw_class_table(FILE *out, const hr_arrays *scores, const choice *shown) {
    static const char *const figures[] = {"precision", "recall", "f1", "support", NULL};
    json_object *rows = report_list();
    for (int64_t i = 0; i < shown->n; i++) {
        json_object *row = report_object();
        report_set(row, "class", report_text(shown->names[i]));
        for (const char *const *name = figures; *name; name++)
            report_set(row, *name,
                       report_real(array_value(hr_arrays_find(scores, *name), shown->classes[i])));
        report_append(rows, row);
    }
    figure_open(out, FIGURE_WIDE, "Classes");
    page_table(out, rows);
    figure_close(out, "Support is the rows of the class, by weight.%s", shown->note);
    json_object_put(rows);
}

void draw_class_figures(FILE *out, const hr_arrays *scores, const hr_arrays *curves) {
    choice shown = choose(scores, 0, hr_arrays_find(scores, "support")->n_values, MOST_IN_MATRIX);
    if (hr_arrays_find(scores, "confusion")) draw_confusion(out, scores, &shown);
    draw_roc(out, scores, curves);
    draw_calibration(out, scores, curves);
    draw_class_table(out, scores, &shown);
}
