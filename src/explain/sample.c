/* The rows that a model is explained on. */
#include <stdlib.h>

#include "core/memory.h"
#include "core/random.h"
#include "data/take.h"
#include "explain/explainer.h"
#include "select/total_weight.h"

enum { BATCH_BYTES = 128 << 20 };

int64_t hr_explainer_batch_bytes(const hr_explainer *e) {
    return hr_min(BATCH_BYTES, hr_memory_left(e->ctx) / 4);
}

/* The sample is the rows of the lowest draws. A ranker's queries are drawn whole. */
static uint64_t draw_of(const hr_explainer *e, int64_t row) {
    const bool by_query = hr_model_task(e->model) == HR_TASK_RANK && e->data->groups;
    return hr_random(hr_random(hr_explainer_seed(e), HR_STREAM_SAMPLE),
                     by_query ? e->data->groups[row] : row);
}

static int by_draw(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static hr_status choose_rows(hr_explainer *e) {
    const hr_option_value *most = &e->settings[HR_EXPLAIN_MAX_ROWS];
    int64_t n = 0;
    HR_CHECK(HR_ALLOC(e->ctx, &e->rows, e->data->matrix.n_rows));
    for (int64_t row = 0; row < e->data->matrix.n_rows; row++)
        if (hr_row_weight(e->data, row) > 0.0) e->rows[n++] = row;
    e->n_rows = n;
    if (most->word != HR_NO_WORD || most->number >= (double)n) return HR_OK;

    uint64_t *draws = NULL;
    HR_CHECK(HR_ALLOC(e->ctx, &draws, n));
    for (int64_t i = 0; i < n; i++) draws[i] = draw_of(e, e->rows[i]);
    qsort(draws, n, sizeof *draws, by_draw);
    const uint64_t highest = draws[(int64_t)most->number - 1];
    hr_free(e->ctx, draws);
    e->n_rows = 0;
    for (int64_t i = 0; i < n; i++)
        if (draw_of(e, e->rows[i]) <= highest) e->rows[e->n_rows++] = e->rows[i];
    return HR_OK;
}

static hr_status share_weight(hr_explainer *e) {
    double total = 0.0;
    for (int64_t i = 0; i < e->n_rows; i++) total += hr_row_weight(e->data, e->rows[i]);
    HR_CHECK(hr_check_total_weight(e->ctx, total));
    HR_CHECK(HR_ALLOC(e->ctx, &e->shares, e->n_rows));
    for (int64_t i = 0; i < e->n_rows; i++)
        e->shares[i] = hr_row_weight(e->data, e->rows[i]) / total;
    return HR_OK;
}

static hr_status try_predicting(const hr_explainer *e, const hr_data *data) {
    double *predictions = NULL;
    HR_CHECK(HR_ALLOC(e->ctx, &predictions, hr_product(data->matrix.n_rows, e->model->n_outputs)));
    const hr_phase outer = hr_phase_begin(e->ctx, 0.0, 0.0, INFINITY);
    const hr_status status = hr_model_predict(e->ctx, e->model, data, predictions);
    hr_phase_end(e->ctx, outer);
    hr_free(e->ctx, predictions);
    return status;
}

/* A value that the model refuses is reported by its row in the whole data. */
static hr_status check_rows(const hr_explainer *e) {
    const hr_status status = try_predicting(e, e->sample);
    const hr_status of_whole = status == HR_ERR_DATA ? try_predicting(e, e->data) : HR_OK;
    return of_whole != HR_OK ? of_whole : status;
}

hr_status hr_sample_take(hr_explainer *e) {
    HR_CHECK(choose_rows(e));
    HR_CHECK(share_weight(e));
    HR_CHECK(hr_data_view(e->ctx, e->data, e->rows, e->n_rows, &e->sample));
    HR_CHECK(check_rows(e));
    HR_CHECK(hr_transform_apply(e->ctx, &e->model->transform, e->sample, &e->plain));
    if (e->plain.data.matrix.layout == HR_CSR) return HR_OK;
    hr_matrix packed = {0};
    const hr_status status = hr_matrix_to_host(e->ctx, &e->plain.data.matrix, &packed);
    e->packed = (void *)packed.values;
    e->plain.data.matrix = packed;
    return status;
}

void hr_sample_clear(hr_explainer *e) {
    hr_free(e->ctx, e->packed);
    hr_plain_clear(e->ctx, &e->plain);
    hr_data_free(e->sample);
    hr_free(e->ctx, e->shares);
    hr_free(e->ctx, e->rows);
}
