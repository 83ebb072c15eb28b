/* Prediction: each thread takes a block of rows past all the support vectors, and votes. */
#include <string.h>

#include "backend/cpu/svm/layout.h"
#include "backend/cpu/svm/rows.h"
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
    KERNEL_FUNCTION_COLUMNS = 16
};

typedef struct prediction {
    const hr_svm_machine *machine;
    const hr_machine_layout *layout;
    const hr_svm_query *query;
    int64_t n_cols;
    int64_t cost; /* Of one row and one vector, in columns. */
    int64_t block;
    char *desks; /* For each thread, the memory of one. */
    int64_t desk_bytes;
} prediction;

/* A thread's memory for a block. */
typedef struct desk {
    hr_row_window window;
    double *ballots; /* For each row, the sums of svm/vote.h. */
    double *sums, *scratch;
} desk;

static hr_arena carve_desk(const prediction *job, int64_t block, desk *mine, void *memory) {
    const int64_t n_sums = block * (job->machine->n_classes - 1);
    hr_arena arena = {memory, 0};
    hr_row_window_carve(&mine->window, &arena, block, job->n_cols, job->layout->sparse);
    HR_CARVE(&arena, mine->ballots, hr_product(n_sums, job->machine->n_classes));
    HR_CARVE(&arena, mine->sums, n_sums);
    HR_CARVE(&arena, mine->scratch, n_sums * HR_MAX_LANES / 2);
    return arena;
}

static int64_t desk_bytes(const prediction *job, int64_t block) {
    desk unused;
    return carve_desk(job, block, &unused, NULL).n_bytes;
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

static void predict_block(hr_member *self, void *untyped, int64_t index) {
    const prediction *job = untyped;
    const hr_svm_machine *machine = job->machine;
    const hr_svm_query *query = job->query;
    const int64_t first = index * job->block;
    const int64_t n = hr_min(job->block, query->matrix->n_rows - first);
    const int64_t ballot_size = machine->n_classes * (machine->n_classes - 1);
    const int64_t width = hr_vote_width(query->output, machine->n_classes);
    desk mine;
    carve_desk(job, job->block, &mine, job->desks + hr_member_index(self) * job->desk_bytes);

    hr_row_list rows;
    bool finite = hr_row_window_read(&mine.window, job->layout->isa, query->matrix,
                                     machine->vectors.shift, first, n, &rows);
    for (int64_t i = 0; query->extra && i < n; i++) {
        mine.window.rows.norms[i] += (float)query->extra[first + i];
        finite = finite && isfinite(mine.window.rows.norms[i]);
    }
    memset(mine.ballots, 0, n * ballot_size * sizeof *mine.ballots);
    for (int64_t c = 0; finite && c < machine->n_classes; c++) sum_class(self, job, &mine, rows, c);
    for (int64_t i = 0; finite && i < n; i++) {
        const hr_ballot ballot = {machine->n_classes,
                                  machine->intercept,
                                  mine.ballots + i * ballot_size,
                                  1,
                                  query->scale ? query->scale[first + i] : 1.0,
                                  machine->calibration};
        finite = hr_vote(&ballot, query->output, query->out + (first + i) * width);
    }
    if (!finite) hr_team_fail(self, HR_ERR_NUMERIC);
    hr_team_advance(self, (double)n / (double)query->matrix->n_rows);
}

/* Settles the size of a block, and returns the number of threads. Neither changes any result. */
static int divide_work(hr_context *ctx, prediction *job) {
    const int64_t n_rows = job->query->matrix->n_rows;
    const double n_values = (double)n_rows * (double)(job->machine->vectors.matrix->n_rows + 1);
    int64_t n_threads =
        hr_min(n_rows, hr_team_size(ctx, n_values * (double)job->cost * SECONDS_PER_COLUMN));
    int64_t block = hr_min(MAX_BLOCK, hr_ceil_div(BLOCK_BYTES, desk_bytes(job, 1)));
    if (n_threads > 1) block = hr_min(block, hr_ceil_div(n_rows, n_threads * BLOCKS_PER_THREAD));
    block = hr_min(hr_round_up(block, HR_STRIP_ROWS), hr_ceil_div(n_rows, n_threads));
    if (hr_memory_cap(ctx) > 0 || desk_bytes(job, 1) > BLOCK_BYTES) {
        const int64_t n_fit = hr_team_memory(ctx, (int)n_threads) / desk_bytes(job, 1);
        n_threads = hr_max(1, hr_min(n_threads, n_fit));
        block = hr_max(1, hr_min(block, n_fit / n_threads));
    }
    job->block = block;
    job->desk_bytes = desk_bytes(job, block);
    return (int)n_threads;
}

static hr_status run_blocks(hr_context *ctx, prediction *job) {
    const int n_threads = divide_work(ctx, job);
    HR_CHECK(HR_ALLOC(ctx, &job->desks, hr_product(n_threads, job->desk_bytes)));
    const int64_t n_blocks = hr_ceil_div(job->query->matrix->n_rows, job->block);
    const hr_plan plan = {"predicting", n_threads, n_threads, n_blocks, predict_block, job};
    const hr_status status = hr_team_run(ctx, &plan);
    hr_free(ctx, job->desks);
    return status;
}

hr_status hr_cpu_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                             const hr_svm_query *query) {
    hr_context *ctx = worker->ctx;
    const hr_isa *isa = NULL;
    HR_CHECK(hr_isa_choose(ctx, &isa));
    if (query->matrix->n_rows == 0) return HR_OK;
    prediction job = {
        .machine = machine, .query = query, .n_cols = machine->vectors.matrix->n_cols};
    job.cost = job.n_cols + KERNEL_FUNCTION_COLUMNS + 2 * (machine->n_classes - 1);
    hr_status status = HR_OK;
    void *owned = NULL;
    HR_TRY(hr_machine_layout_get(ctx, isa, machine, &job.layout, &owned));
    HR_TRY(run_blocks(ctx, &job));
done:
    hr_free(ctx, owned);
    return status;
}
