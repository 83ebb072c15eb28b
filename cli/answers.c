/* Predictions as lines of text. */
#include "answers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/number.h"
#include "process.h"
#include "text.h"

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
         is_svm ? "--probability" : "--loss logistic, and not --multi-class ovo");
}

/* A program gets a label's very bytes, unless it has one of the `breaks`; a terminal gets no
 * control characters. A one-class model's names are what it predicts. */
static char **class_names(const hr_model *model, const output *out, const char *breaks) {
    static char *signs[] = {"-1", "1"};
    if (hr_model_task(model) == HR_TASK_DETECT) return signs;
    const bool on_terminal = isatty(fileno(out->stream));
    const int64_t n_classes = hr_model_n_classes(model);
    char **names = need(calloc(n_classes, sizeof *names));
    for (int64_t c = 0; c < n_classes; c++) {
        const char *name = hr_model_class_name(model, c);
        names[c] = on_terminal || strpbrk(name, breaks) ? text_printable(name) : need(strdup(name));
    }
    return names;
}

/* Among several outputs, a class is named with its output's number from 1: "2:cat". */
static char **probability_names(const hr_model *model, const output *out) {
    char **names = class_names(model, out, "\r\n\t");
    const int64_t n_outputs = hr_model_n_outputs(model);
    for (int64_t k = 0; n_outputs > 1 && k < n_outputs; k++) {
        for (int64_t c = hr_model_first_class(model, k); c < hr_model_first_class(model, k + 1);
             c++) {
            char *label = names[c];
            names[c] = formatted("%" PRId64 ":%s", k + 1, label);
            free(label);
        }
    }
    return names;
}

answers answers_of(const arguments *args, const hr_model *model, const output *out) {
    answers a = {.model = model,
                 .args = args,
                 .width = hr_model_n_outputs(model),
                 .out = out,
                 .separator = '\t' /* A label may hold spaces. */};
    if (args->proba) {
        a.width = hr_model_n_probabilities(model);
        a.header = probability_names(model, out);
    } else if (args->decision) {
        a.width = hr_model_n_decisions(model);
        a.separator = ' ';
    } else if (args->interval) {
        a.width *= 2;
    } else if (hr_model_task(model) == HR_TASK_CLASSIFY) {
        a.labels = class_names(model, out, a.width > 1 ? "\r\n\t" : "\r\n");
    }
    return a;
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
        for (int64_t i = 0; i < a->width; i++, values++)
            write_field(a, a->labels ? a->labels[(int64_t)*values] : hr_format_real(*values).text,
                        i);
    }
    output_flush(a->out);
}
