/* Taking trees from the queue, a batch at a time. */
#include "backend/cuda/forest/forest.cuh"

#include "backend/cuda/forest/deliver.cuh"
#include "backend/cuda/host_array.cuh"

/* A batch of this size keeps the GPU busy; a larger one would only take more memory. */
enum { BATCH_TREES = 4096, BATCH_SAMPLES = 64 << 20 };

static int64_t count_weighted_rows(const hr_forest_plan &plan) {
    const int64_t n_rows = plan.matrix->n_rows;
    if (plan.n_draws > 0) return hr_min(n_rows, plan.n_draws);
    int64_t n = n_rows;
    for (int64_t row = 0; plan.weights && row < n_rows; row++) n -= plan.weights[row] == 0;
    return n;
}

static hr_status upload_plan(hr_job *job, const hr_forest_plan &host, hr_device_plan *plan) {
    const hr_matrix *matrix = host.matrix;
    *plan = {host, matrix->n_rows, count_weighted_rows(host), nullptr,
             hr_column_grid_of(matrix->n_cols)};
    plan->min_leaf_rows = hr_min(host.min_leaf_rows, HR_FOREST_MAX_ROWS); /* Kernels narrow it. */
    HR_CHECK(hr_rank_columns(job, matrix, &plan->columns));
    HR_CHECK(hr_move_over(job, &plan->labels, plan->n_rows));
    HR_CHECK(hr_move_over(job, &plan->targets, plan->n_rows));
    HR_CHECK(hr_move_over(job, &plan->scales, 1));
    HR_CHECK(hr_move_over(job, &plan->chances, plan->n_rows));
    return hr_move_over(job, &plan->weights, plan->n_rows);
}

static int64_t bytes_per_tree(const hr_device_plan &plan) {
    return hr_draw_bytes_per_tree(plan) + hr_grow_bytes_per_tree(plan);
}

/* Batches are made even, and leave a quarter of the budget spare. */
static int64_t choose_batch_trees(const hr_device_plan &plan, int64_t n_trees, int64_t budget) {
    const int64_t n_useful = hr_min(BATCH_TREES, BATCH_SAMPLES / plan.n_weighted_rows);
    const int64_t most = hr_max(1, hr_min(n_useful, budget / 4 * 3 / bytes_per_tree(plan)));
    return hr_ceil_div(n_trees, hr_ceil_div(n_trees, most));
}

/* Delivers the parcel of the last batch, and leaves this one's trees in it. */
static hr_status grow_batch(hr_job *job, hr_batch *batch, hr_batch_tree *trees, hr_parcel *parcel,
                            int64_t budget) {
    const hr_block *mark = job->top;
    const int64_t spare_bytes = hr_max(0, budget - batch->n_trees * bytes_per_tree(batch->plan));
    if (parcel->n_bytes > spare_bytes / 8) HR_CHECK(hr_parcel_deliver(job, parcel));
    bool finished = false;
    HR_CHECK(hr_batch_draw(job, batch, trees));
    HR_CHECK(hr_batch_grow(job, batch, trees, parcel, spare_bytes - parcel->n_bytes, &finished));
    HR_CHECK(hr_parcel_deliver(job, parcel));
    if (finished) HR_CHECK(hr_parcel_pack(job, *batch, trees, parcel));
    hr_job_release(job, mark);
    return HR_OK;
}

static hr_status grow_batches(hr_job *job, hr_batch *batch, int64_t most, hr_parcel *parcel,
                              int64_t budget) {
    hr_host_array<int64_t> numbers(job);
    hr_host_array<hr_batch_tree> trees(job);
    HR_CHECK(numbers.alloc_zero(most));
    HR_CHECK(trees.alloc_zero(most));
    while ((batch->n_trees = parcel->queue->take(parcel->queue, most, numbers.items)) > 0) {
        for (int64_t t = 0; t < batch->n_trees; t++) {
            trees.items[t] = {};
            trees.items[t].number = numbers.items[t];
        }
        HR_CHECK(grow_batch(job, batch, trees.items, parcel, budget));
    }
    return hr_parcel_deliver(job, parcel);
}

static hr_status grow(hr_job *job, const hr_forest_plan &plan, hr_tree_queue *queue) {
    hr_batch batch = {};
    int64_t budget = 0;
    HR_CHECK(upload_plan(job, plan, &batch.plan));
    HR_CHECK(hr_job_bytes_left(job, &budget));
    const int64_t most = choose_batch_trees(batch.plan, hr_max(1, queue->n_trees), budget);

    hr_host_array<int64_t> numbers(job);
    hr_host_array<hr_part> parts(job);
    HR_CHECK(numbers.alloc_zero(most));
    HR_CHECK(parts.alloc_zero(most * HR_ARRAYS_PER_TREE));
    hr_parcel parcel = {queue, numbers.items, parts.items, 0, {}, nullptr, 0};
    const hr_status status = grow_batches(job, &batch, most, &parcel, budget);
    hr_parcel_discard(job, &parcel);
    return status;
}

hr_status hr_cuda_forest_grow(const hr_worker *worker, const hr_forest_plan *plan,
                              hr_tree_queue *queue) {
    return hr_job_run(worker, [&](hr_job *job) { return grow(job, *plan, queue); });
}
