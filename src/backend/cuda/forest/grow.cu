/* The kernels that grow nodes. */
#include "backend/cuda/forest/grow.cuh"

#include "backend/cuda/forest/node.cuh"

/* The smaller child goes first, so sizes halve up the stack, and the lowest tier spans most. */
enum { STACK_NODES = 12 };
static_assert(HR_ROWS_PER_WARP <= 1 << (STACK_NODES - 2));

static __device__ void pass_on(const hr_tiers &tiers, const hr_node &node) {
    int tier = 0;
    while (tier < tiers.top && node.n_rows > tiers.most_rows[tier]) tier++;
    tiers.waiting[tier][atomicAdd(&tiers.census->n_waiting[tier], 1)] = node;
    if (tier == tiers.top) atomicMax(&tiers.census->most_rows, node.n_rows);
}

static __device__ uint32_t take_task(uint32_t *next) {
    __shared__ uint32_t task;
    __syncthreads();
    if (hr_thread() == 0) task = atomicAdd(next, 1U);
    __syncthreads();
    return task;
}

/* A thread owns a tree. */
static __global__ void roots_kernel(hr_batch batch, const __grid_constant__ hr_tiers tiers) {
    const int t = (int)blockIdx.x * WARP + hr_thread();
    if (t >= batch.n_trees) return;
    hr_batch_tree &tree = batch.trees[t];
    tree.min_leaf_weight = (int32_t)hr_min_leaf_weight(batch.plan.min_leaf_share, tree.weight);
    pass_on(tiers,
            {hr_root_key(batch.plan.seed, tree.number), t, 0, tree.first, tree.n_rows, t, 0});
}

/* A task is a share of a node's columns. Bound by gathering ranks, and by sorting. */
template <class Sums>
static __global__ void __launch_bounds__(HR_MAX_TEAM)
    search_kernel(const __grid_constant__ hr_batch batch, const __grid_constant__ hr_room room,
                  const __grid_constant__ hr_tiers tiers, hr_tasks tasks) {
    const uint32_t n_tasks = tasks.n_nodes * tasks.n_shares;
    for (uint32_t task; (task = take_task(&tiers.census->next[0])) < n_tasks;) {
        const hr_node &node = tasks.nodes[task / tasks.n_shares];
        hr_findings found;
        if (hr_may_split(batch.plan, node))
            found = hr_search_columns<Sums>(batch, room, node, task % tasks.n_shares,
                                            tasks.n_shares, 0, found);
        if (hr_thread() == 0) tasks.findings[task] = found;
    }
}

static __device__ hr_findings collect_findings(const hr_tasks &tasks, uint32_t task) {
    hr_findings found;
    if (tasks.n_shares == 0) return found;
    hr_team_for(tasks.n_shares, [&](int share) {
        const hr_findings theirs = tasks.findings[task * tasks.n_shares + share];
        found.consider(theirs.score, theirs.offer);
        found.n_varying += theirs.n_varying;
    });
    found.n_varying = hr_team_sum(found.n_varying);
    return found;
}

/* A task is a node, and as much of its subtree as is in the tier. Bound by the latency of
 * gathering ranks in wide teams, and by instructions in narrow ones. */
template <class Sums, bool ONE_WARP>
static __global__ void __launch_bounds__(HR_MAX_TEAM)
    grow_kernel(const __grid_constant__ hr_batch batch, const __grid_constant__ hr_room room,
                const __grid_constant__ hr_tiers tiers, hr_tasks tasks) {
    __shared__ hr_node stack[STACK_NODES];
    if (ONE_WARP) {
        __builtin_assume(blockDim.x == WARP);
        __builtin_assume(threadIdx.x < WARP);
    }
    const uint32_t n_searched = tasks.n_shares ? (uint32_t)batch.plan.max_features : 0;
    for (uint32_t task; (task = take_task(&tiers.census->next[1])) < (uint32_t)tasks.n_nodes;) {
        if (hr_thread() == 0) stack[0] = tasks.nodes[task];
        for (int height = 1; height > 0;) {
            __syncthreads();
            height--;
            const hr_outcome outcome = hr_grow_node<Sums, ONE_WARP>(
                batch, room, stack[height], n_searched, collect_findings(tasks, task));
            if (outcome.n_left == 0) continue;
            const hr_node node = stack[height];
            const int larger = 2 * outcome.n_left < node.n_rows;
            __syncthreads();
            for (int k = 0; k < 2; k++) {
                const hr_node child = hr_child_of(node, outcome, larger ^ k);
                const bool stays = child.n_rows >= tasks.fewest_rows;
                if (hr_thread() == 0 && stays) stack[height] = child;
                if (hr_thread() == 0 && !stays) pass_on(tiers, child);
                height += stays;
            }
        }
    }
}

hr_status hr_plant(hr_job *job, const hr_batch &batch, const hr_tiers &tiers) {
    return hr_launch(job, "roots_kernel", roots_kernel,
                     {(unsigned)hr_ceil_div(batch.n_trees, WARP), WARP}, batch, tiers);
}

hr_status hr_search_shares(hr_job *job, hr_grid grid, const hr_batch &batch, const hr_room &room,
                           const hr_tiers &tiers, const hr_tasks &tasks) {
    const auto kernel =
        batch.plan.n_classes ? search_kernel<hr_class_sums> : search_kernel<hr_target_sums>;
    return hr_launch(job, "search_kernel", kernel, grid, batch, room, tiers, tasks);
}

template <class Sums> static auto grow_kernel_for(hr_grid grid) {
    return grid.threads.x == WARP ? grow_kernel<Sums, true> : grow_kernel<Sums, false>;
}

hr_status hr_grow_nodes(hr_job *job, hr_grid grid, const hr_batch &batch, const hr_room &room,
                        const hr_tiers &tiers, const hr_tasks &tasks) {
    const auto kernel = batch.plan.n_classes ? grow_kernel_for<hr_class_sums>(grid)
                                             : grow_kernel_for<hr_target_sums>(grid);
    return hr_launch(job, "grow_kernel", kernel, grid, batch, room, tiers, tasks);
}
