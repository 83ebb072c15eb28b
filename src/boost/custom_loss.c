/* The user's own loss. */
#include "boost/custom_loss.h"

#include <math.h>
#include <string.h>

#include "boost/boost.h"
#include "boost/quantile.h"
#include "core/context.h"
#include "core/unit.h"

enum { MAX_NEWTON_CALLS = 100 };

static hr_status call_user(hr_context *ctx, const hr_boost_setup *setup, int64_t n,
                           const hr_loss_rows *rows) {
    const hr_option_value *option = &setup->values[HR_BOOST_CUSTOM_LOSS];
    const hr_loss_fn function = (hr_loss_fn)option->callback;
    if (function(option->user, n, rows->y, rows->score, rows->loss, rows->g, rows->h) != 0)
        return HR_INTERRUPTED;
    return hr_poll(ctx);
}

static hr_status check_user(hr_context *ctx, const hr_boost_setup *setup,
                            const hr_loss_rows *rows) {
    bool is_curved = false;
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        const double g = rows->g[row];
        const double h = rows->h[row];
        is_curved |= h > 0.0;
        if (isfinite(rows->loss[row]) && isfinite(g) && isfinite(h) && h >= 0.0) continue;
        int64_t own = row;
        const hr_training *source = hr_boost_source(setup, &own);
        hr_explain(ctx,
                   "%s: at the score %g, custom_loss gives the loss %g, the gradient %g and the "
                   "hessian %g; all must be finite, and the hessian not negative",
                   hr_target_place(source->data, own).text, rows->score[row], rows->loss[row], g,
                   h);
        return hr_boost_blame(ctx, setup, source, HR_ERR_NUMERIC);
    }
    HR_CHECK(hr_ranks_any(ctx, &is_curved));
    if (is_curved) return HR_OK;
    return hr_fail(ctx, HR_ERR_NUMERIC,
                   "custom_loss gives the hessian 0 for every row; for a loss without curvature, "
                   "give a positive constant");
}

/* In working units h starts at 1 or more on average. Where a robust loss flattens, h is held up so
 * that a Newton step cannot run away. */
hr_status hr_custom_measure(hr_context *ctx, const hr_boost_setup *setup, int32_t output,
                            const hr_loss_rows *rows) {
    const hr_units units = setup->units[output];
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        rows->y[row] = hr_boost_target(setup, row, output);
        rows->score[row] = setup->base[output] + rows->score[row] * units.score;
    }
    HR_CHECK(call_user(ctx, setup, setup->plan.n_rows, rows));
    HR_CHECK(check_user(ctx, setup, rows));
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        rows->loss[row] /= units.loss;
        rows->g[row] *= units.score / units.loss;
        rows->h[row] *= units.score / units.loss * units.score;
        if (setup->training->task == HR_TASK_REGRESS)
            rows->h[row] = fmax(rows->h[row], fmin(fabs(rows->g[row]), 1.0));
    }
    return HR_OK;
}

/* Weighted means over the training rows, which all have one score. */
typedef struct means {
    double loss, g, h, g_size;
} means;

static hr_status try_constant(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                              double score, means *found) {
    const int64_t n = setup->plan.n_training_rows;
    hr_loss_rows rows = {0};
    hr_status status = HR_OK;
    HR_TRY(hr_loss_rows_new(ctx, n, &rows));
    memcpy(rows.y, y, n * sizeof *y);
    for (int64_t row = 0; row < n; row++) rows.score[row] = score;
    HR_TRY(call_user(ctx, setup, n, &rows));
    HR_TRY(hr_boost_mean(ctx, setup, rows.loss, &found->loss));
    HR_TRY(hr_boost_mean(ctx, setup, rows.g, &found->g));
    HR_TRY(hr_boost_mean(ctx, setup, rows.h, &found->h));
    for (int64_t row = 0; row < n; row++) rows.g[row] = fabs(rows.g[row]);
    HR_TRY(hr_boost_mean(ctx, setup, rows.g, &found->g_size));
done:
    hr_free(ctx, rows.y);
    return status;
}

/* Newton's method from `start`, which halves a step that does not lower the loss. It moves `base`
 * only to where the loss is below `least`. */
static hr_status descend(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                         double start, double *base, double *least) {
    double step = 0.0;
    for (int call = 0; call < MAX_NEWTON_CALLS; call++) {
        means at;
        HR_CHECK(try_constant(ctx, setup, y, start + step, &at));
        const bool is_better = at.loss < *least;
        if (is_better) *base = start += step;
        step = is_better ? -at.g / at.h : 0.5 * step;
        *least = fmin(*least, at.loss);
        if (!isfinite(step) || fabs(step) <= 1e-9 * fabs(start)) break;
    }
    return HR_OK;
}

/* 0 suits a score that is a logarithm, but a robust loss has curvature only near the targets. */
hr_status hr_custom_base(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                         double *base) {
    double least = INFINITY;
    HR_CHECK(descend(ctx, setup, y, 0.0, base, &least));
    if (setup->training->task != HR_TASK_REGRESS) return HR_OK;
    double median = 0.0;
    HR_CHECK(hr_quantile(ctx, y, setup->plan.weights, setup->plan.n_training_rows, 0.5, &median));
    return descend(ctx, setup, y, median, base, &least);
}

hr_status hr_custom_units(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                          double base, hr_units *units) {
    means at;
    HR_CHECK(try_constant(ctx, setup, y, base, &at));
    const double step = setup->training->task == HR_TASK_REGRESS ? at.g_size / at.h : 1.0;
    if (!isnormal(step * at.h * step)) return HR_OK; /* The first round names any fault. */
    units->score = hr_unit_for(step);
    units->loss = units->score * hr_unit_for(at.h) * units->score;
    return HR_OK;
}
