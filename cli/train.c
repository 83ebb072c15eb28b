/* hedgerow train: from a data file to a model file. */
#include "column_report.h"
#include "model_report.h"
#include "output.h"
#include "ranks.h"
#include "session.h"

static void train(const arguments *args) {
    session s = session_start(args);
    s.reads_parts = args->mpi;
    hr_options *options = session_learner_options(&s);
    if (ranks_is_first()) output_check_beside_report(args, "the model");

    const double started = seconds_now();
    const hr_data *data = session_read_training(&s, options);
    const double read = seconds_now();
    hr_model *model = NULL;
    check(&s, hr_train(s.ctx, options, data, &model));
    const double fitted = seconds_now();
    if (!ranks_is_first()) return;
    check(&s, hr_model_save(s.ctx, model, args->output));

    json_object *report = report_object();
    report_set(report, "model", report_text(args->output));
    report_model(report, model);
    session_report_fit(&s, report, read - started, fitted - read);
    if (args->json) {
        report_columns(report, model);
        report_model_options(report, model);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        print_columns(model);
        report_print_lines(report);
    }
}

const command train_command = {
    .name = "train",
    .summary = "Train a model and save it",
    .details =
        "DATA is a CSV or TSV table, LIBSVM text or .npy; - is standard input.\n\n"
        "Examples:\n"
        "  hedgerow train boost houses.csv --target price -o houses.hr\n"
        "  hedgerow train svm houses.csv --target price --ignore id -o houses.hr --scale minmax\n"
        "  hedgerow train svm train.svm -o model.hr\n"
        "  hedgerow train svm train.svm.xz -o model.hr --C 10 --gamma 0.05 --json\n"
        "  hedgerow train svm x.npy --labels y.npy -o model.hr --device cuda\n"
        "  hedgerow train svm train.svm -o model.hr --probability --weights weights.txt\n"
        "  hedgerow train svm prices.svm -o model.hr --type epsilon-svr --epsilon 0.5\n"
        "  hedgerow train svm normal.npy -o model.hr --type one-class --nu 0.01\n"
        "  hedgerow train svm words.svm -o model.hr --kernel exp-chi2 --layout csr\n"
        "  hedgerow train forest train.svm -o model.hr --oob-score\n"
        "  hedgerow train forest prices.svm -o model.hr --task regress --max-features 0.3\n"
        "  hedgerow train forest x.npy --labels y.npy -o model.hr --splitter random\n"
        "  hedgerow train forest train.svm -o model.hr --device all --json\n"
        "  hedgerow train forest train.svm -o more.hr --warm-start model.hr --n-estimators 500\n"
        "  hedgerow train boost train.svm -o model.hr\n"
        "  hedgerow train boost train.svm -o model.hr --checkpoint fit.checkpoint\n"
        "  hedgerow train boost train.svm -o more.hr --init model.hr --time-limit 60\n"
        "  hedgerow train boost train.svm -o model.hr --budget 1.5 --valid valid.svm\n"
        "  hedgerow train boost prices.svm -o model.hr --loss quantile --quantile 0.9\n"
        "  hedgerow train boost queries.svm -o model.hr --task rank\n"
        "  hedgerow train linear train.svm -o model.hr --C 0.1\n"
        "  hedgerow train linear train.svm -o model.hr --multi-class multinomial\n"
        "  hedgerow train linear words.svm -o model.hr --loss logistic --penalty l1\n"
        "  hedgerow train linear train.svm -o model.hr --standardize --alphas auto\n"
        "  hedgerow train linear prices.svm -o model.hr --loss epsilon-insensitive\n"
        "  hedgerow train linear normal.npy -o model.hr --loss one-class --nu 0.01\n",
    .takes = TAKES_LEARNER | TAKES_DATA | TAKES_JSON | TAKES_MPI,
    .output_name = "MODEL",
    .output_help = "Where to save the model.",
    .needs_output = true,
    .run = train,
};
