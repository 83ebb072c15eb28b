/* Prediction: each thread takes a block of rows past all the support vectors, and votes. */
#include <string.h>

#include "backend/cpu/svm/rows.h"
#include "backend/cpu/svm/stream.h"
#include "backend/cpu/svm/svm.h"
#include "backend/cpu/team.h"
#include "core/memory.h"

static const double SECONDS_PER_COLUMN = 2e-11;

enum {
    /* A block should repay fetching the vectors from main memory, yet stay in the second-level
     * cache, and leave each thread several so that they finish together. */
    MAX_BLOCK = 32 * HR_STRIP_ROWS,
    BLOCK_BYTES = 640 << 10,
    BLOCKS_PER_THREAD = 4,
    /* Vectors between looks for an interrupt: whole panels, of about this many columns in all. */
    STRETCH_COLUMNS = 1 << 21,
    KERNEL_FUNCTION_COLUMNS = 16,
    ENTRY_COLUMNS = 8, /* What a sparse entry, or a column of a chi-square product, costs. */
    /* A streamed block is a whole panel, unless there are so many classes that its sums pass this.
     */
    STREAMED_BALLOT_BYTES = 64 << 20,
    SLOW_BALLOT_SIZE = 1024 /* From here, a vote is worth a look for an interrupt. */
};

typedef struct prediction {
    const hr_svm_machine *machine;
    const hr_machine_layout *layout;
    const hr_svm_query *query;
    bool streamed;
    hr_vector_stream stream;
    int64_t ballot_size;
    int64_t cost; /* Of one row and one vector, in columns. */
    int64_t block;
    struct desk *desks; /* One for each thread. */
} prediction;

/* A thread's memory for a block. */
typedef struct desk {
    double *ballots; /* For each row, the sums of svm/vote.h. */
    hr_stream_desk stream;
    hr_row_window window;
    double *sums, *scratch;
} desk;

static void carve_desk(const prediction *job, desk *mine, hr_arena *arena) {
    HR_CARVE(arena, mine->ballots, hr_product(job->block, job->ballot_size));
    if (job->streamed) {
        hr_stream_carve(&job->stream, &mine->stream, arena, job->block);
        return;
    }
    const int64_t n_sums = job->block * (job->machine->n_classes - 1);
    hr_row_window_carve(&mine->window, arena, job->block, &job->machine->vectors,
                        job->layout->form);
    HR_CARVE(arena, mine->sums, n_sums);
    HR_CARVE(arena, mine->scratch, n_sums * HR_MAX_LANES / 2);
}

static hr_arena carve_desks(prediction *job, int n_threads, void *memory) {
    hr_arena arena = {memory, 0};
    desk unused;
    HR_CARVE(&arena, job->desks, n_threads);
    HR_CARVE(&arena, job->stream.norms, job->query->sparse ? job->query->sparse->n_rows : 0);
    for (int i = 0; i < n_threads; i++) carve_desk(job, memory ? &job->desks[i] : &unused, &arena);
    return arena;
}

static void sum_class(hr_member *self, const prediction *job, const desk *mine, hr_row_list rows,
                      int64_t c) {
    const hr_class_layout *class = &job->layout->classes[c];
    const int64_t n_classes = job->machine->n_classes;
    const int64_t n_sets = n_classes - 1;
    const int64_t stretch =
        hr_round_up(hr_ceil_div(STRETCH_COLUMNS, job->cost), class->vectors.width);
    for (int64_t first = 0; first < class->vectors.n && !hr_team_stopped(self); first += stretch) {
        const hr_panels vectors = hr_panels_part(&class->vectors, first, stretch);
        const hr_weights coef = {class->coef + first, n_sets, class->vectors.n};
        job->layout->isa->tile->weigh(job->machine->vectors.kernel, rows, &vectors, coef,
                                      mine->scratch, mine->sums);
        for (int64_t i = 0; i < rows.n; i++) {
            double *ballot = mine->ballots + (i * n_classes + c) * n_sets;
            for (int64_t s = 0; s < n_sets; s++) ballot[s] += mine->sums[i * n_sets + s];
        }
    }
}

/* As hr_stream_sum(), for vectors in panels. */
static bool sum_packed(hr_member *self, const prediction *job, desk *mine, int64_t first,
                       int64_t n) {
    hr_row_list rows;
    if (!hr_row_window_read(&mine->window, job->layout->isa, job->query->matrix,
                            job->machine->vectors.shift, first, n, &rows) ||
        !hr_add_extra(job->query, first, n, mine->window.rows.norms))
        return false;
    memset(mine->ballots, 0, n * job->ballot_size * sizeof *mine->ballots);
    for (int64_t c = 0; c < job->machine->n_classes; c++) sum_class(self, job, mine, rows, c);
    return true;
}

static void predict_block(hr_member *self, void *untyped, int64_t index) {
    const prediction *job = untyped;
    const hr_svm_machine *machine = job->machine;
    const hr_svm_query *query = job->query;
    const int64_t first = index * job->block;
    const int64_t n = hr_min(job->block, query->matrix->n_rows - first);
    const int64_t width = hr_vote_width(query->output, machine->n_classes);
    desk mine = job->desks[hr_member_index(self)];
    bool finite = job->streamed
                      ? hr_stream_sum(self, &job->stream, &mine.stream, first, n, mine.ballots)
                      : sum_packed(self, job, &mine, first, n);
    for (int64_t i = 0; finite && i < n; i++) {
        if (job->ballot_size >= SLOW_BALLOT_SIZE && hr_team_stopped(self)) return;
        const hr_ballot ballot = {
            machine->n_classes,   machine->intercept,  mine.ballots + i * job->ballot_size, 1,
            machine->calibration, machine->class_order};
        finite = hr_vote(&ballot, query->output, query->out + (first + i) * width);
    }
    if (!finite) hr_team_fail(self, HR_ERR_NUMERIC);
    hr_team_advance(self, (double)n / (double)query->matrix->n_rows);
}

static void set_block(prediction *job, int64_t block) {
    job->block = block;
    if (!job->streamed) return;
    hr_stream_shape(&job->stream, block);
    job->block = hr_min(block, job->stream.most_rows);
}

static int64_t fastest_block(prediction *job, int n_threads) {
    const int64_t n_rows = job->query->matrix->n_rows;
    if (job->streamed) {
        const int64_t most =
            STREAMED_BALLOT_BYTES / (job->ballot_size * (int64_t)sizeof(double) + 1);
        set_block(job, hr_max(1, hr_min(most, hr_ceil_div(n_rows, n_threads))));
        const int64_t n_blocks = hr_round_up(hr_ceil_div(n_rows, job->block), n_threads);
        const int64_t even = hr_round_up(hr_ceil_div(n_rows, n_blocks), job->layout->isa->n_lanes);
        return hr_min(job->block, even);
    }
    set_block(job, 1);
    hr_arena row = {0};
    carve_desk(job, &(desk){0}, &row);
    int64_t block = hr_min(MAX_BLOCK, hr_ceil_div(BLOCK_BYTES, row.n_bytes));
    if (n_threads > 1)
        block = hr_min(block, hr_ceil_div(n_rows, (int64_t)n_threads * BLOCKS_PER_THREAD));
    return hr_min(hr_round_up(block, HR_STRIP_ROWS), hr_ceil_div(n_rows, n_threads));
}

/* Settles the size of a block, and returns the number of threads. Neither changes any result. */
static int divide_work(hr_context *ctx, prediction *job) {
    const int64_t n_rows = job->query->matrix->n_rows;
    const double n_columns =
        (double)(job->machine->vectors.matrix->n_rows + 1) * (double)job->cost +
        (double)job->ballot_size * KERNEL_FUNCTION_COLUMNS;
    int n_threads =
        (int)hr_min(n_rows, hr_team_size(ctx, (double)n_rows * n_columns * SECONDS_PER_COLUMN));
    set_block(job, fastest_block(job, n_threads));
    while (!hr_team_affords(ctx, n_threads, carve_desks(job, n_threads, NULL).n_bytes)) {
        if (job->block > 1) set_block(job, job->block / 2);
        else if (n_threads > 1) n_threads--;
        else break;
    }
    return n_threads;
}

static hr_status run_blocks(hr_context *ctx, prediction *job) {
    const int n_threads = divide_work(ctx, job);
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_desks(job, n_threads, NULL).n_bytes));
    carve_desks(job, n_threads, memory);
    const int64_t n_blocks = hr_ceil_div(job->query->matrix->n_rows, job->block);
    const hr_plan plan = {"predicting", n_threads, n_threads, n_blocks, predict_block, job};
    const hr_status status = hr_team_run(ctx, &plan);
    hr_free(ctx, memory);
    return status;
}

static int64_t value_cost(const hr_svm_machine *machine) {
    const hr_svm_source *source = &machine->vectors;
    int64_t product = source->matrix->n_cols;
    if (source->sparse)
        product = ENTRY_COLUMNS * source->sparse->n_slots / hr_max(1, source->sparse->n_rows);
    else if (source->kernel.kind == HR_PRECOMPUTED)
        product = ENTRY_COLUMNS * product / hr_max(1, source->matrix->n_rows);
    else if (hr_kernel_is_chi2(source->kernel.kind)) product *= ENTRY_COLUMNS;
    return product + KERNEL_FUNCTION_COLUMNS + 2 * (machine->n_classes - 1);
}

hr_status hr_cpu_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                             const hr_svm_query *query) {
    hr_context *ctx = worker->ctx;
    const hr_isa *isa = NULL;
    HR_CHECK(hr_isa_choose(ctx, &isa));
    if (query->matrix->n_rows == 0) return HR_OK;
    prediction job = {.machine = machine,
                      .query = query,
                      .ballot_size = machine->n_classes * (machine->n_classes - 1),
                      .cost = value_cost(machine)};
    hr_status status = HR_OK;
    void *owned = NULL;
    HR_TRY(hr_machine_layout_get(ctx, isa, machine, &job.layout, &owned));
    job.streamed = !job.layout->classes;
    job.stream = (hr_vector_stream){.machine = machine, .layout = job.layout, .query = query};
    HR_TRY(run_blocks(ctx, &job));
done:
    hr_free(ctx, owned);
    return status;
}
