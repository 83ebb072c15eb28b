/* Predictions for a table, as CSV. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "answers.h"
#include "core/number.h"
#include "csv.h"
#include "process.h"
#include "text.h"

/* A line that is being written. */
typedef struct line {
    FILE *stream;
    bool on_terminal, begun;
} line;

static void put_separator(line *l) {
    if (l->begun) putc_unlocked(',', l->stream);
    l->begun = true;
}

static void put_text(line *l, const char *text) {
    put_separator(l);
    csv_write_text(l->stream, text, l->on_terminal);
}

/* NaN is a gap. It is spelt as "", since alone on its line a gap would be a blank line. */
static void put_number(line *l, double value) {
    put_separator(l);
    fputs_unlocked(isnan(value) ? "\"\"" : hr_format_real(value).text, l->stream);
}

static void end_line(line *l) {
    putc_unlocked('\n', l->stream);
    l->begun = false;
}

/* "low" or, among several outputs, "low_price"; and then "_DETAIL" if there is one. */
static void put_name(line *l, const answers *a, const char *stem, int64_t k, const char *detail) {
    const char *target = hr_data_target_name(a->about.schema, k);
    char *which = a->about.n_outputs == 1 ? formatted("%s", "")
                  : target                ? formatted("_%s", target)
                                          : formatted("_%" PRId64, k + 1);
    char *name = formatted("%s%s%s%s", stem, which, detail ? "_" : "", detail ? detail : "");
    put_text(l, name);
    free(name);
    free(which);
}

static void put_probability_names(line *l, const answers *a) {
    const subject *about = &a->about;
    for (int64_t c = 0, k = 0; c < a->width; c++) {
        if (about->n_outputs > 1) k += c == ((const int64_t *)about->starts->values)[k + 1];
        const char *sign = c == 0 ? "-1" : "1";
        put_name(l, a, "probability", k, about->classes ? a->class_names[c] : sign);
    }
}

static void put_header(line *l, const answers *a, const hr_data *rows) {
    const arguments *args = a->args;
    for (int64_t k = 0; k < a->about.n_outputs; k++) put_name(l, a, "prediction", k, NULL);
    if (args->proba) put_probability_names(l, a);
    for (int64_t i = 0; args->interval && i < a->width; i++)
        put_name(l, a, i % 2 ? "high" : "low", i / 2, NULL);
    for (int64_t i = 0; args->decision && i < a->width; i++) {
        char *name = formatted("decision_%" PRId64, i + 1);
        put_text(l, a->width > 1 ? name : "decision");
        free(name);
    }
    for (int64_t i = 0; hr_data_kept_name(rows, i); i++) put_text(l, hr_data_kept_name(rows, i));
    end_line(l);
}

bool answers_are_predictions(const answers *a) {
    return !a->args->proba && !a->args->decision && !a->args->interval;
}

void answers_write_csv(answers *a, const hr_data *rows, const double *predictions,
                       const double *values) {
    line l = {a->out->stream, isatty(fileno(a->out->stream)), false};
    const bool has_labels = a->about.task == HR_TASK_CLASSIFY;
    const int64_t n_values = answers_are_predictions(a) ? 0 : a->width;
    if (!a->begun) {
        if (a->about.classes) a->class_names = text_list(a->about.classes);
        put_header(&l, a, rows);
    }
    a->begun = true;
    for (int64_t row = 0; row < hr_data_n_rows(rows) && !ferror_unlocked(l.stream); row++) {
        stop_if_signalled();
        for (int64_t k = 0; k < a->about.n_outputs; k++, predictions++) {
            if (has_labels && !isnan(*predictions))
                put_text(&l, a->class_names[(int64_t)*predictions]);
            else put_number(&l, *predictions);
        }
        for (int64_t i = 0; i < n_values; i++) put_number(&l, *values++);
        for (int64_t i = 0; hr_data_kept_name(rows, i); i++)
            put_text(&l, hr_data_kept_text(rows, row, i));
        end_line(&l);
    }
    output_flush(a->out);
}
