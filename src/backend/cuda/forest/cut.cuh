/* Cuts in terms of ranks, and the choice among them: step 5 of "How a tree is grown" in
 * docs/forest.md. */
#pragma once

#include "backend/cuda/forest/sums.cuh"

/* A cut of a column: the highest rank on the left, and a flag if missing values go left too. Rules
 * rise in the order in which their cuts are offered. */
struct hr_rule {
    static constexpr uint32_t MISSING_LEFT = 1U << 31U;
    uint32_t bits;

    __device__ int rank() const { return (int)(bits & ~MISSING_LEFT); }
    __device__ bool missing_right() const { return bits < MISSING_LEFT; }
    __device__ bool goes_right(int row_rank, int missing_rank) const {
        return row_rank == missing_rank ? missing_right() : row_rank > rank();
    }
};

__device__ inline hr_rule hr_rule_of(int rank, bool missing_left) {
    return {(uint32_t)rank | (missing_left ? hr_rule::MISSING_LEFT : 0)};
}

/* What some columns of a node have shown. Threads keep their own best until agree(). */
struct hr_findings {
    double score = HR_NO_SCORE;
    uint64_t offer = 0; /* The column's position in the node's order, and then the rule. */
    int n_varying = 0;

    __device__ uint32_t position() const { return (uint32_t)(offer >> 32U); }
    __device__ hr_rule rule() const { return {(uint32_t)offer}; }

    __device__ void consider(double other_score, uint64_t other_offer) {
        if (other_score < score || (other_score == score && other_offer > offer)) return;
        score = other_score;
        offer = other_offer;
    }

    __device__ void consider(hr_criterion criterion, const hr_sides &sides, uint32_t at,
                             hr_rule cut) {
        consider(hr_cut_score(criterion, sides.left, sides.right), (uint64_t)at << 32U | cut.bits);
    }

    __device__ void agree() {
        const double best =
            hr_team_reduce(score, HR_NO_SCORE, [](double a, double b) { return a > b ? a : b; });
        const int first = hr_team_min(score == best ? (int)position() : INT32_MAX);
        const bool leading = score == best && (int)position() == first;
        const uint32_t flip = hr_rule::MISSING_LEFT; /* Makes unsigned order signed. */
        const int bits = hr_team_min(leading ? (int)(rule().bits ^ flip) : INT32_MAX);
        score = best;
        offer = (uint64_t)first << 32U | ((uint32_t)bits ^ flip);
    }
};

/* The ranks that some rows have in a column. */
struct hr_extent {
    int low = INT32_MAX, high = -1, n_missing = 0;

    __device__ void include(const hr_ranked_column &column, int rank) {
        if (rank == column.n_values) {
            n_missing++;
            return;
        }
        low = min(low, rank);
        high = max(high, rank);
    }

    __device__ void agree(const hr_ranked_column &column) {
        low = hr_team_min(low);
        high = hr_team_max(high);
        if (column.has_missing) n_missing = hr_team_sum(n_missing);
    }

    __device__ bool varies() const { return low < high || (low == high && n_missing > 0); }

    __device__ float random_threshold(const hr_ranked_column &column, uint64_t column_key) const {
        return hr_random_threshold(column_key, column.values[low], column.values[high]);
    }
};

/* What a cut of a node must leave on each side. */
struct hr_limits {
    int n_rows, min_rows, min_weight;

    __device__ hr_limits(const hr_batch &batch, const hr_node &node)
        : n_rows(node.n_rows), min_rows((int)batch.plan.min_leaf_rows),
          min_weight(batch.trees[node.tree].min_leaf_weight) {}

    __device__ bool allow_rows(int n_left) const {
        return min(n_left, n_rows - n_left) >= min_rows;
    }
    __device__ bool allow_weights(const hr_sides &sides) const {
        return min((int)sides.left.weight, (int)sides.right.weight) >= min_weight;
    }
};
