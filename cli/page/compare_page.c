/* The page of `compare`. */
#include <stdlib.h>
#include <string.h>

#include "../grid_report.h"
#include "../search_results.h"
#include "bars.h"
#include "page.h"
#include "pages.h"

/* One of the results, of which each learner has `stride`, with the best learner first. */
static void draw_result(FILE *out, const hr_arrays *results, const char *name, int64_t stride,
                        bool is_score) {
    const int64_t n = result_sizes_of(results).n_candidates;
    int64_t *order = results_by_rank(results);
    bar *bars = need(calloc(n, sizeof *bars));
    for (int64_t i = 0; i < n; i++) {
        const int64_t c = order[i];
        bars[i] =
            (bar){result_text(results, "learners", c), result_number(results, name, c * stride),
                  is_score ? result_number(results, "std", c * stride) : 0.0,
                  strcmp(result_text(results, "state", c), "scored") != 0};
    }
    draw_bars(out, bars, n, is_score ? AS_DOTS : AS_BARS);
    free(bars);
    free(order);
}

void write_compare_page(const session *s, json_object *report, json_object *rows,
                        const hr_arrays *results) {
    const bool has_states = json_object_object_get(json_object_array_get_idx(rows, 0), "state");
    output page = page_open(s, "compare", report);
    FILE *out = page.stream;
    figure_open(out, FIGURE_NARROW, result_text(results, "metrics", 0));
    draw_result(out, results, "mean", result_sizes_of(results).n_metrics, true);
    figure_close(out, "The mean over the folds, and its standard deviation. %s is better.%s",
                 result_number(results, "direction", 0) > 0 ? "Higher" : "Lower",
                 has_states ? " Orange marks a learner that was not scored in full." : "");
    figure_open(out, FIGURE_NARROW, "Fit time");
    draw_result(out, results, "fit_seconds", 1, false);
    figure_close(out, "Seconds to train on one fold.");
    figure_open(out, FIGURE_NARROW, "Model size");
    draw_result(out, results, "model_bytes", 1, false);
    figure_close(out, "Bytes in the file of one fold's model.");
    figure_open(out, FIGURE_WIDE, "Learners");
    page_table(out, rows);
    figure_close(out, "The baseline looks at no column. %s", has_states ? SAMPLED_NOTE : "");
    page_close(s, &page);
}
