/* hedgerow predict: a line of output for each row, a chunk of input at a time. */
#include <stdlib.h>

#include "answers.h"
#include "process.h"
#include "progress.h"
#include "ranks.h"
#include "session.h"

/* With many classes a row's answers can be far larger than the row, so a chunk's are asked for in
 * parts of this many values. */
enum { MAX_VALUES = 1 << 19 };

static void predict_rows(const session *s, answers *a, const hr_data *rows) {
    const int64_t n_rows = hr_data_n_rows(rows);
    double *values = need(reallocarray(NULL, n_rows, a->width * sizeof *values));
    check(s, answers_compute(s->ctx, a, rows, values));
    double *predictions = NULL;
    if (hr_data_is_table(rows) && !answers_are_predictions(a)) {
        predictions = need(reallocarray(NULL, n_rows, a->about.n_outputs * sizeof *predictions));
        check(s, hr_model_predict(s->ctx, a->model, rows, predictions));
    }
    progress_clear();
    if (ranks_is_first() && hr_data_is_table(rows))
        answers_write_csv(a, rows, predictions ? predictions : values, values);
    else if (ranks_is_first()) answers_write(a, values, n_rows);
    free(predictions);
    free(values);
}

static void predict_part(const session *s, answers *a, const hr_data *chunk, int64_t first,
                         int64_t n_rows) {
    hr_data *part = session_rows(s, chunk, first, n_rows);
    predict_rows(s, a, part);
    hr_data_free(part);
}

static void predict_chunk(const session *s, answers *a, const hr_data *chunk) {
    const int64_t n_rows = hr_data_n_rows(chunk);
    const int64_t step = a->width < MAX_VALUES ? MAX_VALUES / a->width : 1;
    if (n_rows <= step) predict_rows(s, a, chunk);
    else
        for (int64_t first = 0; first < n_rows; first += step)
            predict_part(s, a, chunk, first, n_rows - first < step ? n_rows - first : step);
}

static void predict(const arguments *args) {
    const session s = session_start(args);
    hr_options *reader_options = session_reader_options(&s);
    output_protect_inputs(args);
    const hr_model *model = session_load_model(&s);
    answers_check(args, model);
    session_read_like(&s, reader_options, model);
    hr_reader *reader = NULL;
    check(&s, hr_reader_open(s.ctx, args->data, reader_options, &reader));
    output out = output_open(ranks_is_first() ? args->output : NULL);
    answers a = answers_of(args, model, &out);

    for (int64_t n_rows = 0;;) {
        hr_data *chunk = NULL;
        check(&s, hr_reader_next(s.ctx, reader, &chunk));
        if (!chunk) break;
        predict_chunk(&s, &a, chunk);
        n_rows += hr_data_n_rows(chunk);
        progress_count_rows(n_rows);
        hr_data_free(chunk);
    }
    output_commit(&out);
}

const command predict_command = {
    .name = "predict",
    .summary = "Write a model's prediction for each row",
    .details = "A line for each row: its label as spelt in training, its value in regression,\n"
               "its score from a ranker, or from a one-class model 1 (normal) or -1 (outlier).\n"
               "For a table the output is CSV with a header: the prediction, what --proba,\n"
               "--decision or --interval add to it, and the columns that --keep names.\n"
               "DATA is read in chunks, so it may be larger than memory; - is standard input.\n\n"
               "Examples:\n"
               "  hedgerow predict houses.hr houses.csv --keep id -o predictions.csv\n"
               "  hedgerow predict model.hr new.svm\n"
               "  hedgerow predict model.hr x.npy -o labels.txt\n"
               "  hedgerow predict model.hr new.svm --proba -o probabilities.tsv\n"
               "  hedgerow predict prices.hr new.svm --interval 0.9\n"
               "  hedgerow predict model.hr huge.svm.xz --max-memory 256M\n"
               "  hedgerow predict model.hr new.svm --decision --decision-function-shape ovo\n",
    .takes = TAKES_MODEL | TAKES_DATA | TAKES_ANSWER_KIND | TAKES_MPI,
    .output_name = "FILE",
    .output_help = "Write here instead of to standard output.",
    .run = predict,
};
