/* A team turns a node into a split or a leaf. */
#pragma once

#include "backend/cuda/forest/few.cuh"
#include "backend/cuda/forest/search.cuh"

__device__ inline bool hr_may_split(const hr_forest_plan &plan, const hr_node &node) {
    return node.depth < plan.max_depth && node.n_rows >= plan.min_split_rows;
}

__device__ inline bool hr_answers_differ(const hr_sample *samples, int n) {
    const int64_t first = samples[0].answer;
    bool differ = false;
    for (int i = hr_thread(); i < n && !differ; i += hr_n_threads())
        differ = samples[i].answer != first;
    return __syncthreads_or(differ);
}

struct hr_parting {
    int n_left;
    int next_rank; /* The lowest on the right, or that of missing values. */
    hr_extent extent;
};

/* Moves a node's samples to the other array. The left ones fill its range from the front and the
 * right ones from the back, in whatever order the warps arrive: no sum depends on it. */
__device__ inline hr_parting hr_part_samples(const hr_batch &batch, const hr_node &node,
                                             const hr_ranked_column &column, hr_rule rule) {
    __shared__ int n_moved[2];
    const int n = node.n_rows;
    const hr_sample *from = batch.samples_of(node);
    hr_sample *to = batch.samples[1 - node.depth % 2] + node.first;
    hr_parting parting = {0, column.n_values, {}};
    if (hr_thread() < 2) n_moved[hr_thread()] = 0;
    __syncthreads();
    const auto load = [&](int i) {
        const hr_sample sample = from[min(i, n - 1)];
        return hr_ranked_sample{sample, column.rank(sample.row)};
    };
    hr_team_stream((int)hr_round_up(n, WARP), load, [&](int i, const hr_ranked_sample &loaded) {
        const bool present = i < n;
        const int rank = loaded.rank;
        const bool right = rule.goes_right(rank, column.n_values);
        const unsigned lefts = __ballot_sync(ALL_LANES, present && !right);
        const unsigned rights = __ballot_sync(ALL_LANES, present && right);
        int place = 0;
        if (hr_lane() < 2)
            place = atomicAdd(&n_moved[hr_lane()], __popc(hr_lane() ? rights : lefts));
        place = __shfl_sync(ALL_LANES, place, right) + __popc(hr_earlier(right ? rights : lefts));
        if (!present) return;
        to[right ? n - 1 - place : place] = loaded.sample;
        parting.extent.include(column, rank);
        if (right) parting.next_rank = min(parting.next_rank, rank);
    });
    __syncthreads();
    parting.n_left = n_moved[0];
    parting.next_rank = hr_team_min(parting.next_rank);
    parting.extent.agree(column);
    return parting;
}

/* What became of a node: a leaf if it has no rows on the left. */
struct hr_outcome {
    int n_left, draft;
};

__device__ inline hr_outcome hr_make_split(const hr_batch &batch, const hr_node &node,
                                           const hr_findings &best, float gain, int32_t weight) {
    const hr_device_plan &plan = batch.plan;
    const int number = hr_column_at(plan.grid, node.key, best.position());
    const hr_ranked_column column = plan.columns[number];
    const hr_parting parting = hr_part_samples(batch, node, column, best.rule());
    const hr_outcome outcome = {parting.n_left, (int)batch.draft_at(node.first + parting.n_left)};
    if (hr_thread() > 0) return outcome;

    hr_draft *draft = &batch.drafts[outcome.draft];
    if (parting.next_rank == column.n_values) draft->threshold = HR_ABOVE_ALL;
    else if (plan.random_cuts)
        draft->threshold = parting.extent.random_threshold(column, hr_column_key(node.key, number));
    else
        draft->threshold = hr_threshold_between(column.values[best.rule().rank()],
                                                column.values[parting.next_rank]);
    draft->test = hr_split_test(number, parting.extent.n_missing > 0
                                            ? best.rule().missing_right()
                                            : parting.n_left <= node.n_rows - parting.n_left);
    draft->gain = gain;
    batch.drafts[node.parent].children[node.side] = {outcome.draft, weight};
    atomicAdd(&batch.trees[node.tree].n_splits, 1);
    return outcome;
}

/* `found` has the columns before `position`, if other teams have searched them. */
template <class Sums, bool ONE_WARP>
__device__ hr_outcome hr_grow_node(const hr_batch &batch, const hr_room &room, const hr_node &node,
                                   uint32_t position, const hr_findings &found) {
    const hr_device_plan &plan = batch.plan;
    hr_findings best;
    if (hr_may_split(plan, node) && hr_answers_differ(batch.samples_of(node), node.n_rows))
        best = ONE_WARP && node.n_rows <= HR_FEW_ROWS
                   ? hr_search_few<Sums>(batch, room, node)
                   : hr_search_columns<Sums>(batch, room, node, position, 1, (int)plan.min_varying,
                                             found);

    const hr_side whole = Sums::whole(plan, room, batch.samples_of(node), node.n_rows);
    hr_batch_tree *tree = &batch.trees[node.tree];
    if (best.score != HR_NO_SCORE) {
        const hr_criterion criterion = Sums::criterion(plan);
        const float gain = hr_gain(criterion, best.score, hr_node_score(criterion, whole),
                                   whole.weight, tree->weight);
        if (gain >= plan.min_gain)
            return hr_make_split(batch, node, best, gain, (int32_t)whole.weight);
    }
    __syncthreads(); /* The samples have been read. */
    if (hr_warp() > 0) return {};
    const int n_values = Sums::merge(plan, room, whole, batch.samples[0] + node.first);
    if (hr_thread() > 0) return {};
    batch.drafts[node.parent].children[node.side] = {~node.first, (int32_t)whole.weight};
    if (n_values > 0) atomicAdd(&tree->n_values, n_values);
    return {};
}

__device__ inline hr_node hr_child_of(const hr_node &node, hr_outcome outcome, int side) {
    return {hr_child_key(node.key, side),
            node.tree,
            node.depth + 1,
            side ? node.first + outcome.n_left : node.first,
            side ? node.n_rows - outcome.n_left : outcome.n_left,
            outcome.draft,
            side};
}
