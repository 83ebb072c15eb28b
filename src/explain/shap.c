/* The SHAP values of the sample, summed up by column. */
#include <string.h>

#include "core/memory.h"
#include "explain/explainer.h"
#include "explain/names.h"
#include "model/answer.h"

typedef struct job {
    const hr_explainer *e;
    int64_t n_outputs;
    int64_t *stored; /* These two are of one batch. */
    double *values;
    double *bases, *sizes;
} job;

static hr_status add_batch(const job *j, hr_span batch) {
    const hr_explainer *e = j->e;
    hr_data rows = {.matrix = e->plain.data.matrix};
    for (int64_t row = batch.first; row < batch.last; row++)
        j->stored[row - batch.first] = hr_matrix_stored_row(&rows.matrix, row);
    rows.matrix.rows = j->stored;
    rows.matrix.n_rows = batch.last - batch.first;
    const hr_prediction prediction = {
        .options = e->model_options, .data = &rows, .wanted = HR_WANT_SHAP, .out = j->values};
    HR_CHECK(hr_model_answer(e->ctx, e->model, prediction));

    const double *value = j->values;
    for (int64_t row = batch.first; row < batch.last; row++)
        for (int64_t o = 0; o < j->n_outputs; o++) {
            for (int64_t c = 0; c < e->columns.n; c++)
                j->sizes[o * e->columns.n + c] += e->shares[row] * fabs(*value++);
            j->bases[o] = *value++;
        }
    return HR_OK;
}

static const char *response_of(const hr_model *model) {
    if (strcmp(hr_model_learner(model), "forest") != 0) return "score";
    return hr_model_task(model) == HR_TASK_CLASSIFY ? "probability" : "prediction";
}

static hr_status run(job *j) {
    const hr_explainer *e = j->e;
    hr_context *ctx = e->ctx;
    HR_CHECK(hr_arrays_put_text(ctx, e->results, "shap/response", response_of(e->model)));
    HR_CHECK(hr_put_names(ctx, e->model, hr_name_outputs, e->results, "shap/outputs"));
    HR_CHECK(
        hr_arrays_add(ctx, e->results, "shap/base", HR_F64, HR_VECTOR(j->n_outputs), &j->bases));
    HR_CHECK(hr_arrays_add(ctx, e->results, "shap/mean_abs", HR_F64,
                           HR_MATRIX(j->n_outputs, e->columns.n), &j->sizes));
    memset(j->sizes, 0, j->n_outputs * e->columns.n * sizeof *j->sizes);

    const int64_t width = j->n_outputs * (e->columns.n + 1);
    const int64_t n_fitting = hr_explainer_batch_bytes(e) / (width * (int64_t)sizeof(double));
    const int64_t step = hr_min(e->n_rows, hr_max(1, n_fitting));
    HR_CHECK(HR_ALLOC(ctx, &j->stored, step));
    HR_CHECK(HR_ALLOC(ctx, &j->values, step * width));
    for (int64_t first = 0; first < e->n_rows; first += step) {
        const hr_span batch = {first, hr_min(e->n_rows, first + step)};
        const hr_phase outer = hr_explainer_phase(e, batch, e->n_rows);
        const hr_status status = add_batch(j, batch);
        hr_phase_end(ctx, outer);
        HR_CHECK(status);
    }
    return HR_OK;
}

hr_status hr_explain_shap(const hr_explainer *e) {
    job j = {.e = e, .n_outputs = hr_model_n_shap_outputs(e->model)};
    const hr_status status = run(&j);
    hr_free(e->ctx, j.values);
    hr_free(e->ctx, j.stored);
    return status;
}
