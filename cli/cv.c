/* hedgerow cv: how well one set of options predicts rows that it was not trained on. */
#include "answers.h"
#include "ranks.h"
#include "records.h"
#include "report.h"
#include "search.h"
#include "search_results.h"

static void print_metrics(json_object *metrics) {
    json_object *rows = report_list();
    json_object_iter metric;
    json_object_object_foreachC(metrics, metric) {
        json_object *row = report_object();
        report_set(row, "metric", report_text(metric.key));
        report_set(row, "mean", report_member(metric.val, "mean"));
        report_set(row, "std", report_member(metric.val, "std"));
        report_append(rows, row);
    }
    print_records(rows);
    putchar('\n');
}

static void cv(const arguments *args) {
    const session s = session_start(args);
    hr_options *options = session_learner_options(&s);
    const hr_search *search = search_start(&s, args->output != NULL);
    if (args->output && ranks_is_first()) output_check_beside_report(args, "the predictions");

    const double started = seconds_now();
    const hr_data *data = session_read_training(&s, options);
    const double read = seconds_now();
    hr_arrays *results = NULL;
    check(&s, hr_cross_validate(s.ctx, search, options, data, &results));
    const double fitted = seconds_now();
    if (!ranks_is_first()) return;
    if (args->output) {
        output out = output_open(args->output);
        answers_write_out_of_fold(args, data, results, &out);
        output_commit(&out);
    }

    json_object *report = report_object();
    report_splits(report, &s, data, results);
    session_report_fit(&s, report, read - started, fitted - read);
    if (args->json) {
        report_set(report, "metrics", report_metrics(results, 0));
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        print_metrics(report_metrics(results, 0));
        report_print_lines(report);
    }
}

const command cv_command = {
    .name = "cv",
    .summary = "Score a learner's options by cross-validation",
    .details = "Gives each metric's mean and standard deviation over the folds. Rows of one\n"
               "group, as --group, --groups or a qid of LIBSVM text gives it, stay in one fold.\n\n"
               "Examples:\n"
               "  hedgerow cv svm train.svm --C 10 --gamma 0.05\n"
               "  hedgerow cv svm train.svm --folds 10 --scoring f1,roc_auc --json\n"
               "  hedgerow cv linear train.svm --loss logistic --proba -o probabilities.tsv\n"
               "  hedgerow cv forest x.npy --labels y.npy -o out-of-fold.txt\n"
               "  hedgerow cv forest visits.csv --target bought --group customer\n"
               "  hedgerow cv boost prices.svm --split time --budget 0.5\n",
    .takes = TAKES_LEARNER | TAKES_DATA | TAKES_JSON | TAKES_FOLDS | TAKES_PROBA | TAKES_MPI,
    .output_name = "FILE",
    .output_help = "Write each row's prediction by the model that was tested on it.",
    .run = cv,
};
