/* Coordinate descent on the dual of barzilai.c (Hsieh and others, 2008), as a start for Newton's
 * method. It takes the rows one by one, so it suits only a CPU. But on text, whose rows are nearly
 * orthogonal, it ends after a dozen rounds. So it goes on while it promises to end soon. */
#include "linear/solve.h"

/* An iteration is so many rounds of the rows, and then a survey. Its rate is judged by the last
 * few, and must promise the tolerance within so many more: many, where Newton's vectors are the
 * longer. */
enum { ROUNDS = 2, JUDGED_ITERATIONS = 6, PROMISED_IF_TALL = 40, PROMISED_IF_WIDE = 1000 };

/* Sets the widest gap of the problems that stay open. */
static hr_status survey(hr_linear_watch *watch, double *widest) {
    hr_linear_batch *batch = watch->batch;
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_TOTAL, .operand = HR_WEIGHTS}));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        watch->records[p].known_part = 0.5 * batch->each[p].rho * batch->sums[p].of[1];
        hr_batch_tell(batch, p, (hr_knobs){0});
    }
    HR_CHECK(hr_batch_run(
        batch, (hr_pass){.from = HR_WEIGHTS, .scores = HR_SCORES, .step = HR_SURVEY_DUALS}));
    *widest = 0.0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_lane_sums sums = batch->sums[p];
        HR_CHECK(hr_watch_record(watch, p, watch->records[p].known_part + sums.of[0], sums.of[1]));
        hr_watch_decide(watch, p, batch->each[p].gap <= watch->tol);
        if (hr_is_open(watch, p)) *widest = fmax(*widest, watch->records[p].least_gap);
    }
    return HR_OK;
}

hr_status hr_solve_coordinates(hr_linear_watch *watch, bool *any_open) {
    hr_linear_batch *batch = watch->batch;
    const hr_design *design = batch->plan.design;
    const int n_promised =
        design->n_features > design->matrix.n_rows ? PROMISED_IF_WIDE : PROMISED_IF_TALL;
    double gaps[JUDGED_ITERATIONS] = {0};
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_WEIGH_DUALS, .to = HR_IMAGE}));
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_batch_tell(batch, p, (hr_knobs){.a = 1.0 / batch->each[p].rho});
    HR_CHECK(hr_batch_run(batch, (hr_pass){.step = HR_MOVE, .operand = HR_IMAGE}));
    for (int64_t i = 0;; i++) {
        double gap = 0.0;
        HR_CHECK(survey(watch, &gap));
        HR_CHECK(hr_watch_poll(watch, any_open));
        const double rate = pow(gap / gaps[i % JUDGED_ITERATIONS], 1.0 / JUDGED_ITERATIONS);
        const bool is_slow = i > JUDGED_ITERATIONS && !(gap * pow(rate, n_promised) <= watch->tol);
        if (!*any_open || is_slow) return HR_OK;
        gaps[i % JUDGED_ITERATIONS] = gap;
        for (int64_t p = 0; p < batch->n_problems; p++)
            hr_batch_tell(batch, p, (hr_knobs){.a = hr_is_open(watch, p)});
        HR_CHECK(hr_batch_rooms(batch)->descend(batch->room, i, ROUNDS, batch->knobs));
        batch->n_passes += ROUNDS;
    }
}
