/* Finding the first value of a data set that a learner cannot take. */
#include "data/value_check.h"

#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "data/take.h"

typedef enum rule { FINITE, NOT_NEGATIVE, FLOAT_OR_MISSING } rule;

static hr_status check_value(hr_context *ctx, const hr_data *data, int64_t row, int64_t column,
                             double value, rule must) {
    if (must == FLOAT_OR_MISSING ? !isinf((float)value)
                                 : isfinite(value) && (must == FINITE || value >= 0.0))
        return HR_OK;
    const hr_numeral numeral = hr_format_real(value);
    return hr_fail(ctx, HR_ERR_DATA, "%s, column %" PRId64 ": the value is %s",
                   hr_data_place(data, row).text, column + data->matrix.index_base,
                   isnan(value)   ? "NaN"
                   : isinf(value) ? "infinity"
                                  : numeral.text);
}

static hr_status check_csr(hr_context *ctx, const hr_data *data, rule must) {
    const hr_matrix *m = &data->matrix;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++)
            HR_CHECK(check_value(ctx, data, row, hr_csr_column(m, e),
                                 hr_real_at(m->values, m->dtype, e), must));
    }
    return HR_OK;
}

static hr_status check_values(hr_context *ctx, const hr_data *data, rule must) {
    enum { BLOCK_ROWS = 256 };
    const hr_matrix *m = &data->matrix;
    if (m->layout == HR_CSR) return check_csr(ctx, data, must);

    hr_status status = HR_OK;
    void *block = NULL;
    HR_TRY(hr_alloc(ctx, hr_product(hr_min(BLOCK_ROWS, m->n_rows), m->n_cols),
                    hr_dtype_size(m->dtype), false, &block));
    for (int64_t first = 0; first < m->n_rows; first += BLOCK_ROWS) {
        const int64_t n = hr_min(BLOCK_ROWS, m->n_rows - first);
        int64_t rows[BLOCK_ROWS];
        for (int64_t i = 0; i < n; i++) rows[i] = first + i;
        HR_TRY(hr_poll(ctx));
        HR_TRY(hr_matrix_take(ctx, m, rows, n, block));
        for (int64_t i = 0; i < n; i++)
            for (int64_t c = 0; c < m->n_cols; c++)
                HR_TRY(check_value(ctx, data, rows[i], c,
                                   hr_real_at(block, m->dtype, i * m->n_cols + c), must));
    }
done:
    hr_free(ctx, block);
    return status;
}

hr_status hr_data_check_finite(hr_context *ctx, const hr_data *data) {
    return check_values(ctx, data, FINITE);
}

hr_status hr_data_check_floats(hr_context *ctx, const hr_data *data) {
    return check_values(ctx, data, FLOAT_OR_MISSING);
}

hr_status hr_data_check_not_negative(hr_context *ctx, const hr_data *data) {
    return check_values(ctx, data, NOT_NEGATIVE);
}
