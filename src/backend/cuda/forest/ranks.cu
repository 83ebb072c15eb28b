/* Turning a matrix into ranks: a team sorts each column once. */
#include "backend/cuda/forest/ranks.cuh"

#include "backend/cuda/dense.cuh"
#include "backend/cuda/forest/sort.cuh"
#include "backend/cuda/host_array.cuh"
#include "backend/cuda/transfer.cuh"

enum { TRANSPOSE_WARPS = 8, ROWS_BYTES = 16 << 20, SPILL_BYTES = 256 << 20 };

/* Keys are ordered as their floats are, and this one last. */
static constexpr uint32_t MISSING_KEY = UINT32_MAX;
static constexpr uint32_t SIGN = 1U << 31U;

static __device__ uint32_t key_of(float x) {
    if (x != x) return MISSING_KEY;
    const uint32_t bits = __float_as_uint(x);
    return x < 0.0F ? ~bits : bits | SIGN;
}

static __device__ float value_of(uint32_t key) {
    return __uint_as_float(key & SIGN ? key ^ SIGN : ~key);
}

/* Column-major cells, which hold first keys and then ranks. */
struct cell_table {
    uint32_t *cells;
    int64_t n_rows, n_cols;
};

/* A block transposes a square of 32 rows and columns. Bound by memory. */
static __global__ void keys_kernel(const float *rows, int64_t first, int64_t n_rows,
                                   cell_table table, int *infinite) {
    __shared__ uint32_t square[WARP][WARP + 1];
    const int64_t squares_across = hr_ceil_div(table.n_cols, WARP);
    const int64_t row = blockIdx.x / squares_across * WARP;
    const int64_t column = blockIdx.x % squares_across * WARP;
    for (int r = hr_warp(); r < WARP; r += TRANSPOSE_WARPS) {
        if (row + r >= n_rows || column + hr_lane() >= table.n_cols) break;
        const float x = rows[(row + r) * table.n_cols + column + hr_lane()];
        if (isinf(x)) *infinite = 1;
        square[r][hr_lane()] = key_of(x);
    }
    __syncthreads();
    for (int c = hr_warp(); c < WARP; c += TRANSPOSE_WARPS)
        if (row + hr_lane() < n_rows && column + c < table.n_cols)
            table.cells[(column + c) * table.n_rows + first + row + hr_lane()] =
                square[hr_lane()][c];
}

/* A team replaces a column's keys by ranks, and lists its values in its second spilled array. */
static __global__ void __launch_bounds__(HR_MAX_TEAM)
    rank_kernel(cell_table table, hr_room room, hr_ranked_column *columns) {
    const int n = (int)table.n_rows;
    uint32_t *cells = table.cells + blockIdx.x * table.n_rows;
    hr_team_stream(
        n, [&](int row) { return cells[row]; },
        [&](int row, uint32_t key) { room.pairs(0, n)[row] = hr_pair_of(key, row); });
    const hr_pair *sorted = hr_sort(room, n, 32); /* An even number of passes. */

    float *values = (float *)room.spilled(1);
    int n_ranks = 0;
    for (int first = 0; first < n; first += hr_n_threads()) {
        const int i = first + hr_thread();
        const bool is_new =
            i < n && (i == 0 || hr_pair_key(sorted[i]) != hr_pair_key(sorted[i - 1]));
        const hr_rank news = hr_block_rank(is_new);
        const int rank = n_ranks + news.before + is_new - 1;
        if (i < n) cells[hr_pair_position(sorted[i])] = rank;
        if (is_new) values[rank] = value_of(hr_pair_key(sorted[i]));
        n_ranks += news.total;
    }
    if (hr_thread() > 0) return;
    const bool has_missing = hr_pair_key(sorted[n - 1]) == MISSING_KEY;
    const int log_bits = hr_bits_below(max(1, hr_bits_below(n_ranks)));
    columns[blockIdx.x] = {nullptr, nullptr, n_ranks - has_missing, (uint8_t)log_bits, has_missing};
}

static __host__ __device__ int64_t count_words(const hr_ranked_column &column, int64_t n_rows) {
    return hr_ceil_div(n_rows, 1 << column.log_ranks_per_word());
}

/* A block moves what rank_kernel left of a column to where it stays. Bound by memory. */
static __global__ void pack_kernel(cell_table table, hr_room room,
                                   const hr_ranked_column *columns) {
    const hr_ranked_column column = columns[blockIdx.x];
    const uint32_t *ranks = table.cells + blockIdx.x * table.n_rows;
    hr_team_for((int)count_words(column, table.n_rows), [&](int w) {
        const int first = w << column.log_ranks_per_word();
        const int n = min(1 << column.log_ranks_per_word(), (int)table.n_rows - first);
        uint32_t word = 0;
        for (int k = 0; k < n; k++) word |= ranks[first + k] << (k << column.log_bits);
        const_cast<uint32_t *>(column.words)[w] = word;
    });
    hr_team_for(column.n_values, [&](int rank) {
        const_cast<float *>(column.values)[rank] = ((const float *)room.spilled(1))[rank];
    });
}

static hr_status read_keys(hr_job *job, const hr_matrix *matrix, const cell_table &table) {
    const hr_block *mark = job->top;
    hr_dense_input input(job, matrix, {0, table.n_rows}, table.n_cols);
    HR_CHECK(hr_dense_open(job, &input));

    int64_t budget = 0;
    HR_CHECK(hr_job_bytes_left(job, &budget));
    const int64_t n_fitting = hr_min(ROWS_BYTES, budget / 2) / (table.n_cols * sizeof(float));
    const int64_t step = hr_min(table.n_rows, hr_max(1, n_fitting));
    float *rows = nullptr;
    int *infinite = nullptr;
    HR_CHECK(hr_job_alloc(job, &rows, step * table.n_cols));
    HR_CHECK(hr_job_alloc_zero(job, &infinite, 1));
    for (int64_t first = 0; first < table.n_rows; first += step) {
        const int64_t n = hr_min(step, table.n_rows - first);
        const int64_t n_squares = hr_ceil_div(n, WARP) * hr_ceil_div(table.n_cols, WARP);
        HR_CHECK(hr_dense_read(job, input, first, n, rows, table.n_cols));
        HR_CHECK(hr_launch(job, "keys_kernel", keys_kernel,
                           {(unsigned)n_squares, TRANSPOSE_WARPS * WARP}, rows, first, n, table,
                           infinite));
    }
    int found_infinite = 0;
    HR_CHECK(hr_download(job, &found_infinite, infinite, 1));
    hr_job_release(job, mark);
    return found_infinite ? HR_ERR_NUMERIC : HR_OK;
}

/* Gives columns whose sizes are now known their memory. */
static hr_status house(hr_job *job, int64_t n_rows, int64_t n_cols, hr_ranked_column *columns) {
    hr_host_array<hr_ranked_column> sized(job);
    HR_CHECK(sized.alloc_zero(n_cols));
    HR_CHECK(hr_download(job, sized.items, columns, n_cols));
    int64_t n_words = 0;
    for (int64_t c = 0; c < n_cols; c++)
        n_words += count_words(sized.items[c], n_rows) + sized.items[c].n_values;
    uint32_t *next = nullptr;
    HR_CHECK(hr_job_alloc(job, &next, n_words));
    for (int64_t c = 0; c < n_cols; c++) {
        hr_ranked_column *column = &sized.items[c];
        column->words = next;
        next += count_words(*column, n_rows);
        column->values = (const float *)next;
        next += column->n_values;
    }
    return hr_upload_bytes(job, columns, sized.items, n_cols * sizeof *columns);
}

/* Memory that is needed only meanwhile comes from `passing`, and the rest from `job`. */
static hr_status rank(hr_job *job, hr_job *passing, const hr_matrix *matrix,
                      hr_ranked_column *columns) {
    cell_table table = {nullptr, matrix->n_rows, matrix->n_cols};
    HR_CHECK(hr_job_alloc(passing, &table.cells, table.n_rows * table.n_cols));
    HR_CHECK(read_keys(passing, matrix, table));

    hr_team_limits most;
    int64_t budget = 0;
    HR_CHECK(hr_find_team_limits(job, &most));
    HR_CHECK(hr_job_bytes_left(passing, &budget));
    hr_room room = hr_room_for(most.n_warps, table.n_rows, 0);
    room.spill_rows = table.n_rows;
    const int64_t column_bytes = room.spill_length() * sizeof(hr_pair);
    const int64_t n_wanted = hr_max(job->gpu->n_multiprocessors, SPILL_BYTES / column_bytes);
    const int64_t step =
        hr_min(table.n_cols, hr_max(1, hr_min(n_wanted, budget / 4 / column_bytes)));
    HR_CHECK(hr_job_alloc(passing, &room.spill, step * room.spill_length()));
    job->bytes_held = passing->bytes_held; /* Both stacks draw on one budget. */

    for (int64_t first = 0; first < table.n_cols; first += step) {
        const cell_table part = {table.cells + first * table.n_rows, table.n_rows,
                                 hr_min(step, table.n_cols - first)};
        HR_CHECK(job->host->poll(job->ctx));
        HR_CHECK(hr_launch(job, "rank_kernel", rank_kernel,
                           hr_teams(part.n_cols, most.n_warps, room, most), part, room,
                           columns + first));
        HR_CHECK(house(job, part.n_rows, part.n_cols, columns + first));
        HR_CHECK(hr_launch(job, "pack_kernel", pack_kernel, {(unsigned)part.n_cols, HR_MAX_TEAM},
                           part, room, columns + first));
    }
    return HR_OK;
}

hr_status hr_rank_columns(hr_job *job, const hr_matrix *matrix, const hr_ranked_column **columns) {
    hr_ranked_column *ranked = nullptr;
    HR_CHECK(hr_job_alloc(job, &ranked, matrix->n_cols));
    *columns = ranked;
    hr_job passing = *job;
    passing.top = nullptr;
    const hr_status status = rank(job, &passing, matrix, ranked);
    passing.bytes_held = hr_max(passing.bytes_held, job->bytes_held);
    hr_job_release(&passing, nullptr);
    job->bytes_held = passing.bytes_held;
    return status;
}
