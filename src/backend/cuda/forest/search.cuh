/* A team finds the best cut of a node: steps 3 and 4 of "How a tree is grown" in docs/forest.md.
 *
 * Each rank that a column spans in the node gets a bin. Few bins are counted in a histogram; if
 * there are many, the rows are sorted by them instead. Either way every cut is scored exactly. */
#pragma once

#include "backend/cuda/forest/cut.cuh"
#include "backend/cuda/forest/sort.cuh"

struct hr_ranked_sample {
    hr_sample sample;
    int rank;
};

/* A bin for each rank from `low` on, and perhaps a last one for missing values. A random cut has
 * just its two sides as bins. */
struct hr_bins {
    int low, n_bins;
    bool last_is_missing;
    hr_rule random;
};

template <class Sums> struct hr_node_search {
    const hr_device_plan &plan;
    const hr_room &room;
    const hr_sample *samples;
    int n_rows;
    hr_limits limits;
    hr_findings found;

    uint32_t position; /* Of the column that is being visited. */
    hr_ranked_column column;
    hr_bins bins;

    __device__ int bin_of(int rank) const {
        return plan.random_cuts ? bins.random.goes_right(rank, column.n_values)
                                : min(rank - bins.low, bins.n_bins - 1);
    }

    /* Offers the cut after a bin. */
    __device__ void offer(int bin, bool missing_left, const hr_sides &sides) {
        if (limits.allow_weights(sides))
            found.consider(Sums::criterion(plan), sides, position,
                           plan.random_cuts ? bins.random
                                            : hr_rule_of(bins.low + bin, missing_left));
    }

    /* ---- By histogram ---- */

    __device__ int words_per_bin() const { return hr_words_per_bin<Sums>(plan); }

    /* If bins are few, each is 2^spread cells, so that a warp's additions seldom collide. */
    __device__ int spread() const { return max(0, 5 - hr_bits_below(bins.n_bins)); }
    __device__ int n_cells() const { return bins.n_bins << spread(); }
    __device__ int last_cell(int bin) const { return ((bin + 1) << spread()) - 1; }
    __device__ int pitch() const { return n_cells() | 1; } /* Odd, against bank conflicts. */

    __device__ bool histogram_pays() const {
        enum { STEPS_TO_SORT_A_ROW = 8 }; /* A step is a cell of the histogram. */
        if ((int64_t)words_per_bin() * pitch() > room.histogram_words()) return false;
        const int n_steps = max(words_per_bin(), hr_n_warps()) * max(bins.n_bins, (int)WARP);
        return n_steps <= (int64_t)STEPS_TO_SORT_A_ROW * max(n_rows, hr_n_threads());
    }

    __device__ void fill_histogram(uint32_t *cells, uint32_t *counts) const {
        __syncthreads();
        hr_team_for(words_per_bin() * pitch(), [&](int i) { cells[i] = 0; });
        __syncthreads();
        hr_team_stream(
            n_rows,
            [&](int i) {
                const hr_sample sample = samples[i];
                return hr_ranked_sample{sample, column.rank(sample.row)};
            },
            [&](int, const hr_ranked_sample &loaded) {
                const int cell = last_cell(bin_of(loaded.rank)) - (hr_lane() >> (5 - spread()));
                Sums::add(cells, pitch(), cell, loaded.sample);
                atomicAdd(&counts[cell], 1U);
            });
        __syncthreads();
        for (int c = hr_warp(); c < words_per_bin() - Sums::N_WIDE; c += hr_n_warps()) {
            if (c < Sums::N_WIDE) hr_accumulate((int64_t *)cells + c * pitch(), n_cells());
            else hr_accumulate(cells + (c + Sums::N_WIDE) * pitch(), n_cells());
        }
        __syncthreads();
    }

    /* Returns whether the rows are in more than one bin. */
    __device__ bool search_histogram() {
        uint32_t *cells = room.counters();
        uint32_t *counts = cells + (words_per_bin() - 1) * pitch();
        fill_histogram(cells, counts);
        const int last = bins.n_bins - 1;
        const bool has_missing = bins.last_is_missing && (int)counts[last_cell(last - 1)] < n_rows;
        bool varies = false;
#pragma unroll 1
        for (int missing_left = 0; missing_left <= has_missing; missing_left++)
            hr_team_for(last, [&](int bin) {
                const hr_bin_cut cut = {last_cell(bin), last_cell(last - missing_left),
                                        last_cell(last)};
                const int n_left = (int)cut.left(counts);
                const bool empty = counts[cut.bin] == (bin ? counts[last_cell(bin - 1)] : 0);
                if (empty || n_left == n_rows) return;
                varies = true;
                if (limits.allow_rows(n_left))
                    offer(bin, missing_left, Sums::sides(plan, cells, pitch(), cut));
            });
        return __syncthreads_or(varies);
    }

    /* ---- By sorting ---- */

    /* Pairs each row's position with its rank. */
    __device__ hr_extent list_ranks() const {
        hr_pair *pairs = room.pairs(0, n_rows);
        hr_extent extent;
        __syncthreads();
        hr_team_stream(
            n_rows, [&](int i) { return column.rank(samples[i].row); },
            [&](int i, int rank) {
                pairs[i] = hr_pair_of(rank, i);
                extent.include(column, rank);
            });
        extent.agree(column);
        return extent;
    }

    /* Offers the cuts of sorted pairs, of which the last `n_joined` are moved to the front. */
    __device__ void sweep(const hr_pair *sorted, int n_joined) {
        const auto pair_at = [&](int i) {
            return sorted[i - n_joined + (i < n_joined ? n_rows : 0)];
        };
        const auto sample_at = [&](int i) { return samples[hr_pair_position(pair_at(i))]; };
        const hr_slice slice = hr_slice_of(n_rows);
        Sums sums;
        sums.start(plan, room, slice, sample_at);
        const auto fetch = [&](int i) { return i < slice.last ? sample_at(i) : hr_sample{}; };
        hr_sample next = fetch(slice.first + hr_lane());
#pragma unroll 1
        for (int first = slice.first; first < slice.last; first += WARP) {
            const int i = first + hr_lane();
            const hr_sample sample = next;
            next = fetch(i + WARP);
            const hr_sides sides = sums.advance(plan, sample);
            if (i < n_joined || !limits.allow_rows(i + 1)) continue;
            const uint32_t bin = hr_pair_key(pair_at(i));
            if (bin != hr_pair_key(pair_at(i + 1))) offer((int)bin, n_joined > 0, sides);
        }
    }

    __device__ void search_sorted(int n_missing) {
        hr_pair *pairs = room.pairs(0, n_rows);
        const int n_passes = hr_sort_passes(hr_bits_below(bins.n_bins));
        if (!plan.random_cuts && n_passes == hr_sort_passes(hr_bits_below(column.n_ranks())))
            bins = {0, column.n_ranks(), bins.last_is_missing, {}}; /* The ranks do as well. */
        else
            hr_team_stream(
                n_rows, [&](int i) { return (int)hr_pair_key(pairs[i]); },
                [&](int i, int rank) { pairs[i] = hr_pair_of(bin_of(rank), i); });
        const hr_pair *sorted = hr_sort(room, n_rows, hr_bits_below(bins.n_bins));
#pragma unroll 1
        for (int missing_left = 0; missing_left <= bins.last_is_missing; missing_left++)
            sweep(sorted, missing_left * n_missing);
    }

    /* ---- Columns ---- */

    __device__ hr_rule random_rule(const hr_extent &extent, uint64_t column_key) const {
        if (extent.low == extent.high) return hr_rule_of(extent.low, false);
        const float threshold = extent.random_threshold(column, column_key);
        int low = extent.low; /* Its value is not above the threshold, and that of `high` is. */
        for (int high = extent.high; high - low > 1;) {
            const int step = (high - low + WARP - 1) / WARP;
            const int probe = low + hr_lane() * step;
            const bool left = probe < high && column.values[probe] <= threshold;
            low += (__popc(__ballot_sync(ALL_LANES, left)) - 1) * step;
            high = min(high, low + step);
        }
        return hr_rule_of(low, !hr_random_missing_right(column_key));
    }

    /* Returns whether the column varies. */
    __device__ bool visit(uint64_t node_key, int number) {
        column = plan.columns[number];
        if (column.n_ranks() < 2) return false;
        bins = {0, column.n_ranks(), column.has_missing, {}};
        /* Columns of two values are mostly constant in small nodes, which a list shows sooner. */
        const bool unlisted =
            !plan.random_cuts && histogram_pays() && (bins.n_bins > 2 || n_rows > room.tile_rows());
        if (!unlisted) {
            const hr_extent extent = list_ranks();
            if (!extent.varies()) return false;
            const bool has_missing = extent.n_missing > 0;
            if (plan.random_cuts)
                bins = {0, 2, false, random_rule(extent, hr_column_key(node_key, number))};
            else bins = {extent.low, extent.high - extent.low + 1 + has_missing, has_missing, {}};
            if (!histogram_pays()) {
                search_sorted(extent.n_missing);
                return true;
            }
        }
        return search_histogram();
    }
};

/* Adds to `found` the columns at positions first, first + step ... of the node's order: those
 * below max_features, and more while fewer than `min_varying` have varied. All threads get the same
 * findings. */
template <class Sums>
__device__ hr_findings hr_search_columns(const hr_batch &batch, const hr_room &room,
                                         const hr_node &node, uint32_t first, uint32_t step,
                                         int min_varying, hr_findings found) {
    const hr_device_plan &plan = batch.plan;
    hr_node_search<Sums> search = {
        plan, room, batch.samples_of(node), node.n_rows, {batch, node}, found, first, {}, {}};
    int my_column = 0; /* Lanes work out the next 32 together. */
    for (int i = 0; search.position < plan.grid.n_cols; i++, search.position += step) {
        if (search.position >= plan.max_features && search.found.n_varying >= min_varying) break;
        const uint32_t mine = search.position + hr_lane() * step;
        if (i % WARP == 0 && mine < plan.grid.n_cols)
            my_column = hr_column_at(plan.grid, node.key, mine);
        search.found.n_varying +=
            search.visit(node.key, __shfl_sync(ALL_LANES, my_column, i % WARP));
    }
    search.found.agree();
    return search.found;
}
