/* Putting a batch on its worker. */
#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "linear/batch.h"

/* A column that is more deviations from 0 would lose too many of a float's digits. */
static const double MOST_FLOAT_OFFSET = 1e3;

#define BIT(sheet) (1U << (unsigned)(sheet))

static uint32_t sheets_for(const hr_linear_setup *setup) {
    uint32_t sheets = BIT(HR_COSTS) | BIT(HR_SCORES) | BIT(HR_SHIFTS) | BIT(HR_CURVATURES) |
                      BIT(HR_WEIGHTS) | BIT(HR_IMAGE) | BIT(HR_SCALES);
    if (setup->training->targets) sheets |= BIT(HR_TARGETS);
    if (setup->method == HR_BARZILAI || hr_loss_has_kinks(&setup->loss)) sheets |= BIT(HR_DUALS);
    if (setup->method != HR_BARZILAI) sheets |= BIT(HR_DIRECTION) | BIT(HR_SEARCH);
    if (setup->method == HR_NEWTON)
        sheets |= BIT(HR_RESIDUAL) | BIT(HR_STIFFNESS) | BIT(HR_INVERSE) | BIT(HR_MEANS) |
                  (setup->penalties[0].l1 > 0.0 ? BIT(HR_SIGNS) : 0);
    if (setup->standardises)
        sheets |= BIT(HR_FACTORS) | BIT(HR_OFFSETS) | BIT(HR_RAW) | BIT(HR_MEANS);
    return sheets;
}

/* See coordinate.c. One lane would leave all threads but one idle. */
static bool coordinates_may_pay(const hr_linear_batch *batch) {
    const hr_linear_setup *setup = batch->setup;
    const hr_design *design = &setup->design;
    return setup->values[HR_LINEAR_SOLVER].word == HR_AUTO_METHOD &&
           hr_batch_rooms(batch)->descend && hr_n_ranks(batch->ctx) == 1 &&
           !hr_dual_obstacle(setup) && !setup->standardises && design->entry_starts &&
           design->layout == HR_SPARSE_CSR && design->n_groups == 1 && batch->plan.width > 1;
}

static hr_status write_rows(hr_linear_batch *batch, hr_sheet sheet) {
    double *values = NULL;
    HR_CHECK(HR_ALLOC(batch->ctx, &values,
                      hr_product(batch->plan.design->matrix.n_rows, batch->plan.width)));
    hr_problems_fill(&batch->problems, &batch->plan, sheet, values);
    const hr_status status = hr_batch_write(batch, sheet, values);
    hr_free(batch->ctx, values);
    return status;
}

static hr_status write_scaling(hr_linear_batch *batch) {
    const int64_t n_values = batch->plan.design->n_features * batch->plan.n_lanes;
    hr_status status = HR_OK;
    double *factors = NULL;
    HR_TRY(HR_ALLOC(batch->ctx, &factors, 2 * n_values));
    HR_TRY(hr_problems_standardise(&batch->problems, &batch->plan, factors, factors + n_values));
    for (int64_t i = 0; hr_batch_may_widen(batch) && i < n_values; i++)
        if (fabs(factors[n_values + i]) > MOST_FLOAT_OFFSET) HR_TRY(HR_ERR_NUMERIC);
    HR_TRY(hr_batch_write(batch, HR_FACTORS, factors));
    status = hr_batch_write(batch, HR_OFFSETS, factors + n_values);
done:
    hr_free(batch->ctx, factors);
    return status;
}

/* This also multiplies every value, so a NaN cannot hide in a row without cost. */
static hr_status find_scales(hr_linear_batch *batch) {
    HR_CHECK(hr_batch_step(batch, HR_SIZE));
    for (int64_t p = 0; p < batch->n_problems; p++) batch->each[p].mass = hr_batch_sum(batch, p, 0);
    HR_CHECK(hr_batch_squares(batch, HR_SCALES, false));
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_TOTAL, .operand = HR_SCALES}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        if (!isfinite(hr_batch_sum(batch, p, 0) + batch->each[p].mass)) return HR_ERR_NUMERIC;
        batch->each[p].scale = 0.0;
    }
    for (int64_t l = 0; l < batch->plan.n_lanes; l++)
        batch->each[l / batch->plan.loss.span].scale += batch->slot_sums[l].of[0];
    return HR_OK;
}

static hr_status furnish(hr_linear_batch *batch) {
    HR_CHECK(hr_batch_rooms(batch)->open(&batch->worker, &batch->plan, &batch->room));
    HR_CHECK(write_rows(batch, HR_COSTS));
    if (batch->setup->training->targets) HR_CHECK(write_rows(batch, HR_TARGETS));
    if (batch->setup->standardises) HR_CHECK(write_scaling(batch));
    return find_scales(batch);
}

static void vacate(hr_linear_batch *batch) {
    if (batch->room) hr_batch_rooms(batch)->close(batch->room);
    batch->room = NULL;
}

hr_status hr_batch_open(const hr_worker *worker, const hr_problems *problems, hr_dtype dtype,
                        hr_linear_batch *batch) {
    hr_context *ctx = worker->ctx;
    const hr_linear_setup *setup = problems->setup;
    *batch = (hr_linear_batch){.ctx = ctx,
                               .setup = setup,
                               .problems = *problems,
                               .plan = {.design = &setup->design,
                                        .loss = setup->loss,
                                        .penalties = {setup->penalties[0], setup->penalties[1]},
                                        .sheets = sheets_for(setup)},
                               .worker = *worker,
                               .dtype = dtype,
                               .n_problems = problems->n_copies * problems->n_tasks};
    HR_CHECK(hr_problems_lay_out(problems, &batch->plan));
    batch->starts_by_coordinates = coordinates_may_pay(batch);
    if (batch->starts_by_coordinates) batch->plan.sheets |= BIT(HR_DUALS);
    const int64_t n_lanes = batch->plan.n_lanes;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &batch->each, batch->n_problems));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &batch->knobs, 3 * n_lanes));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &batch->sums, 3 * n_lanes));
    batch->slot_knobs = batch->knobs + n_lanes;
    batch->slot_sums = batch->sums + n_lanes;
    return furnish(batch);
}

hr_status hr_batch_widen(hr_linear_batch *batch, bool keeps_weights) {
    hr_status status = HR_OK;
    double *weights = NULL;
    if (keeps_weights) {
        HR_TRY(
            HR_ALLOC(batch->ctx, &weights, batch->plan.design->n_features * batch->plan.n_lanes));
        HR_TRY(hr_batch_read(batch, HR_WEIGHTS, weights));
    }
    vacate(batch);
    batch->dtype = HR_F64;
    HR_TRY(furnish(batch));
    if (keeps_weights) status = hr_batch_write(batch, HR_WEIGHTS, weights);
done:
    hr_free(batch->ctx, weights);
    return status;
}

void hr_batch_close(hr_linear_batch *batch) {
    vacate(batch);
    void *arrays[] = {(void *)batch->plan.lanes, batch->each, batch->knobs, batch->sums};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(batch->ctx, arrays[i]);
    *batch = (hr_linear_batch){0};
}
