/* Rough costs of SVM jobs. Both back ends spend their time on kernel values, so a cost is a count
 * of those at a price that grows with the width. The prices are fitted to bench/choice.py. */
#include "svm/cost.h"

#include "data/entries.h"

/* Seconds for a value's kernel function and for each of its columns, with the factors by which
 * those grow, and how many dense columns a sparse entry costs. */
typedef struct prices {
    double value, column;
    double chi2, wide, entry;
} prices;

static const prices cpu = {.value = 6e-10, .column = 1.5e-11, .chi2 = 4, .wide = 2, .entry = 8};
static const prices gpu = {.value = 2e-12, .column = 2.3e-14, .chi2 = 15, .wide = 10, .entry = 40};
static const double CPU_STEP_SECONDS = 1.5e-6, GPU_STEP_SECONDS = 5.5e-7;
static const double GPU_COPY_SECONDS = 1.5e-10;

static double mean_entries(const hr_matrix *m) {
    enum { N_SAMPLES = 64 };
    const int64_t n = hr_min(N_SAMPLES, m->n_rows);
    double sum = 0.0;
    for (int64_t i = 0; i < n; i++) {
        const hr_span span = hr_row_entries(m, i * m->n_rows / n);
        sum += (double)(span.last - span.first);
    }
    return sum / (double)hr_max(1, n);
}

static double value_seconds(const prices *of, const hr_matrix *m, double n_entries,
                            const hr_encoding_request *request) {
    const hr_kernel_kind kind = request->kernel.kind;
    const double width =
        kind == HR_PRECOMPUTED ? 1 : fmin((double)m->n_cols, of->entry * n_entries);
    return (of->value + of->column * width * (hr_kernel_is_chi2(kind) ? of->chi2 : 1.0)) *
           (request->wide ? of->wide : 1.0);
}

static hr_cost price(const hr_matrix *m, const hr_encoding_request *request, double n_values,
                     int64_t n_rows_copied, double gpu_latency) {
    const double n_entries = mean_entries(m);
    const double copy_seconds = (double)n_rows_copied * n_entries * GPU_COPY_SECONDS;
    return (hr_cost){.cpu_seconds = n_values * value_seconds(&cpu, m, n_entries, request),
                     .gpu_seconds = gpu_latency + copy_seconds +
                                    n_values * value_seconds(&gpu, m, n_entries, request)};
}

hr_cost hr_svm_solve_cost(const hr_matrix *matrix, const hr_encoding_request *request,
                          const hr_group *group, double n_groups, double n_turns) {
    /* About half of a problem's variables move once, and each move needs a row of the kernel. A
     * problem takes about a step for each variable, one after another. */
    double n_values = 0.0;
    double n_steps = 0.0;
    int64_t largest = 0;
    for (int64_t p = 0; p < group->n_pairs; p++) {
        const int64_t n = hr_pair_n_variables(&group->pairs[p]);
        n_values += 0.5 * (double)group->n_runs * (double)n * (double)n;
        n_steps += (double)group->n_runs * (double)n;
        largest = hr_max(largest, n);
    }
    const double latency = 1e-3 + GPU_STEP_SECONDS * (double)largest;
    const hr_cost turn =
        price(matrix, request, n_values * n_groups / n_turns, matrix->n_rows, latency);
    return (hr_cost){n_turns * turn.cpu_seconds + n_groups * n_steps * CPU_STEP_SECONDS,
                     n_turns * turn.gpu_seconds,
                     n_turns * (1e-3 + CPU_STEP_SECONDS * (double)largest)};
}

hr_cost hr_svm_predict_cost(const hr_matrix *vectors, const hr_encoding_request *request,
                            int64_t n_rows) {
    hr_cost cost = price(vectors, request, (double)n_rows * (double)vectors->n_rows,
                         n_rows + vectors->n_rows, 5e-4);
    cost.serial_seconds = 2e-4;
    return cost;
}
