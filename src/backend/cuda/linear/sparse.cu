/* Products with the pieces of a sparse matrix: see linear/pieces.h. Both kernels are bound by the
 * scattered loads of the other factor. */
#include "backend/cuda/linear/room.cuh"
#include "backend/cuda/quad.cuh"

enum { THREADS = 128, ENTRIES_PER_THREAD = 8 };

/* Joins get blocks to suit their mean, unless one is over so many times as long. */
enum { RARE_FACTOR = 64 };

template <class Real> struct gathering {
    hr_sparse entries;
    const int64_t *targets;
    const Real *in;
    Real *out, *partials;
    int64_t stride;
    int team; /* The threads that own a piece. */
    bool squares;

    /* Calls add(value, line of `in`) for every `step`-th entry of a piece. */
    template <class Add> __device__ void walk(int64_t piece, int first, int step, Add add) const {
        const hr_sparse_row row = hr_sparse_row_of(&entries, piece);
        const int shift = __ffs(row.run) - 1;
#pragma unroll 4
        for (int j = first; j < row.length; j += step) {
            const int64_t slot = row.first + (j >> shift) * row.stride + (j & (row.run - 1));
            const Real x = __ldg((const Real *)entries.values + slot);
            add(squares ? x * x : x, in + __ldg(entries.columns + slot) * stride);
        }
    }

    __device__ Real *result_of(int64_t piece) const {
        const int64_t target = targets[piece];
        return target >= 0 ? out + target * stride : partials + (-1 - target) * stride;
    }
};

/* With one lane, a team shares the entries. */
template <class Real>
static __global__ void __launch_bounds__(THREADS) gather_one_kernel(gathering<Real> g) {
    const int64_t piece = (int64_t)blockIdx.x * (THREADS / g.team) + hr_thread() / g.team;
    const int member = hr_thread() % g.team;
    Real sum = 0;
    if (piece < g.entries.n_rows)
        g.walk(piece, member, g.team,
               [&](Real x, const Real *in) { sum = fma(x, __ldg(in), sum); });
    for (int step = g.team / 2; step > 0; step /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, step);
    if (piece < g.entries.n_rows && member == 0) *g.result_of(piece) = sum;
}

/* With more, each member has a quad of them, and blocks side by side (y) have the rest. */
template <class Real>
static __global__ void __launch_bounds__(THREADS) gather_many_kernel(gathering<Real> g) {
    const int64_t piece = (int64_t)blockIdx.x * (THREADS / g.team) + hr_thread() / g.team;
    const int64_t lane = (blockIdx.y * g.team + hr_thread() % g.team) * HR_QUAD;
    if (piece >= g.entries.n_rows || lane >= g.stride) return;
    hr_quad<Real> sum = {};
    g.walk(piece, 0, 1, [&](Real x, const Real *in) {
        sum = hr_each([=](Real s, Real v) { return fma(x, v, s); }, sum,
                      *(const hr_quad<Real> *)(in + lane));
    });
    *(hr_quad<Real> *)(g.result_of(piece) + lane) = sum;
}

static int team_for(const hr_sparse &entries, int64_t stride) {
    if (stride > 1) return hr_tile_for(stride / HR_QUAD);
    if (entries.layout != HR_SPARSE_CSR) return hr_ellpack_of(entries.layout, entries.n_rows).run;
    return hr_tile_for(entries.n_slots / entries.n_rows / ENTRIES_PER_THREAD);
}

hr_status hr_sparse_multiply(hr_linear_room *room, hr_multiplication p) {
    const hr_lines &lines = p.is_transposed ? room->by_columns : room->by_rows;
    const hr_pieces &pieces = lines.pieces;
    const int64_t stride = room->rows.stride;
    const int team = team_for(pieces.entries, stride);
    const dim3 blocks((unsigned)hr_ceil_div(pieces.entries.n_rows, THREADS / team),
                      (unsigned)hr_ceil_div(stride, team * HR_QUAD));
    HR_CHECK(hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        const gathering<Real> g = {pieces.entries,
                                   pieces.targets,
                                   (const Real *)p.in,
                                   (Real *)p.out,
                                   (Real *)lines.partials,
                                   stride,
                                   team,
                                   p.squares};
        return hr_launch(&room->job, "gather_kernel",
                         stride == 1 ? gather_one_kernel<Real> : gather_many_kernel<Real>,
                         {blocks, THREADS}, g);
    }));
    if (pieces.n_joins == 0) return HR_OK;
    const int64_t n_parts =
        hr_max(pieces.n_partials / pieces.n_joins, lines.most_parts / RARE_FACTOR);
    return hr_queue_joins(room, pieces.joins, pieces.n_joins, {0, 0, n_parts}, lines.partials,
                          stride, p.out);
}
