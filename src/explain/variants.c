/* A model's answers for variants of the sample. */
#include "explain/variants.h"

#include <string.h>

#include "core/memory.h"
#include "data/entries.h"
#include "model/answer.h"

/* Variants, one under another. */
typedef struct stack {
    const hr_explainer *e;
    const hr_matrix *sample;
    int64_t most_variants, n_rows;
    void *values;
    int64_t *indices, *row_starts; /* NULL for dense rows. */
    int64_t *donors;
    double *answers;
} stack;

int64_t hr_variants_width(const hr_explainer *e, hr_wanted wanted) {
    const hr_model *model = e->model;
    if (wanted == HR_WANT_PREDICTIONS) return model->n_outputs;
    if (wanted == HR_WANT_PROBABILITIES) return hr_model_n_probabilities(model);
    return model->learner->n_decisions(model->predictor, e->model_options);
}

/* Open-ended rows may have features beyond the model's. */
static bool is_of(const stack *s, int64_t feature, int64_t column) {
    const hr_transform *t = &s->e->model->transform;
    return feature < t->n_features && hr_feature_column(t, feature) == column;
}

static void push_dense(const stack *s, int64_t column) {
    const hr_matrix *m = s->sample;
    const int64_t row_bytes = m->n_cols * hr_dtype_size(m->dtype);
    void *values =
        memcpy((char *)s->values + s->n_rows * row_bytes, m->values, m->n_rows * row_bytes);
    for (int64_t f = 0; f < m->n_cols; f++) {
        if (!is_of(s, f, column)) continue;
        for (int64_t row = 0; row < m->n_rows; row++)
            hr_set_real(values, m->dtype, row * m->n_cols + f, hr_matrix_at(m, s->donors[row], f));
    }
}

/* Moves on to the span's first entry that is, or is not, of the column, and gives its feature. */
static int64_t seek(const stack *s, hr_span *span, int64_t column, bool of_column) {
    for (; span->first < span->last; span->first++) {
        const int64_t feature = hr_csr_column(s->sample, span->first);
        if (is_of(s, feature, column) == of_column) return feature;
    }
    return INT64_MAX;
}

static void push_sparse(const stack *s, int64_t column) {
    const hr_matrix *m = s->sample;
    int64_t n = s->row_starts[s->n_rows];
    for (int64_t row = 0; row < m->n_rows; row++) {
        hr_span own = hr_csr_row(m, row);
        hr_span given = hr_csr_row(m, s->donors[row]);
        for (;; n++) {
            const int64_t next_own = seek(s, &own, column, false);
            const int64_t next_given = seek(s, &given, column, true);
            if (next_own == next_given) break; /* Both are at their end. */
            const int64_t entry = next_own < next_given ? own.first++ : given.first++;
            s->indices[n] = hr_csr_column(m, entry);
            hr_set_real(s->values, m->dtype, n, hr_real_at(m->values, m->dtype, entry));
        }
        s->row_starts[s->n_rows + row + 1] = n;
    }
}

/* A bound on the entries that a sparse row has for one column. */
static int64_t most_given(const stack *s) {
    const hr_transform *t = &s->e->model->transform;
    int64_t most = 1;
    for (int64_t row = 0; t->sources && row < s->sample->n_rows; row++) {
        const hr_span span = hr_csr_row(s->sample, row);
        most = hr_max(most, span.last - span.first);
    }
    return most;
}

static hr_status stack_open(stack *s, int64_t n_variants, int64_t width) {
    hr_context *ctx = s->e->ctx;
    const hr_matrix *m = s->sample;
    const bool sparse = m->layout == HR_CSR;
    const int64_t n_entries =
        hr_count_entries(m, (hr_span){0, m->n_rows}) + (sparse ? m->n_rows * most_given(s) : 0);
    const int64_t variant_bytes =
        n_entries * (hr_dtype_size(m->dtype) + sparse * (int64_t)sizeof *s->indices) +
        m->n_rows * (width + 1) * (int64_t)sizeof *s->answers;
    const int64_t n = s->most_variants =
        hr_max(1, hr_min(n_variants, hr_explainer_batch_bytes(s->e) / variant_bytes));
    HR_CHECK(hr_alloc(ctx, n * n_entries, hr_dtype_size(m->dtype), false, &s->values));
    if (sparse) HR_CHECK(HR_ALLOC(ctx, &s->indices, n * n_entries));
    if (sparse) HR_CHECK(HR_ALLOC_ZERO(ctx, &s->row_starts, n * m->n_rows + 1));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &s->donors, m->n_rows));
    return HR_ALLOC(ctx, &s->answers, n * m->n_rows * width);
}

static void stack_clear(const stack *s) {
    hr_context *ctx = s->e->ctx;
    hr_free(ctx, s->answers);
    hr_free(ctx, s->donors);
    hr_free(ctx, s->row_starts);
    hr_free(ctx, s->indices);
    hr_free(ctx, s->values);
}

static hr_status stack_answer(const stack *s, hr_wanted wanted) {
    hr_data rows = {.matrix = *s->sample, .text_columns = s->e->plain.data.text_columns};
    hr_matrix *m = &rows.matrix;
    m->n_rows = s->n_rows;
    m->values = s->values;
    m->rows = NULL;
    m->indices = s->indices;
    m->row_starts = s->row_starts;
    m->index_dtype = m->start_dtype = HR_I64;
    m->index_base = 0;
    const hr_prediction prediction = {
        .options = s->e->model_options, .data = &rows, .wanted = wanted, .out = s->answers};
    return hr_model_answer(s->e->ctx, s->e->model, prediction);
}

static hr_status run_batch(stack *s, const hr_variants *v, hr_span batch, int64_t width) {
    s->n_rows = 0;
    for (int64_t i = batch.first; i < batch.last; i++, s->n_rows += s->sample->n_rows) {
        HR_CHECK(hr_poll(s->e->ctx));
        (s->indices ? push_sparse : push_dense)(s, v->describe(v->user, i, s->donors));
    }
    HR_CHECK(stack_answer(s, v->wanted));
    for (int64_t i = batch.first; i < batch.last; i++) {
        HR_CHECK(hr_poll(s->e->ctx));
        HR_CHECK(
            v->receive(v->user, i, s->answers + (i - batch.first) * s->sample->n_rows * width));
    }
    return HR_OK;
}

hr_status hr_variants_run(const hr_explainer *e, const hr_variants *variants) {
    const int64_t n = variants->n;
    const int64_t width = hr_variants_width(e, variants->wanted);
    stack s = {.e = e, .sample = &e->plain.data.matrix};
    hr_status status = stack_open(&s, n, width);
    for (int64_t first = 0; status == HR_OK && first < n; first += s.most_variants) {
        const hr_span batch = {first, hr_min(n, first + s.most_variants)};
        const hr_phase outer = hr_explainer_phase(e, batch, n);
        status = run_batch(&s, variants, batch, width);
        hr_phase_end(e->ctx, outer);
    }
    stack_clear(&s);
    return status;
}
