/* What reports take from the results of a search. */
#include "search_results.h"

#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "report.h"

double result_number(const hr_arrays *results, const char *name, int64_t i) {
    return array_value(hr_arrays_find(results, name), i);
}

const char *result_text(const hr_arrays *results, const char *name, int64_t i) {
    const char *text = hr_arrays_find(results, name)->values;
    while (i-- > 0) text += strlen(text) + 1;
    return text;
}

result_sizes result_sizes_of(const hr_arrays *results) {
    const int64_t *shape = hr_arrays_find(results, "scores")->shape;
    return (result_sizes){shape[0], shape[1], shape[2]};
}

int64_t result_best(const hr_arrays *results) { return (int64_t)result_number(results, "best", 0); }

static int by_rank(const void *left, const void *right, void *ranks) {
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    const int64_t *rank = ranks;
    const int64_t lead = rank[a] != rank[b] ? rank[a] - rank[b] : a - b;
    return (lead > 0) - (lead < 0);
}

int64_t *results_by_rank(const hr_arrays *results) {
    const hr_array *ranks = hr_arrays_find(results, "rank");
    int64_t *order = need(calloc(ranks->n_values, sizeof *order));
    for (int64_t c = 0; c < ranks->n_values; c++) order[c] = c;
    qsort_r(order, ranks->n_values, sizeof *order, by_rank, (void *)ranks->values);
    return order;
}

void report_best_score(json_object *report, const hr_arrays *results) {
    const int64_t at = result_best(results) * result_sizes_of(results).n_metrics;
    report_set(report, "metric", report_text(result_text(results, "metrics", 0)));
    report_set(report, "score", report_real(result_number(results, "mean", at)));
    report_set(report, "std", report_real(result_number(results, "std", at)));
}

void report_splits(json_object *report, const session *s, const hr_data *data,
                   const hr_arrays *results) {
    if (s->args->learner) report_set(report, "learner", report_text(s->args->learner));
    report_set(report, "task", report_text(result_text(results, "task", 0)));
    report_set(report, "n_rows", report_integer(hr_data_n_rows(data)));
    report_set(report, "split", report_text(result_text(results, "split", 0)));
    report_set(report, "folds", report_integer(result_sizes_of(results).n_splits));
}

json_object *report_metrics(const hr_arrays *results, int64_t candidate) {
    const result_sizes n = result_sizes_of(results);
    json_object *metrics = report_object();
    for (int64_t m = 0; m < n.n_metrics; m++) {
        json_object *scores = report_list();
        for (int64_t split = 0; split < n.n_splits; split++) {
            const int64_t at = (candidate * n.n_splits + split) * n.n_metrics + m;
            report_append(scores, report_real(result_number(results, "scores", at)));
        }
        const int64_t at = candidate * n.n_metrics + m;
        json_object *metric = report_object();
        report_set(metric, "mean", report_real(result_number(results, "mean", at)));
        report_set(metric, "std", report_real(result_number(results, "std", at)));
        report_set(metric, "scores", scores);
        report_set(metrics, result_text(results, "metrics", m), metric);
    }
    return metrics;
}
