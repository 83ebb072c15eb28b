/* Trees take turns among the lanes as they do among the scores, so an ensemble that is asked for a
 * sum for each lane gives every member's own. */
#include "boost/members.h"

#include "boost/calibration.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "tree/ask.h"

enum { BATCH_SUMS = 1 << 21 };

/* Rows of the plan, a batch at a time, with their rows x lanes sums. */
typedef struct batch {
    hr_ensemble trees;
    uint64_t identity;
    bool only_held;
    int64_t next_row;
    int64_t n_rows, capacity;
    int64_t *rows, *stored;
    double *sums;
} batch;

static hr_status new_batch(hr_context *ctx, const hr_boost_setup *setup, bool only_held, batch *b) {
    const int32_t n_lanes = hr_count_lanes(&setup->plan);
    *b = (batch){.trees = setup->booster.trees, .only_held = only_held};
    b->trees.n_outputs = n_lanes;
    b->trees.divisor = 1.0;
    b->identity = hr_trees_new_identity(&b->trees);
    b->capacity = hr_min(only_held ? setup->n_own_held : setup->plan.n_rows,
                         hr_ceil_div(BATCH_SUMS, n_lanes));
    HR_CHECK(HR_ALLOC(ctx, &b->rows, b->capacity));
    HR_CHECK(HR_ALLOC(ctx, &b->stored, b->capacity));
    return HR_ALLOC(ctx, &b->sums, b->capacity * n_lanes);
}

static void clear_batch(hr_context *ctx, batch *b) {
    hr_free(ctx, b->rows);
    hr_free(ctx, b->stored);
    hr_free(ctx, b->sums);
}

/* Moves on to the next rows, which are of one matrix, and may be none. */
static hr_status fill_batch(const hr_worker *worker, const hr_boost_setup *setup, batch *b) {
    const hr_boost_plan *plan = &setup->plan;
    int64_t own = b->next_row;
    const hr_training *source = hr_boost_source(setup, &own);
    const hr_data *data = source->data;
    for (b->n_rows = 0; own < data->matrix.n_rows && b->n_rows < b->capacity;
         own++, b->next_row++) {
        if (b->only_held && plan->holders[b->next_row] == HR_NO_MEMBER) continue;
        b->rows[b->n_rows] = b->next_row;
        b->stored[b->n_rows++] = hr_matrix_stored_row(&data->matrix, own);
    }
    if (b->n_rows == 0) return HR_OK;
    hr_matrix view = data->matrix;
    view.rows = b->stored;
    view.n_rows = b->n_rows;
    const hr_tree_query query = {&b->trees, b->identity, &view, HR_TREE_MEANS, b->sums};
    const hr_worker cpu = {worker->ctx, &hr_cpu_backend, NULL};
    if (hr_matrix_is_sparse(&view, b->trees.n_cols)) worker = &cpu;
    const hr_status status = worker->backend->tree->predict(worker, &query);
    return hr_boost_blame(worker->ctx, setup, source, hr_trees_explain(worker->ctx, data, status));
}

static void store_first_scores(hr_boost_setup *setup, const batch *b) {
    const hr_boost_plan *plan = &setup->plan;
    const int32_t n_lanes = hr_count_lanes(plan);
    for (int32_t l = 0; l < n_lanes; l++) {
        const int32_t score = l % plan->n_scores;
        const double unit = setup->units[hr_output_of(plan, score)].score;
        for (int64_t i = 0; i < b->n_rows; i++)
            setup->scores[l * plan->n_rows + b->rows[i]] = (float)fmin(
                fmax(plan->bases[score] + b->sums[i * n_lanes + l] / unit, -0x1p60), 0x1p60);
    }
}

hr_status hr_members_resume(const hr_worker *worker, hr_boost_setup *setup) {
    hr_context *ctx = worker->ctx;
    hr_status status = HR_OK;
    batch b = {0};
    HR_TRY(HR_ALLOC(ctx, &setup->scores, hr_count_lanes(&setup->plan) * setup->plan.n_rows));
    HR_TRY(new_batch(ctx, setup, false, &b));
    while (b.next_row < setup->plan.n_rows) {
        HR_TRY(fill_batch(worker, setup, &b));
        store_first_scores(setup, &b);
    }
    setup->plan.scores = setup->scores;
done:
    clear_batch(ctx, &b);
    return status;
}

/* The scores, targets and weights of held-out rows. */
enum { SCORES, TARGETS, WEIGHTS, N_HELD_ARRAYS };

static hr_status score_held_rows(const hr_worker *worker, const hr_boost_setup *setup,
                                 double *const *held) {
    const hr_boost_plan *plan = &setup->plan;
    const int64_t n_scores = plan->n_scores;
    hr_status status = HR_OK;
    batch b = {0};
    HR_TRY(new_batch(worker->ctx, setup, true, &b));
    for (int64_t n = 0; n < setup->n_own_held;) {
        HR_TRY(fill_batch(worker, setup, &b));
        for (int64_t i = 0; i < b.n_rows; i++, n++) {
            const int64_t row = b.rows[i];
            const double *sums = b.sums + (i * plan->n_members + plan->holders[row]) * n_scores;
            for (int64_t k = 0; k < n_scores; k++)
                held[SCORES][n * n_scores + k] = setup->base[k] + sums[k];
            for (int64_t o = 0; o < plan->n_outputs; o++)
                held[TARGETS][n * plan->n_outputs + o] = hr_boost_target(setup, row, o);
            held[WEIGHTS][n] = hr_boost_weight(setup, row);
        }
    }
done:
    clear_batch(worker->ctx, &b);
    return status;
}

/* Every rank calibrates on the held-out rows of all, whose features stay where they are. */
hr_status hr_members_calibrate(const hr_worker *worker, const hr_boost_setup *setup,
                               hr_arrays *arrays) {
    hr_context *ctx = worker->ctx;
    const hr_boost_plan *plan = &setup->plan;
    const int64_t widths[] = {
        [SCORES] = plan->n_scores, [TARGETS] = plan->n_outputs, [WEIGHTS] = 1};
    hr_status status = HR_OK;
    double *held[N_HELD_ARRAYS] = {NULL};
    for (int i = 0; i < N_HELD_ARRAYS; i++)
        HR_TRY(HR_ALLOC(ctx, &held[i], setup->n_own_held * widths[i]));
    HR_TRY(score_held_rows(worker, setup, held));
    for (int i = 0; i < N_HELD_ARRAYS; i++) {
        int64_t n_values = setup->n_own_held * widths[i];
        HR_TRY(HR_GATHER(ctx, &held[i], &n_values));
    }
    const hr_held_out rows = {setup->n_held, held[SCORES],    held[TARGETS],
                              held[WEIGHTS], plan->n_outputs, setup->training->class_starts};
    status = hr_boost_calibrate(ctx, &setup->booster, &rows, arrays);
done:
    for (int i = 0; i < N_HELD_ARRAYS; i++) hr_free(ctx, held[i]);
    return status;
}
