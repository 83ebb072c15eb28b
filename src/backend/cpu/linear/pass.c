/* What passes over dense and sparse rows have in common: the step, and the lanes of groups. */
#include <string.h>

#include "backend/cpu/linear/room.h"
#include "core/context.h"

static const hr_space *space_of_step(const hr_linear_room *room) {
    return hr_step_is_on_rows(room->pass.step) ? &room->rows : &room->features;
}

hr_sweep hr_sweep_begin(const hr_linear_room *room, const hr_member *self, const hr_stint *stint) {
    const hr_linear_plan *plan = room->plan;
    const hr_grid_shape shape = hr_shape_of_step(plan, room->pass.step);
    const int64_t stride = space_of_step(room)->stride;
    const int64_t period = hr_period_of(stride);
    double *desk = room->desks + hr_member_index(self) * hr_desk_size(room);
    hr_sweep sweep = {
        room->pass.step,           {.loss = plan->loss}, stride, period, shape.n_slots, desk,
        desk + HR_N_KNOBS * period};
    if (!hr_step_is_on_rows(sweep.step)) sweep.cell.penalty = plan->penalties[stint->group];
    for (hr_sheet s = HR_COSTS; s < HR_OPERAND; s++) sweep.cell.sheets[s] = room->sheets[s];
    sweep.cell.sheets[HR_OPERAND] = room->sheets[room->pass.operand];

    memset(desk, 0, (HR_N_KNOBS + HR_N_SUMS) * period * sizeof *desk);
    for (int64_t slot = 0; slot < shape.n_slots; slot++) {
        const hr_knobs knobs = room->knobs[stint->group * shape.n_slots + slot];
        for (double *at = desk + slot * shape.span; at < desk + period; at += stride) {
            at[0] = knobs.a;
            at[period] = knobs.b;
            at[2 * period] = knobs.rho;
            at[3 * period] = knobs.softness;
        }
    }
    return sweep;
}

void hr_sweep_end(const hr_linear_room *room, const hr_sweep *sweep, int64_t stint) {
    const hr_grid_shape shape = hr_shape_of_step(room->plan, sweep->step);
    hr_lane_sums *sums = space_of_step(room)->sums + stint * shape.n_slots;
    for (int s = 0; s < hr_count_sums(sweep->step); s++) {
        for (int64_t slot = 0; slot < shape.n_slots; slot++) {
            sums[slot].of[s] = 0.0;
            for (int64_t at = slot * shape.span; at < sweep->period; at += sweep->stride)
                sums[slot].of[s] += sweep->sums[s * sweep->period + at];
        }
    }
}

static void step_stint(hr_member *self, void *job, int64_t index) {
    const hr_linear_room *room = job;
    const hr_stint *stint = &space_of_step(room)->stints[index];
    const hr_sweep sweep = hr_sweep_begin(room, self, stint);
    room->isa->linear->sweep(&sweep, stint->first, stint->last);
    hr_sweep_end(room, &sweep, index);
}

hr_status hr_room_step(hr_linear_room *room) {
    return hr_room_tasks(room, room->pass.step ? space_of_step(room)->n_stints : 0, step_stint,
                         room);
}

static void add_sums(const hr_linear_room *room, hr_lane_sums *sums) {
    const hr_space *space = space_of_step(room);
    const hr_grid_shape shape = hr_shape_of_step(room->plan, room->pass.step);
    const int n_sums = hr_count_sums(room->pass.step);
    memset(sums, 0, shape.n_groups * shape.n_slots * sizeof *sums);
    for (int64_t i = 0; i < space->n_stints; i++)
        for (int64_t slot = 0; slot < shape.n_slots; slot++)
            for (int s = 0; s < n_sums; s++)
                sums[space->stints[i].group * shape.n_slots + slot].of[s] +=
                    space->sums[i * shape.n_slots + slot].of[s];
}

/* Between a sheet and the copy in which each group has its own lanes. */
static void move_lanes(const hr_linear_room *room, hr_sheet sheet, bool collects) {
    const hr_linear_plan *plan = room->plan;
    const int64_t n_lines = room->features.n_lines;
#pragma omp parallel for num_threads(hr_threads_for(room->ctx, n_lines * plan->n_lanes))
    for (int64_t line = 0; line < n_lines; line++) {
        hr_real *cells = room->sheets[sheet] + line * room->features.stride;
        if (collects) memset(cells, 0, plan->n_lanes * sizeof *cells);
        for (int64_t g = 0; g < plan->design->n_groups; g++) {
            const int64_t *lanes = plan->lanes + g * plan->width;
            hr_real *own = room->spread + (g * room->pitch + line) * room->rows.stride;
            for (int64_t i = 0; i < plan->width; i++)
                if (collects) cells[lanes[i]] += own[i];
                else own[i] = cells[lanes[i]];
        }
    }
}

static hr_real *factor_of(const hr_linear_room *room, hr_sheet sheet) {
    return sheet && room->spread ? room->spread : room->sheets[sheet];
}

/* No later sheet takes part in the pass. */
static hr_sheet last_sheet(const hr_pass *pass) {
    const bool is_plain =
        hr_step_is_on_rows(pass->step) || pass->step == HR_MOVE || pass->step == HR_TOTAL;
    if (!is_plain) return HR_OPERAND - 1;
    return (hr_sheet)hr_max(pass->operand, hr_max(pass->from, pass->to));
}

hr_status hr_room_run(hr_linear_room *room, const hr_pass *pass, const hr_knobs *knobs,
                      hr_lane_sums *sums) {
    room->pass = *pass;
    room->knobs = knobs;
    hr_room_clear_through(room, last_sheet(pass));
    const hr_real *from = factor_of(room, pass->from);
    hr_real *to = factor_of(room, pass->to);
    if (from && room->spread) move_lanes(room, pass->from, false);
    HR_CHECK(hr_hessian_follow(room));
    if (!from && !to) HR_CHECK(hr_room_step(room));
    else if (pass->is_curved && room->hessian.is_current) HR_CHECK(hr_hessian_pass(room, from, to));
    else HR_CHECK(room->x ? hr_dense_pass(room, from, to) : hr_sparse_pass(room, from, to));
    if (to && room->spread) move_lanes(room, pass->to, true);
    if (hr_count_sums(pass->step) > 0) add_sums(room, sums);
    return HR_OK;
}
