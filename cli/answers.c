/* Predictions as lines of text. */
#include "answers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/number.h"
#include "process.h"
#include "text.h"

static const char *how_to_get_probabilities(const char *learner) {
    return strcmp(learner, "svm") ? "--loss logistic, and not --multi-class ovo" : "--probability";
}

void answers_check(const arguments *args, const hr_model *model) {
    const bool regresses = hr_model_task(model) == HR_TASK_REGRESS;
    if (hr_model_task(model) == HR_TASK_RANK && (args->decision || args->proba))
        fail(EXIT_FAILURE, "%s is a ranker, whose predictions are its scores; leave out --%s",
             args->model, args->proba ? "proba" : "decision");
    if (args->decision && hr_model_n_decisions(model) == 0)
        fail(EXIT_FAILURE, "%s is a %s model, which has no decision values; %s", args->model,
             hr_model_learner(model), regresses ? "leave out --decision" : "try --proba");
    if (!args->proba || hr_model_n_probabilities(model) > 0) return;
    const bool is_svm = strcmp(hr_model_learner(model), "svm") == 0;
    if (regresses)
        fail(EXIT_FAILURE, "%s is a regression model, which has no classes for --proba%s",
             args->model,
             is_svm
                 ? "; if it was trained with --probability, 'hedgerow info' gives its noise_scale"
                 : "");
    fail(EXIT_FAILURE, "%s has no probabilities; train it with %s", args->model,
         how_to_get_probabilities(hr_model_learner(model)));
}

/* A program gets a label's very bytes, unless it has one of the `breaks`; a terminal gets no
 * control characters. A one-class model's names are what it predicts. */
static char **class_names(const subject *about, const output *out, const char *breaks) {
    static char *signs[] = {"-1", "1"};
    if (about->task == HR_TASK_DETECT) return signs;
    const bool on_terminal = isatty(fileno(out->stream));
    const char **spelt = text_list(about->classes);
    char **names = need(calloc(about->classes->n_values, sizeof *names));
    for (int64_t c = 0; spelt[c]; c++) {
        const char *name = spelt[c];
        names[c] = on_terminal || strpbrk(name, breaks) ? text_printable(name) : need(strdup(name));
    }
    free(spelt);
    return names;
}

/* Among several outputs, a class is named with its output's number from 1: "2:cat". */
static char **probability_names(const subject *about, const output *out) {
    char **names = class_names(about, out, "\r\n\t");
    for (int64_t k = 0; about->n_outputs > 1 && k < about->n_outputs; k++) {
        const int64_t *starts = about->starts->values;
        for (int64_t c = starts[k]; c < starts[k + 1]; c++) {
            char *label = names[c];
            names[c] = formatted("%" PRId64 ":%s", k + 1, label);
            free(label);
        }
    }
    return names;
}

static answers answers_about(const arguments *args, const subject *about, const output *out) {
    answers a = {.about = *about,
                 .args = args,
                 .width = about->n_outputs,
                 .out = out,
                 .separator = '\t' /* A label may hold spaces. */};
    if (args->proba) {
        a.width = about->n_probabilities;
        a.header = probability_names(about, out);
    } else if (about->task == HR_TASK_CLASSIFY && !args->decision && !args->interval) {
        a.labels = class_names(about, out, a.width > 1 ? "\r\n\t" : "\r\n");
    }
    return a;
}

answers answers_of(const arguments *args, const hr_model *model, const output *out) {
    const hr_arrays *arrays = hr_model_arrays(model);
    const subject about = {hr_model_task(model),
                           hr_model_n_outputs(model),
                           hr_model_n_probabilities(model),
                           hr_arrays_find(arrays, "transform/class_names"),
                           hr_arrays_find(arrays, "transform/class_starts"),
                           hr_model_schema(model)};
    answers a = answers_about(args, &about, out);
    a.model = model;
    if (args->decision) {
        a.width = hr_model_n_decisions(model);
        a.separator = ' ';
    } else if (args->interval) {
        a.width *= 2;
    }
    return a;
}

void answers_write_out_of_fold(const arguments *args, const hr_data *data, const hr_arrays *results,
                               const output *out) {
    const hr_array *predictions = hr_arrays_find(results, "predictions");
    const hr_array *values = args->proba ? hr_arrays_find(results, "probabilities") : predictions;
    const char *task = hr_arrays_find(results, "task")->values;
    const bool has_classes = !strcmp(task, "classify") || !strcmp(task, "detect");
    if (!values && !has_classes)
        fail(EXIT_FAILURE, "the task is to %s, which has no classes for --proba", task);
    if (!values)
        fail(EXIT_FAILURE, "these models have no probabilities; give %s",
             how_to_get_probabilities(args->learner));
    subject about = {HR_TASK_REGRESS,
                     predictions->shape[1],
                     values->shape[1],
                     hr_arrays_find(results, "classes"),
                     hr_arrays_find(results, "class_starts"),
                     data};
    if (has_classes) about.task = strcmp(task, "detect") ? HR_TASK_CLASSIFY : HR_TASK_DETECT;
    answers a = answers_about(args, &about, out);
    if (hr_data_is_table(data)) answers_write_csv(&a, data, predictions->values, values->values);
    else answers_write(&a, values->values, values->shape[0]);
}

hr_status answers_compute(hr_context *ctx, const answers *a, const hr_data *rows, double *values) {
    const arguments *args = a->args;
    if (args->proba) return hr_model_predict_proba(ctx, a->model, rows, values);
    if (args->decision) return hr_model_decide(ctx, a->model, rows, values);
    if (args->interval)
        return hr_model_predict_interval(ctx, a->model, rows, args->coverage, values);
    return hr_model_predict(ctx, a->model, rows, values);
}

static void write_field(const answers *a, const char *text, int64_t position) {
    fputs_unlocked(text, a->out->stream);
    putc_unlocked(position + 1 < a->width ? a->separator : '\n', a->out->stream);
}

void answers_write(answers *a, const double *values, int64_t n_rows) {
    for (int64_t i = 0; a->header && !a->begun && i < a->width; i++)
        write_field(a, a->header[i], i);
    a->begun = true;
    for (int64_t row = 0; row < n_rows && !ferror_unlocked(a->out->stream); row++) {
        stop_if_signalled();
        for (int64_t i = 0; i < a->width; i++, values++) {
            if (isnan(*values)) write_field(a, "nan", i);
            else if (a->labels) write_field(a, a->labels[(int64_t)*values], i);
            else write_field(a, hr_format_real(*values).text, i);
        }
    }
    output_flush(a->out);
}
