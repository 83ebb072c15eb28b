/* svm-predict, liblinear-predict and thundersvm-predict, which differ in little but wording. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../output.h"
#include "files.h"
#include "results.h"
#include "rows.h"
#include "scores.h"
#include "words.h"

typedef enum dialect { LIBSVM, LIBLINEAR, THUNDERSVM } dialect;

typedef struct job {
    dialect dialect;
    bool probabilities; /* Asked for, and later: to be written. */
    hr_model *model;
    rows rows;
    double *predicted, *chances; /* The latter are rows x hr_model_n_probabilities(). */
} job;

static void read_flags(words *w, job *j) {
    for (const char *flag; (flag = words_flag(w));) {
        if (j->dialect == THUNDERSVM && words_thundersvm_hardware(w, *flag)) continue;
        if (*flag == 'b') j->probabilities = words_int(w) != 0;
        else if (*flag == 'q') be_quiet();
        else words_refuse(j->dialect == LIBLINEAR ? "unknown option" : "Unknown option", flag);
    }
}

static void load_model(job *j, const char *path) {
    fclose(file_open(path, "can't open model file"));
    hr_context *ctx = tool_context();
    const char *learner = j->dialect == LIBLINEAR ? "linear" : "svm";
    if (hr_model_load(ctx, path, &j->model) != HR_OK) tell("ERROR: %s", hr_context_message(ctx));
    else if (strcmp(hr_model_learner(j->model), learner) != 0)
        tell("ERROR: the model's learner is %s, not %s", hr_model_learner(j->model), learner);
    else if (!model_values(j->model, "report/imported_from"))
        tell("ERROR: this is hedgerow's own format; convert it with 'hedgerow export'");
    else return;
    quit("can't open model file %s", path);
}

static void settle_probabilities(job *j) {
    const bool by_row = hr_model_n_probabilities(j->model) > 0;
    const bool has_any = by_row || model_values(j->model, "calibration/noise_scale");
    if (j->dialect == LIBLINEAR && j->probabilities && !by_row)
        quit("probability output is only supported for logistic regression");
    if (j->dialect == LIBSVM) {
        if (j->probabilities && !has_any) quit("Model does not support probabiliy estimates");
        if (j->probabilities) say_noise_scale(j->model, "");
        else if (has_any)
            say("Model supports probability estimates, but disabled in prediction.\n");
    }
    j->probabilities = by_row && (j->probabilities || j->dialect == THUNDERSVM);
}

/* A linear model ignores columns that it has not seen, but they count in a kernel's distances.
 * Index 0 is one of those to a model that counts from 1, and goes into a spare column. */
static hr_data *data_for_model(job *j) {
    const int64_t base = *(const int64_t *)model_values(j->model, "transform/index_base");
    int64_t n_cols = hr_model_n_cols(j->model);
    if (j->dialect == LIBLINEAR) return rows_to_data(&j->rows, base, n_cols);
    if (j->rows.max_index - base >= n_cols) n_cols = j->rows.max_index - base + 1;
    return rows_to_data(&j->rows, base, n_cols + (j->rows.has_index_zero && base == 1));
}

static void predict_rows(job *j) {
    const hr_data *data = data_for_model(j);
    const int64_t n_rows = j->rows.n_rows;
    const int64_t k = hr_model_n_probabilities(j->model);
    const bool classifies = hr_model_task(j->model) == HR_TASK_CLASSIFY;
    j->predicted = need(calloc(n_rows, sizeof *j->predicted));
    if (j->probabilities) {
        j->chances = need(calloc(n_rows, k * sizeof *j->chances));
        must(hr_model_predict_proba(tool_context(), j->model, data, j->chances));
    }
    if (j->probabilities && classifies && j->dialect != LIBLINEAR)
        pick_likeliest(j->chances, n_rows, k, model_class_order(j->model), j->predicted);
    else must(hr_model_predict(tool_context(), j->model, data, j->predicted));
    if (!classifies) return;
    const double *labels = model_values(j->model, "transform/class_values");
    for (int64_t row = 0; row < n_rows; row++)
        j->predicted[row] = labels[(int64_t)j->predicted[row]];
}

static void write_probabilities(const job *j, FILE *out) {
    static const int64_t normal_first[] = {1, 0};
    const bool detects = hr_model_task(j->model) == HR_TASK_DETECT;
    const int64_t k = detects ? 2 : hr_model_n_probabilities(j->model);
    const int64_t *order = detects ? normal_first : model_class_order(j->model);
    const double *labels = model_values(j->model, "transform/class_values");
    const char *ending = j->dialect == THUNDERSVM ? " \n" : "\n";

    fputs(detects ? "label normal outlier" : "labels", out);
    for (int64_t i = 0; !detects && i < k; i++) fprintf(out, " %.0f", labels[order[i]]);
    fputs(ending, out);
    for (int64_t row = 0; row < j->rows.n_rows; row++) {
        fprintf(out, "%.17g", j->predicted[row]);
        for (int64_t i = 0; i < k; i++) fprintf(out, " %g", j->chances[row * k + order[i]]);
        fputs(ending, out);
    }
}

static void write_predictions(const job *j, FILE *out) {
    const bool rounded = j->dialect == THUNDERSVM && hr_model_task(j->model) == HR_TASK_REGRESS;
    for (int64_t row = 0; row < j->rows.n_rows; row++)
        fprintf(out, "%.*g\n", rounded ? 6 : 17, j->predicted[row]);
}

static void say_scores(const job *j) {
    const scores s = scores_of(j->predicted, j->rows.labels, j->rows.n_rows);
    const bool regresses = hr_model_task(j->model) == HR_TASK_REGRESS;
    if (j->dialect == THUNDERSVM) {
        if (regresses) log_info("Mean Squared Error = %g", s.mean_squared_error);
        else if (hr_model_task(j->model) == HR_TASK_CLASSIFY) log_info("Accuracy = %g", s.accuracy);
    } else if (regresses) {
        say("Mean squared error = %g (regression)\n", s.mean_squared_error);
        say("Squared correlation coefficient = %g (regression)\n", s.squared_correlation);
    } else {
        say("Accuracy = %g%% (%" PRId64 "/%" PRId64 ")%s\n", s.accuracy * 100.0, s.n_correct,
            j->rows.n_rows, j->dialect == LIBSVM ? " (classification)" : "");
    }
}

static void predict(words *w, dialect d) {
    job j = {.dialect = d};
    read_flags(w, &j);
    const char *data_path = words_text(w);
    const char *model_path = words_text(w);
    const char *output_path = words_text(w);
    FILE *file = file_open(data_path, "can't open input file");
    file_check_writable(output_path, "can't open output file", data_path, model_path);
    load_model(&j, model_path);
    settle_probabilities(&j);
    j.rows = rows_read(file, data_path, d == LIBLINEAR);
    predict_rows(&j);

    output out = output_open(output_path);
    if (j.probabilities) write_probabilities(&j, out.stream);
    else write_predictions(&j, out.stream);
    output_commit(&out);
    say_scores(&j);
}

static void predict_as_libsvm(words *w) { predict(w, LIBSVM); }
static void predict_as_liblinear(words *w) { predict(w, LIBLINEAR); }
static void predict_as_thundersvm(words *w) { predict(w, THUNDERSVM); }

#define USAGE                                                                                      \
    "[FLAG...] DATA MODEL OUTPUT\n"                                                                \
    "Writes a prediction for each row of DATA to OUTPUT, and prints the score.\n\n"                \
    "  -q      Print nothing.\n"

const tool svm_predict_tool = {
    .name = "svm-predict",
    .usage = USAGE "  -b 0|1  Also write probabilities, from a model trained with -b 1 (0).\n",
    .run = predict_as_libsvm,
};

const tool liblinear_predict_tool = {
    .name = "liblinear-predict",
    .usage = USAGE "  -b 0|1  Also write probabilities, from a logistic regression (0).\n",
    .run = predict_as_liblinear,
};

const tool thundersvm_predict_tool = {
    .name = "thundersvm-predict",
    .usage = USAGE "  -b 0|1  Ignored: a model that has probabilities always writes them.\n"
                   "  -u N    The GPU. With 0, the default, the CPU works where it is faster.\n"
                   "  -o N    CPU threads (all).\n"
                   "  -m MB   The most memory to use (no limit).\n",
    .run = predict_as_thundersvm,
};
