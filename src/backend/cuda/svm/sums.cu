/* The sums of svm/vote.h, from fused tiles or from stored products. */
#include "backend/cuda/svm/sums.cuh"

#include "backend/cuda/svm/product.cuh"
#include "backend/cuda/svm/tile.cuh"
#include "backend/cuda/transfer.cuh"

enum { MAX_GRID_Y = 65535, N_THREADS = 128 };

static __global__ void narrow_kernel(const double *wide, int64_t n, float *narrow) {
    const int64_t i = (int64_t)blockIdx.x * TILE + threadIdx.x;
    narrow[i] = i < n ? (float)wide[i] : 0.0F;
}

/* A block owns 128 rows and one class, and weighs each tile once for each other class. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2)
    fused_kernel(hr_device_machine machine, hr_points rows, hr_list asked, hr_sums sums) {
    const int64_t c = blockIdx.y;
    const int first_vector = (int)machine.class_starts[c];
    const int n_vectors = (int)machine.class_starts[c + 1] - first_vector;
    const int first_row = blockIdx.x * TILE;
    const int own_row = first_row + hr_tile_target(hr_tile_summed());
    const auto row = [&](int i) { return asked[min(first_row + i, asked.n - 1)]; };
    const auto vector = [&](int i) { return machine.chosen[first_vector + min(i, n_vectors - 1)]; };

    hr_tile_products<SPLIT>(
        rows, row, machine.vectors.points, vector, (n_vectors + TILE - 1) / TILE,
        [&](int tile, hr_tile &values) {
            const auto source = [&](int s) { return tile * TILE + hr_tile_source(s); };
            hr_tile_apply(
                machine.kernel, [&](int t) { return rows.norms[row(hr_tile_target(t))]; },
                [&](int s) { return machine.vectors.points.norms[vector(source(s))]; }, values);
            if ((tile + 1) * TILE > n_vectors)
                hr_tile_for_each([&](int t, int s) {
                    if (source(s) >= n_vectors) values[t][s] = 0.0F;
                });
            for (int64_t r = 0; r < machine.n_classes - 1; r++) {
                const float *coef = machine.narrow_coef + r * machine.n_vectors + first_vector;
                double *sum = sums.at(hr_tile_half(), c * (machine.n_classes - 1) + r, own_row);
                const double before = own_row < asked.n ? *sum : 0.0;
                const float part = hr_tile_weigh(values, [&](int s) { return coef[source(s)]; });
                if (own_row < asked.n) *sum = before + part;
            }
        });
}

/* Where the product of a row with vector v is: in a panel of the vectors from `first` on or, for
 * a precomputed kernel, in the row itself. */
struct stored_products {
    const void *values;
    int64_t vector_stride, row_stride;
    int64_t first, last;
};

/* A thread owns one sum of one row, and carries it on over the vectors that the panel has of its
 * class. Bound by memory for few classes, and by the kernel function for many. */
template <class Real>
static __global__ void stored_kernel(hr_device_machine machine, const void *row_norms,
                                     hr_list asked, stored_products products, int64_t first_class,
                                     hr_sums sums) {
    const int64_t row = (int64_t)blockIdx.x * N_THREADS + threadIdx.x;
    if (row >= sums.n_rows) return;
    const int64_t c = first_class + blockIdx.z;
    const int64_t first = max(products.first, machine.class_starts[c]);
    const int64_t last = min(products.last, machine.class_starts[c + 1]);
    const Real *values = (const Real *)products.values + row * products.row_stride;
    const Real *vector_norms = (const Real *)machine.vectors.norms;
    const Real norm = ((const Real *)row_norms)[asked[(int)row]];
    const double *coef = machine.coef + blockIdx.y * machine.n_vectors;

    double *sum = sums.at(0, c * (machine.n_classes - 1) + blockIdx.y, row);
    double total = *sum;
#pragma unroll 4
    for (int64_t v = first; v < last; v++) {
        const int64_t at = machine.columns ? machine.columns[v] : v - products.first;
        const Real product = values[at * products.vector_stride];
        total +=
            coef[v] * (machine.columns ? product
                                       : hr_apply(machine.kernel, norm,
                                                  vector_norms[machine.chosen[(int)v]], product));
    }
    *sum = total;
}

static hr_status upload_narrowed(hr_job *job, const double *coef, int64_t n, const float **out) {
    const int64_t n_tiles = hr_ceil_div(n, TILE) + 1;
    float *narrow = nullptr;
    double *wide = nullptr;
    HR_CHECK(hr_job_alloc(job, &narrow, n_tiles * TILE));
    const hr_block *mark = job->top;
    HR_CHECK(hr_upload(job, &wide, coef, n));
    HR_CHECK(
        hr_launch(job, "narrow_kernel", narrow_kernel, {(unsigned)n_tiles, TILE}, wide, n, narrow));
    hr_job_release(job, mark);
    *out = narrow;
    return HR_OK;
}

static hr_status upload_ballot(hr_job *job, const hr_svm_machine *host,
                               hr_device_machine *machine) {
    *machine = {};
    machine->host = host;
    machine->kernel = host->vectors.kernel;
    const int64_t k = machine->n_classes = host->n_classes;
    machine->n_vectors = host->class_starts[k];
    machine->chosen = hr_list_range(0, machine->n_vectors);
    if (k > MAX_GRID_Y) {
        job->host->explain(job->ctx, "the GPU predicts at most %d classes, and there are %" PRId64,
                           MAX_GRID_Y, k);
        return HR_ERR_UNSUPPORTED;
    }
    HR_CHECK(hr_upload(job, &machine->class_starts, host->class_starts, k + 1));
    HR_CHECK(hr_upload(job, &machine->intercept, host->intercept, hr_pair_count(k)));
    if (host->class_order) HR_CHECK(hr_upload(job, &machine->class_order, host->class_order, k));
    if (!host->calibration) return HR_OK;
    return hr_upload(job, &machine->calibration, host->calibration, host->n_calibration);
}

static hr_status upload_coefficients(hr_job *job, hr_device_machine *machine) {
    const int64_t n = (machine->n_classes - 1) * machine->n_vectors;
    return hr_rows_are_fused(machine->vectors)
               ? upload_narrowed(job, machine->host->coef, n, &machine->narrow_coef)
               : hr_upload(job, &machine->coef, machine->host->coef, n);
}

hr_status hr_device_machine_new(hr_job *job, const hr_svm_machine *host,
                                hr_device_machine *machine) {
    HR_CHECK(upload_ballot(job, host, machine));
    if (machine->kernel.kind == HR_PRECOMPUTED) {
        HR_CHECK(hr_upload(job, &machine->columns, host->columns, machine->n_vectors));
        return upload_coefficients(job, machine);
    }
    HR_CHECK(hr_rows_of_source(job, &host->vectors, &machine->vectors));
    if (!hr_rows_are_fused(machine->vectors)) {
        int64_t budget = 0;
        HR_CHECK(hr_job_bytes_left(job, &budget));
        HR_CHECK(hr_spread_new(job, host->vectors.sparse, budget / 4, &machine->spread));
    }
    return upload_coefficients(job, machine);
}

hr_status hr_device_machine_within(hr_job *job, const hr_svm_machine *host, const hr_supply &supply,
                                   const int32_t *vectors, hr_device_machine *machine) {
    const int32_t *numbers = nullptr;
    HR_CHECK(upload_ballot(job, host, machine));
    HR_CHECK(hr_upload(job, &numbers, vectors, machine->n_vectors));
    machine->vectors = supply.rows;
    machine->chosen = hr_list_of(numbers, machine->n_vectors);
    machine->spread = supply.spread;
    return upload_coefficients(job, machine);
}

static int count_copies(const hr_device_machine &machine) { return machine.narrow_coef ? 2 : 1; }

static int64_t panel_row_bytes(const hr_device_machine &machine) {
    if (machine.narrow_coef || machine.columns) return 0;
    return hr_min(HR_PANEL_SOURCES, machine.n_vectors) * hr_real_bytes(machine.vectors.wide);
}

int64_t hr_sums_row_bytes(const hr_device_machine &machine) {
    const int64_t n_sums = machine.n_classes * (machine.n_classes - 1);
    return count_copies(machine) * n_sums * sizeof(double) + panel_row_bytes(machine);
}

static hr_status add_stored(hr_job *job, const hr_device_machine &machine, const hr_rows &rows,
                            hr_list asked, const stored_products &products, const hr_sums &sums) {
    const int64_t *starts = machine.host->class_starts;
    int64_t first_class = 0;
    while (starts[first_class + 1] <= products.first) first_class++;
    int64_t last_class = first_class + 1;
    while (starts[last_class] < products.last) last_class++;
    const dim3 blocks((unsigned)hr_ceil_div(asked.n, N_THREADS), (unsigned)(machine.n_classes - 1),
                      (unsigned)(last_class - first_class));
    return hr_launch(job, "stored_kernel", rows.wide ? stored_kernel<double> : stored_kernel<float>,
                     {blocks, N_THREADS}, machine, rows.norms, asked, products, first_class, sums);
}

static hr_status add_panels(hr_job *job, const hr_device_machine &machine, const hr_rows &rows,
                            hr_list asked, const hr_sums &sums) {
    void *out = nullptr;
    HR_CHECK(hr_job_alloc_bytes(job, asked.n * panel_row_bytes(machine), &out));
    for (int64_t first = 0; first < machine.n_vectors; first += HR_PANEL_SOURCES) {
        const int64_t n = hr_min(HR_PANEL_SOURCES, machine.n_vectors - first);
        const hr_panel panel = {hr_list_part(machine.chosen, first, n), asked, out, asked.n};
        HR_CHECK(hr_panel_compute(job, machine.vectors, rows, machine.spread, panel));
        HR_CHECK(add_stored(job, machine, rows, asked, {out, asked.n, 1, first, first + n}, sums));
        HR_CHECK(hr_job_pace(job));
    }
    return HR_OK;
}

hr_status hr_sums_compute(hr_job *job, const hr_device_machine &machine, const hr_rows &rows,
                          hr_list asked, hr_sums *sums) {
    const int64_t k = machine.n_classes;
    *sums = {nullptr, asked.n, k * (k - 1), count_copies(machine)};
    HR_CHECK(hr_job_alloc_zero(job, &sums->values, sums->n_copies * sums->n_sums * sums->n_rows));
    if (machine.n_vectors == 0) return HR_OK;
    if (machine.columns)
        return add_stored(job, machine, rows, asked,
                          {rows.plain, 1, rows.pitch, 0, machine.n_vectors}, *sums);
    if (!machine.narrow_coef) return add_panels(job, machine, rows, asked, *sums);
    const bool split = rows.points.split || machine.vectors.points.split;
    return hr_launch(job, "fused_kernel", split ? fused_kernel<true> : fused_kernel<false>,
                     hr_tile_grid(hr_ceil_div(asked.n, TILE), k), machine, rows.points, asked,
                     *sums);
}
