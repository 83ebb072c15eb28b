/* What reports say about the candidates of a search. */
#include "grid_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "model_report.h"
#include "process.h"
#include "records.h"
#include "search_results.h"

void report_candidate_options(json_object *options, const char *learner, const hr_arrays *results,
                              int64_t candidate) {
    json_object *names = report_array(hr_arrays_find(results, "options"));
    const int64_t n_options = (int64_t)json_object_array_length(names);
    for (int64_t i = 0; i < n_options; i++) {
        const char *name = result_text(results, "options", i);
        const char *value = result_text(results, "values", candidate * n_options + i);
        report_set(options, name, report_option_value(option_find(learner, name), value));
    }
    json_object_put(names);
}

void report_standing(json_object *candidate, const hr_arrays *results, int64_t c) {
    report_set(candidate, "metrics", report_metrics(results, c));
    report_set(candidate, "rank", report_integer((int64_t)result_number(results, "rank", c)));
    report_set(candidate, "state", report_text(result_text(results, "state", c)));
    report_set(candidate, "n_rows", report_integer((int64_t)result_number(results, "n_rows", c)));
    const char *message = result_text(results, "messages", c);
    if (*message) report_set(candidate, "message", report_text(message));
}

static json_object *report_candidate(const char *learner, const hr_arrays *results, int64_t c) {
    json_object *candidate = report_object();
    json_object *options = report_object();
    report_candidate_options(options, learner, results, c);
    report_set(candidate, "options", options);
    report_standing(candidate, results, c);
    return candidate;
}

json_object *report_grid(const char *learner, const hr_arrays *results) {
    json_object *grid = report_list();
    for (int64_t c = 0; c < result_sizes_of(results).n_candidates; c++)
        report_append(grid, report_candidate(learner, results, c));
    return grid;
}

int64_t grid_count(json_object *grid, const char *state) {
    int64_t count = 0;
    for (size_t c = 0; c < json_object_array_length(grid); c++) {
        json_object *word = json_object_object_get(json_object_array_get_idx(grid, c), "state");
        count += strcmp(json_object_get_string(word), state) == 0;
    }
    return count;
}

void tabulate_scores(json_object *row, json_object *candidate) {
    json_object_iter each;
    json_object_object_foreachC(json_object_object_get(candidate, "metrics"), each) {
        char *spread = formatted("std_%s", each.key);
        report_set(row, each.key, report_member(each.val, "mean"));
        report_set(row, spread, report_member(each.val, "std"));
        free(spread);
    }
}

void tabulate_state(json_object *row, json_object *candidate) {
    report_set(row, "n_rows", report_member(candidate, "n_rows"));
    report_set(row, "state", report_member(candidate, "state"));
}

/* Options are shown as they are spelt, since the table rounds numbers. */
static json_object *row_of(json_object *candidate, bool with_state) {
    json_object *row = report_object();
    json_object_iter each;
    json_object_object_foreachC(json_object_object_get(candidate, "options"), each) {
        report_set(row, each.key, report_text(json_object_get_string(each.val)));
    }
    tabulate_scores(row, candidate);
    report_set(row, "rank", report_member(candidate, "rank"));
    if (with_state) tabulate_state(row, candidate);
    return row;
}

json_object *tabulate_grid(json_object *grid) {
    const int64_t n = (int64_t)json_object_array_length(grid);
    const bool all_scored = grid_count(grid, "scored") == n;
    json_object *rows = report_list();
    for (int64_t c = 0; c < n; c++)
        report_append(rows, row_of(json_object_array_get_idx(grid, c), !all_scored));
    return rows;
}

void print_grid(json_object *grid) {
    const int64_t n = (int64_t)json_object_array_length(grid);
    json_object *rows = tabulate_grid(grid);
    print_records(rows);
    json_object_put(rows);

    const int64_t n_dropped = grid_count(grid, "dropped");
    const int64_t n_late = grid_count(grid, "out_of_time");
    if (n_dropped > 0)
        printf("\nThe search was narrowed: %" PRId64 " of %" PRId64 " candidates were dropped on "
               "samples of the rows.\n--no-narrow scores them all in full.\n",
               n_dropped, n);
    if (n_late > 0)
        printf("\nTime ran out before %" PRId64 " of %" PRId64 " candidates were finished.\n",
               n_late, n);
    putchar('\n');
}
