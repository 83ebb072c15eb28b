/* hedgerow explain: which columns a model goes by, and how. */
#include <stdlib.h>
#include <string.h>

#include "explain_report.h"
#include "output.h"
#include "page/pages.h"
#include "process.h"
#include "report.h"
#include "session.h"
#include "shap_csv.h"

/* An array "shap/base" becomes the member "base" of the object "shap". */
static void report_results(json_object *report, const hr_arrays *results) {
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(results, i)); i++) {
        const char *slash = strchr(array->name, '/');
        if (!slash) continue;
        char *method = formatted("%.*s", (int)(slash - array->name), array->name);
        if (!json_object_object_get(report, method)) report_set(report, method, report_object());
        const bool is_word = !strcmp(slash, "/metric") || !strcmp(slash, "/response");
        report_set(json_object_object_get(report, method), slash + 1,
                   is_word ? report_text(array->values) : report_array(array));
        free(method);
    }
}

static void explain(const arguments *args) {
    const session s = session_start(args);
    const hr_options *options = session_explain_options(&s);
    const char *methods = hr_options_get(options, "methods");
    const bool is_auto = strcmp(methods, "auto") == 0;
    if (args->output && !is_auto && !strstr(methods, "shap"))
        fail(EXIT_USAGE, "-o writes SHAP values, so --methods must include shap");
    if (args->output) output_check_beside_report(args, "the SHAP values");
    const hr_model *model = session_load_model(&s);
    if (args->output && hr_model_n_shap_outputs(model) == 0)
        fail(EXIT_FAILURE, "-o writes SHAP values, which need trees, and the learner of %s is %s",
             args->model, hr_model_learner(model));
    const hr_data *data = session_read_data(&s, model);
    const double started = seconds_now();
    hr_arrays *results = NULL;
    check(&s, hr_model_explain(s.ctx, model, options, data, &results));
    if (args->output) write_shap_values(&s, model, data, results);
    const double seconds = seconds_now() - started;

    json_object *report = report_object();
    report_set(report, "n_rows", report_integer(hr_data_n_rows(data)));
    report_set(report, "n_rows_sampled",
               report_integer((int64_t)array_value(hr_arrays_find(results, "n_rows"), 0)));
    session_report_device(&s, report);
    report_set(report, "explain_seconds", report_seconds(seconds));
    if (args->report) write_explain_page(&s, report, results);
    if (args->json) {
        report_set(report, "columns", report_array(hr_arrays_find(results, "columns")));
        report_results(report, results);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        print_explanation(results);
        if (is_auto && !hr_arrays_find(results, "permutation/score"))
            puts("Permutation importance needs the rows' true answers, which DATA lacks.\n");
        report_print_lines(report);
    }
}

const command explain_command = {
    .name = "explain",
    .summary = "Show which columns a model goes by, and how",
    .details = "Every model gets partial dependence and, if DATA has the target, permutation\n"
               "importance; trees also get SHAP values, and linear models their weights. All go\n"
               "by the columns of DATA, however the model codes them. Give rows that the model\n"
               "was not trained on. The tables are cut short, and --json gives everything.\n\n"
               "Examples:\n"
               "  hedgerow explain houses.hr houses.csv --report columns.html\n"
               "  hedgerow explain forest.hr test.svm --methods shap -o shap.csv\n"
               "  hedgerow explain model.hr test.svm --scoring roc_auc --n-repeats 10 --json\n"
               "  hedgerow explain model.hr test.svm --methods dependence --columns 1,3\n",
    .takes = TAKES_MODEL | TAKES_DATA | TAKES_JSON | TAKES_METHODS | TAKES_REPORT,
    .output_name = "FILE",
    .output_help = "Write the SHAP values of every row, as CSV.",
    .run = explain,
};
