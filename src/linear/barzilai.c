/* Barzilai and Borwein's method on the dual. For the u of linear/cell.h it minimises
 *
 *     F(u) = rho |w|^2 / 2 + sum_i |c_i| (kappa u_i^2 / 2 + epsilon |u_i| - target_i u_i)
 *
 * between their bounds, where w = X'(c u) / rho. The two step sizes take turns. A step must bring F
 * below the highest of its last ten values (Grippo, Lampariello and Lucidi, 1986), or the problem
 * sits the iteration out, and tries half of it in the next. It stops once no row's projected
 * gradient is above tol, with w built afresh from u. */
#include "core/memory.h"
#include "linear/solve.h"

static const double SUFFICIENT = 1e-3, LONGEST_STEP = 1e6;

enum { N_REMEMBERED = 10 };

typedef struct stepper {
    double tau;
    double taken;               /* The step that the duals have yet to take, or 0. */
    double linear;              /* The first-order part of its change of F. */
    double ss, sy;              /* Its square, and its product with the gradient's change. */
    double penalty;             /* rho |w|^2 / 2. */
    double above[N_REMEMBERED]; /* By how much the last values of F exceed this one. */
    int64_t n_steps;
} stepper;

/* Adds X'shifts / rho to the weights of the problems that step, or replaces those of all. */
static hr_status move_weights(hr_linear_batch *batch, stepper *steppers, bool replaces) {
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const bool moves = replaces || steppers[p].taken > 0.0;
        hr_batch_tell(batch, p, (hr_knobs){.a = moves / batch->each[p].rho, .b = !replaces});
    }
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_MOVE, .operand = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++)
        steppers[p].penalty = 0.5 * batch->each[p].rho * hr_batch_sum(batch, p, 0);
    return HR_OK;
}

static hr_status rebuild(hr_linear_batch *batch, stepper *steppers) {
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_WEIGH_DUALS, .to = HR_IMAGE}));
    return move_weights(batch, steppers, true);
}

/* Finds the gradient after the last step, and from it the next step size. */
static hr_status survey(hr_linear_watch *watch, stepper *steppers, bool *any_newly_solved) {
    hr_linear_batch *batch = watch->batch;
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p,
                      (hr_knobs){.a = steppers[p].taken,
                                 .b = watch->tol * fmin(1.0, batch->setup->target_size)});
    HR_CHECK(hr_batch_run(
        batch, (hr_pass){.from = HR_WEIGHTS, .scores = HR_SCORES, .step = HR_SURVEY_DUALS}));
    *any_newly_solved = false;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        stepper *s = &steppers[p];
        const hr_lane_sums sums = batch->sums[p];
        if (s->taken > 0.0)
            s->tau = fmin(s->n_steps % 2 ? s->ss / s->sy : s->sy / sums.of[2],
                          LONGEST_STEP * batch->each[p].rho);
        s->taken = 0.0;
        *any_newly_solved |= hr_is_open(watch, p) && sums.of[3] == 0.0;
        HR_CHECK(hr_watch_record(watch, p, s->penalty + sums.of[0], sums.of[1]));
    }
    return HR_OK;
}

static void try_step(stepper *s) {
    const double change = s->linear + 0.5 * s->sy;
    double room = 0.0;
    for (int i = 0; i < N_REMEMBERED; i++) room = fmax(room, s->above[i]);
    if (!(change <= room + SUFFICIENT * s->linear)) {
        s->tau *= 0.5;
        return;
    }
    for (int i = 0; i < N_REMEMBERED; i++) s->above[i] -= change;
    s->above[s->n_steps++ % N_REMEMBERED] = 0.0;
    s->taken = s->tau;
}

static hr_status step(hr_linear_watch *watch, stepper *steppers) {
    hr_linear_batch *batch = watch->batch;
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = hr_is_open(watch, p) ? steppers[p].tau : 0.0});
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_PROPOSE_DUALS, .to = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        steppers[p].linear = batch->sums[p].of[0];
        steppers[p].ss = batch->sums[p].of[1];
    }
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_TOTAL, .operand = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        stepper *s = &steppers[p];
        s->sy = batch->sums[p].of[1] / batch->each[p].rho + batch->plan.loss.kappa * s->ss;
        if (hr_is_open(watch, p)) try_step(s);
    }
    return move_weights(batch, steppers, false);
}

static hr_status descend(hr_linear_watch *watch, stepper *steppers) {
    hr_linear_batch *batch = watch->batch;
    HR_CHECK(rebuild(batch, steppers));
    for (bool any_open = true;;) {
        bool any_solved = false;
        HR_CHECK(survey(watch, steppers, &any_solved));
        if (any_solved) {
            HR_CHECK(rebuild(batch, steppers));
            HR_CHECK(survey(watch, steppers, &any_solved));
        }
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_watch_decide(watch, p, batch->sums[p].of[3] == 0.0);
        HR_CHECK(hr_watch_poll(watch, &any_open));
        if (!any_open) return HR_OK;
        HR_CHECK(step(watch, steppers));
    }
}

/* The first step is one that cannot be too long, by the trace of the Hessian. */
hr_status hr_solve_barzilai(hr_linear_watch *watch) {
    hr_linear_batch *batch = watch->batch;
    stepper *steppers = NULL;
    HR_CHECK(HR_ALLOC_ZERO(batch->ctx, &steppers, batch->n_problems));
    for (int64_t p = 0; p < batch->n_problems; p++)
        steppers[p].tau = 1.0 / (1.0 + hr_whole_scale(batch, p) / batch->each[p].rho);
    const hr_status status = descend(watch, steppers);
    hr_free(batch->ctx, steppers);
    return status;
}
