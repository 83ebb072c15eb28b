/* hedgerow predict: a line of output for each row, a chunk of input at a time. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"
#include "process.h"
#include "progress.h"
#include "session.h"
#include "text.h"

/* Each class as its line of output. A program gets a label's very bytes, unless they would break
 * the line; a terminal gets no control characters. */
static char **class_lines(const hr_model *model, const output *out) {
    const bool on_terminal = isatty(fileno(out->stream));
    const int64_t n_classes = hr_model_n_classes(model);
    char **lines = need(calloc(n_classes + 1, sizeof *lines));
    for (int64_t c = 0; c < n_classes; c++) {
        const char *name = hr_model_class_name(model, c);
        char *escaped = on_terminal || strpbrk(name, "\r\n") ? text_printable(name) : NULL;
        lines[c] = formatted("%s\n", escaped ? escaped : name);
        free(escaped);
    }
    return lines;
}

/* Writes a row's class, or its `width` numbers if there are no `lines`. */
static void write_row(const double *values, int64_t width, char *const *lines, FILE *stream) {
    if (lines) {
        fputs_unlocked(lines[(int64_t)*values], stream);
        return;
    }
    for (int64_t i = 0; i < width; i++)
        fprintf(stream, "%.17g%c", values[i], i + 1 < width ? ' ' : '\n');
}

static void predict_chunk(const session *s, const hr_model *model, const hr_data *chunk,
                          char *const *lines, const output *out) {
    const bool decide = s->args->decision;
    const int64_t n_rows = hr_data_n_rows(chunk);
    const int64_t width = decide ? hr_model_n_decisions(model) : 1;
    double *values = need(reallocarray(NULL, n_rows, width * sizeof *values));
    check(s, (decide ? hr_model_decide : hr_model_predict)(s->ctx, model, chunk, values));

    progress_clear();
    for (int64_t row = 0; row < n_rows && !ferror_unlocked(out->stream); row++) {
        stop_if_signalled();
        write_row(values + row * width, width, lines, out->stream);
    }
    output_flush(out);
    free(values);
}

static void predict(const arguments *args) {
    const session s = session_start(args);
    const hr_options *reader_options = session_reader_options(&s);
    output_protect_inputs(args);
    const hr_model *model = session_load_model(&s);
    hr_reader *reader = NULL;
    check(&s, hr_reader_open(s.ctx, args->data, reader_options, &reader));
    output out = output_open(args->output);
    char **lines = args->decision ? NULL : class_lines(model, &out);

    for (int64_t n_rows = 0;;) {
        hr_data *chunk = NULL;
        check(&s, hr_reader_next(s.ctx, reader, &chunk));
        if (!chunk) break;
        predict_chunk(&s, model, chunk, lines, &out);
        n_rows += hr_data_n_rows(chunk);
        progress_count_rows(n_rows);
        hr_data_free(chunk);
    }
    output_commit(&out);
}

const command predict_command = {
    .name = "predict",
    .summary = "Write a model's prediction for each row",
    .details = "Labels are spelt as in training, one a line. DATA is read in chunks, so it may\n"
               "be larger than memory; - is standard input.\n\n"
               "Examples:\n"
               "  hedgerow predict model.hr new.svm\n"
               "  hedgerow predict model.hr x.npy -o labels.txt\n"
               "  hedgerow predict model.hr new.svm --decision --decision-function-shape ovo\n",
    .takes = TAKES_MODEL | TAKES_DATA | TAKES_DECISION,
    .output_name = "FILE",
    .output_help = "Write here instead of to standard output.",
    .run = predict,
};
