/* The results of hr_model_explain() as tables for people. */
#include "explain_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "process.h"
#include "progress.h"
#include "ranked.h"
#include "records.h"
#include "report.h"
#include "text.h"

enum { MOST_LINES = 20, MOST_OUTPUTS = 8, MOST_CURVES = 12 };

static void note_rest(int64_t n, int64_t n_shown, const char *things) {
    if (n > n_shown) printf("... and %" PRId64 " more %s; see --json\n", n - n_shown, things);
}

static void print_table(json_object *rows) {
    print_records(rows);
    json_object_put(rows);
}

static void print_importances(const hr_arrays *results, const char **columns) {
    const hr_array *means = hr_arrays_find(results, "permutation/mean");
    const hr_array *deviations = hr_arrays_find(results, "permutation/std");
    const hr_array *shap = hr_arrays_find(results, "shap/mean_abs");
    if (!means && !shap) return;
    if (means)
        printf("permutation: how much worse the %s of %.5g is with the column shuffled\n",
               (const char *)hr_arrays_find(results, "permutation/metric")->values,
               array_value(hr_arrays_find(results, "permutation/score"), 0));
    if (shap)
        printf("shap: how far the column moves a row's %s, on average\n",
               (const char *)hr_arrays_find(results, "shap/response")->values);
    const int64_t n = means ? means->n_values : shap->shape[1];
    ranked *order = rank_entries(means ? means : shap);
    json_object *rows = report_list();
    for (int64_t i = 0; i < n && i < MOST_LINES; i++) {
        const int64_t c = order[i].index;
        json_object *row = report_object();
        report_set(row, "column", report_text(columns[c]));
        if (means) report_set(row, "permutation", report_real(array_value(means, c)));
        if (means) report_set(row, "std", report_real(array_value(deviations, c)));
        if (shap) report_set(row, "shap", report_real(mean_size(shap, c)));
        report_append(rows, row);
    }
    print_table(rows);
    note_rest(n, MOST_LINES, "columns");
    putchar('\n');
    free(order);
}

/* A line of a table with a column for each output, whose values lie `stride` apart. */
static json_object *line_of(const char *heading, const char *label, const char **outputs,
                            const double *values, int64_t stride) {
    json_object *row = report_object();
    report_set(row, heading, report_text(label));
    for (int64_t o = 0; outputs[o] && o < MOST_OUTPUTS; o++) {
        char *key = formatted("[%s]", outputs[o]);
        report_set(row, key, report_real(values[o * stride]));
        free(key);
    }
    return row;
}

static void print_weights(const hr_arrays *results) {
    const hr_array *weights = hr_arrays_find(results, "weights/values");
    if (!weights) return;
    const char **features = text_list(hr_arrays_find(results, "weights/features"));
    const char **outputs = text_list(hr_arrays_find(results, "weights/outputs"));
    const int64_t n = weights->shape[1];
    ranked *order = rank_entries(hr_arrays_find(results, "weights/scaled"));
    json_object *rows = report_list();
    for (const ranked *f = order; f < order + n && f < order + MOST_LINES; f++)
        report_append(rows, line_of("feature", features[f->index], outputs,
                                    (const double *)weights->values + f->index, n));
    report_append(rows, line_of("feature", "(intercept)", outputs,
                                hr_arrays_find(results, "weights/intercepts")->values, 1));
    puts("weights: for one unit of a column, or for being in a category; the strongest first");
    print_table(rows);
    note_rest(n, MOST_LINES, "features");
    note_rest(weights->shape[0], MOST_OUTPUTS, "outputs");
    putchar('\n');
    free(order);
    free(outputs);
    free(features);
}

static void print_dependence(const hr_arrays *results, const char **columns) {
    const hr_array *curves = hr_arrays_find(results, "dependence/columns");
    if (!curves) return;
    const hr_array *values = hr_arrays_find(results, "dependence/values");
    const int64_t *starts = hr_arrays_find(results, "dependence/starts")->values;
    const char **labels = text_list(hr_arrays_find(results, "dependence/labels"));
    const char **outputs = text_list(hr_arrays_find(results, "dependence/outputs"));
    printf("dependence: the mean %s if every row had this value\n",
           (const char *)hr_arrays_find(results, "dependence/response")->values);
    for (int64_t i = 0; i < curves->n_values && i < MOST_CURVES; i++) {
        if (starts[i] == starts[i + 1]) continue; /* It has nothing but gaps. */
        json_object *rows = report_list();
        for (int64_t at = starts[i]; at < starts[i + 1]; at++)
            report_append(rows,
                          line_of(columns[(int64_t)array_value(curves, i)], labels[at], outputs,
                                  (const double *)values->values + at * values->shape[1], 1));
        print_table(rows);
        note_rest(values->shape[1], MOST_OUTPUTS, "outputs");
        putchar('\n');
    }
    note_rest(curves->n_values, MOST_CURVES, "curves");
    free(outputs);
    free(labels);
}

void print_explanation(const hr_arrays *results) {
    const char **columns = text_list(hr_arrays_find(results, "columns"));
    progress_clear();
    print_importances(results, columns);
    print_weights(results);
    print_dependence(results, columns);
    free(columns);
}
