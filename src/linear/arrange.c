/* From the data to the design: the order of its rows, and its layout. */
#include "core/context.h"
#include "core/memory.h"
#include "data/limits.h"
#include "data/take.h"
#include "linear/setup.h"

/* A sparse entry takes four times the memory of a dense value, and about six times the time. */
static const double DENSE_ABOVE = 0.15;

/* A counting sort. next[c] ends as the start of class c + 1, which is where it is stored. */
static hr_status group_by_class(hr_linear_setup *setup) {
    hr_design *design = &setup->design;
    const int32_t *classes = setup->training->row_class;
    const int64_t n = design->matrix.n_rows;
    int64_t *next = setup->group_starts + 1;
    HR_CHECK(HR_ALLOC(setup->ctx, &setup->order, n));
    HR_CHECK(HR_ALLOC(setup->ctx, &setup->stored, n));
    for (int64_t row = 0; row < n; row++) next[classes[row] + 1]++;
    for (int64_t c = 1; c <= design->n_groups; c++) next[c] += next[c - 1];
    for (int64_t row = 0; row < n; row++) {
        const int64_t place = next[classes[row]]++;
        setup->order[place] = row;
        setup->stored[place] = hr_matrix_stored_row(&design->matrix, row);
    }
    design->matrix.rows = setup->stored;
    return HR_OK;
}

static bool stays_dense(const hr_linear_setup *setup) {
    const hr_matrix *m = &setup->design.matrix;
    const int layout = setup->values[HR_LINEAR_LAYOUT].word;
    if (layout != HR_AUTO_LAYOUT) return layout == HR_DENSE_LAYOUT;
    const double n_entries = (double)hr_count_entries(m, (hr_span){0, m->n_rows});
    return n_entries >= DENSE_ABOVE * (double)m->n_rows * (double)m->n_cols;
}

static hr_status count_entries(hr_linear_setup *setup) {
    hr_design *design = &setup->design;
    const hr_matrix *m = &design->matrix;
    HR_CHECK(HR_ALLOC(setup->ctx, &setup->entry_starts, m->n_rows + 1));
    int64_t *starts = setup->entry_starts;
#pragma omp parallel for num_threads(hr_threads_for(setup->ctx, m->n_rows))
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_row_entries(m, row);
        int64_t n = span.last - span.first + (design->bias != 0.0);
        for (int64_t c = 0; m->layout != HR_CSR && c < m->n_cols; c++)
            n -= hr_matrix_at(m, row, c) == 0.0;
        starts[row + 1] = n;
    }
    starts[0] = 0;
    for (int64_t row = 0; row < m->n_rows; row++) starts[row + 1] += starts[row];
    design->entry_starts = starts;
    design->layout =
        (hr_sparse_layout)hr_max(0, setup->values[HR_LINEAR_LAYOUT].word - HR_FIRST_SPARSE_LAYOUT);
    return HR_OK;
}

/* Of the features, which may be more than the columns given, and in a search too. */
static hr_status check_size(hr_context *ctx, const hr_design *design) {
    const hr_matrix *m = &design->matrix;
    const char *noun = hr_linear_learner.noun;
    const int64_t k = design->n_groups;
    HR_CHECK(hr_check_count(ctx, noun, "rows", m->n_rows, hr_linear_learner.most_rows));
    HR_CHECK(hr_check_count(ctx, noun, "classes in pairs", k, HR_MOST_PAIRED_CLASSES));
    return hr_check_count(ctx, noun, k > 1 ? "columns with these classes" : "columns", m->n_cols,
                          INT32_MAX / k - 1);
}

hr_status hr_linear_arrange(hr_linear_setup *setup) {
    hr_context *ctx = setup->ctx;
    const hr_matrix *m = &setup->training->data->matrix;
    hr_design *design = &setup->design;
    *design = (hr_design){.matrix = *m,
                          .bias = setup->standardises ? 1.0 : setup->intercept_scaling,
                          .n_groups = setup->scheme == HR_OVO ? setup->n_classes : 1};
    HR_CHECK(check_size(ctx, design));
    design->n_features = m->n_cols + (design->bias != 0.0);

    const bool is_dense = stays_dense(setup);
    if (m->gpu != HR_ON_HOST && (!is_dense || setup->standardises)) {
        const hr_status status = hr_matrix_to_host(ctx, m, &design->matrix);
        setup->host_copy = design->matrix.gpu == HR_ON_HOST ? (void *)design->matrix.values : NULL;
        HR_CHECK(status);
    }
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->group_starts, design->n_groups + 2));
    design->group_starts = setup->group_starts;
    if (design->n_groups > 1) HR_CHECK(group_by_class(setup));
    else setup->group_starts[1] = m->n_rows;
    return is_dense ? HR_OK : count_entries(setup);
}
