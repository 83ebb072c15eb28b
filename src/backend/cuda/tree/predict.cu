/* Prediction, a batch of rows at a time. One kernel walks all trees at once, and another adds up
 * each row's leaves in the order of the trees, which fixes the rounding. Trees that take turns
 * may be tens of thousands, so a single kernel does both, and their leaves never leave the chip. */
#include <math.h>

#include "backend/cuda/dense.cuh"
#include "backend/cuda/ptx.cuh"
#include "backend/cuda/transfer.cuh"
#include "backend/cuda/tree/ensemble.cuh"
#include "backend/cuda/tree/tree.cuh"

enum {
    WALK_WARPS = 8,
    TREES_PER_BLOCK = 32, /* Few enough to stay in the L2 cache while all rows pass. */
    MAX_GRID_Y = 65535,
    STAGED_BYTES = 32 << 10,
    SUM_THREADS = 128,
    TURN_THREADS = 512,
    TURNS_PER_THREAD = 4, /* Between barriers, which evens out the depths. */
    MOST_TURN_ROWS = 128,
    SLICE_ROWS = 1 << 14, /* The fewest that fill the GPU. */
    BATCH_BYTES = 256 << 20,
    BATCH_WALKS = 1 << 30 /* An interrupt waits for these. */
};

struct row_batch {
    int64_t n_rows;
    float *rows;     /* Row-major. */
    hr_link *leaves; /* These two have a column for each row. */
    double *sums;
    void *results;
    int *infinite;
};

/* Odd, so that the lanes' rows start in different banks. */
static __host__ __device__ int64_t staged_pitch(int64_t n_cols) { return n_cols | 1; }

/* Returns the leaf that a row ends in, and its number among the nodes. */
static __device__ hr_link walk(const hr_ensemble &trees, int64_t tree, const float *row,
                               int64_t *node) {
    const hr_split *splits = trees.splits + trees.starts[tree].split;
    const int32_t *sets = trees.sets + trees.starts[tree].set_word;
    hr_link link = trees.roots[tree];
    for (*node = 0; link >= 0;) {
        const int4 words = __ldg((const int4 *)(splits + link));
        const hr_split split = {{__int_as_float(words.x)}, (uint32_t)words.y, {}};
        const int side = hr_split_side(split, trees.categorical, sets, row[hr_split_column(split)]);
        *node = hr_child_node(link, side);
        link = side ? words.w : words.z;
    }
    return link;
}

/* For all threads of a block that owns a row for each threadIdx.x: looks for infinite values, and
 * copies the rows to `staged` if it `stages`. Returns the thread's row, if that exists. */
static __device__ __forceinline__ const float *take_rows(const row_batch &part, int64_t n_cols,
                                                         bool stages, float *staged) {
    const int64_t first = (int64_t)blockIdx.x * blockDim.x;
    const int64_t n_rows = hr_min(blockDim.x, part.n_rows - first);
    const float *rows = part.rows + first * n_cols;
    const int64_t pitch = stages ? staged_pitch(n_cols) : n_cols;
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    const unsigned n_warps = blockDim.x * blockDim.y / WARP;
    for (int64_t r = thread / WARP; r < n_rows && (stages || blockIdx.y == 0); r += n_warps)
        for (int64_t c = thread % WARP; c < n_cols; c += WARP) {
            const float x = rows[r * n_cols + c];
            if (isinf(x)) *part.infinite = 1;
            if (stages) staged[r * pitch + c] = x;
        }
    __syncthreads();
    return (stages ? staged : rows) + threadIdx.x * pitch;
}

/* A block owns 32 rows, in shared memory if they are narrow. A lane owns a row, and the warps take
 * turns at the block's trees. Bound by the L2 cache, which serves a split for every step. */
static __global__ void walk_kernel(hr_ensemble trees, row_batch part, bool stages,
                                   hr_tree_output output) {
    extern __shared__ float staged[];
    const float *values = take_rows(part, trees.n_cols, stages, staged);
    const int64_t row = (int64_t)blockIdx.x * WARP + threadIdx.x;
    if (row >= part.n_rows) return;
    const int64_t n_mine = hr_ceil_div(trees.n_trees, gridDim.y);
    const int64_t last = hr_min(trees.n_trees, (blockIdx.y + 1) * n_mine);
    for (int64_t tree = blockIdx.y * n_mine + threadIdx.y; tree < last; tree += WALK_WARPS) {
        int64_t node = 0;
        const hr_link leaf = walk(trees, tree, values, &node);
        if (output == HR_TREE_LEAVES) ((int64_t *)part.results)[row * trees.n_trees + tree] = node;
        else part.leaves[tree * part.n_rows + row] = leaf;
    }
}

/* A thread owns a row. Bound by the latency of memory. */
static __global__ void sum_kernel(hr_ensemble trees, row_batch part, hr_tree_output output) {
    const int64_t row = (int64_t)blockIdx.x * SUM_THREADS + threadIdx.x;
    if (row >= part.n_rows) return;
    const int64_t width = hr_ensemble_width(&trees);
    const int64_t stride = part.n_rows;
    double *sums = part.sums + row;
    double *results = (double *)part.results;
    for (int64_t i = 0; i < width; i++) sums[i * stride] = 0.0;
    for (int64_t tree = 0; tree < trees.n_trees; tree++)
        hr_leaf_add(&trees, tree, part.leaves[tree * stride + row], sums, stride);
    for (int64_t i = 0; i < width; i++) {
        sums[i * stride] /= trees.divisor;
        if (output == HR_TREE_MEANS) results[row * width + i] = sums[i * stride];
    }
    for (int64_t o = 0; output == HR_TREE_CLASSES && o < trees.n_outputs; o++)
        results[row * trees.n_outputs + o] = (double)hr_likeliest_class(&trees, o, sums, stride);
}

/* The means of trees that take turns. A block owns some rows and an output, whose trees it takes a
 * few for each threadIdx.y at a time. The threads of threadIdx.y 0 then add those leaves in order.
 * Bound by the caches; the warps of one threadIdx.y share their trees in the first level. */
template <bool STAGES>
static __global__ void __launch_bounds__(TURN_THREADS)
    turns_kernel(hr_ensemble trees, row_batch part) {
    extern __shared__ float staged[];
    __shared__ double leaves[TURN_THREADS * TURNS_PER_THREAD];
    const float *values = take_rows(part, trees.n_cols, STAGES, staged);
    const int64_t row = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    const bool walks = row < part.n_rows; /* The others stay for the barriers. */
    const bool adds = walks && threadIdx.y == 0;
    const int n_at_once = (int)blockDim.y * TURNS_PER_THREAD;
    for (int64_t output = blockIdx.y; output < trees.n_outputs; output += gridDim.y) {
        const int64_t n_turns = hr_ceil_div(trees.n_trees - output, trees.n_outputs);
        double sum = 0.0;
        for (int64_t first = 0; first < n_turns; first += n_at_once) {
            const int n = (int)hr_min(n_at_once, n_turns - first);
            for (int i = (int)threadIdx.y; walks && i < n; i += (int)blockDim.y) {
                const int64_t tree = (first + i) * trees.n_outputs + output;
                int64_t node = 0;
                const hr_link leaf = walk(trees, tree, values, &node);
                leaves[i * blockDim.x + threadIdx.x] =
                    trees.values[trees.starts[tree].value + ~leaf];
            }
            __syncthreads();
            for (int i = 0; adds && i < n; i++) sum += leaves[i * blockDim.x + threadIdx.x];
            __syncthreads();
        }
        if (adds) ((double *)part.results)[row * trees.n_outputs + output] = sum / trees.divisor;
    }
}

static int64_t result_bytes(const hr_tree_query *query) {
    const hr_ensemble *trees = query->trees;
    if (query->output == HR_TREE_LEAVES) return trees->n_trees * sizeof(int64_t);
    return (query->output == HR_TREE_MEANS ? hr_ensemble_width(trees) : trees->n_outputs) *
           sizeof(double);
}

/* Allocates for as many rows as are worth taking at once. */
static hr_status alloc_batch(hr_job *job, const hr_tree_query *query, row_batch *part) {
    const hr_ensemble *trees = query->trees;
    const bool adds = query->output != HR_TREE_LEAVES && !trees->take_turns;
    const int64_t n_leaves = adds ? trees->n_trees : 0;
    const int64_t n_sums = adds ? hr_ensemble_width(trees) : 0;
    const int64_t row_bytes = trees->n_cols * sizeof(float) + n_leaves * sizeof(hr_link) +
                              n_sums * sizeof(double) + result_bytes(query);
    int64_t budget = 0;
    HR_CHECK(hr_job_alloc_zero(job, &part->infinite, 1));
    HR_CHECK(hr_job_bytes_left(job, &budget));
    const int64_t n_fitting =
        hr_min(hr_min(budget, BATCH_BYTES) / row_bytes, BATCH_WALKS / trees->n_trees);
    const int64_t n = part->n_rows = hr_min(query->matrix->n_rows, hr_max(1, n_fitting));
    HR_CHECK(hr_job_alloc(job, &part->rows, n * trees->n_cols));
    HR_CHECK(hr_job_alloc(job, &part->leaves, n * n_leaves));
    HR_CHECK(hr_job_alloc(job, &part->sums, n * n_sums));
    return hr_job_alloc_bytes(job, n * result_bytes(query), &part->results);
}

static size_t staged_bytes(int64_t n_rows, int64_t n_cols) {
    return n_rows * staged_pitch(n_cols) * sizeof(float);
}

static hr_status add_turns(hr_job *job, const hr_ensemble &trees, const row_batch &part) {
    /* Blocks have fewer rows, and more trees at once, if that stages them or fills the GPU. */
    const int64_t n_outputs = hr_min(trees.n_outputs, MAX_GRID_Y);
    unsigned n_rows = MOST_TURN_ROWS;
    while (n_rows > WARP && (staged_bytes(n_rows, trees.n_cols) > STAGED_BYTES ||
                             part.n_rows / n_rows * n_outputs < 4 * job->gpu->n_multiprocessors))
        n_rows /= 2;
    const size_t n_bytes = staged_bytes(n_rows, trees.n_cols);
    const bool stages = n_bytes <= STAGED_BYTES;
    const dim3 blocks((unsigned)hr_ceil_div(part.n_rows, n_rows), (unsigned)n_outputs);
    return hr_launch(
        job, "turns_kernel", stages ? turns_kernel<true> : turns_kernel<false>,
        {blocks, dim3(n_rows, TURN_THREADS / n_rows), stages ? n_bytes : 0, STAGED_BYTES}, trees,
        part);
}

static hr_status answer(hr_job *job, const hr_ensemble &trees, const row_batch &part,
                        hr_tree_output output) {
    if (trees.take_turns && output != HR_TREE_LEAVES) return add_turns(job, trees, part);
    const size_t n_bytes = staged_bytes(WARP, trees.n_cols);
    const bool stages = n_bytes <= STAGED_BYTES;
    const dim3 blocks((unsigned)hr_ceil_div(part.n_rows, WARP),
                      (unsigned)hr_min(hr_ceil_div(trees.n_trees, TREES_PER_BLOCK), MAX_GRID_Y));
    HR_CHECK(hr_launch(job, "walk_kernel", walk_kernel,
                       {blocks, dim3(WARP, WALK_WARPS), stages ? n_bytes : 0, STAGED_BYTES}, trees,
                       part, stages, output));
    if (output == HR_TREE_LEAVES) return HR_OK;
    return hr_launch(job, "sum_kernel", sum_kernel,
                     {(unsigned)hr_ceil_div(part.n_rows, SUM_THREADS), SUM_THREADS}, trees, part,
                     output);
}

static hr_status follow(hr_job *job, cudaStream_t later, cudaStream_t earlier) {
    cudaEvent_t queued = job->gpu->events[HR_EVENT_BATCH];
    HR_CUDA(job, cudaEventRecord(queued, earlier));
    HR_CUDA(job, cudaStreamWaitEvent(later, queued));
    return HR_OK;
}

/* The rows come in slices, on the side stream, so that one is copied while the last is walked. */
static hr_status answer_slices(hr_job *job, const hr_tree_query *query, const hr_ensemble &trees,
                               const hr_dense_input &input, int64_t first, const row_batch &part) {
    const int64_t n_stages =
        hr_ceil_div(part.n_rows * trees.n_cols * sizeof(float), HR_STAGE_BYTES);
    const int64_t n_slices =
        query->matrix->gpu == HR_ON_HOST ? hr_min(n_stages, part.n_rows / SLICE_ROWS) : 1;
    const int64_t step = hr_ceil_div(part.n_rows, hr_max(1, n_slices));
    hr_job copier = *job;
    copier.stream = job->gpu->side_stream;
    HR_CHECK(follow(job, copier.stream, job->stream));
    for (int64_t at = 0; at < part.n_rows; at += step) {
        row_batch slice = part;
        slice.n_rows = hr_min(step, part.n_rows - at);
        slice.rows += at * trees.n_cols;
        slice.results = (char *)part.results + at * result_bytes(query);
        const hr_status status =
            hr_dense_read(&copier, input, first + at, slice.n_rows, slice.rows, trees.n_cols);
        HR_CHECK(
            follow(job, job->stream, copier.stream)); /* Even a failure leaves copies queued. */
        HR_CHECK(status);
        HR_CHECK(answer(job, trees, slice, query->output));
    }
    return HR_OK;
}

/* Sparse rows may have entries beyond the columns that are sent to the GPU. */
static bool is_infinite_beyond(const hr_matrix *m, int64_t n_cols) {
    for (int64_t row = 0; m->n_cols > n_cols && row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.last - 1; e >= span.first && hr_csr_column(m, e) >= n_cols; e--)
            if (isinf((float)hr_real_at(m->values, m->dtype, e))) return true;
    }
    return false;
}

static hr_status predict(hr_job *job, const hr_tree_query *query) {
    const hr_matrix *matrix = query->matrix;
    if (is_infinite_beyond(matrix, query->trees->n_cols)) return HR_ERR_NUMERIC;
    hr_ensemble trees;
    HR_CHECK(hr_device_ensemble(job, query, &trees));
    hr_dense_input input(job, matrix, {0, matrix->n_rows}, trees.n_cols);
    HR_CHECK(hr_dense_open(job, &input));
    row_batch part = {};
    HR_CHECK(alloc_batch(job, query, &part));

    for (int64_t first = 0; first < matrix->n_rows; first += part.n_rows) {
        job->host->set_progress(job->ctx, "predicting", (double)first / (double)matrix->n_rows);
        HR_CHECK(job->host->poll(job->ctx));
        part.n_rows = hr_min(part.n_rows, matrix->n_rows - first);
        HR_CHECK(answer_slices(job, query, trees, input, first, part));

        char *out = (char *)query->out + first * result_bytes(query);
        const int64_t n_bytes = part.n_rows * result_bytes(query);
        if (matrix->gpu == HR_ON_HOST) HR_CHECK(hr_download_bytes(job, out, part.results, n_bytes));
        else
            HR_CUDA(job,
                    cudaMemcpyAsync(out, part.results, n_bytes, cudaMemcpyDefault, job->stream));
        int infinite = 0;
        HR_CHECK(hr_download(job, &infinite, part.infinite, 1));
        if (infinite) return HR_ERR_NUMERIC;
    }
    return HR_OK;
}

hr_status hr_cuda_tree_predict(const hr_worker *worker, const hr_tree_query *query) {
    return hr_job_run(
        worker, [&](hr_job *job) { return predict(job, query); }, HR_KEEP_MODEL);
}
