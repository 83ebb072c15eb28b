/* Running a solver on the worker, and in the precision, that suit the problem. */
#include "linear/solve.h"

#include "core/memory.h"

/* Float cannot prove less than the first, and products of less than the second may underflow. */
static const double LEAST_FLOAT_TOL = 1e-6, LEAST_FLOAT_SIZE = 1e-12;

static const struct {
    hr_status (*solve)(hr_linear_watch *watch);
    int64_t max_iter, patience;
    int64_t float_iter; /* After so many, it is worth trying double. */
} solvers[] = {[HR_NEWTON] = {hr_solve_newton, 1000, 30, 200},
               [HR_BARZILAI] = {hr_solve_barzilai, 100000, 5000, 20000},
               [HR_ACCELERATED] = {hr_solve_accelerated, 100000, 5000, 20000}};

hr_status hr_linear_choose_worker(const hr_linear_setup *setup, int64_t n_fits, hr_worker *worker) {
    /* The passes of a smooth fit, and the factor for a harder one. Seconds for a value of X, for
     * each lane that it meets and for a cell of a sheet; to copy a value; a GPU's gain over one
     * thread, and its time for the smallest pass. */
    const double passes = 150.0, harder = 8.0, value = 4e-10, lane = 4e-11, cell = 4e-9;
    const double copy = 2e-10, gpu_gain = 150.0, gpu_least = 5e-5, serial = 1e-3;
    const hr_design *design = &setup->design;
    const double n_rows = (double)design->matrix.n_rows;
    const double n_values = design->entry_starts
                                ? 6.0 * (double)design->entry_starts[design->matrix.n_rows]
                                : n_rows * (double)design->n_features;
    const bool is_hard = hr_loss_has_kinks(&setup->loss) || setup->penalties[0].l1 > 0.0 ||
                         setup->method != HR_NEWTON;
    const double n_passes = passes * (is_hard ? harder : 1.0) * (double)n_fits;
    const double width = (double)(setup->n_classes > 2 ? setup->n_classes : 1);
    const double n_vectors = (double)hr_count_vectors(setup->scheme, setup->n_classes);
    const double seconds =
        n_passes * (n_values * (value + lane * width) +
                    cell * (n_rows * width + (double)design->n_features * n_vectors));
    const hr_cost cost = {seconds, n_passes * gpu_least + n_values * copy + seconds / gpu_gain,
                          n_passes * serial};
    return hr_worker_choose(setup->ctx, setup->training->data->matrix.gpu, cost, worker);
}

static bool suits_float(const hr_linear_setup *setup) {
    double mass = 0.0;
    for (int64_t c = 0; c < setup->n_classes; c++) mass += setup->class_masses[c];
    return setup->design.matrix.dtype == HR_F32 && !hr_is_free(setup->penalties[0]) &&
           setup->values[HR_LINEAR_TOL].number >= LEAST_FLOAT_TOL &&
           fmin(mass, 1.0) * fmin(setup->values[HR_LINEAR_C].number, 1.0) *
                   fmin(setup->target_size, 1.0) >=
               LEAST_FLOAT_SIZE;
}

hr_status hr_batch_start(const hr_worker *worker, const hr_problems *problems,
                         hr_linear_batch *batch) {
    const hr_linear_setup *setup = problems->setup;
    const int asked = setup->values[HR_LINEAR_PRECISION].word;
    const bool is_narrow = asked == HR_AS_THE_DATA ? suits_float(setup) : asked == HR_IN_FLOAT;
    const hr_status status = hr_batch_open(worker, problems, is_narrow ? HR_F32 : HR_F64, batch);
    return status == HR_ERR_NUMERIC && hr_batch_may_widen(batch) ? hr_batch_widen(batch, false)
                                                                 : status;
}

static hr_status attempt(hr_linear_batch *batch, hr_demand demand, bool is_first) {
    const hr_method method = batch->setup->method;
    const double max_iter = batch->setup->values[HR_LINEAR_MAX_ITER].number;
    hr_linear_watch watch = {
        .batch = batch,
        .tol = demand.tol,
        .is_rough = demand.is_rough,
        .max_iter = max_iter < 0 ? solvers[method].max_iter : (int64_t)max_iter,
        .patience = solvers[method].patience,
        .stalling_iter = hr_batch_may_widen(batch) ? solvers[method].float_iter : INT64_MAX};
    HR_CHECK(HR_ALLOC(batch->ctx, &watch.records, batch->n_problems));
    for (int64_t p = 0; p < batch->n_problems; p++) {
        batch->each[p].ending = HR_NOT_ENDED;
        watch.records[p] = (hr_record){.bound = -INFINITY,
                                       .least_objective = INFINITY,
                                       .least_gap = INFINITY,
                                       .last_gain = batch->each[p].n_iter};
    }
    bool any_open = true;
    hr_status status =
        batch->starts_by_coordinates && is_first ? hr_solve_coordinates(&watch, &any_open) : HR_OK;
    if (status == HR_OK && any_open) status = solvers[method].solve(&watch);
    hr_free(batch->ctx, watch.records);
    return status;
}

hr_status hr_batch_solve(hr_linear_batch *batch, hr_demand demand) {
    for (int64_t p = 0; p < batch->n_problems; p++) batch->each[p].n_iter = 0;
    const hr_status status = attempt(batch, demand, true);
    bool has_stalled = false;
    for (int64_t p = 0; p < batch->n_problems; p++)
        has_stalled |= status == HR_OK && batch->each[p].ending == HR_ENDED_STALLED;
    if (!hr_batch_may_widen(batch) || (status != HR_ERR_NUMERIC && !has_stalled)) return status;
    HR_CHECK(hr_batch_widen(batch, has_stalled));
    return attempt(batch, demand, false);
}
