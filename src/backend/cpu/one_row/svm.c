/* One row's kernel sums, in double, from the support vectors as the model stores them. */
#include <string.h>

#include "backend/cpu/specialise.h"
#include "svm/backend.h"

enum { LANES = 8 }; /* Whatever the vector unit, so that all add in the same order. */

HR_SPECIALISED double term(double a, double b, bool of_distance) {
    return of_distance ? (a - b) * (a - b) : a * b;
}

/* The dot product or the squared distance of a row and `n` stored values. */
HR_SPECIALISED double reduce(const double *row, const void *values, hr_dtype dtype, int64_t n,
                             bool of_distance) {
    double lanes[LANES] = {0};
    double rest = 0.0;
    int64_t c = 0;
    for (; c + LANES <= n; c += LANES)
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            lanes[i] += term(row[c + i], hr_real_at(values, dtype, c + i), of_distance);
    for (; c < n; c++) rest += term(row[c], hr_real_at(values, dtype, c), of_distance);
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7])) + rest;
}

HR_SPECIALISED double dense_value(hr_kernel kernel, const hr_matrix *m, hr_dtype dtype, int64_t v,
                                  const double *row) {
    const void *values = (const char *)m->values + v * m->row_stride * hr_dtype_size(dtype);
    /* A distance stands for the norms, which would cancel far from the origin. */
    if (kernel.kind == HR_RBF)
        return hr_kernel_value_wide(kernel, reduce(row, values, dtype, m->n_cols, true), 0.0, 0.0);
    return hr_kernel_value_wide(kernel, 0.0, 0.0, reduce(row, values, dtype, m->n_cols, false));
}

/* A column's part of the product P of svm/kernel.h. */
static inline double product_of(double a, double b, bool is_chi2) {
    return is_chi2 && a + b > 0.0 ? a * b / (a + b) : a * b;
}

static double value_by_entry(hr_kernel kernel, const hr_matrix *m, int64_t v, const double *row,
                             double row_norm) {
    const bool is_chi2 = hr_kernel_is_chi2(kernel.kind);
    const bool is_sparse = m->layout == HR_CSR;
    const hr_span span =
        is_sparse ? hr_csr_row(m, v) : (hr_span){v * m->n_cols, (v + 1) * m->n_cols};
    double norm = 0.0;
    double product = 0.0;
    for (int64_t e = span.first; e < span.last; e++) {
        const double x = hr_real_at(m->values, m->dtype, e);
        norm += product_of(x, x, is_chi2);
        product += product_of(x, row[is_sparse ? hr_csr_column(m, e) : e - span.first], is_chi2);
    }
    return hr_kernel_value_wide(kernel, row_norm, norm, product);
}

HR_SPECIALISED double kernel_value(const hr_svm_machine *machine, int64_t v, const double *row,
                                   double row_norm) {
    const hr_kernel kernel = machine->vectors.kernel;
    const hr_matrix *m = machine->vectors.matrix;
    if (kernel.kind == HR_PRECOMPUTED) return row[machine->columns[v]];
    if (m->layout == HR_CSR || hr_kernel_is_chi2(kernel.kind))
        return value_by_entry(kernel, m, v, row, row_norm);
    return m->dtype == HR_F32 ? dense_value(kernel, m, HR_F32, v, row)
                              : dense_value(kernel, m, HR_F64, v, row);
}

HR_VECTORISED static void add_vectors(const hr_svm_machine *machine, const double *row,
                                      double row_norm, double *sums) {
    const int64_t n_vectors = machine->vectors.matrix->n_rows;
    const int64_t n_sets = machine->n_classes - 1;
    for (int64_t c = 0; c < machine->n_classes; c++, sums += n_sets) {
        for (int64_t v = machine->class_starts[c]; v < machine->class_starts[c + 1]; v++) {
            const double value = kernel_value(machine, v, row, row_norm);
            for (int64_t s = 0; s < n_sets; s++)
                sums[s] += machine->coef[s * n_vectors + v] * value;
        }
    }
}

bool hr_cpu_svm_row(const hr_svm_machine *machine, const double *row, double *sums) {
    const bool is_chi2 = hr_kernel_is_chi2(machine->vectors.kernel.kind);
    double norm = 0.0;
    for (int64_t c = 0; c < machine->vectors.matrix->n_cols; c++) {
        if (is_chi2 && row[c] < 0.0) return false;
        norm += product_of(row[c], row[c], is_chi2);
    }
    memset(sums, 0, machine->n_classes * (machine->n_classes - 1) * sizeof *sums);
    add_vectors(machine, row, norm, sums);
    return true;
}
