/* Predictions as lines of text. */
#include "answers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/number.h"
#include "process.h"
#include "text.h"

void answers_check(const arguments *args, const hr_model *model) {
    if (!args->proba || hr_model_n_probabilities(model) > 0) return;
    if (hr_model_task(model) == HR_TASK_REGRESS)
        fail(EXIT_FAILURE,
             "%s is a regression model, which has no classes for --proba; if it was trained with "
             "--probability, 'hedgerow info' gives its noise_scale",
             args->model);
    fail(EXIT_FAILURE, "%s has no probabilities; train it with --probability", args->model);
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

answers answers_of(const arguments *args, const hr_model *model, const output *out) {
    answers a = {
        .model = model, .compute = hr_model_predict, .width = 1, .out = out, .separator = ' '};
    if (args->proba) {
        a.compute = hr_model_predict_proba;
        a.width = hr_model_n_probabilities(model);
        a.separator = '\t'; /* A label in the header may hold spaces. */
        a.header = class_names(model, out, "\r\n\t");
    } else if (args->decision) {
        a.compute = hr_model_decide;
        a.width = hr_model_n_decisions(model);
    } else if (hr_model_task(model) == HR_TASK_CLASSIFY) {
        a.labels = class_names(model, out, "\r\n");
    }
    return a;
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
