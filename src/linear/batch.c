/* Running passes on a batch. */
#include "linear/batch.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"

hr_status hr_batch_read(hr_linear_batch *batch, hr_sheet sheet, double *values) {
    return hr_batch_rooms(batch)->read(batch->room, sheet, values);
}

hr_status hr_batch_write(hr_linear_batch *batch, hr_sheet sheet, const double *values) {
    return hr_batch_rooms(batch)->write(batch->room, sheet, values);
}

void hr_batch_tell(hr_linear_batch *batch, int64_t problem, hr_knobs knobs) {
    const int64_t span = batch->plan.loss.span;
    knobs.rho = batch->each[problem].rho;
    for (int64_t c = 0; c < span; c++) batch->knobs[problem * span + c] = knobs;
}

double hr_batch_sum(const hr_linear_batch *batch, int64_t problem, int which) {
    const int64_t span = batch->plan.loss.span;
    double sum = 0.0;
    for (int64_t c = 0; c < span; c++) sum += batch->sums[problem * span + c].of[which];
    return sum;
}

static hr_status run_slots(hr_linear_batch *batch, hr_pass pass) {
    batch->n_passes += pass.from || pass.to;
    return hr_batch_rooms(batch)->run(batch->room, &pass, batch->slot_knobs, batch->slot_sums);
}

static int64_t lane_of(const hr_linear_plan *plan, hr_step step, int64_t group, int64_t slot) {
    return hr_step_is_on_rows(step) ? hr_lane_at(plan, group, slot * plan->loss.span) : slot;
}

static hr_status run_lanes(hr_linear_batch *batch, hr_pass pass) {
    const hr_linear_plan *plan = &batch->plan;
    const hr_grid_shape shape = hr_shape_of_step(plan, pass.step);
    const int n_sums = hr_count_sums(pass.step);
    for (int64_t g = 0, at = 0; g < shape.n_groups; g++)
        for (int64_t slot = 0; slot < shape.n_slots; slot++)
            batch->slot_knobs[at++] = batch->knobs[lane_of(plan, pass.step, g, slot)];
    HR_CHECK(run_slots(batch, pass));
    if (n_sums == 0) return HR_OK;

    memset(batch->sums, 0, plan->n_lanes * sizeof *batch->sums);
    for (int64_t g = 0, at = 0; g < shape.n_groups; g++)
        for (int64_t slot = 0; slot < shape.n_slots; slot++, at++)
            for (int i = 0; i < n_sums; i++)
                batch->sums[lane_of(plan, pass.step, g, slot)].of[i] += batch->slot_sums[at].of[i];
    /* Back ends round differently, and ranks must take the same decisions. */
    if (!hr_step_is_on_rows(pass.step))
        return hr_ranks_follow(batch->ctx, 0, batch->sums,
                               plan->n_lanes * (int64_t)sizeof *batch->sums);
    return hr_ranks_sum(batch->ctx, (double *)batch->sums, plan->n_lanes * HR_N_SUMS);
}

static hr_status sum_over_ranks(hr_linear_batch *batch, hr_sheet sheet) {
    const int64_t n_values = batch->plan.design->n_features * batch->plan.n_lanes;
    if (hr_n_ranks(batch->ctx) == 1) return HR_OK;
    hr_status status = HR_OK;
    double *values = NULL;
    HR_TRY(HR_ALLOC(batch->ctx, &values, n_values));
    HR_TRY(hr_batch_read(batch, sheet, values));
    HR_TRY(hr_ranks_sum(batch->ctx, values, n_values));
    status = hr_batch_write(batch, sheet, values);
done:
    hr_free(batch->ctx, values);
    return status;
}

/* ---- Standardised columns. X stays as it is, and the weights change instead. ---- */

/* The offsets, once known, go to the bias. */
static hr_status unscale(hr_linear_batch *batch, hr_sheet sheet) {
    const int64_t n_lanes = batch->plan.n_lanes;
    const hr_pass pass = {.step = HR_UNSCALE, .operand = sheet};
    memset(batch->slot_knobs, 0, 2 * n_lanes * sizeof *batch->slot_knobs);
    HR_CHECK(run_slots(batch, pass));
    for (int64_t l = 0; l < n_lanes; l++)
        batch->slot_knobs[n_lanes + l].a = -batch->slot_sums[l].of[0];
    return run_slots(batch, pass);
}

/* The bias has the sum of the shifts. */
static hr_status rescale(hr_linear_batch *batch, hr_sheet sheet) {
    const int64_t n_lanes = batch->plan.n_lanes;
    HR_CHECK(run_slots(batch, (hr_pass){.step = HR_TOTAL, .operand = sheet}));
    for (int64_t l = 0; l < n_lanes; l++)
        batch->slot_knobs[l].a = batch->slot_sums[n_lanes + l].of[0];
    return run_slots(batch, (hr_pass){.step = HR_RESCALE, .operand = sheet});
}

hr_status hr_batch_run(hr_linear_batch *batch, hr_pass pass) {
    const bool standardises = batch->setup->standardises;
    if (pass.from && standardises) {
        HR_CHECK(unscale(batch, pass.from));
        pass.from = HR_RAW;
    }
    HR_CHECK(run_lanes(batch, pass));
    if (!pass.to) return HR_OK;
    HR_CHECK(sum_over_ranks(batch, pass.to));
    return standardises ? rescale(batch, pass.to) : HR_OK;
}

hr_status hr_batch_squares(hr_linear_batch *batch, hr_sheet to, bool is_curved) {
    if (!batch->setup->standardises)
        return hr_batch_run(batch, (hr_pass){.to = to, .squares = true, .is_curved = is_curved});
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = hr_batch_sum(batch, p, 0)});
    return hr_batch_run(batch, (hr_pass){.step = HR_ASSUME, .operand = to});
}

hr_status hr_batch_read_weights(hr_linear_batch *batch, double *weights) {
    const int64_t n_values = batch->plan.design->n_features * batch->plan.n_lanes;
    if (batch->setup->standardises) HR_CHECK(unscale(batch, HR_WEIGHTS));
    HR_CHECK(hr_batch_read(batch, batch->setup->standardises ? HR_RAW : HR_WEIGHTS, weights));
    return hr_ranks_follow(batch->ctx, 0, weights, n_values * (int64_t)sizeof *weights);
}

/* ---- From lanes to a model's vectors ---- */

/* Classes that are solved as one may all move together where no penalty holds them. Their mean is
 * then taken out. Two such classes keep only the difference. */
static double common_part(const hr_linear_batch *batch, hr_penalty penalty, const double *line) {
    const int64_t span = batch->plan.loss.span;
    if (span == 2) return line[0];
    double sum = 0.0;
    for (int64_t c = 0; span > 2 && hr_is_free(penalty) && c < span; c++) sum += line[c];
    return sum / (double)span;
}

void hr_batch_unpack(const hr_linear_batch *batch, const double *weights, int64_t copy,
                     double *coef, double *intercepts) {
    const hr_design *design = batch->plan.design;
    const int64_t n_vectors = hr_count_vectors(batch->setup->scheme, batch->setup->n_classes);
    const int64_t n_lanes = batch->plan.n_lanes / batch->problems.n_copies;
    const int64_t n_kept = hr_min(n_lanes, n_vectors);
#pragma omp parallel for num_threads(                                                              \
    hr_threads_for(batch->ctx, hr_product(design->n_features, n_lanes)))
    for (int64_t j = 0; j < design->n_features; j++) {
        const bool is_bias = j == design->matrix.n_cols;
        const double *line = weights + j * batch->plan.n_lanes + copy * n_lanes;
        const double common = common_part(batch, batch->plan.penalties[is_bias], line);
        double *to = is_bias ? intercepts : coef + j * n_vectors;
        for (int64_t l = 0; l < n_kept; l++)
            to[batch->problems.first_task + l] =
                (is_bias ? design->bias : 1.0) * (line[n_lanes - n_kept + l] - common);
    }
}
