/* hedgerow info: what a model file holds. */
#include <inttypes.h>
#include <stdio.h>

#include "column_report.h"
#include "importances.h"
#include "model_report.h"
#include "session.h"

static void info(const arguments *args) {
    const session s = session_start(args);
    const hr_model *model = session_load_model(&s);
    char fingerprint[17]; /* Text, because many readers of JSON would round a 64-bit number. */
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, hr_model_fingerprint(model));

    json_object *report = report_object();
    report_set(report, "model", report_text(args->model));
    report_model(report, model);
    report_set(report, "fingerprint", report_text(fingerprint));
    report_model_options(report, model);
    const importances shares = args->importances ? importances_of(&s, model) : (importances){0};
    if (args->json) {
        report_columns(report, model);
        for (int k = 0; k < shares.n_kinds; k++)
            report_set(report, shares.kinds[k]->name, report_array(shares.kinds[k]));
        report_print_json(report);
    } else {
        print_columns(model);
        report_print_lines(report);
        if (args->importances) print_importances(model, &shares);
    }
}

const command info_command = {
    .name = "info",
    .summary = "Describe a model: what it predicts, its options and how training ended",
    .details = "Examples:\n"
               "  hedgerow info model.hr\n"
               "  hedgerow info model.hr --json\n"
               "  hedgerow info forest.hr --importances\n",
    .takes = TAKES_MODEL | TAKES_JSON | TAKES_IMPORTANCES,
    .run = info,
};
