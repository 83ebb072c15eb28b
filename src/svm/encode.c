/* Encoding training rows and support vectors. */
#include <stdio.h>

#include "core/memory.h"
#include "data/sparse_build.h"
#include "data/survey.h"
#include "svm/encode_state.h"

/* |x|^2 + |z|^2 - 2 x.z cancels when rows lie far from the origin, and the RBF kernel does not
 * mind where that is. Unlike a mean, a median is one of the column's own values: whole numbers
 * stay whole, and mostly-zero columns stay so. */
static hr_status find_shift(hr_context *ctx, hr_encoding *e) {
    const hr_matrix *dense = &e->parts.matrix;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &e->shift, dense->n_cols));
    if (e->plan.request.kernel.kind != HR_RBF || dense->n_rows == 0 || dense->n_cols == 0)
        return HR_OK;
    return hr_matrix_sample_medians(ctx, dense, e->shift);
}

/* Carries out the encoding's plan. */
static hr_status encode(hr_context *ctx, hr_encoding *e) {
    const hr_column_plan *plan = &e->plan;
    if (hr_plan_keeps_columns(plan)) e->parts.matrix = e->input;
    else
        HR_CHECK(hr_row_parts_make(ctx, plan, plan->request.layout, &e->input,
                                   (hr_span){0, e->input.n_rows}, &e->parts, NULL));
    HR_CHECK(find_shift(ctx, e));
    const hr_sparse *sparse = plan->n_sparse > 0 ? &e->parts.sparse : NULL;
    e->source = (hr_svm_source){.matrix = &e->parts.matrix,
                                .shift = e->shift,
                                .sparse = sparse,
                                .kernel = plan->request.kernel,
                                .wide = plan->request.wide};
    snprintf(e->name, sizeof e->name, "%s%s", sparse && plan->n_dense > 0 ? "dense+" : "",
             sparse ? hr_sparse_layout_name(sparse->layout) : "dense");
    return HR_OK;
}

static hr_status make(hr_context *ctx, const hr_matrix *matrix, hr_encoding_request request,
                      bool plain, hr_encoding **encoding) {
    hr_status status = HR_OK;
    hr_encoding *e = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &e, 1));
    e->input = *matrix;
    if (plain) e->plan = (hr_column_plan){.request = request, .n_dense = matrix->n_cols};
    else HR_TRY(hr_column_plan_make(ctx, matrix, request, &e->plan));
    HR_TRY(encode(ctx, e));
    *encoding = e;
    return HR_OK;
done:
    hr_encoding_free(ctx, e);
    return status;
}

hr_status hr_encoding_new(hr_context *ctx, const hr_matrix *matrix, hr_encoding_request request,
                          hr_encoding **encoding) {
    return make(ctx, matrix, request, false, encoding);
}

hr_status hr_encoding_new_plain(hr_context *ctx, const hr_matrix *matrix,
                                hr_encoding_request request, hr_encoding **encoding) {
    return make(ctx, matrix, request, true, encoding);
}

void hr_encoding_free(hr_context *ctx, hr_encoding *encoding) {
    if (!encoding) return;
    hr_column_plan_clear(ctx, &encoding->plan);
    hr_row_parts_clear(ctx, &encoding->parts);
    hr_free(ctx, encoding->shift);
    hr_free(ctx, encoding);
}

const hr_svm_source *hr_encoding_source(const hr_encoding *encoding) { return &encoding->source; }

const char *hr_encoding_name(const hr_encoding *encoding) { return encoding->name; }

int64_t hr_encoding_bytes(const hr_encoding *encoding) {
    const hr_svm_source *source = &encoding->source;
    const int64_t n_values = hr_product(source->matrix->n_rows, source->matrix->n_cols);
    const int64_t dense_bytes = hr_product(n_values, hr_dtype_size(source->wide ? HR_F64 : HR_F32));
    return dense_bytes + (source->sparse ? hr_sparse_bytes(source->sparse) : 0);
}
