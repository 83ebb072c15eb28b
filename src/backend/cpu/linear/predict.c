/* The scores of new rows, in double, straight from the rows as they are. */
#include <string.h>

#include "backend/cpu/linear/linear.h"
#include "backend/cpu/specialise.h"
#include "core/context.h"

enum { RUN = 256, PARTS = 8 };

/* Some of a row's values, with their lines of `coef`. */
typedef struct run {
    int64_t n;
    double values[RUN];
    const double *lines[RUN];
} run;

/* A value past the model's columns counts for nothing, unless it is not finite. */
static void read_entries(const hr_linear_query *q, hr_span span, run *out) {
    const hr_matrix *m = q->rows;
    for (int64_t i = 0; i < out->n; i++) {
        const int64_t column = hr_csr_column(m, span.first + i);
        out->values[i] = hr_real_at(m->values, m->dtype, span.first + i) * (column < q->n_cols);
        out->lines[i] = q->coef + (column < q->n_cols ? column : 0) * q->n_scores;
    }
}

HR_SPECIALISED void read_values(const hr_linear_query *q, int64_t row, int64_t first, run *out) {
    const hr_matrix m = *q->rows;
    const int64_t n = out->n;
    const int64_t at = hr_matrix_stored_row(&m, row) * m.row_stride + first;
    if (m.layout == HR_DENSE && m.col_stride == 1)
        for (int64_t i = 0; i < n; i++) out->values[i] = hr_real_at(m.values, m.dtype, at + i);
    else
        for (int64_t i = 0; i < n; i++) out->values[i] = hr_matrix_at(&m, row, first + i);
    for (int64_t i = 0; i < n; i++) out->lines[i] = q->coef + (first + i) * q->n_scores;
}

/* Takes so many scores at a time, and enough entries to make up PARTS independent sums. */
HR_SPECIALISED void add_run(const run *r, int64_t first, int n_scores, double *scores) {
    const int n_entries = PARTS / n_scores < 2 ? 2 : PARTS / n_scores;
    double sums[PARTS][PARTS] = {0};
    int64_t i = 0;
    for (; i + n_entries <= r->n; i += n_entries)
        for (int e = 0; e < n_entries; e++)
            for (int s = 0; s < n_scores; s++)
                sums[e][s] += r->values[i + e] * r->lines[i + e][first + s];
    for (; i < r->n; i++)
        for (int s = 0; s < n_scores; s++) sums[0][s] += r->values[i] * r->lines[i][first + s];
    for (int e = 0; e < n_entries; e++)
        for (int s = 0; s < n_scores; s++) scores[first + s] += sums[e][s];
}

HR_VECTORISED static void score_row(const hr_linear_query *q, int64_t row, double *scores) {
    run r;
    memcpy(scores, q->intercepts, q->n_scores * sizeof *scores);
    for (hr_span span = hr_row_entries(q->rows, row); span.first < span.last; span.first += RUN) {
        r.n = hr_min(RUN, span.last - span.first);
        if (q->rows->layout == HR_CSR) read_entries(q, span, &r);
        else read_values(q, row, span.first, &r);
        int64_t s = 0;
        for (; s + PARTS <= q->n_scores; s += PARTS) add_run(&r, s, PARTS, scores);
        for (; s + 2 <= q->n_scores; s += 2) add_run(&r, s, 2, scores);
        if (s < q->n_scores) add_run(&r, s, 1, scores);
    }
}

static int count_threads(const hr_context *ctx, const hr_linear_query *q) {
    const int64_t n_entries = hr_count_entries(q->rows, (hr_span){q->first, q->first + q->n_rows});
    return hr_threads_for(ctx, hr_product(n_entries, q->n_scores));
}

hr_status hr_cpu_linear_predict(const hr_worker *worker, const hr_linear_query *query) {
#pragma omp parallel for schedule(dynamic, 64) num_threads(count_threads(worker->ctx, query))
    for (int64_t i = 0; i < query->n_rows; i++)
        score_row(query, query->first + i, query->scores + i * query->n_scores);
    return HR_OK;
}

void hr_cpu_linear_row(const hr_linear_query *query) {
    score_row(query, query->first, query->scores);
}
