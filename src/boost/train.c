/* Training a booster: plan it, have a worker grow it, keep the best rounds, calibrate them. */
#include "boost/boost.h"
#include "boost/members.h"
#include "boost/rounds.h"
#include "core/context.h"
#include "core/crew.h"
#include "core/memory.h"
#include "tree/backend.h"

static hr_status choose_worker(hr_context *ctx, const hr_boost_setup *setup, hr_worker *worker) {
    const hr_matrix *m = setup->plan.matrices[0];
    const hr_matrix *valid = setup->plan.matrices[1];
    if (valid && valid->gpu != HR_ON_HOST && valid->gpu != m->gpu)
        return hr_fail(ctx, HR_ERR_DEVICE,
                       "eval_set is on cuda:%d, and must be on the host or with the training data",
                       valid->gpu);
    if (!hr_matrix_is_sparse(m, m->n_cols))
        return hr_worker_choose(ctx, m->gpu, hr_boost_cost(setup), worker);
    hr_crew crew;
    HR_CHECK(hr_crew_of_cpu(ctx, "very sparse rows", &crew));
    *worker = crew.hands[0].worker;
    return HR_OK;
}

static void warn_of_limit(hr_context *ctx, const hr_boost_setup *setup, const hr_boosting *boosting,
                          const char *reason) {
    const bool was_asked =
        boosting->stop == HR_STOP_MAX_ITER && setup->values[HR_BOOST_EARLY_STOPPING].number == 0.0;
    if (boosting->stop < HR_STOP_MAX_ITER || was_asked) return;
    const int64_t n_rounds = boosting->stock.n_trees / hr_count_lanes(&setup->plan);
    hr_warn(ctx, HR_WARN_CONVERGENCE,
            "%s was reached after %" PRId64 " round%s, while more might have helped", reason,
            n_rounds, n_rounds == 1 ? "" : "s");
}

static hr_status report(hr_context *ctx, const hr_boost_setup *setup, const hr_boosting *boosting,
                        int64_t n_kept, hr_arrays *arrays) {
    static const char *const reasons[] = {[HR_STOP_CONVERGED] = "converged",
                                          [HR_STOP_FEW_ROWS] = "few_rows",
                                          [HR_STOP_MAX_ITER] = "max_iter",
                                          [HR_STOP_TIME_LIMIT] = "time_limit",
                                          [HR_STOP_MAX_MEMORY] = "max_memory"};
    const hr_watch *watch = &boosting->watch;
    const int64_t n_earlier = setup->booster.trees.n_trees / hr_count_lanes(&setup->plan);
    const int64_t n_rounds = hr_max(1, n_earlier + n_kept);
    warn_of_limit(ctx, setup, boosting, reasons[boosting->stop]);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "report/stop_reason", reasons[boosting->stop]));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/n_iter", HR_I64, HR_SCALAR, &n_rounds));
    HR_CHECK(hr_arrays_put_real(ctx, arrays, "report/learning_rate",
                                hr_exp(-M_LN10 * setup->values[HR_BOOST_BUDGET].number)));
    HR_CHECK(hr_arrays_put_real(ctx, arrays, HR_CAUTION, boosting->caution));
    HR_CHECK(hr_arrays_put_real(ctx, arrays, HR_HELD_SHARE, setup->held_share));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/n_held_out", HR_I64, HR_SCALAR, &setup->n_held));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/learning_curve", HR_F64, HR_VECTOR(watch->n_points),
                           watch->curve));
    if (watch->n_points == 0) return HR_OK;
    return hr_arrays_put_real(ctx, arrays, "report/held_out_loss", watch->curve[n_kept]);
}

/* Stores the rounds up to the best. A model has at least one, if only of lone leaves. */
static hr_status store(hr_context *ctx, hr_boost_setup *setup, hr_boosting *boosting,
                       hr_arrays *arrays) {
    hr_stock *stock = &boosting->stock;
    const int32_t n_lanes = hr_count_lanes(&setup->plan);
    const bool picks = setup->n_held > 0 && setup->values[HR_BOOST_EARLY_STOPPING].number != 0.0;
    const int64_t n_kept = picks ? boosting->watch.best_round : stock->n_trees / n_lanes;
    HR_CHECK(report(ctx, setup, boosting, n_kept, arrays));
    hr_stock_cut(ctx, stock, n_kept * n_lanes);
    if (setup->booster.trees.n_trees + n_kept == 0) HR_CHECK(hr_stock_add_idle(ctx, setup, stock));
    return hr_booster_store(ctx, &setup->booster, stock->trees, stock->n_trees, arrays);
}

hr_status hr_boost_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    hr_status status = HR_OK;
    hr_boost_setup setup = {0};
    hr_boosting boosting = {0};
    hr_worker worker;
    HR_TRY(hr_boost_set_up(ctx, training, arrays, &setup));
    HR_TRY(choose_worker(ctx, &setup, &worker));
    if (setup.booster.trees.n_trees > 0) HR_TRY(hr_members_resume(&worker, &setup));
    HR_TRY(hr_boost_run(&worker, &setup, &boosting));
    HR_TRY(store(ctx, &setup, &boosting, arrays));
    hr_stock_clear(ctx, &boosting.stock);
    if (setup.n_held > 0 && training->task != HR_TASK_RANK)
        status = hr_members_calibrate(&worker, &setup, arrays);
done:
    hr_stock_clear(ctx, &boosting.stock);
    hr_watch_clear(ctx, &boosting.watch);
    hr_boost_setup_clear(ctx, &setup);
    return status;
}
