/* hedgerow eval: how well a model predicts rows whose answers are known. */
#include "class_tables.h"
#include "page/pages.h"
#include "report.h"
#include "session.h"

/* Adds the scores that are single numbers, or else all the others. */
static void report_scores(json_object *report, const hr_arrays *scores, bool scalars) {
    const hr_array *score = NULL;
    for (int64_t i = 0; (score = hr_arrays_at(scores, i)); i++)
        if ((score->n_dims == 0) == scalars) report_set(report, score->name, report_array(score));
}

static void eval(const arguments *args) {
    const session s = session_start(args);
    const hr_model *model = session_load_model(&s);
    const hr_data *data = session_read_data(&s, model);
    const double started = seconds_now();
    hr_arrays *scores = NULL;
    check(&s, hr_model_evaluate(s.ctx, model, data, &scores));
    const double seconds = seconds_now() - started;

    json_object *report = report_object();
    report_scores(report, scores, true);
    report_set(report, "n_rows", report_integer(hr_data_n_rows(data)));
    session_report_device(&s, report);
    report_set(report, "predict_seconds", report_seconds(seconds));
    if (args->report) {
        hr_arrays *curves = NULL;
        check(&s, hr_model_diagnose(s.ctx, model, data, &curves));
        write_eval_page(&s, report, scores, curves);
    }
    if (args->json) {
        report_scores(report, scores, false);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        report_print_lines(report);
        /* A one-class model has no classes of its own, but is scored on two. */
        const int64_t n_known =
            hr_model_task(model) == HR_TASK_DETECT ? 2 : hr_model_n_classes(model);
        if (hr_arrays_find(scores, "support")) print_class_tables(scores, n_known);
    }
}

const command eval_command = {
    .name = "eval",
    .summary = "Score a model on rows whose answers are known",
    .details = "A classifier gets its accuracy, figures for each class and a confusion matrix; a\n"
               "label that it never saw counts as a mistake. Regression gets rmse, mae and r2.\n"
               "A one-class model gets the fraction of outliers and, if the labels are 1 and -1,\n"
               "a classifier's figures too. A boosted or logistic classifier also gets log_loss.\n"
               "A ranker gets ndcg and ndcg_at_10, as means over the queries that qid names.\n\n"
               "Examples:\n"
               "  hedgerow eval houses.hr houses.csv\n"
               "  hedgerow eval model.hr test.svm --report scores.html\n"
               "  hedgerow eval model.hr x.npy --labels y.npy --json\n"
               "  hedgerow eval model.hr test.svm --weights weights.txt\n",
    .takes = TAKES_MODEL | TAKES_DATA | TAKES_JSON | TAKES_REPORT,
    .run = eval,
};
