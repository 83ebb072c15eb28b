/* Bringing sparse rows to the GPU, and making their copy by columns there. */
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "backend/cuda/host_array.cuh"
#include "backend/cuda/linear/room.cuh"

enum { THREADS = 256 };

/* The entries that are sorted at a time, and the longest piece for one lane and for more. */
enum { SORTED_ENTRIES = 1 << 23, PIECE_FOR_ONE = 256, PIECE_FOR_MANY = 64 };

static hr_grid grid_for(int64_t n_threads) {
    return {(unsigned)hr_ceil_div(hr_max(1, n_threads), THREADS), THREADS};
}

static __device__ inline int64_t thread_number() {
    return (int64_t)blockIdx.x * THREADS + threadIdx.x;
}

static hr_status alloc_entries(hr_linear_room *room, int64_t n_slots, hr_sparse *m) {
    m->dtype = room->dtype;
    HR_CHECK(hr_job_alloc(&room->job, &m->columns, n_slots));
    return hr_alloc_reals(room, &m->values, n_slots);
}

/* A stage holds the values of some rows, and then their columns. */
static hr_status send_rows(hr_linear_room *room, int64_t group, hr_span rows, const hr_sparse &m) {
    hr_job *job = &room->job;
    const hr_design *design = room->plan->design;
    const int64_t first = design->entry_starts[rows.first];
    const int64_t n = design->entry_starts[rows.last] - first;
    const int64_t size = hr_dtype_size(m.dtype);
    hr_stage *stage = nullptr;
    HR_CHECK(hr_stage_take(job, n * (size + sizeof *m.columns), &stage));
    char *values = (char *)stage->memory;
    int32_t *columns = (int32_t *)(values + n * size);
#pragma omp parallel for num_threads(hr_stage_threads(job, n *size))
    for (int64_t row = rows.first; row < rows.last; row++) {
        const int64_t at = design->entry_starts[row] - first;
        hr_design_entries(design, group, row, m.dtype, columns + at, values + at * size);
    }
    HR_CUDA(job, cudaMemcpyAsync(m.columns + first, columns, n * sizeof *columns,
                                 cudaMemcpyHostToDevice, job->stream));
    return hr_stage_send(job, stage, (char *)m.values + first * size, n * size);
}

static hr_status send_all(hr_linear_room *room, const hr_sparse &m) {
    const hr_design *design = room->plan->design;
    const int64_t *starts = design->entry_starts;
    const int64_t n_fitting = HR_STAGE_BYTES / (hr_dtype_size(m.dtype) + sizeof *m.columns);
    for (int64_t g = 0; g < design->n_groups; g++) {
        const int64_t end = design->group_starts[g + 1];
        for (int64_t first = design->group_starts[g], last = 0; first < end; first = last) {
            last =
                std::upper_bound(starts + first + 2, starts + end + 1, starts[first] + n_fitting) -
                starts - 1;
            HR_CHECK(send_rows(room, g, {first, last}, m));
        }
    }
    return HR_OK;
}

/* ---- By columns. A stable sort of some entries at a time keeps each column's rows in order.
 * All these kernels have a thread for an entry, or a warp for a row, and are bound by memory. ----
 */

static __global__ void count_kernel(const int32_t *columns, int64_t n, int32_t *counts) {
    if (thread_number() < n) atomicAdd(counts + columns[thread_number()], 1);
}

struct sorting {
    hr_span entries, rows;
    const int64_t *row_starts;
    int64_t *cursors; /* Where each column's next entry goes. */
    int32_t *numbers, *row_of, *sorted_numbers, *sorted_columns;
};

static __global__ void label_kernel(sorting s) {
    const int64_t row = s.rows.first + thread_number() / WARP;
    if (row >= s.rows.last) return;
    const int64_t last = hr_min(s.row_starts[row + 1], s.entries.last) - s.entries.first;
    for (int64_t i = hr_max(s.row_starts[row] - s.entries.first, 0) + hr_lane(); i < last;
         i += WARP) {
        s.numbers[i] = (int32_t)i;
        s.row_of[i] = (int32_t)row;
    }
}

/* Before the entries are placed, a column's cursor goes back by the position of its first one.
 * Afterwards it goes on by that of its last, and one. */
static __global__ void cursor_kernel(sorting s, bool is_before) {
    const int64_t i = thread_number();
    const int64_t n = s.entries.last - s.entries.first;
    const int64_t beside = is_before ? i - 1 : i + 1;
    if (i < n && (beside < 0 || beside == n || s.sorted_columns[beside] != s.sorted_columns[i]))
        s.cursors[s.sorted_columns[i]] += is_before ? -i : i + 1;
}

static __global__ void place_kernel(sorting s, hr_sparse rows, hr_sparse columns) {
    const int64_t i = thread_number();
    if (i >= s.entries.last - s.entries.first) return;
    const int64_t at = s.cursors[s.sorted_columns[i]] + i;
    columns.columns[at] = s.row_of[s.sorted_numbers[i]];
    hr_set_real(columns.values, rows.dtype, at,
                hr_real_at(rows.values, rows.dtype, s.entries.first + s.sorted_numbers[i]));
}

static hr_status find_starts(hr_job *job, const hr_sparse &rows, int64_t n_entries, int64_t n_lines,
                             int64_t *starts) {
    int32_t *counts = nullptr;
    hr_host_array<int32_t> found(job);
    HR_CHECK(found.alloc_zero(n_lines));
    HR_CHECK(hr_job_alloc_zero(job, &counts, n_lines));
    HR_CHECK(hr_launch(job, "count_kernel", count_kernel, grid_for(n_entries), rows.columns,
                       n_entries, counts));
    HR_CHECK(hr_download(job, found.items, counts, n_lines));
    for (int64_t line = 0; line < n_lines; line++)
        starts[line + 1] = starts[line] + found.items[line];
    return HR_OK;
}

static hr_status transpose(hr_linear_room *room, int64_t n_lines, int64_t *starts) {
    hr_job *job = &room->job;
    const hr_sparse &rows = room->by_rows.pieces.entries;
    const int64_t *row_starts = room->plan->design->entry_starts;
    const int64_t *end = row_starts + room->rows.n_lines;
    const int most = (int)hr_min(*end, SORTED_ENTRIES);
    const int n_bits = 64 - __builtin_clzll(n_lines);
    const hr_block *mark = job->top;
    sorting s = {};
    size_t n_bytes = 0;
    char *scratch = nullptr;
    const auto sort = [&](int n) {
        return cub::DeviceRadixSort::SortPairs(
            scratch, n_bytes, (const uint32_t *)rows.columns + s.entries.first,
            (uint32_t *)s.sorted_columns, s.numbers, s.sorted_numbers, n, 0, n_bits, job->stream);
    };
    HR_CHECK(find_starts(job, rows, *end, n_lines, starts));
    HR_CHECK(hr_upload(job, &s.cursors, starts, n_lines));
    HR_CHECK(hr_upload(job, &s.row_starts, row_starts, room->rows.n_lines + 1));
    for (int32_t **array : {&s.numbers, &s.row_of, &s.sorted_numbers, &s.sorted_columns})
        HR_CHECK(hr_job_alloc(job, array, most));
    HR_CUDA(job, sort(most));
    HR_CHECK(hr_job_alloc(job, &scratch, n_bytes));
    for (; s.entries.last < *end; s.entries.first = s.entries.last) {
        const int n = (int)hr_min(most, *end - s.entries.first);
        s.entries.last = s.entries.first + n;
        s.rows = {std::upper_bound(row_starts, end, s.entries.first) - row_starts - 1,
                  std::lower_bound(row_starts, end, s.entries.last) - row_starts};
        HR_CHECK(hr_launch(job, "label_kernel", label_kernel,
                           grid_for((s.rows.last - s.rows.first) * WARP), s));
        HR_CUDA(job, sort(n));
        HR_CHECK(hr_launch(job, "cursor_kernel", cursor_kernel, grid_for(n), s, true));
        HR_CHECK(hr_launch(job, "place_kernel", place_kernel, grid_for(n), s, rows,
                           room->by_columns.pieces.entries));
        HR_CHECK(hr_launch(job, "cursor_kernel", cursor_kernel, grid_for(n), s, false));
        HR_CHECK(hr_job_pace(job));
    }
    hr_job_release(job, mark);
    return HR_OK;
}

/* ---- Pieces ---- */

/* A warp owns a piece. Nothing reads the padding. */
static __global__ void lay_out_kernel(hr_sparse csr, hr_sparse m) {
    const int64_t piece = thread_number() / WARP;
    if (piece >= m.n_rows) return;
    const hr_sparse_row row = hr_sparse_row_of(&m, piece);
    for (int j = hr_lane(); j < row.length; j += WARP) {
        m.columns[hr_sparse_slot(row, j)] = csr.columns[csr.starts[piece] + j];
        hr_set_real(m.values, m.dtype, hr_sparse_slot(row, j),
                    hr_real_at(csr.values, m.dtype, csr.starts[piece] + j));
    }
}

/* Replaces CSR by the design's layout. `lengths` are on the host. */
static hr_status lay_out(hr_linear_room *room, const int32_t *lengths, hr_sparse *m) {
    hr_job *job = &room->job;
    const hr_sparse csr = *m;
    hr_host_array<int64_t> starts(job);
    m->layout = room->plan->design->layout;
    HR_CHECK(starts.alloc_zero(hr_sparse_n_starts(m)));
    m->n_slots = hr_sparse_lay_out(m->layout, lengths, m->n_rows, starts.items);
    HR_CHECK(hr_upload(job, &m->starts, starts.items, hr_sparse_n_starts(m)));
    HR_CHECK(alloc_entries(room, m->n_slots, m));
    return hr_launch(job, "lay_out_kernel", lay_out_kernel, grid_for(m->n_rows * WARP), csr, *m);
}

static hr_status cut(hr_linear_room *room, const int64_t *starts, int64_t n_lines,
                     hr_lines *lines) {
    hr_job *job = &room->job;
    hr_pieces *pieces = &lines->pieces;
    const int64_t longest = room->rows.stride == 1 ? PIECE_FOR_ONE : PIECE_FOR_MANY;
    hr_pieces_cut(starts, n_lines, longest, pieces);
    const int64_t n = pieces->entries.n_rows;
    hr_host_array<int64_t> piece_starts(job), targets(job);
    hr_host_array<int32_t> lengths(job);
    hr_host_array<hr_join> joins(job);
    HR_CHECK(piece_starts.alloc_zero(n + 1));
    HR_CHECK(targets.alloc_zero(n));
    HR_CHECK(lengths.alloc_zero(n));
    HR_CHECK(joins.alloc_zero(pieces->n_joins));
    pieces->entries.starts = piece_starts.items;
    pieces->entries.lengths = lengths.items;
    pieces->targets = targets.items;
    pieces->joins = joins.items;
    hr_pieces_cut(starts, n_lines, longest, pieces);
    for (int64_t j = 0; j < pieces->n_joins; j++)
        lines->most_parts = hr_max(lines->most_parts, joins.items[j].n);

    HR_CHECK(hr_upload(job, &pieces->entries.starts, piece_starts.items, n + 1));
    HR_CHECK(hr_upload(job, &pieces->entries.lengths, lengths.items, n));
    HR_CHECK(hr_upload(job, &pieces->targets, targets.items, n));
    HR_CHECK(hr_upload(job, &pieces->joins, joins.items, pieces->n_joins));
    HR_CHECK(hr_alloc_reals(room, &lines->partials, pieces->n_partials * room->rows.stride));
    return room->plan->design->layout == HR_SPARSE_CSR
               ? HR_OK
               : lay_out(room, lengths.items, &pieces->entries);
}

hr_status hr_sparse_load(hr_linear_room *room) {
    const hr_design *design = room->plan->design;
    const int64_t n_entries = design->entry_starts[room->rows.n_lines];
    const int64_t n_lines = design->n_groups * design->n_features;
    hr_host_array<int64_t> starts(&room->job);
    HR_CHECK(starts.alloc_zero(n_lines + 1));
    HR_CHECK(alloc_entries(room, n_entries, &room->by_rows.pieces.entries));
    HR_CHECK(alloc_entries(room, n_entries, &room->by_columns.pieces.entries));
    HR_CHECK(send_all(room, room->by_rows.pieces.entries));
    HR_CHECK(transpose(room, n_lines, starts.items));
    HR_CHECK(cut(room, design->entry_starts, room->rows.n_lines, &room->by_rows));
    return cut(room, starts.items, n_lines, &room->by_columns);
}
