/* The samples that trees start from. */
#include "backend/cuda/forest/batch.cuh"
#include "backend/cuda/forest/team.cuh"
#include "backend/cuda/transfer.cuh"

enum { N_THREADS = 512, DRAWS_PER_BLOCK = 8 * N_THREADS };

/* How often each tree drew each row and, if draws are balanced, each class. */
struct draw_counts {
    int32_t *of_rows, *of_classes;
};

/* A block makes some draws of the tree blockIdx.y. Bound by atomic additions in the L2 cache. */
static __global__ void draw_kernel(hr_batch batch, draw_counts counts) {
    const hr_device_plan &plan = batch.plan;
    hr_batch_tree *tree = &batch.trees[blockIdx.y];
    const uint64_t key = hr_sample_key(plan.seed, tree->number);
    const int64_t first = (int64_t)blockIdx.x * DRAWS_PER_BLOCK;
    int n_new = 0;
    hr_team_for((int)hr_min(DRAWS_PER_BLOCK, plan.n_draws - first), [&](int i) {
        const int64_t row = hr_drawn_row(key, first + i, plan.n_rows, plan.chances);
        n_new += atomicAdd(&counts.of_rows[blockIdx.y * plan.n_rows + row], 1) == 0;
        if (plan.balance_draws)
            atomicAdd(&counts.of_classes[blockIdx.y * plan.n_classes + plan.labels[row]], 1);
    });
    n_new = hr_team_sum(n_new);
    if (hr_thread() == 0) atomicAdd(&tree->n_rows, n_new);
}

static __device__ int32_t weight_of(const hr_device_plan &plan, draw_counts counts, int64_t tree,
                                    int64_t row) {
    if (plan.n_draws == 0) return plan.weights ? plan.weights[row] : 1;
    const int32_t n_draws = counts.of_rows[tree * plan.n_rows + row];
    if (n_draws == 0 || !plan.balance_draws) return n_draws;
    const int32_t of_class = counts.of_classes[tree * plan.n_classes + plan.labels[row]];
    return n_draws * hr_balancing_factor(plan.n_classes, of_class);
}

/* A thread owns a row of the tree blockIdx.y. A block's samples stay together and in order, which
 * matters only to the caches. Bound by memory. */
static __global__ void gather_kernel(hr_batch batch, draw_counts counts) {
    __shared__ int first;
    const hr_device_plan &plan = batch.plan;
    hr_batch_tree *tree = &batch.trees[blockIdx.y];
    const int row = (int)blockIdx.x * N_THREADS + hr_thread();
    const int32_t weight = row < plan.n_rows ? weight_of(plan, counts, blockIdx.y, row) : 0;
    const hr_rank place = hr_block_rank(weight > 0);
    const int32_t block_weight = hr_team_sum(weight);
    if (hr_thread() == 0) {
        first = tree->first + atomicAdd(&tree->n_gathered, place.total);
        atomicAdd(&tree->weight, block_weight);
    }
    __syncthreads();
    if (weight > 0)
        batch.samples[0][first + place.before] = {
            {row}, weight, plan.n_classes ? plan.labels[row] : plan.targets[row]};
}

int64_t hr_draw_bytes_per_tree(const hr_device_plan &plan) {
    const int64_t n_counts = plan.n_draws ? plan.n_rows + plan.balance_draws * plan.n_classes : 0;
    return sizeof(hr_batch_tree) + n_counts * sizeof(int32_t) +
           plan.n_weighted_rows * sizeof(hr_sample);
}

hr_status hr_batch_draw(hr_job *job, hr_batch *batch, hr_batch_tree *trees) {
    const hr_device_plan &plan = batch->plan;
    const int64_t n_trees = batch->n_trees;
    const auto grid = [&](int64_t n, int64_t per_block) {
        return hr_grid{dim3((unsigned)hr_ceil_div(n, per_block), (unsigned)n_trees), N_THREADS};
    };
    draw_counts counts = {};
    HR_CHECK(hr_upload(job, &batch->trees, trees, n_trees));
    if (plan.n_draws > 0) {
        HR_CHECK(hr_job_alloc_zero(job, &counts.of_rows, n_trees * plan.n_rows));
        if (plan.balance_draws)
            HR_CHECK(hr_job_alloc_zero(job, &counts.of_classes, n_trees * plan.n_classes));
        HR_CHECK(hr_launch(job, "draw_kernel", draw_kernel, grid(plan.n_draws, DRAWS_PER_BLOCK),
                           *batch, counts));
        HR_CHECK(hr_download(job, trees, batch->trees, n_trees));
    }
    batch->n_samples = 0;
    for (int64_t t = 0; t < n_trees; t++) {
        if (plan.n_draws == 0) trees[t].n_rows = (int32_t)plan.n_weighted_rows;
        trees[t].first = (int32_t)batch->n_samples;
        batch->n_samples += trees[t].n_rows;
    }
    HR_CHECK(hr_upload_bytes(job, batch->trees, trees, n_trees * sizeof *trees));
    HR_CHECK(hr_job_alloc(job, &batch->samples[0], batch->n_samples));
    return hr_launch(job, "gather_kernel", gather_kernel, grid(plan.n_rows, N_THREADS), *batch,
                     counts);
}
