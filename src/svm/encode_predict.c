/* Bringing queries into the columns of the support vectors, a batch at a time. */
#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "svm/encode_state.h"

/* A GPU is sent the vectors for every batch, and one of this size takes far longer to compute. */
enum { BATCH_BYTES = 256 << 20 };

/* The most that encoding takes for a row (starts, lengths and `extra`), and for an entry. */
enum { ROW_BYTES = 32, SLOT_BYTES = 12 };

typedef struct prediction {
    const hr_worker *worker;
    const hr_encoding *vectors;
    const hr_svm_machine *machine;
    const hr_matrix *matrix;
    hr_vote_output output;
    double *out;
} prediction;

/* Whether back ends can read the queries' values where they are. */
static bool reads_in_place(const prediction *p) {
    const hr_column_plan *plan = &p->vectors->plan;
    return hr_plan_keeps_columns(plan) &&
           (p->matrix->layout == HR_CSR || p->matrix->n_cols == plan->n_dense);
}

/* Where a batch from row `first` must end to be sure of fitting `bytes`. It is never empty. */
static int64_t batch_end(const prediction *p, int64_t first, int64_t bytes) {
    const hr_matrix *m = p->matrix;
    if (reads_in_place(p)) return hr_min(m->n_rows, first + hr_max(1, bytes / ROW_BYTES));

    const hr_sparse *sparse = p->vectors->source.sparse;
    const bool padded = sparse && sparse->layout != HR_SPARSE_CSR;
    const int64_t slice_rows = padded ? hr_ellpack_of(sparse->layout, m->n_rows).slice_rows : 1;
    const int64_t added =
        p->vectors->plan.n_shifted + (int64_t)HR_ELLPACK_RUN * HR_ELLPACK_PREFETCH;
    const bool both_parts = sparse && p->vectors->plan.n_dense > 0;
    int64_t n_slots = 0; /* But for the open slice, which has `height` rows of `width`. */
    int64_t height = 0;
    int64_t width = 0;
    for (int64_t row = first; row < m->n_rows; row++) {
        const hr_span span = hr_row_entries(m, row);
        if (height == slice_rows) {
            n_slots += height * width;
            height = width = 0;
        }
        height++;
        width = hr_max(width, span.last - span.first + added);
        if (both_parts) n_slots += span.last - span.first;
        const int64_t needed = (n_slots + height * width) * SLOT_BYTES + (row - first) * ROW_BYTES;
        if (needed > bytes) return hr_max(row, first + 1);
    }
    return m->n_rows;
}

static hr_matrix csr_slice(const hr_matrix *m, hr_span rows) {
    hr_matrix slice = *m;
    slice.n_rows = rows.last - rows.first;
    if (m->rows) slice.rows += rows.first;
    else
        slice.row_starts = (const char *)m->row_starts + rows.first * hr_dtype_size(m->start_dtype);
    return slice;
}

/* What the columns of CSR rows past the vectors' width add to their squared norms. */
static hr_status sum_tails(const hr_column_plan *plan, const hr_matrix *m, double *extra) {
    const hr_kernel_kind kind = plan->request.kernel.kind;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        extra[row] = 0.0;
        for (int64_t e = span.last - 1; e >= span.first; e--) {
            const hr_entry entry = hr_entry_at(m, row, e);
            if (entry.column < plan->n_dense) break;
            if (!hr_kernel_takes(kind, entry.value)) return HR_ERR_NUMERIC;
            extra[row] += hr_kernel_norm_term(kind, entry.value);
        }
    }
    return HR_OK;
}

/* The layout that queries must share with the vectors. */
static hr_svm_layout layout_of(const hr_sparse *sparse) {
    return sparse ? (hr_svm_layout)(HR_LAYOUT_CSR + sparse->layout) : HR_LAYOUT_DENSE;
}

static hr_status predict_batch(const prediction *p, hr_span rows) {
    hr_context *ctx = p->worker->ctx;
    const hr_encoding *vectors = p->vectors;
    hr_status status = HR_OK;
    hr_row_parts parts = {0};
    double *extra = NULL;
    HR_TRY(HR_ALLOC(ctx, &extra, rows.last - rows.first));
    if (reads_in_place(p)) {
        parts.matrix = csr_slice(p->matrix, rows);
        HR_TRY(sum_tails(&vectors->plan, &parts.matrix, extra));
    } else {
        HR_TRY(hr_row_parts_make(ctx, &vectors->plan, layout_of(vectors->source.sparse), p->matrix,
                                 rows, &parts, extra));
    }
    const int64_t width = hr_vote_width(p->output, p->machine->n_classes);
    const hr_svm_query query = {.matrix = &parts.matrix,
                                .sparse = vectors->source.sparse ? &parts.sparse : NULL,
                                .extra = extra,
                                .output = p->output,
                                .out = p->out + rows.first * width};
    HR_TRY(p->worker->backend->svm->predict(p->worker, p->machine, &query));
done:
    hr_row_parts_clear(ctx, &parts);
    hr_free(ctx, extra);
    return status;
}

static hr_status predict_in_batches(const prediction *p) {
    hr_context *ctx = p->worker->ctx;
    const double n_rows = (double)p->matrix->n_rows;
    /* Under a cap, most of what is left is for the back end. */
    const int64_t bytes =
        hr_memory_cap(ctx) > 0 ? hr_min(BATCH_BYTES, hr_memory_left(ctx) / 4) : BATCH_BYTES;
    hr_status status = HR_OK;
    for (hr_span rows = {0, 0}; rows.last < p->matrix->n_rows;) {
        rows = (hr_span){rows.last, batch_end(p, rows.last, bytes)};
        hr_set_progress_part(ctx, (double)rows.first / n_rows, (double)rows.last / n_rows);
        HR_TRY(predict_batch(p, rows));
    }
done:
    hr_set_progress_part(ctx, 0.0, 1.0);
    return status;
}

static hr_status predict_whole(const prediction *p, const hr_svm_machine *machine) {
    const hr_svm_query query = {.matrix = p->matrix, .output = p->output, .out = p->out};
    return p->worker->backend->svm->predict(p->worker, machine, &query);
}

/* Rows on a GPU stay there as they are, so it is the vectors that change their columns. */
static hr_status predict_with_plain_vectors(const prediction *p) {
    hr_context *ctx = p->worker->ctx;
    hr_encoding *plain = NULL;
    hr_matrix vectors = p->vectors->input;
    vectors.n_cols = p->matrix->n_cols; /* More only if they are sparse. */
    HR_CHECK(hr_encoding_new_plain(ctx, &vectors, p->vectors->plan.request, &plain));
    hr_svm_machine machine = *p->machine;
    machine.vectors = plain->source;
    const hr_status status = predict_whole(p, &machine);
    hr_encoding_free(ctx, plain);
    return status;
}

hr_status hr_encoding_predict(const hr_worker *worker, const hr_encoding *vectors,
                              const hr_svm_machine *machine, const hr_matrix *matrix,
                              /* NOLINTNEXTLINE(readability-non-const-parameter): written via p. */
                              hr_vote_output output, double *out) {
    const prediction p = {worker, vectors, machine, matrix, output, out};
    if (matrix->n_rows == 0) return HR_OK;
    if (reads_in_place(&p) && matrix->n_cols <= vectors->plan.n_dense)
        return predict_whole(&p, machine);
    return matrix->gpu == HR_ON_HOST ? predict_in_batches(&p) : predict_with_plain_vectors(&p);
}
