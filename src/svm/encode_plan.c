/* Choosing the part, and the position in it, of every column in use. */
#include "svm/encode_plan.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "data/survey.h"

enum {
    SAMPLE_ROWS = 2048,   /* How full a column is decides only speed, so a sample can tell. */
    DENSE_PER_ENTRY = 8,  /* A dense part beside a sparse one has at most so many values. */
    SPARE_COLUMN_IN = 16, /* One empty column in so many costs less than renumbering would. */
    SHIFTED_ONE_IN = 4    /* A sparse column emptier than this is not worth filling in. */
};

/* The columns in use. Until they are placed, `table` holds for each 1 + its count in the sample. */
typedef struct census {
    const hr_matrix *matrix;
    const hr_column_table *table;
    hr_used_columns used;
    int64_t n_sampled;
} census;

static void count_sample(census *c) {
    const hr_matrix *m = c->matrix;
    c->n_sampled = hr_min(m->n_rows, SAMPLE_ROWS);
    for (int64_t i = 0; i < c->n_sampled; i++) {
        const int64_t row = i * m->n_rows / c->n_sampled;
        const hr_span span = hr_row_entries(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            const hr_entry entry = hr_entry_at(m, row, e);
            if (entry.value != 0.0) ++*hr_column_cell(c->table, entry.column);
        }
    }
}

static int64_t count_of(const census *c, int64_t i) {
    return *hr_column_cell(c->table, c->used.columns[i]) - 1;
}

static int64_t count_columns_from(const census *c, int64_t least) {
    int64_t n = 0;
    for (int64_t i = 0; i < c->used.n; i++) n += count_of(c, i) >= least;
    return n;
}

static bool all_dense(const census *c, hr_encoding_request request) {
    if (request.layout != HR_LAYOUT_AUTO) return request.layout == HR_LAYOUT_DENSE;
    const double n_values = (double)c->matrix->n_rows * (double)c->used.n;
    const hr_svm_layout_rule rule = request.rule;
    const double least = c->used.n <= rule.widest ? rule.dense_above : rule.frequent_above;
    return (double)c->used.n_nonzeros >= least * n_values;
}

/* The count from which a column is frequent: by the rule, or more if too many would be. */
static int64_t frequent_count(const census *c, hr_encoding_request request) {
    if (request.layout != HR_LAYOUT_AUTO || request.rule.frequent_above > 1.0) return INT64_MAX;
    const int64_t most = DENSE_PER_ENTRY * c->used.n_nonzeros / c->matrix->n_rows;
    int64_t least = hr_max(1, (int64_t)ceil(request.rule.frequent_above * (double)c->n_sampled));
    while (count_columns_from(c, least) > most) least += hr_ceil_div(least, 2);
    return least;
}

/* Puts the columns with a count of `frequent` or more in the dense part, and the rest in the other.
 * Both keep their order. */
static hr_status place_columns(hr_context *ctx, const census *c, int64_t frequent,
                               hr_column_plan *plan) {
    const int64_t shiftable = hr_ceil_div(c->n_sampled, SHIFTED_ONE_IN);
    const bool shifts = plan->request.kernel.kind == HR_RBF && shiftable < frequent;
    if (shifts) HR_CHECK(HR_ALLOC(ctx, &plan->shifted, count_columns_from(c, shiftable)));
    for (int64_t i = 0; i < c->used.n; i++) {
        const int64_t column = c->used.columns[i];
        const int64_t count = count_of(c, i);
        if (shifts && count >= shiftable && count < frequent) {
            const double median = hr_column_sample_median(c->matrix, column);
            if (median != 0.0)
                plan->shifted[plan->n_shifted++] =
                    (hr_shifted_column){(int32_t)plan->n_sparse, median};
        }
        *hr_column_cell(c->table, column) =
            (int32_t)(count >= frequent ? -++plan->n_dense : ++plan->n_sparse);
    }
    return HR_OK;
}

static hr_status divide_columns(hr_context *ctx, census *c, hr_column_plan *plan) {
    const int64_t n_cols = c->matrix->n_cols;
    if (c->used.n >= INT32_MAX)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a kernel SVM takes fewer than %d columns in use, and there are %" PRId64,
                       INT32_MAX, c->used.n);
    /* Back ends are spared parts without columns: rows of zeros get one that is empty. */
    if (!all_dense(c, plan->request)) {
        count_sample(c);
        HR_CHECK(place_columns(ctx, c, frequent_count(c, plan->request), plan));
        if (c->used.n == 0) plan->n_sparse = 1;
    } else if (n_cols - c->used.n > n_cols / SPARE_COLUMN_IN) {
        HR_CHECK(place_columns(ctx, c, 0, plan));
        if (c->used.n == 0) plan->n_dense = 1;
    } else {
        hr_column_table_clear(ctx, &plan->places);
        plan->n_dense = n_cols;
    }
    return HR_OK;
}

hr_status hr_column_plan_make(hr_context *ctx, const hr_matrix *m, hr_encoding_request request,
                              hr_column_plan *plan) {
    *plan = (hr_column_plan){.request = request};
    const bool may_be_dense = request.layout == HR_LAYOUT_AUTO || request.layout == HR_LAYOUT_DENSE;
    if (request.kernel.kind == HR_PRECOMPUTED && !may_be_dense)
        return hr_fail(ctx, HR_ERR_OPTION, "layout must be auto or dense for a precomputed kernel");
    if (m->gpu != HR_ON_HOST && !may_be_dense)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a sparse layout is built on the host, and the data is on a GPU: leave "
                       "layout at auto, or pass the data in host memory");
    /* Without rows no column is in use, and no memory may follow a width that is only claimed. */
    const bool stays_dense = m->layout != HR_CSR && may_be_dense && m->n_rows > 0;
    if (request.kernel.kind == HR_PRECOMPUTED || stays_dense) {
        plan->n_dense = m->n_cols;
        return HR_OK;
    }
    hr_status status = HR_OK;
    census c = {.matrix = m, .table = &plan->places};
    HR_TRY(hr_column_table_find(ctx, m, &plan->places, &c.used));
    HR_TRY(divide_columns(ctx, &c, plan));
done:
    hr_free(ctx, c.used.columns);
    return status;
}

void hr_column_plan_clear(hr_context *ctx, hr_column_plan *plan) {
    hr_column_table_clear(ctx, &plan->places);
    hr_free(ctx, plan->shifted);
    plan->shifted = NULL;
}
