/* Training a linear model: solve its tasks, as many at once as fit, and store them. */
#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/sparse_build.h"
#include "data/value_check.h"
#include "linear/search.h"
#include "linear/solve.h"

typedef struct fit {
    hr_linear_setup setup;
    hr_worker worker;
    hr_alpha_search search;

    int64_t n_vectors;
    double *coef, *intercepts, *objectives, *gaps; /* The model's own arrays. */
    int64_t n_iter, n_passes;
    hr_ending ending;
    hr_dtype dtype;
    bool used_coordinates;
} fit;

static void store_outcomes(fit *f, const hr_linear_batch *batch) {
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_linear_problem *own = &batch->each[p];
        f->objectives[batch->problems.first_task + p] = own->objective / own->rho;
        f->gaps[batch->problems.first_task + p] = own->gap;
        f->n_iter = hr_max(f->n_iter, own->n_iter);
        f->ending = (hr_ending)hr_max(f->ending, own->ending);
    }
    f->n_passes += batch->n_passes;
    f->used_coordinates |= batch->starts_by_coordinates;
    if (batch->dtype == HR_F64) f->dtype = HR_F64;
}

static hr_status solve_tasks(fit *f, int64_t first, int64_t n) {
    hr_context *ctx = f->setup.ctx;
    const hr_problems tasks = {
        .setup = &f->setup, .first_task = first, .n_tasks = n, .n_copies = 1};
    const double c = f->setup.kind == HR_ONE_CLASS_LOSS ? 1.0 : f->setup.values[HR_LINEAR_C].number;
    hr_status status = HR_OK;
    hr_linear_batch batch = {0};
    double *weights = NULL;
    if (f->search.n_alphas > 1) HR_TRY(hr_alpha_search_run(&f->worker, tasks, &f->search));
    HR_TRY(hr_batch_start(&f->worker, &tasks, &batch));
    HR_TRY(HR_ALLOC(ctx, &weights, f->setup.design.n_features * batch.plan.n_lanes));
    for (int64_t p = 0; p < n; p++)
        batch.each[p].rho =
            f->search.best ? hr_rho_of(f->search.best[first + p], batch.each[p].mass) : 1.0 / c;
    HR_TRY(hr_batch_solve(&batch, (hr_demand){f->setup.values[HR_LINEAR_TOL].number, false}));
    HR_TRY(hr_batch_read_weights(&batch, weights));
    hr_batch_unpack(&batch, weights, 0, f->coef, f->intercepts);
    store_outcomes(f, &batch);
done:
    hr_free(ctx, weights);
    hr_batch_close(&batch);
    return status;
}

/* Classes against the rest can go in smaller batches if memory is short, unless other ranks would
 * have to do the same. */
static hr_status solve_all(fit *f) {
    int64_t n_together = f->setup.n_tasks;
    for (int64_t first = 0; first < f->setup.n_tasks;) {
        const int64_t n = hr_min(n_together, f->setup.n_tasks - first);
        const hr_status status = solve_tasks(f, first, n);
        if (status == HR_OK) first += n;
        else if (status == HR_ERR_MEMORY && n > 1 && f->setup.scheme == HR_OVR &&
                 !hr_has_other_ranks(f->setup.ctx))
            n_together = hr_ceil_div(n, 2);
        else return status;
    }
    return HR_OK;
}

/* A class without weight loses every vote. Its pairs have no margin, and may have come out as 0. */
static void dismiss_absent(const fit *f) {
    const int64_t k = f->setup.n_classes;
    const double *masses = f->setup.class_masses;
    for (int64_t i = 0, pair = 0; f->setup.scheme == HR_OVO && i < k; i++) {
        for (int64_t j = i + 1; j < k; j++, pair++) {
            if (masses[i] > 0.0 && masses[j] > 0.0) continue;
            for (int64_t c = 0; c < f->setup.design.matrix.n_cols; c++)
                f->coef[c * f->n_vectors + pair] = 0.0;
            f->objectives[pair] = f->gaps[pair] = 0.0;
            f->intercepts[pair] = masses[j] > 0.0 ? -1.0 : 1.0;
        }
    }
}

static hr_status explain(const fit *f, hr_status status) {
    hr_context *ctx = f->setup.ctx;
    if (status != HR_ERR_NUMERIC) return status;
    HR_CHECK(hr_data_check_finite(ctx, f->setup.training->data));
    return hr_fail(ctx, status,
                   "the arithmetic overflowed: scale the data, the targets or the weights, or "
                   "bring C nearer to 1");
}

static hr_status add_arrays(fit *f, hr_arrays *arrays) {
    hr_context *ctx = f->setup.ctx;
    const hr_scheme scheme = f->n_vectors > 1 ? f->setup.scheme : HR_OVR;
    const hr_shape shape = HR_MATRIX(f->setup.design.matrix.n_cols, f->n_vectors);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/loss", hr_linear_kind_name(f->setup.kind)));
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/multi_class", hr_scheme_name(scheme)));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/coef", HR_F64, shape, &f->coef));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/intercept", HR_F64, HR_VECTOR(f->n_vectors),
                           &f->intercepts));
    for (int64_t v = 0; v < f->n_vectors; v++) f->intercepts[v] = 0.0;
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/objective", HR_F64, HR_VECTOR(f->setup.n_tasks),
                           &f->objectives));
    return hr_arrays_add(ctx, arrays, "report/gap", HR_F64, HR_VECTOR(f->setup.n_tasks), &f->gaps);
}

static void warn_unconverged(const fit *f) {
    static const char *const causes[] = {
        [HR_ENDED_STALLED] = "it made no more progress; scale the data, lower C or raise tol",
        [HR_ENDED_MAX_ITER] = "it reached max_iter; scale the data, lower C or raise max_iter",
        [HR_ENDED_TIME_LIMIT] = "it reached time_limit"};
    double gap = 0.0;
    for (int64_t t = 0; t < f->setup.n_tasks; t++) gap = fmax(gap, f->gaps[t]);
    if (f->search.ending != HR_ENDED_CONVERGED)
        hr_warn(f->setup.ctx, HR_WARN_CONVERGENCE, "the search among alphas did not converge: %s",
                causes[f->search.ending]);
    if (f->ending != HR_ENDED_CONVERGED)
        hr_warn(f->setup.ctx, HR_WARN_CONVERGENCE,
                "the solver did not converge: after %" PRId64
                " iterations the duality gap is %.3g of the objective, with tol = %g, and %s",
                f->n_iter, gap, f->setup.values[HR_LINEAR_TOL].number, causes[f->ending]);
}

static hr_status report(const fit *f, hr_arrays *arrays) {
    static const char *const endings[] = {"converged", "stalled", "max_iter", "time_limit"};
    static const char *const methods[] = {"auto", "newton", "bb", "accelerated"};
    hr_context *ctx = f->setup.ctx;
    const hr_design *design = &f->setup.design;
    const hr_alpha_search *search = &f->search;
    const int64_t n_passes = f->n_passes + search->n_passes;
    const char *const texts[][2] = {
        {"report/stop_reason", endings[hr_max(f->ending, search->ending)]},
        {"report/solver", f->used_coordinates ? "coordinate+newton" : methods[f->setup.method]},
        {"report/precision", f->dtype == HR_F64 ? "double" : "float"},
        {"report/layout", design->entry_starts ? hr_sparse_layout_name(design->layout) : "dense"}};
    warn_unconverged(f);
    for (int64_t i = 0; i < HR_COUNT_OF(texts); i++)
        HR_CHECK(hr_arrays_put_text(ctx, arrays, texts[i][0], texts[i][1]));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/n_iter", HR_I64, HR_SCALAR, &f->n_iter));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/n_passes", HR_I64, HR_SCALAR, &n_passes));
    if (search->n_alphas == 0) return HR_OK;
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/alpha", HR_F64, HR_VECTOR(f->setup.n_tasks),
                           search->best));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/alphas", HR_F64, HR_VECTOR(search->n_alphas),
                           search->alphas));
    return hr_arrays_put(ctx, arrays, "report/cv_errors", HR_F64,
                         HR_MATRIX(search->n_alphas, f->setup.n_tasks), search->errors);
}

hr_status hr_linear_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    hr_status status = HR_OK;
    fit f = {.dtype = HR_F32};
    HR_TRY(hr_linear_set_up(ctx, training, &f.setup));
    f.n_vectors = hr_count_vectors(f.setup.scheme, f.setup.n_classes);
    HR_TRY(add_arrays(&f, arrays));
    HR_TRY(hr_alpha_search_new(&f.setup, &f.search));
    HR_TRY(hr_linear_choose_worker(&f.setup, hr_max(1, f.search.n_alphas), &f.worker));
    HR_TRY(explain(&f, solve_all(&f)));
    dismiss_absent(&f);
    status = report(&f, arrays);
done:
    hr_alpha_search_clear(ctx, &f.search);
    hr_linear_setup_clear(&f.setup);
    return status;
}
