/* The best guess that looks at no column. */
#include "select/baseline.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

/* Fills in one row of answers, which start as zeros. */
static void guess(const hr_problem *problem, const hr_row_split *split, double *prediction,
                  double *shares) {
    const hr_data *data = problem->data;
    const int64_t n_outputs = problem->n_outputs;
    double total = 0.0;
    for (int64_t i = 0; i < split->n_train; i++) total += hr_row_weight(data, split->train[i]);
    for (int64_t i = 0; i < split->n_train; i++) {
        const int64_t row = split->train[i];
        const double weight = hr_row_weight(data, row);
        for (int64_t o = 0; weight > 0.0 && o < n_outputs; o++) {
            if (shares) shares[problem->labels.row_class[row * n_outputs + o]] += weight / total;
            else prediction[o] += weight / total * data->target.numbers[row * n_outputs + o];
        }
    }
    for (int64_t o = 0; shares && o < n_outputs; o++) {
        const int64_t *range = problem->labels.class_starts + o;
        int64_t commonest = range[0];
        for (int64_t c = range[0]; c < range[1]; c++)
            if (shares[c] > shares[commonest]) commonest = c;
        prediction[o] = (double)commonest;
    }
}

static void repeat_first_row(double *rows, int64_t n_rows, int64_t width) {
    for (int64_t i = 1; i < n_rows; i++) memcpy(rows + i * width, rows, width * sizeof *rows);
}

static hr_status score_split(hr_context *ctx, const hr_contest *contest, int64_t s, hr_card *card) {
    const hr_problem *problem = &contest->problem;
    const hr_row_split *split = &contest->splits.items[s];
    const int64_t n_classes = problem->labels.classes.names.n;
    hr_status status = HR_OK;
    double *predictions = NULL;
    double *shares = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &predictions, hr_product(split->n_test, problem->n_outputs)));
    if (n_classes > 0) HR_TRY(HR_ALLOC_ZERO(ctx, &shares, hr_product(split->n_test, n_classes)));
    guess(problem, split, predictions, shares);
    repeat_first_row(predictions, split->n_test, problem->n_outputs);
    if (shares) repeat_first_row(shares, split->n_test, n_classes);
    const hr_round round = {.contest = contest, .splits = &contest->splits};
    const hr_trial trial = {.converged = true, .predictions = predictions, .probabilities = shares};
    status = hr_round_enter(ctx, &round, s, &trial, card);
done:
    hr_free(ctx, shares);
    hr_free(ctx, predictions);
    return status;
}

hr_status hr_baseline_score(hr_context *ctx, const hr_contest *contest, hr_card *card) {
    for (int64_t s = 0; s < contest->splits.n; s++) {
        HR_CHECK(hr_poll(ctx));
        HR_CHECK(score_split(ctx, contest, s, card));
    }
    return HR_OK;
}
