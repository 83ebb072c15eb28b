/* Each row's SHAP values, as CSV. */
#include "shap_csv.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/number.h"
#include "csv.h"
#include "output.h"
#include "process.h"
#include "text.h"

enum { MOST_VALUES = 1 << 23 }; /* That are asked for at once. */

typedef struct sheet {
    output out;
    bool on_terminal;
    int64_t n_outputs, n_cols;
    const char **outputs;
} sheet;

/* A cell that another follows. */
static void put_text(const sheet *to, const char *text) {
    csv_write_text(to->out.stream, text, to->on_terminal);
    putc_unlocked(',', to->out.stream);
}

static void put_header(const sheet *to, const hr_data *data, const char **columns) {
    for (int64_t i = 0; hr_data_kept_name(data, i); i++) put_text(to, hr_data_kept_name(data, i));
    if (to->n_outputs > 1) put_text(to, "output");
    for (int64_t c = 0; c < to->n_cols; c++) put_text(to, columns[c]);
    fputs_unlocked("base_value\n", to->out.stream);
}

static void put_rows(const sheet *to, const hr_data *rows, const double *values) {
    for (int64_t line = 0; line < hr_data_n_rows(rows) * to->n_outputs; line++) {
        stop_if_signalled();
        for (int64_t i = 0; hr_data_kept_name(rows, i); i++)
            put_text(to, hr_data_kept_text(rows, line / to->n_outputs, i));
        if (to->n_outputs > 1) put_text(to, to->outputs[line % to->n_outputs]);
        for (int64_t c = 0; c <= to->n_cols; c++) {
            fputs_unlocked(hr_format_real(*values++).text, to->out.stream);
            putc_unlocked(c < to->n_cols ? ',' : '\n', to->out.stream);
        }
    }
    output_flush(&to->out);
}

void write_shap_values(const session *s, const hr_model *model, const hr_data *data,
                       const hr_arrays *results) {
    const char **columns = text_list(hr_arrays_find(results, "columns"));
    sheet to = {.out = output_open(s->args->output),
                .n_outputs = hr_model_n_shap_outputs(model),
                .n_cols = hr_model_n_cols(model),
                .outputs = text_list(hr_arrays_find(results, "shap/outputs"))};
    to.on_terminal = isatty(fileno(to.out.stream));
    put_header(&to, data, columns);

    const int64_t n_rows = hr_data_n_rows(data);
    const int64_t width = to.n_outputs * (to.n_cols + 1);
    const int64_t step = width < MOST_VALUES ? MOST_VALUES / width : 1;
    double *values = need(reallocarray(NULL, step, width * sizeof *values));
    for (int64_t first = 0; first < n_rows; first += step) {
        hr_data *part = session_rows(s, data, first, n_rows - first < step ? n_rows - first : step);
        check(s, hr_model_shap(s->ctx, model, part, values));
        put_rows(&to, part, values);
        hr_data_free(part);
    }
    output_commit(&to.out);
    free(values);
    free(to.outputs);
    free(columns);
}
