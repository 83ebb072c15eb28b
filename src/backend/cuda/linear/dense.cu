/* Products of dense rows with many lanes. One tiled kernel serves both directions. */
#include "backend/cuda/dense.cuh"
#include "backend/cuda/linear/room.cuh"
#include "backend/cuda/quad.cuh"

/* A block's tile of the result has so many lines, and 16 or 32 lanes. It goes through the sum a
 * stage at a time, whose depth is so many bytes. */
enum {
    THREADS = 128,
    TILE_LINES = 128,
    NARROW = 16,
    WIDE = 32,
    STAGE_BYTES = 128,
    UNIT_BYTES = 16
};

/* A chunk of the sum is worth a block of its own with so many terms. */
enum { LEAST_CHUNK = 256 };

template <class Real> struct operands {
    const Real *x, *in;
    Real *out; /* One result after another, for each chunk of the sum. */
    int64_t pitch, stride, size;
    const int64_t *starts;
    bool squares;
};

/* Part of a row-major matrix in shared memory. The padding spreads its lines over the banks. */
template <class Real, int N_LINES, int WIDTH> struct alignas(UNIT_BYTES) window {
    enum { UNIT = UNIT_BYTES / sizeof(Real), UNITS = WIDTH / UNIT };
    Real values[N_LINES][WIDTH + (WIDTH < N_LINES && N_LINES == TILE_LINES ? UNIT : 0)];

    /* Starts to copy it, with zeros past the ends of the ranges. */
    __device__ void fetch(const Real *matrix, int64_t pitch, hr_span lines, hr_span columns) {
#pragma unroll
        for (int i = 0; i < (N_LINES * UNITS + THREADS - 1) / THREADS; i++) {
            const int line = (i * THREADS + hr_thread()) / UNITS;
            const int column = (i * THREADS + hr_thread()) % UNITS * UNIT;
            if (line >= N_LINES) break;
            uint4 *to = (uint4 *)&values[line][column];
            if (lines.first + line < lines.last && columns.first + column < columns.last)
                hr_copy_start(to, (const uint4 *)(matrix + (lines.first + line) * pitch +
                                                  columns.first + column));
            else *to = {};
        }
    }

    __device__ void square() {
        __syncthreads();
        for (int i = hr_thread(); i < N_LINES * WIDTH; i += THREADS)
            values[i / WIDTH][i % WIDTH] *= values[i / WIDTH][i % WIDTH];
    }

    __device__ hr_quad<Real> quad(int line, int column) const {
        return *(const hr_quad<Real> *)&values[line][column];
    }
};

template <class Real>
static __device__ inline void add_times(hr_quad<Real> &sum, Real x, hr_quad<Real> b) {
    sum = hr_each([=](Real s, Real v) { return fma(x, v, s); }, sum, b);
}

/* A block owns a tile of the result (x), a chunk of the sum (y) and a group (z). A thread owns a
 * quad of lanes in 4 or 8 lines. One stage is copied while the last is multiplied. Bound by memory
 * up to about 16 lanes, and then by reading shared memory. */
template <class Real, int LANES, bool IS_TRANSPOSED>
static __global__ void __launch_bounds__(THREADS) product_kernel(operands<Real> o) {
    constexpr int DEPTH = STAGE_BYTES / sizeof(Real);
    constexpr int ABREAST = THREADS / (LANES / HR_QUAD);
    constexpr int OWN = TILE_LINES / ABREAST;
    __shared__ window<Real, IS_TRANSPOSED ? DEPTH : TILE_LINES, IS_TRANSPOSED ? TILE_LINES : DEPTH>
        xs[2];
    __shared__ window<Real, DEPTH, LANES> ins[2];

    const hr_span rows = {o.starts[blockIdx.z], o.starts[blockIdx.z + 1]};
    const hr_span features = {0, o.pitch};
    const unsigned n_lane_tiles = (unsigned)((o.stride + LANES - 1) / LANES);
    const hr_span lanes = {blockIdx.x % n_lane_tiles * LANES, o.stride};
    hr_span lines = IS_TRANSPOSED ? features : rows;
    hr_span terms = IS_TRANSPOSED ? rows : features;
    lines.first += (int64_t)(blockIdx.x / n_lane_tiles) * TILE_LINES;
    if (lines.first >= lines.last) return;
    const int64_t chunk = hr_round_up(hr_ceil_div(terms.last - terms.first, gridDim.y), DEPTH);
    terms.first += blockIdx.y * chunk;
    terms.last = hr_min(terms.last, terms.first + chunk);
    const int64_t own_weights = blockIdx.z * o.pitch * o.stride;

    const auto fetch = [&](int stage, int64_t first) {
        const hr_span next = {first, terms.last};
        xs[stage].fetch(o.x, o.pitch, IS_TRANSPOSED ? next : lines, IS_TRANSPOSED ? lines : next);
        ins[stage].fetch(o.in + (IS_TRANSPOSED ? 0 : own_weights), o.stride, next, lanes);
        hr_copy_commit();
    };
    const int lane = hr_thread() % (LANES / HR_QUAD) * HR_QUAD;
    const int place = hr_thread() / (LANES / HR_QUAD);
    const auto line_of = [&](int i) {
        return IS_TRANSPOSED ? (i / HR_QUAD * ABREAST + place) * HR_QUAD + i % HR_QUAD
                             : i * ABREAST + place;
    };

    hr_quad<Real> sums[OWN] = {};
    fetch(0, terms.first);
    for (int stage = 0; terms.first < terms.last; terms.first += DEPTH, stage = 1 - stage) {
        fetch(1 - stage, terms.first + DEPTH);
        hr_copy_wait<1>();
        if (IS_TRANSPOSED && o.squares) xs[stage].square();
        __syncthreads();
#pragma unroll 2
        for (int t = 0; t < DEPTH; t += HR_QUAD) {
            hr_quad<Real> in[HR_QUAD];
#pragma unroll
            for (int k = 0; k < HR_QUAD; k++) in[k] = ins[stage].quad(t + k, lane);
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                /* A quad of X is four lines of one term, or four terms of one line. */
                const int k = i % HR_QUAD;
                const hr_quad<Real> x = IS_TRANSPOSED ? xs[stage].quad(t + k, line_of(i - k))
                                                      : xs[stage].quad(line_of(i), t);
                const Real parts[] = {x.x, x.y, x.z, x.w};
#pragma unroll
                for (int j = 0; j < HR_QUAD; j++)
                    add_times(sums[IS_TRANSPOSED ? i - k + j : i], parts[j],
                              in[IS_TRANSPOSED ? k : j]);
            }
        }
        __syncthreads();
    }
    hr_copy_wait<0>();

    Real *out =
        o.out + blockIdx.y * o.size + (IS_TRANSPOSED ? own_weights : 0) + lanes.first + lane;
#pragma unroll
    for (int i = 0; i < OWN; i++)
        if (lines.first + line_of(i) < lines.last && lanes.first + lane < lanes.last)
            *(hr_quad<Real> *)(out + (lines.first + line_of(i)) * o.stride) = sums[i];
}

static int64_t size_of_result(const hr_linear_room *room, bool is_transposed) {
    return (is_transposed ? room->rows.n_groups * room->pitch : room->rows.n_lines) *
           room->rows.stride;
}

/* The sum is cut into as many chunks as fill the GPU. */
static dim3 blocks_for(const hr_linear_room *room, bool is_transposed) {
    const hr_space &rows = room->rows;
    const int64_t n_lines = is_transposed ? room->pitch : rows.longest;
    const int64_t n_terms = is_transposed ? rows.longest : room->pitch;
    const int64_t n_tiles =
        hr_ceil_div(hr_max(1, n_lines), TILE_LINES) * hr_ceil_div(rows.stride, WIDE);
    const int64_t n_chunks =
        hr_min(room->n_blocks * hr_max(1, rows.longest) / (n_tiles * hr_max(1, rows.n_lines)),
               n_terms / LEAST_CHUNK);
    return {(unsigned)n_tiles, (unsigned)hr_max(1, n_chunks), (unsigned)rows.n_groups};
}

hr_status hr_dense_multiply(hr_linear_room *room, hr_multiplication p) {
    const hr_grid grid = {blocks_for(room, p.is_transposed), THREADS};
    const int64_t size = size_of_result(room, p.is_transposed);
    const int64_t n_chunks = grid.blocks.y;
    HR_CHECK(hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        void (*const kernels[2][2])(operands<Real>) = {
            {product_kernel<Real, NARROW, false>, product_kernel<Real, NARROW, true>},
            {product_kernel<Real, WIDE, false>, product_kernel<Real, WIDE, true>}};
        const operands<Real> o = {(const Real *)room->x,
                                  (const Real *)p.in,
                                  (Real *)(n_chunks > 1 ? room->partials : p.out),
                                  room->pitch,
                                  room->rows.stride,
                                  size,
                                  room->rows.starts,
                                  p.squares};
        return hr_launch(&room->job, "product_kernel",
                         kernels[room->rows.stride > NARROW][p.is_transposed], grid, o);
    }));
    if (n_chunks == 1) return HR_OK;
    return hr_queue_joins(room, nullptr, 1, {0, 0, n_chunks}, room->partials, size, p.out);
}

/* A thread owns a row. */
template <class Real>
static __global__ void bias_kernel(Real *column, int64_t n_rows, int64_t pitch, Real bias) {
    const int64_t row = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (row < n_rows) column[row * pitch] = bias;
}

hr_status hr_dense_load(hr_linear_room *room) {
    hr_job *job = &room->job;
    const hr_design *design = room->plan->design;
    const int64_t n_rows = room->rows.n_lines;
    int64_t n_partials = room->rows.stride == 1 ? room->n_blocks * room->pitch : 0;
    for (const bool is_transposed : {false, true})
        if (const int64_t n_chunks = blocks_for(room, is_transposed).y; n_chunks > 1)
            n_partials = hr_max(n_partials, n_chunks * size_of_result(room, is_transposed));
    HR_CHECK(hr_alloc_reals(room, &room->partials, n_partials));
    HR_CHECK(hr_alloc_reals(room, &room->x, hr_product(n_rows, room->pitch)));

    hr_dense_input input(job, &design->matrix, {0, n_rows}, design->matrix.n_cols);
    HR_CHECK(hr_dense_open(job, &input));
    return hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        Real *x = (Real *)room->x;
        HR_CHECK(hr_dense_read(job, input, 0, n_rows, x, room->pitch));
        if (design->bias == 0.0) return HR_OK;
        return hr_launch(job, "bias_kernel", bias_kernel<Real>,
                         {(unsigned)hr_ceil_div(n_rows, THREADS), THREADS}, x + input.n_cols,
                         n_rows, room->pitch, (Real)design->bias);
    });
}
