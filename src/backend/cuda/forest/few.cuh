/* One warp finds the best cut of a node of few rows, as most nodes are.
 *
 * Nothing is sorted. A lane takes one row's rank in one column as its cut, and compares all rows
 * with it. That is quadratic, but it keeps every lane busy however small the node, and the ranks of
 * many columns are fetched at once. */
#pragma once

#include "backend/cuda/forest/cut.cuh"

enum { HR_FEW_ROWS = 64 };

template <class Sums> struct hr_few {
    /* Above every rank, and below them all once 1 is added. */
    static constexpr uint32_t MISSING = UINT32_MAX;

    const hr_device_plan &plan;
    const hr_room &room;
    const hr_node &node;
    int n_rows;
    hr_limits limits;
    Sums sums;
    hr_findings found;
    uint32_t first; /* The position of the first of the columns in hand, which lanes own in turn. */
    int my_column;

    /* The counters hold the samples and a list of lanes, and the tiles the ranks. */
    __device__ hr_sample *samples() const { return (hr_sample *)room.counters(); }
    __device__ uint8_t *owners() const { return (uint8_t *)(samples() + HR_FEW_ROWS); }
    static_assert(HR_FEW_ROWS * sizeof(hr_sample) + WARP <=
                  HR_COUNTERS_PER_WARP * sizeof(uint32_t));

    __device__ int pitch() const { return n_rows | 1; } /* Odd, against bank conflicts. */
    __device__ uint32_t *ranks(int owner) const {
        return (uint32_t *)room.tile(0) + owner * pitch();
    }
    __device__ int most_columns() const {
        return min((int)WARP, (int)((uint32_t *)room.tile(2) - ranks(0)) / pitch());
    }

    /* A row in a column. Lanes take these in turn. */
    struct cell {
        int column, row;
    };
    __device__ cell cell_at(int number) const {
        const int column = (int)__umulhi(number, UINT32_MAX / n_rows + 1); /* number / n_rows. */
        return {column, number - column * n_rows};
    }

    /* Returns whether any value is missing. */
    __device__ bool fetch(int n_columns) {
        if (hr_lane() < n_columns) my_column = hr_column_at(plan.grid, node.key, first + hr_lane());
        const int n_cells = n_columns * n_rows;
        bool has_missing = false;
        __syncwarp();
        hr_team_stream((int)hr_round_up(n_cells, WARP),
                       [&](int i) {
                           const cell at = cell_at(min(i, n_cells - 1));
                           const hr_ranked_column &column =
                               plan.columns[__shfl_sync(ALL_LANES, my_column, at.column)];
                           const int rank = column.rank(samples()[at.row].row);
                           return rank == column.n_values ? MISSING : (uint32_t)rank;
                       },
                       [&](int i, uint32_t rank) {
                           if (i < n_cells) ranks(cell_at(i).column)[cell_at(i).row] = rank;
                           has_missing |= rank == MISSING;
                       });
        __syncwarp();
        return __any_sync(ALL_LANES, has_missing);
    }

    /* Returns the lanes whose columns vary, and would be reached if they were visited in turn. */
    __device__ unsigned choose(int n_columns) const {
        const uint32_t *mine = ranks(min(hr_lane(), n_columns - 1));
        uint32_t differences = 0;
#pragma unroll 4
        for (int row = 1; row < n_rows; row++) differences |= mine[row] ^ mine[0];
        const bool varies = hr_lane() < n_columns && differences != 0;
        const int n_before = found.n_varying + __popc(hr_earlier(__ballot_sync(ALL_LANES, varies)));
        return __ballot_sync(ALL_LANES, varies && (first + hr_lane() < plan.max_features ||
                                                   n_before < plan.min_varying));
    }

    __device__ void offer(int owner, hr_rule rule) {
        const uint32_t *column = ranks(owner);
        const uint32_t shift = !rule.missing_right();
        int n_left = 0;
        const hr_sides sides = sums.compare(plan, samples(), n_rows, [&](int row) {
            const bool left = column[row] + shift <= rule.rank() + shift;
            n_left += left;
            return left;
        });
        if (limits.allow_rows(n_left) && limits.allow_weights(sides))
            found.consider(Sums::criterion(plan), sides, first + owner, rule);
    }

    /* In a column without missing values, the cuts with them on the left are repeats, and lose. */
    __device__ void offer_every_cut(unsigned chosen, bool has_missing) {
        if (chosen >> hr_lane() & 1U) owners()[__popc(hr_earlier(chosen))] = (uint8_t)hr_lane();
        __syncwarp();
#pragma unroll 1
        for (int missing_left = 0; missing_left <= has_missing; missing_left++)
            hr_team_for(__popc(chosen) * n_rows, [&](int i) {
                const int owner = owners()[cell_at(i).column];
                const uint32_t rank = ranks(owner)[cell_at(i).row];
                if (rank != MISSING) offer(owner, hr_rule_of((int)rank, missing_left));
            });
    }

    __device__ hr_rule my_random_rule() const {
        const hr_ranked_column &column = plan.columns[my_column];
        const uint32_t *mine = ranks(hr_lane());
        hr_extent extent;
#pragma unroll 1
        for (int row = 0; row < n_rows; row++)
            if (mine[row] != MISSING) extent.include(column, (int)mine[row]);
        if (extent.low == extent.high) return hr_rule_of(extent.low, false);

        const uint64_t key = hr_column_key(node.key, my_column);
        const float threshold = extent.random_threshold(column, key);
        int rank = extent.low;
#pragma unroll 4
        for (int row = 0; row < n_rows; row++) {
            const int other = max((int)mine[row], extent.low);
            if (column.values[other] <= threshold) rank = max(rank, other);
        }
        return hr_rule_of(rank, !hr_random_missing_right(key));
    }
};

template <class Sums>
__device__ hr_findings hr_search_few(const hr_batch &batch, const hr_room &room,
                                     const hr_node &node) {
    enum { CHEAP_CELLS = 2 * WARP }; /* Worth fetching in case the columns before are constant. */
    const hr_device_plan &plan = batch.plan;
    hr_few<Sums> few = {plan, room, node, node.n_rows, {batch, node}, {}, {}, 0, 0};
    __syncwarp();
    few.sums.arrange(plan, room, batch.samples_of(node), node.n_rows, few.samples());
    while (few.first < plan.grid.n_cols) {
        const int n_due = max((int)plan.max_features - (int)few.first,
                              (int)plan.min_varying - few.found.n_varying);
        if (n_due <= 0) break;
        const int n_columns = min(max(n_due, CHEAP_CELLS / node.n_rows),
                                  min(few.most_columns(), (int)(plan.grid.n_cols - few.first)));
        const bool has_missing = few.fetch(n_columns);
        const unsigned chosen = few.choose(n_columns);
        if (!plan.random_cuts) few.offer_every_cut(chosen, has_missing);
        else if (chosen >> hr_lane() & 1U) few.offer(hr_lane(), few.my_random_rule());
        few.found.n_varying += __popc(chosen);
        few.first += n_columns;
    }
    few.found.agree();
    return few.found;
}
