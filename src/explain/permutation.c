/* Permutation importance: how much worse the score is once a column is shuffled among the rows. */
#include <string.h>

#include "core/memory.h"
#include "core/random.h"
#include "core/unit.h"
#include "data/entries.h"
#include "explain/variants.h"
#include "select/trial_scores.h"

/* Variant 0 is the sample as it is, and then each listed column has n_repeats. */
typedef struct job {
    const hr_explainer *e;
    const hr_problem *problem;
    hr_metric metric;
    hr_wanted wanted;
    int64_t n_repeats;
    int64_t *columns;    /* Those that vary: a shuffle of any other changes nothing. */
    double *predictions; /* Stand in where the metric goes by other answers. */
    double score;
    double *importances;
} job;

static hr_status choose_answers(job *j) {
    const hr_model *model = j->e->model;
    const bool has_probabilities = hr_model_n_probabilities(model) > 0;
    if (j->metric == HR_LOG_LOSS && !has_probabilities)
        return hr_fail(j->e->ctx, HR_ERR_UNSUPPORTED,
                       "log_loss needs probabilities, and the model has none: %s",
                       model->learner->probability_hint);
    const bool has_curve = j->metric == HR_ROC_AUC || j->metric == HR_PR_AUC;
    const bool has_decisions = hr_variants_width(j->e, HR_WANT_DECISIONS) > 0;
    j->wanted = HR_WANT_PREDICTIONS;
    if (has_curve && has_decisions) j->wanted = HR_WANT_DECISIONS;
    /* As in a search, two classes prefer decision values. */
    const bool is_decided = has_decisions && hr_model_n_classes(model) <= 2;
    if (j->metric == HR_LOG_LOSS || (has_curve && has_probabilities && !is_decided))
        j->wanted = HR_WANT_PROBABILITIES;
    return HR_OK;
}

static bool differ(double a, double b) { return a != b && !(isnan(a) && isnan(b)); }

static hr_status list_varying(job *j, int64_t *n_listed) {
    const hr_transform *t = &j->e->model->transform;
    const hr_matrix *m = &j->e->plain.data.matrix;
    HR_CHECK(HR_ALLOC_ZERO(j->e->ctx, &j->columns, t->n_cols));
    int64_t *varies = j->columns;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_row_entries(m, row);
        for (int64_t at = span.first; at < span.last; at++) {
            const hr_entry entry = hr_entry_at(m, row, at);
            if (entry.column >= t->n_features) break;
            const double usual = m->layout == HR_CSR ? 0.0 : hr_matrix_at(m, 0, entry.column);
            varies[hr_feature_column(t, entry.column)] |= differ(entry.value, usual);
        }
    }
    for (int64_t c = 0; c < t->n_cols; c++)
        if (varies[c]) j->columns[(*n_listed)++] = c;
    return HR_OK;
}

/* All columns get the same shuffles, which makes their importances easier to compare. */
static int64_t describe(void *user, int64_t variant, int64_t *donors) {
    const job *j = user;
    if (variant == 0) return HR_NO_COLUMN;
    const uint64_t shuffles = hr_random(hr_explainer_seed(j->e), HR_STREAM_SHUFFLES);
    const uint64_t key = hr_random(shuffles, (variant - 1) % j->n_repeats);
    for (int64_t row = 0; row < j->e->n_rows; row++) {
        const uint64_t other = hr_random_below(hr_random(key, row), row + 1);
        donors[row] = donors[other];
        donors[other] = row;
    }
    return j->columns[(variant - 1) / j->n_repeats];
}

static hr_status receive(void *user, int64_t variant, const double *answers) {
    job *j = user;
    hr_context *ctx = j->e->ctx;
    const hr_row_split split = {.test = j->e->rows, .n_test = j->e->n_rows};
    const hr_trial trial = {.predictions =
                                j->wanted == HR_WANT_PREDICTIONS ? answers : j->predictions,
                            .decisions = j->wanted == HR_WANT_DECISIONS ? answers : NULL,
                            .probabilities = j->wanted == HR_WANT_PROBABILITIES ? answers : NULL};
    double scores[HR_N_METRICS];
    /* The phase returns the scorer's views to the budget. */
    const hr_phase outer = hr_phase_begin(ctx, 1.0, 1.0, INFINITY);
    const hr_status status = hr_trial_score(ctx, j->problem, &(hr_scoring){{j->metric}, 1, false},
                                            &split, &trial, scores);
    hr_phase_end(ctx, outer);
    HR_CHECK(status);
    const double score = scores[j->metric];
    if (isnan(score))
        return hr_fail(ctx, HR_ERR_DATA, "%s is not defined on the %" PRId64 " rows to explain",
                       hr_metric_name(j->metric), j->e->n_rows);
    if (variant-- == 0) j->score = score;
    else
        j->importances[j->columns[variant / j->n_repeats] * j->n_repeats + variant % j->n_repeats] =
            hr_metric_direction(j->metric) > 0 ? j->score - score : score - j->score;
    return HR_OK;
}

static hr_status summarise(const job *j) {
    const hr_explainer *e = j->e;
    const hr_shape shape = HR_VECTOR(e->columns.n);
    double *means = NULL;
    double *deviations = NULL;
    HR_CHECK(
        hr_arrays_put_text(e->ctx, e->results, "permutation/metric", hr_metric_name(j->metric)));
    HR_CHECK(hr_arrays_put(e->ctx, e->results, "permutation/score", HR_F64, HR_SCALAR, &j->score));
    HR_CHECK(hr_arrays_add(e->ctx, e->results, "permutation/mean", HR_F64, shape, &means));
    HR_CHECK(hr_arrays_add(e->ctx, e->results, "permutation/std", HR_F64, shape, &deviations));
    for (int64_t c = 0; c < e->columns.n; c++) {
        const double *own = j->importances + c * j->n_repeats;
        double sum = 0.0;
        double length = 0.0;
        for (int64_t r = 0; r < j->n_repeats; r++) sum += own[r];
        means[c] = sum / (double)j->n_repeats;
        for (int64_t r = 0; r < j->n_repeats; r++) length = hr_hypot(length, own[r] - means[c]);
        deviations[c] = length / sqrt((double)j->n_repeats);
    }
    return HR_OK;
}

static hr_status run(job *j) {
    const hr_explainer *e = j->e;
    const int64_t n_outputs = e->model->n_outputs;
    int64_t n_listed = 0;
    HR_CHECK(choose_answers(j));
    HR_CHECK(list_varying(j, &n_listed));
    HR_CHECK(HR_ALLOC(e->ctx, &j->predictions, e->n_rows * n_outputs));
    for (int64_t i = 0; i < e->n_rows * n_outputs; i++)
        j->predictions[i] = (double)hr_model_first_class(e->model, i % n_outputs);
    HR_CHECK(hr_arrays_add(e->ctx, e->results, "permutation/importances", HR_F64,
                           HR_MATRIX(e->columns.n, j->n_repeats), &j->importances));
    memset(j->importances, 0, e->columns.n * j->n_repeats * sizeof *j->importances);
    HR_CHECK(hr_variants_run(
        e, &(hr_variants){1 + n_listed * j->n_repeats, j->wanted, j, describe, receive}));
    return summarise(j);
}

hr_status hr_explain_permutation(const hr_explainer *e, const hr_problem *problem,
                                 hr_metric metric) {
    job j = {.e = e,
             .problem = problem,
             .metric = metric,
             .n_repeats = (int64_t)e->settings[HR_EXPLAIN_N_REPEATS].number};
    const hr_status status = run(&j);
    hr_free(e->ctx, j.predictions);
    hr_free(e->ctx, j.columns);
    return status;
}
