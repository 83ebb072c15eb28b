/* hedgerow tune: from a data file to the model of the best options. */
#include "axes.h"
#include "column_report.h"
#include "grid_report.h"
#include "output.h"
#include "page/pages.h"
#include "ranks.h"
#include "search.h"
#include "search_results.h"

static void tune(const arguments *args) {
    const session s = session_start(args);
    hr_search *search = search_start(&s, false);
    json_object *pinned = report_object();
    hr_options *options = axes_add(&s, search, pinned);
    if (ranks_is_first()) output_check_beside_report(args, "the model");

    const double started = seconds_now();
    const hr_data *data = session_read_training(&s, options);
    const double read = seconds_now();
    hr_arrays *results = NULL;
    hr_model *model = NULL;
    check(&s, hr_tune(s.ctx, search, options, data, &results, &model));
    const double fitted = seconds_now();
    if (!ranks_is_first()) return;
    check(&s, hr_model_save(s.ctx, model, args->output));

    json_object *grid = report_grid(args->learner, results);
    json_object *report = report_object();
    report_candidate_options(pinned, args->learner, results, result_best(results));
    report_set(report, "best", pinned);
    report_best_score(report, results);
    report_set(report, "model", report_text(args->output));
    report_splits(report, &s, data, results);
    session_report_fit(&s, report, read - started, fitted - read);
    if (args->report) write_tune_page(&s, report, tabulate_grid(grid), results);
    if (args->json) {
        report_set(report, "narrowed", report_boolean(grid_count(grid, "dropped") > 0));
        report_set(report, "out_of_time", report_boolean(grid_count(grid, "out_of_time") > 0));
        report_set(report, "grid", grid);
        report_columns(report, model);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        print_columns(model);
        print_grid(grid);
        report_print_lines(report);
    }
}

const command tune_command = {
    .name = "tune",
    .summary = "Search for the best options, and save the model of those",
    .details = "A learner's flag takes a list, and every combination is cross-validated. A flag\n"
               "that is repeated adds to its list; that is the only way where one value holds\n"
               "commas. Without any list the learner's default search runs, less the options\n"
               "that were given a value.\n\n"
               "Examples:\n"
               "  hedgerow tune svm train.svm -o model.hr\n"
               "  hedgerow tune svm train.svm -o model.hr --C 0.25,1,4 --gamma 0.01,0.1 --json\n"
               "  hedgerow tune svm train.svm -o model.hr --report search.html\n"
               "  hedgerow tune linear train.svm -o model.hr --loss logistic --scoring log_loss\n"
               "  hedgerow tune forest train.svm -o model.hr --bootstrap --no-bootstrap\n"
               "  hedgerow tune boost prices.svm -o model.hr --budget 0.3,0.5 --time-limit 60\n",
    .takes = TAKES_LEARNER | TAKES_DATA | TAKES_JSON | TAKES_FOLDS | TAKES_GRID | TAKES_REPORT |
             TAKES_MPI,
    .output_name = "MODEL",
    .output_help = "Where to save the best model, trained on all rows.",
    .needs_output = true,
    .run = tune,
};
