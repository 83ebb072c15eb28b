/* Bringing the rows of a source or a query to the device. */
#include "backend/cuda/svm/rows.cuh"

#include "backend/cuda/svm/product.cuh"
#include "backend/cuda/transfer.cuh"

enum { N_THREADS = 128, MAX_COLS = 1 << 30 };

/* A thread owns a row, and adds up its terms in the order that the products do. */
template <class Product>
static __global__ void norm_kernel(hr_rows rows, const double *extra, hr_findings *found) {
    using Real = typename Product::Real;
    const int64_t row = (int64_t)blockIdx.x * N_THREADS + threadIdx.x;
    if (row >= rows.n_rows) return;
    const auto add_square = [](Real sum, Real x) {
        return Product::add(sum, Product::operand(x), Product::operand(x));
    };

    Real norm = rows.points.hi ? rows.points.norms[row].squared : 0;
    for (int64_t first = 0; first < rows.pitch; first += HR_PLAIN_ALIGN) {
        const Real *values = (const Real *)rows.plain + row * rows.pitch + first;
        Real part = 0;
        for (int c = 0; c < HR_PLAIN_ALIGN; c++) part = add_square(part, values[c]);
        norm += part;
    }
    if (rows.sparse.starts) {
        const hr_sparse_row entries = hr_sparse_row_of(&rows.sparse, rows.first_sparse + row);
        Real sum = 0;
        for (int32_t j = 0; j < entries.length; j++)
            sum = add_square(sum, ((const Real *)rows.sparse.values)[hr_sparse_slot(entries, j)]);
        norm += sum;
    }
    if (extra) norm += (Real)extra[row];

    ((Real *)rows.norms)[row] = norm;
    if (rows.points.hi) rows.points.norms[row].squared = (float)norm;
    if (!isfinite(norm)) found->not_finite = 1;
}

hr_status hr_sparse_upload(hr_job *job, const hr_sparse *host, hr_sparse *device) {
    *device = {};
    if (!host) return HR_OK;
    *device = *host;
    HR_CHECK(hr_upload(job, &device->starts, host->starts, hr_sparse_n_starts(host)));
    HR_CHECK(hr_upload(job, &device->lengths, host->lengths, host->n_rows));
    HR_CHECK(hr_upload(job, &device->columns, host->columns, host->n_slots));
    return hr_upload(job, (char **)&device->values, host->values,
                     host->n_slots * hr_dtype_size(host->dtype));
}

int64_t hr_row_bytes(const hr_svm_source *like) {
    const int64_t n_reals = hr_round_up(like->matrix->n_cols, HR_POINT_ALIGN) + 1;
    return n_reals * hr_real_bytes(like->wide) + sizeof(hr_norm) + 2 * sizeof(double);
}

static hr_status load_dense_part(hr_job *job, const hr_rows_request &request, hr_findings *found,
                                 hr_rows *rows) {
    const int64_t n_cols = request.like->matrix->n_cols;
    if (n_cols == 0) return HR_OK;
    if (n_cols > MAX_COLS) {
        job->host->explain(job->ctx,
                           "the GPU takes at most %d dense columns, and there are %" PRId64,
                           MAX_COLS, n_cols);
        return HR_ERR_UNSUPPORTED;
    }
    hr_dense_input input(job, request.matrix, {request.first, request.first + request.n_rows},
                         n_cols, request.like->shift);
    HR_CHECK(hr_dense_open(job, &input));
    if (!rows->wide && !rows->chi2 && !rows->precomputed)
        return hr_points_new(job, input, found, &rows->points);

    rows->pitch = hr_round_up(n_cols, HR_PLAIN_ALIGN);
    const int64_t n_bytes = hr_product(rows->n_rows * rows->pitch, hr_real_bytes(rows->wide));
    HR_CHECK(hr_job_alloc_bytes(job, n_bytes, &rows->plain));
    return rows->wide
               ? hr_dense_read(job, input, 0, rows->n_rows, (double *)rows->plain, rows->pitch)
               : hr_dense_read(job, input, 0, rows->n_rows, (float *)rows->plain, rows->pitch);
}

hr_status hr_rows_new(hr_job *job, const hr_rows_request &request, hr_rows *rows) {
    *rows = {};
    rows->n_rows = (int)request.n_rows;
    rows->wide = request.like->wide;
    rows->chi2 = hr_kernel_is_chi2(request.like->kernel.kind);
    rows->precomputed = request.like->kernel.kind == HR_PRECOMPUTED;
    rows->sparse = request.sparse;
    rows->first_sparse = request.first;

    hr_findings *on_device = nullptr;
    const double *extra = nullptr;
    HR_CHECK(hr_job_alloc_zero(job, &on_device, 1));
    HR_CHECK(hr_job_alloc_bytes(job, rows->n_rows * hr_real_bytes(rows->wide), &rows->norms));
    if (request.extra)
        HR_CHECK(hr_upload(job, &extra, request.extra + request.first, rows->n_rows));
    HR_CHECK(load_dense_part(job, request, on_device, rows));
    HR_CHECK(hr_with_product(*rows, [&](auto product) {
        const hr_grid grid = {(unsigned)hr_ceil_div(rows->n_rows, N_THREADS), N_THREADS};
        return hr_launch(job, "norm_kernel", norm_kernel<decltype(product)>, grid, *rows, extra,
                         on_device);
    }));

    hr_findings found;
    HR_CHECK(hr_download(job, &found, on_device, 1));
    rows->points.split = found.split;
    return found.not_finite ? HR_ERR_NUMERIC : HR_OK;
}

hr_status hr_rows_of_source(hr_job *job, const hr_svm_source *source, hr_rows *rows) {
    hr_rows_request request = {source, source->matrix, {}, nullptr, 0, source->matrix->n_rows};
    *rows = {};
    if (request.n_rows == 0) return HR_OK;
    HR_CHECK(hr_sparse_upload(job, source->sparse, &request.sparse));
    return hr_rows_new(job, request, rows);
}
