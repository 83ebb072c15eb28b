/* hedgerow export: a model in another library's format. */
#include <string.h>

#include "output.h"
#include "process.h"
#include "session.h"

static void export(const arguments *args) {
    if (!args->format) fail(EXIT_USAGE, "--format FORMAT is missing; see 'hedgerow export --help'");
    if (strcmp(args->output, "-") == 0)
        fail(EXIT_USAGE, "-o -: export needs the name of a file, which may be /dev/stdout");
    const session s = session_start(args);
    output_protect_inputs(args);
    const hr_model *model = session_load_model(&s);
    check(&s, hr_model_export(s.ctx, model, args->format, args->output));
}

const command export_command = {
    .name = "export",
    .summary = "Write a model in the format of another library",
    .details = "Examples:\n"
               "  hedgerow export svm.hr --format libsvm -o heart.model\n"
               "  hedgerow export linear.hr --format liblinear -o rcv1.model\n"
               "  hedgerow export logistic.hr --format liblinear:7 -o rcv1.model\n"
               "  hedgerow export boost.hr --format xgboost -o boost.json\n",
    .takes = TAKES_MODEL | TAKES_FORMAT,
    .output_name = "FILE",
    .output_help = "Where to write it.",
    .needs_output = true,
    .run = export,
};
