/* Panels: the products of up to 1,024 source rows with any number of target rows, stored in device
 * memory. They serve what tile.cuh cannot: sparse rows, chi-square kernels and doubles. Each of
 * their products costs far more than writing it and reading it back.
 * As in a tile, a product's bits depend on its two rows alone. */
#pragma once

#include "backend/cuda/svm/rows.cuh"

enum { HR_PANEL_SOURCES = 1024 };

/* Some of an hr_rows: those whose numbers lie `stride` apart at `numbers` or, if that is null,
 * those from `first` on. */
struct hr_list {
    const int32_t *numbers;
    int stride, first;
    int n;
    const int32_t *count; /* If not null, a count up to `n` that only the device knows. */

    __device__ int size() const { return count ? *count : n; }
    __device__ int operator[](int i) const {
        return numbers ? numbers[(int64_t)i * stride] : first + i;
    }
};

static inline hr_list hr_list_range(int64_t first, int64_t n) {
    return {nullptr, 0, (int)first, (int)n, nullptr};
}

static inline hr_list hr_list_of(const int32_t *numbers, int64_t n) {
    return {numbers, 1, 0, (int)n, nullptr};
}

static inline hr_list hr_list_part(const hr_list &list, int64_t first, int64_t n) {
    return list.numbers
               ? hr_list{list.numbers + first * list.stride, list.stride, 0, (int)n, nullptr}
               : hr_list_range(list.first + first, n);
}

/* The product of source s and target t goes to out[s * pitch + t], in the rows' precision. */
struct hr_panel {
    hr_list sources, targets;
    void *out;
    int64_t pitch;
};

/* Room to spread out the sparse sources of a panel, 128 at a time and `n_tiles` of those at once:
 * for each, the slot of every column that they have, and their values by slot. */
struct hr_spread {
    int n_tiles;
    int64_t n_cols, n_slots;
    int32_t *slot_of; /* Each tile's n_cols are followed by its count of slots in use. */
    void *values;
};

/* Allocates it for sources from `host`, which may be null, aiming to stay within `n_bytes`. */
hr_status hr_spread_new(hr_job *job, const hr_sparse *host, int64_t n_bytes, hr_spread *spread);

hr_status hr_panel_compute(hr_job *job, const hr_rows &sources, const hr_rows &targets,
                           const hr_spread &spread, const hr_panel &panel);

/* Its last step: adds the sparse part's products to the dense part's, or sets them if alone. */
hr_status hr_panel_add_sparse(hr_job *job, const hr_rows &sources, const hr_rows &targets,
                              const hr_spread &spread, const hr_panel &panel);
