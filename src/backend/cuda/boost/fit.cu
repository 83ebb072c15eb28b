/* A fit from its opening to its close, with the rounds that the GPU runs by itself. */
#include "backend/cuda/boost/fit.cuh"

#include "backend/cuda/boost/boost.cuh"

enum {
    BLOCKS_PER_MULTIPROCESSOR = 4,
    HISTOGRAM_BYTES = 1 << 30 /* More would not repay the time to allocate it. */
};

static __global__ void start_kernel(hr_device_fit fit) {
    const hr_row_stride mine = hr_stride_among(fit.n_lanes);
    for (int64_t row = mine.first; row < fit.plan.n_rows; row += mine.step)
        fit.scores[mine.owner * fit.plan.n_rows + row] =
            fit.plan.bases[mine.owner % fit.plan.n_scores];
}

static hr_status upload_plan(hr_job *job, hr_boost_plan *plan) {
    HR_CHECK(hr_move_over(job, &plan->features, plan->n_features));
    HR_CHECK(hr_move_over(job, &plan->edges, plan->n_cells));
    HR_CHECK(hr_move_over(job, &plan->groups, (int64_t)plan->n_features * plan->n_group_words));
    HR_CHECK(hr_move_over(job, &plan->outputs, plan->n_outputs));
    HR_CHECK(hr_move_over(job, &plan->targets, plan->n_outputs * plan->n_rows));
    HR_CHECK(hr_move_over(job, &plan->weights, plan->n_rows));
    HR_CHECK(hr_move_over(job, &plan->holders, plan->n_rows));
    HR_CHECK(hr_move_over(job, &plan->folds, plan->n_training_rows));
    return hr_move_over(job, &plan->bases, plan->n_scores);
}

static hr_status alloc_rows(hr_boost_grower *g) {
    hr_job *job = &g->job;
    hr_device_fit &fit = g->fit;
    const int64_t n_values = fit.n_lanes * fit.plan.n_rows;
    HR_CHECK(hr_job_alloc(job, &fit.lanes, fit.n_lanes));
    HR_CHECK(hr_job_alloc(job, &fit.g, 2 * n_values));
    fit.h = fit.g + n_values;
    for (hr_wave_lists &lists : fit.lists)
        HR_CHECK(hr_job_alloc(job, &lists.rows, fit.n_lanes * fit.plan.n_training_rows));
    if (fit.plan.scores) return hr_upload(job, &fit.scores, fit.plan.scores, n_values);
    HR_CHECK(hr_job_alloc(job, &fit.scores, n_values));
    return hr_launch(job, "start_kernel", start_kernel, hr_grid_by_rows(g, fit.n_lanes, 1), fit);
}

/* A large node takes two slots, one for its sibling. */
static hr_status alloc_histograms(hr_boost_grower *g) {
    hr_device_fit &fit = g->fit;
    const int64_t slot_bytes = hr_max(1, fit.plan.n_cells) * sizeof(longlong2);
    int64_t budget = 0;
    if (fit.plan.shared_wave > 0) {
        const int64_t n_cells = (int64_t)fit.plan.shared_wave * fit.plan.n_cells;
        HR_CHECK(g->job.host->alloc(g->job.ctx, n_cells, sizeof *g->cells, false, &g->cells));
        return hr_job_alloc(&g->job, &fit.lists[0].histograms, n_cells);
    }
    HR_CHECK(hr_job_bytes_left(&g->job, &budget));
    g->max_large = hr_min(fit.n_lanes * fit.plan.n_training_rows / hr_least_large_rows(fit),
                          hr_min(budget / 2, HISTOGRAM_BYTES) / (4 * slot_bytes));
    for (hr_wave_lists &lists : fit.lists)
        HR_CHECK(hr_job_alloc(&g->job, &lists.histograms, 2 * g->max_large * fit.plan.n_cells));
    return HR_OK;
}

static hr_status alloc_nodes(hr_boost_grower *g) {
    hr_job *job = &g->job;
    hr_device_fit &fit = g->fit;
    const hr_boost_plan &plan = fit.plan;
    const int64_t n_nodes = hr_count_most_nodes(&plan);
    const int64_t n_open = hr_max(plan.shared_wave, fit.n_lanes * (int64_t)(plan.max_leaves / 2));
    const int64_t n_rows = fit.n_lanes * plan.n_training_rows;
    HR_CHECK(hr_job_alloc(job, &fit.nodes.twigs, n_nodes));
    HR_CHECK(hr_job_alloc(job, &fit.nodes.buds, n_nodes));
    HR_CHECK(hr_job_alloc(job, &fit.counts, 1));
    HR_CHECK(hr_job_alloc(job, &fit.offers, n_open * fit.n_strips));
    for (hr_wave_lists &lists : fit.lists) {
        HR_CHECK(hr_job_alloc(job, &lists.open, n_open));
        HR_CHECK(hr_job_alloc(job, &lists.ledgers, n_open));
        HR_CHECK(hr_job_alloc(job, &lists.parts, n_open + n_rows / HR_TILE_ROWS));
        HR_CHECK(hr_job_alloc(job, &lists.builds,
                              plan.shared_wave + n_rows / hr_least_large_rows(fit) +
                                  n_rows / HR_LEAST_BUILD_ROWS));
    }
    return alloc_histograms(g);
}

static hr_status open_grower(const hr_worker *worker, const hr_boost_plan *plan,
                             hr_boost_grower **grower) {
    const hr_gpu *gpu = (const hr_gpu *)worker->state;
    HR_CHECK(gpu->host->alloc(worker->ctx, 1, sizeof **grower, true, grower));
    hr_boost_grower *g = *grower;
    HR_CHECK(hr_job_begin(worker, &g->job));
    hr_job_forget(&g->job);
    g->n_blocks = BLOCKS_PER_MULTIPROCESSOR * gpu->n_multiprocessors;
    g->fit.plan = *plan;
    g->fit.n_lanes = hr_count_lanes(plan);
    g->fit.is_open = gpu->watched;
    HR_CHECK(upload_plan(&g->job, &g->fit.plan));
    HR_CHECK(hr_cuda_boost_bin(g, *plan));
    HR_CHECK(alloc_rows(g));
    return alloc_nodes(g);
}

/* Each round ends by waiting for its work, so only a fit that has failed has any left to fail. */
static void close_grower(hr_boost_grower *grower) {
    hr_job job = grower->job;
    cudaSetDevice(job.gpu->index);
    hr_job_end(&job, HR_INTERRUPTED);
    job.host->free(job.ctx, grower->cells);
    job.host->free(job.ctx, grower);
}

static hr_status read_scores(hr_boost_grower *grower, float *scores) {
    const hr_device_fit &fit = grower->fit;
    return hr_download(&grower->job, scores, fit.scores, fit.n_lanes * fit.plan.n_rows);
}

/* Pacing waits for the wave before the one just queued, which says whether that has any nodes. */
static hr_status run_waves(hr_boost_grower *g) {
    const volatile float *is_open = g->fit.is_open;
    for (int depth = 0; depth < 2 || is_open[depth - 1] != 0.0F; depth++) {
        HR_CHECK(hr_launch_build(g, depth));
        HR_CHECK(hr_launch_search(g, depth));
        HR_CHECK(hr_launch_commit(g, depth));
        HR_CHECK(hr_job_pace(&g->job));
    }
    return HR_OK;
}

static hr_status grow_trees(hr_boost_grower *g, hr_thicket *thicket) {
    hr_size_pieces(g, thicket->lanes);
    HR_CHECK(hr_send_lanes(g, thicket->lanes));
    HR_CHECK(hr_launch_plant(g));
    HR_CHECK(run_waves(g));
    if (hr_loss_is_pinball(g->fit.plan.loss)) HR_CHECK(hr_launch_quantiles(g));
    HR_CHECK(hr_launch_walk(g));
    HR_CHECK(hr_download(&g->job, &thicket->n_nodes, &g->fit.counts->n_children, 1));
    thicket->n_nodes += g->fit.n_lanes;
    HR_CHECK(hr_download(&g->job, thicket->nodes.twigs, g->fit.nodes.twigs, thicket->n_nodes));
    return hr_fetch_lanes(g, thicket->lanes);
}

const hr_boost_backend hr_cuda_boost = {open_grower,
                                        close_grower,
                                        read_scores,
                                        hr_cuda_boost_measure,
                                        hr_cuda_boost_draw,
                                        hr_cuda_boost_build,
                                        hr_cuda_boost_search,
                                        hr_cuda_boost_part,
                                        hr_cuda_boost_weigh_residuals,
                                        hr_cuda_boost_harvest,
                                        grow_trees,
                                        nullptr,
                                        nullptr};
