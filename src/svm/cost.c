/* Rough costs of SVM jobs. Both back ends spend their time on kernel values, so a cost is a count
 * of those at a price that grows with the width. The prices are fitted to docs/performance.md. */
#include "svm/cost.h"

static hr_cost price(double n_values, int64_t n_rows_copied, int64_t n_cols, double gpu_latency) {
    const double width = (double)n_cols;
    const double copy_seconds = (double)n_rows_copied * width * 4e-10;
    return (hr_cost){.cpu_seconds = n_values * (6e-10 + 1.5e-11 * width),
                     .gpu_seconds =
                         gpu_latency + copy_seconds + n_values * (1e-12 + 5e-14 * width)};
}

hr_cost hr_svm_solve_cost(const hr_dual_batch *batch) {
    /* About half of a problem's variables move once, and each move needs a row of the kernel. The
     * GPU takes the steps of its largest problem one after another. */
    double n_values = 0.0;
    int64_t largest = 0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const int64_t n = batch->problems[p].n;
        n_values += 0.5 * (double)n * (double)n;
        largest = hr_max(largest, n);
    }
    const hr_matrix *matrix = batch->sources->matrix;
    return price(n_values, matrix->n_rows, matrix->n_cols, 1e-3 + 1e-6 * (double)largest);
}

hr_cost hr_svm_predict_cost(const hr_svm_machine *machine, int64_t n_rows) {
    const hr_matrix *vectors = machine->vectors.matrix;
    return price((double)n_rows * (double)vectors->n_rows, n_rows + vectors->n_rows,
                 vectors->n_cols, 5e-4);
}
