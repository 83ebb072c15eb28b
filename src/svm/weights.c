/* The weights of a linear-kernel SVM: for each pair, its support vectors summed by coefficient. */
#include <string.h>

#include "core/context.h"
#include "data/entries.h"
#include "svm/model.h"

static void add_row(const hr_matrix *m, int64_t row, double factor, double *sum) {
    const hr_span span = hr_row_entries(m, row);
    for (int64_t e = span.first; e < span.last; e++) {
        const hr_entry entry = hr_entry_at(m, row, e);
        sum[entry.column] += factor * entry.value;
    }
}

static void add_class(const hr_svm_machine *machine, int64_t c, int64_t coef_row, double *sum) {
    const hr_matrix *vectors = machine->vectors.matrix;
    const double *coef = machine->coef + coef_row * vectors->n_rows;
    for (int64_t v = machine->class_starts[c]; v < machine->class_starts[c + 1]; v++)
        if (coef[v] != 0.0) add_row(vectors, v, coef[v], sum);
}

hr_status hr_svm_derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays) {
    const hr_svm_machine *machine = &((const hr_svm_model *)predictor)->machine;
    if (strcmp(name, "coef") != 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "an SVM can derive 'coef', but not '%s'", name);
    if (machine->vectors.kernel.kind != HR_LINEAR)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "coef exists only for the linear kernel, not %s",
                       hr_kernel_name(machine->vectors.kernel.kind));

    const int64_t k = machine->n_classes;
    const int64_t n_cols = machine->vectors.matrix->n_cols;
    double *weights = NULL;
    HR_CHECK(
        hr_arrays_add(ctx, arrays, name, HR_F64, HR_MATRIX(hr_pair_count(k), n_cols), &weights));
    for (int64_t i = 0; i < k; i++) {
        for (int64_t j = i + 1; j < k; j++, weights += n_cols) {
            HR_CHECK(hr_poll(ctx));
            memset(weights, 0, n_cols * sizeof *weights);
            add_class(machine, i, j - 1, weights);
            add_class(machine, j, i, weights);
        }
    }
    return HR_OK;
}
