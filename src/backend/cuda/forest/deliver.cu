/* Storing grown trees as tree.h describes them, and handing them to the queue. */
#include "backend/cuda/forest/deliver.cuh"

#include "backend/cuda/forest/team.cuh"

/* A tree's arrays follow one another in this order, which keeps them aligned. */
enum { SPLITS, VALUES, GAINS, COVERS, CLASSES, N_ARRAYS };
static_assert((int)N_ARRAYS == HR_ARRAYS_PER_TREE);

struct layout {
    int64_t starts[N_ARRAYS + 1];
};

static __host__ __device__ layout layout_of(const hr_batch_tree &tree, bool has_classes) {
    const int64_t n_splits = tree.n_splits;
    const int64_t n_values = tree.n_values;
    layout at = {{tree.first_byte}};
    at.starts[SPLITS + 1] = at.starts[SPLITS] + n_splits * sizeof(hr_split);
    at.starts[VALUES + 1] = at.starts[VALUES] + n_values * sizeof(double);
    at.starts[GAINS + 1] = at.starts[GAINS] + n_splits * sizeof(float);
    at.starts[COVERS + 1] = at.starts[COVERS] + (2 * n_splits + 1) * sizeof(float);
    at.starts[CLASSES + 1] = at.starts[CLASSES] + has_classes * n_values * sizeof(int32_t);
    return at;
}

static __device__ int count_values(const hr_forest_plan &plan, const hr_sample *merged) {
    return plan.n_classes > 0 && merged->n_merged == 1 ? 0 : merged->n_merged;
}

static __device__ hr_link store_leaf(const hr_forest_plan &plan, const hr_sample *merged,
                                     int32_t weight, const hr_tree &tree, int position) {
    const int n = count_values(plan, merged);
    if (n == 0) return hr_class_link(merged->answer);
    if (plan.n_classes == 0) {
        tree.values[position] = hr_leaf_value(plan.scales[0], hr_mean(merged->answer, weight));
        return hr_values_link(0, position);
    }
    for (int i = 0; i < n; i++) {
        tree.values[position + i] = hr_mean(merged[i].weight, weight);
        tree.classes[position + i] = (int32_t)(i + 1 < n ? merged[i].answer : ~merged[i].answer);
    }
    return hr_values_link(plan.n_classes, position);
}

/* A block walks a tree's drafts breadth first, a thread to a node. The stored splits are its queue:
 * their links start as the numbers of their own drafts. Bound by the latency of memory. */
static __global__ void __launch_bounds__(HR_MAX_TEAM) store_kernel(hr_batch batch, char *bytes) {
    const hr_device_plan &plan = batch.plan;
    hr_batch_tree *grown = &batch.trees[blockIdx.x];
    const layout at = layout_of(*grown, plan.n_classes > 0);
    hr_tree tree = {};
    tree.splits = (hr_split *)(bytes + at.starts[SPLITS]);
    tree.values = (double *)(bytes + at.starts[VALUES]);
    tree.gains = (float *)(bytes + at.starts[GAINS]);
    tree.covers = (float *)(bytes + at.starts[COVERS]);
    tree.classes = (int32_t *)(bytes + at.starts[CLASSES]);

    for (int first = 0, n_splits = 0, n_values = 0; first < 2 * n_splits + 1;) {
        const int n_ready = min(hr_n_threads(), 2 * n_splits + 1 - first);
        const bool busy = hr_thread() < n_ready;
        const int node = first + hr_thread();
        const int side = node > 0 ? (node - 1) % 2 : 0;
        hr_link *link = busy && node > 0 ? &tree.splits[(node - 1) / 2].child[side] : &grown->root;
        hr_edge edge = {};
        if (busy) edge = batch.drafts[node > 0 ? *link : blockIdx.x].children[side];

        const bool is_leaf = edge.link < 0;
        const hr_sample *merged = batch.samples[0] + (is_leaf ? ~edge.link : 0);
        const hr_rank splits = hr_block_rank(busy && !is_leaf);
        const hr_prefix<int> values = hr_team_prefix(is_leaf ? count_values(plan, merged) : 0);
        if (busy) tree.covers[node] = hr_cover(plan.cover_unit, edge.weight);
        if (is_leaf) {
            *link = store_leaf(plan, merged, edge.weight, tree, n_values + values.before);
        } else if (busy) {
            const hr_draft &draft = batch.drafts[edge.link];
            const int split = *link = n_splits + splits.before;
            tree.splits[split] = {{draft.threshold}, draft.test, {edge.link, edge.link}};
            tree.gains[split] = draft.gain;
        }
        first += n_ready;
        n_splits += splits.total;
        n_values += values.total;
        __syncthreads();
    }
}

/* Says where a tree's arrays are to go; nowhere, if another worker came first. */
static hr_status reserve(hr_tree_queue *queue, const hr_batch_tree &grown, bool has_classes,
                         hr_part parts[N_ARRAYS]) {
    hr_tree tree = {};
    tree.n_splits = grown.n_splits;
    tree.n_values = grown.n_values;
    tree.root = grown.root;
    HR_CHECK(queue->reserve(queue, grown.number, &tree));
    void *arrays[N_ARRAYS] = {tree.splits, tree.values, tree.gains, tree.covers, tree.classes};
    const layout at = layout_of(grown, has_classes);
    for (int a = 0; a < N_ARRAYS; a++)
        parts[a] = {tree.covers ? arrays[a] : nullptr, at.starts[a], at.starts[a + 1]};
    return HR_OK;
}

hr_status hr_parcel_pack(hr_job *job, const hr_batch &batch, hr_batch_tree *trees,
                         hr_parcel *parcel) {
    const int64_t n_trees = batch.n_trees;
    const bool has_classes = batch.plan.n_classes > 0;
    HR_CHECK(hr_download(job, trees, batch.trees, n_trees));
    int64_t n_bytes = 0;
    for (int64_t t = 0; t < n_trees; t++) {
        trees[t].first_byte = hr_round_up(n_bytes, alignof(hr_split));
        n_bytes = layout_of(trees[t], has_classes).starts[N_ARRAYS];
    }
    parcel->n_trees = n_trees;
    parcel->n_bytes = n_bytes;
    parcel->own = *job;
    parcel->own.top = nullptr;
    job->bytes_held += n_bytes; /* Both stacks draw on one budget. */
    HR_CHECK(hr_job_alloc(&parcel->own, &parcel->bytes, n_bytes));

    HR_CHECK(hr_upload_bytes(job, batch.trees, trees, n_trees * sizeof *trees));
    HR_CHECK(hr_launch(job, "store_kernel", store_kernel, {(unsigned)n_trees, HR_MAX_TEAM}, batch,
                       parcel->bytes));
    HR_CHECK(hr_download(job, trees, batch.trees, n_trees));
    parcel->own.stream = job->gpu->side_stream;
    for (int64_t t = 0; t < n_trees; t++) {
        parcel->numbers[t] = trees[t].number;
        HR_CHECK(reserve(parcel->queue, trees[t], has_classes, parcel->parts + t * N_ARRAYS));
    }
    return HR_OK;
}

hr_status hr_parcel_deliver(hr_job *job, hr_parcel *parcel) {
    if (parcel->n_trees == 0) return HR_OK;
    HR_CHECK(
        hr_download_parts(&parcel->own, parcel->parts, parcel->n_trees * N_ARRAYS, parcel->bytes));
    for (int64_t t = 0; t < parcel->n_trees; t++)
        if (parcel->parts[t * N_ARRAYS + COVERS].host)
            parcel->queue->finish(parcel->queue, parcel->numbers[t]);
    hr_parcel_discard(job, parcel);
    return HR_OK;
}

void hr_parcel_discard(hr_job *job, hr_parcel *parcel) {
    hr_job_release(&parcel->own, nullptr);
    job->bytes_held -= parcel->n_bytes;
    parcel->n_trees = parcel->n_bytes = 0;
}
