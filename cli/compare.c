/* hedgerow compare: which learner suits a data file. */
#include <stdlib.h>

#include "column_report.h"
#include "grid_report.h"
#include "output.h"
#include "page/pages.h"
#include "process.h"
#include "records.h"
#include "search.h"
#include "search_results.h"

/* A record for each, the best first. */
static json_object *report_learners(const hr_arrays *results) {
    json_object *learners = report_list();
    int64_t *order = results_by_rank(results);
    for (const int64_t *c = order; c < order + result_sizes_of(results).n_candidates; c++) {
        json_object *learner = report_object();
        report_set(learner, "learner", report_text(result_text(results, "learners", *c)));
        report_standing(learner, results, *c);
        report_set(learner, "fit_seconds",
                   report_seconds(result_number(results, "fit_seconds", *c)));
        report_set(learner, "model_bytes", report_real(result_number(results, "model_bytes", *c)));
        report_append(learners, learner);
    }
    free(order);
    return learners;
}

/* A member of a record, divided by `unit` and rounded as the table shows it. */
static json_object *amount_of(json_object *learner, const char *key, double unit) {
    json_object *value = json_object_object_get(learner, key);
    if (!value) return NULL;
    char *text = formatted("%.3f", json_object_get_double(value) / unit);
    json_object *amount = report_text(text);
    free(text);
    return amount;
}

static json_object *tabulate(json_object *learners) {
    const int64_t n = (int64_t)json_object_array_length(learners);
    json_object *rows = report_list();
    for (int64_t i = 0; i < n; i++) {
        json_object *learner = json_object_array_get_idx(learners, i);
        json_object *row = report_object();
        report_set(row, "learner", report_member(learner, "learner"));
        tabulate_scores(row, learner);
        report_set(row, "fit_seconds", amount_of(learner, "fit_seconds", 1.0));
        report_set(row, "model_MB", amount_of(learner, "model_bytes", 1e6));
        if (grid_count(learners, "scored") < n) tabulate_state(row, learner);
        report_append(rows, row);
    }
    return rows;
}

static void compare(const arguments *args) {
    const session s = session_start(args);
    const hr_search *search = search_start(&s, false);
    const char *task = hr_options_get(session_task_options(&s), "task");
    if (args->output) output_check_beside_report(args, "the model");

    const double started = seconds_now();
    const hr_data *data = session_read_data(&s, NULL);
    const double read = seconds_now();
    hr_arrays *results = NULL;
    hr_model *model = NULL;
    check(&s, hr_compare(s.ctx, search, task, data, &results, args->output ? &model : NULL));
    const double fitted = seconds_now();
    if (model) check(&s, hr_model_save(s.ctx, model, args->output));

    json_object *learners = report_learners(results);
    json_object *report = report_object();
    report_set(report, "best", report_text(result_text(results, "learners", result_best(results))));
    report_best_score(report, results);
    if (model) report_set(report, "model", report_text(args->output));
    report_splits(report, &s, data, results);
    session_report_fit(&s, report, read - started, fitted - read);
    if (args->report) write_compare_page(&s, report, tabulate(learners), results);
    if (args->json) {
        report_set(report, "learners", learners);
        if (model) report_columns(report, model);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        if (model) print_columns(model);
        print_records(tabulate(learners));
        if (grid_count(learners, "sampled") > 0) printf("\n%s\n", SAMPLED_NOTE);
        putchar('\n');
        report_print_lines(report);
    }
}

const command compare_command = {
    .name = "compare",
    .summary = "Score every learner on the same folds, and save the best",
    .details = "Each learner runs with its default options, beside a baseline that looks at no\n"
               "column. One that is too slow for --time-limit trains on a sample and is marked;\n"
               "without a limit, so does a kernel SVM above 50,000 rows.\n\n"
               "Examples:\n"
               "  hedgerow compare houses.csv --target price\n"
               "  hedgerow compare houses.csv --target price -o best.hr --time-limit 60\n"
               "  hedgerow compare train.svm --scoring roc_auc,accuracy --report learners.html\n",
    .takes = TAKES_DATA | TAKES_JSON | TAKES_FOLDS | TAKES_TASK | TAKES_REPORT,
    .output_name = "MODEL",
    .output_help = "Where to save the best learner, trained on as many rows as time allows.",
    .run = compare,
};
