/* Emptying a batch's tiers, from the biggest nodes down. */
#include <sched.h>

#include "backend/cuda/forest/deliver.cuh"
#include "backend/cuda/forest/grow.cuh"
#include "backend/cuda/forest/sums.cuh"
#include "backend/cuda/host_array.cuh"
#include "backend/cuda/transfer.cuh"

enum {
    MAX_FINDINGS = 1 << 15,                       /* So many tasks fill any GPU. */
    WARPS_PER_MULTIPROCESSOR = HR_MAX_TEAM / WARP /* Registers allow no more. */
};

struct grower {
    hr_job *job;
    const hr_batch &batch;
    const hr_batch_tree *trees;
    hr_parcel *earlier;
    bool wanted;

    hr_team_limits most;
    hr_tiers tiers;
    int n_warps[HR_MAX_TIERS];
    int extra_words; /* Of the top tier. */
    hr_census counts;
    hr_node *level; /* The top tier's other list. */
    hr_findings *findings;
    int64_t n_findings;
    hr_pair *spill;
    int64_t spill_length;
};

static void choose_tiers(grower *self) {
    const int widest = self->most.n_warps;
    const int64_t asked = self->batch.plan.bfs_threshold;
    const int threshold = (int)hr_min(asked ? asked : INT32_MAX, widest * HR_ROWS_PER_WARP);
    int tier = 0;
    for (int most_rows = 0; most_rows < threshold; tier++) {
        most_rows = self->tiers.most_rows[tier] = (int)hr_min(HR_ROWS_PER_WARP << tier, threshold);
        self->n_warps[tier] = 1 << tier;
    }
    self->tiers.top = tier;
    self->n_warps[tier] = widest;
}

/* A big node is counted far sooner than it is sorted, so the top tier has room for the largest
 * histogram that can fit. It takes no more, since the first-level cache has what is left. */
static hr_status choose_extra_words(grower *self) {
    const hr_device_plan &plan = self->batch.plan;
    const int64_t words_per_bin = plan.n_classes ? hr_words_per_bin<hr_class_sums>(plan)
                                                 : hr_words_per_bin<hr_target_sums>(plan);
    hr_host_array<hr_ranked_column> columns(self->job);
    HR_CHECK(columns.alloc_zero(plan.matrix->n_cols));
    HR_CHECK(hr_download(self->job, columns.items, plan.columns, plan.matrix->n_cols));
    for (int64_t c = 0; c < plan.matrix->n_cols; c++) {
        const int64_t n_words = words_per_bin * (columns.items[c].n_ranks() | 1);
        if (n_words * sizeof(uint32_t) > self->most.shared_bytes) continue;
        self->extra_words =
            (int)hr_max(self->extra_words, n_words - hr_room_words(self->most.n_warps));
    }
    return HR_OK;
}

static int fewest_rows(const hr_tiers &tiers, int tier) {
    return tier > 0 ? tiers.most_rows[tier - 1] + 1 : 1;
}

/* The most nodes that can wait in a tier. No two of them share a sample. */
static int64_t most_waiting(const hr_device_plan &plan, int64_t n_samples, int64_t n_trees,
                            int64_t n_rows) {
    return n_trees + n_samples / hr_max(n_rows, plan.min_leaf_rows);
}

int64_t hr_grow_bytes_per_tree(const hr_device_plan &plan) {
    const int64_t n = plan.n_weighted_rows;
    const int64_t n_leaves = most_waiting(plan, n, 1, 1);
    const int64_t lowest = hr_min(plan.bfs_threshold ? plan.bfs_threshold : n, HR_ROWS_PER_WARP);
    const int64_t n_higher = HR_MAX_TIERS * most_waiting(plan, n, 1, lowest + 1);
    return n * sizeof(hr_sample) + (n_leaves + 1) * sizeof(hr_draft) +
           (n_leaves + n_higher) * sizeof(hr_node);
}

static int64_t most_teams(const grower &self, int tier) {
    return self.job->gpu->n_multiprocessors * WARPS_PER_MULTIPROCESSOR / self.n_warps[tier];
}

static hr_room room_of(const grower &self, int tier, int64_t most_rows) {
    hr_room room = hr_room_for(self.n_warps[tier], tier == self.tiers.top ? most_rows : 0,
                               self.batch.plan.n_classes);
    room.spill = self.spill;
    room.extra_words = tier == self.tiers.top ? self.extra_words : 0;
    return room;
}

static hr_status alloc_lists(grower *self) {
    const hr_batch &batch = self->batch;
    int64_t length = 0;
    for (int tier = 0; tier <= self->tiers.top; tier++) {
        length = most_waiting(batch.plan, batch.n_samples, batch.n_trees,
                              fewest_rows(self->tiers, tier));
        HR_CHECK(hr_job_alloc(self->job, &self->tiers.waiting[tier], length));
    }
    HR_CHECK(hr_job_alloc(self->job, &self->level, length));
    return hr_job_alloc_zero(self->job, &self->tiers.census, 1);
}

/* With less than they could use, fewer teams work at once. */
static hr_status alloc_spare(grower *self, int64_t spare_bytes) {
    const hr_batch &batch = self->batch;
    self->n_findings = hr_min(MAX_FINDINGS, spare_bytes / 8 / sizeof(hr_findings));
    HR_CHECK(hr_job_alloc(self->job, &self->findings, self->n_findings));

    int64_t most_rows = 0;
    for (int64_t t = 0; t < batch.n_trees; t++)
        most_rows = hr_max(most_rows, self->trees[t].n_rows);
    const int64_t affordable = spare_bytes / 8 * 7 / sizeof(hr_pair);
    for (int tier = 0; tier <= self->tiers.top; tier++) {
        const int64_t each = room_of(*self, tier, most_rows).spill_length();
        const int64_t n_teams =
            tier == self->tiers.top ? batch.n_trees * batch.plan.max_features : batch.n_samples;
        const int64_t useful = each * hr_min(n_teams, most_teams(*self, tier));
        self->spill_length = hr_max(self->spill_length, hr_max(each, hr_min(useful, affordable)));
    }
    return hr_job_alloc(self->job, &self->spill, self->spill_length);
}

static bool any_wanted(const grower &self) {
    const hr_tree_queue *queue = self.earlier->queue;
    for (int64_t t = 0; t < self.batch.n_trees; t++)
        if (queue->wanted(queue, self.trees[t].number)) return true;
    return false;
}

/* Waits for the kernels and takes their census. If they are interrupted or work in vain, their
 * teams are made to find no more tasks. */
static hr_status await(grower *self) {
    hr_job *job = self->job;
    hr_status status = HR_OK;
    for (;; sched_yield()) {
        status = job->host->poll(job->ctx);
        self->wanted = any_wanted(*self);
        if (status != HR_OK || !self->wanted) break;
        if (cudaStreamQuery(job->stream) != cudaErrorNotReady)
            return hr_download(job, &self->counts, self->tiers.census, 1);
        cudaGetLastError();
    }
    HR_CUDA(job, cudaMemsetAsync(self->tiers.census->next, INT8_MAX, sizeof self->counts.next,
                                 job->gpu->side_stream));
    HR_CUDA(job, cudaStreamSynchronize(job->gpu->side_stream));
    return status;
}

static hr_status run(grower *self, int tier, const hr_tasks &tasks) {
    hr_job *job = self->job;
    const hr_room room = room_of(*self, tier, self->counts.most_rows);
    const auto teams = [&](int64_t n_tasks) {
        int64_t n_teams = hr_min(n_tasks, most_teams(*self, tier));
        if (room.spill_length() > 0)
            n_teams = hr_min(n_teams, self->spill_length / room.spill_length());
        return hr_teams(n_teams, self->n_warps[tier], room, self->most);
    };
    hr_census *counts = &self->counts;
    counts->n_waiting[tier] = counts->most_rows = counts->next[0] = counts->next[1] = 0;
    HR_CHECK(hr_upload_bytes(job, self->tiers.census, counts, sizeof *counts));
    if (tasks.n_shares > 0)
        HR_CHECK(hr_search_shares(job, teams(tasks.n_nodes * tasks.n_shares), self->batch, room,
                                  self->tiers, tasks));
    HR_CHECK(hr_grow_nodes(job, teams(tasks.n_nodes), self->batch, room, self->tiers, tasks));
    /* The lowest tier keeps the GPU busy the longest without the host. */
    if (tier == 0) HR_CHECK(hr_parcel_deliver(job, self->earlier));
    return await(self);
}

static hr_status grow_tiers(grower *self) {
    const hr_device_plan &plan = self->batch.plan;
    hr_tiers *tiers = &self->tiers;
    HR_CHECK(hr_plant(self->job, self->batch, *tiers));
    HR_CHECK(hr_download(self->job, &self->counts, tiers->census, 1));
    for (int tier = tiers->top; tier >= 0; tier--) {
        while (self->wanted && self->counts.n_waiting[tier] > 0) {
            hr_node *nodes = tiers->waiting[tier];
            hr_tasks tasks = {nodes, self->counts.n_waiting[tier], fewest_rows(*tiers, tier), 0,
                              self->findings};
            if (tier == tiers->top) {
                const int64_t n_shares =
                    hr_min(plan.max_features, self->n_findings / tasks.n_nodes);
                tasks.n_shares = n_shares > 1 ? (int)n_shares : 0;
                tasks.fewest_rows = INT32_MAX;
                tiers->waiting[tier] = self->level;
                self->level = nodes;
            }
            HR_CHECK(run(self, tier, tasks));
        }
    }
    return HR_OK;
}

hr_status hr_batch_grow(hr_job *job, hr_batch *batch, const hr_batch_tree *trees,
                        hr_parcel *earlier, int64_t spare_bytes, bool *finished) {
    grower self = {job, *batch, trees,   earlier, true, {},      {}, {},
                   0,   {},     nullptr, nullptr, 0,    nullptr, 0};
    HR_CHECK(hr_find_team_limits(job, &self.most));
    choose_tiers(&self);
    HR_CHECK(choose_extra_words(&self));
    HR_CHECK(hr_job_alloc(job, &batch->drafts, batch->draft_at(batch->n_samples) + 1));

    const hr_block *mark = job->top;
    HR_CHECK(hr_job_alloc(job, &batch->samples[1], batch->n_samples));
    HR_CHECK(alloc_lists(&self));
    HR_CHECK(alloc_spare(&self, spare_bytes));
    HR_CHECK(grow_tiers(&self));
    hr_job_release(job, mark);
    *finished = self.wanted;
    return HR_OK;
}
