/* A linear model's answers for new rows. A back end finds the scores, a batch of rows at a time,
 * and the host does the little that is left. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/pairs.h"
#include "data/value_check.h"
#include "linear/backend.h"
#include "linear/model.h"

enum { BATCH_SCORES = 1 << 20 };

typedef struct request {
    const hr_linear_model *model;
    hr_wanted wanted;
    int64_t width; /* The answers that a row has. */
    bool breaks_ties, is_by_class;
    hr_worker worker;
} request;

static bool has_pairs(const hr_linear_model *model) {
    return model->scheme == HR_OVO && model->n_classes > 2;
}

int64_t hr_linear_n_decisions(const void *predictor, const hr_options *options) {
    const hr_linear_model *model = predictor;
    const bool by_class = options->values[HR_LINEAR_DECISION_SHAPE].word == HR_BY_CLASS;
    return has_pairs(model) && by_class ? model->n_classes : model->n_vectors;
}

static double class_score(const request *r, const double *scores, int64_t c) {
    const int64_t k = r->model->n_classes;
    if (!has_pairs(r->model)) return scores[c];
    double votes = 0.0;
    double margin = 0.0;
    for (int64_t other = 0; other < k; other++) {
        if (other == c) continue;
        const double value = scores[hr_pair_index(k, hr_min(c, other), hr_max(c, other))];
        votes += (value > 0.0) == (c < other);
        margin += c < other ? value : -value;
    }
    return votes + (r->breaks_ties ? hr_tie_breaker(margin) : 0.0);
}

static double predict_row(const request *r, const double *scores) {
    const hr_linear_model *model = r->model;
    if (model->task == HR_TASK_REGRESS) return scores[0];
    if (model->task == HR_TASK_DETECT) return scores[0] > 0.0 ? 1.0 : -1.0;
    const int64_t *order = model->class_order;
    if (model->n_classes == 2)
        return order && scores[0] == 0.0 ? (double)order[1] : scores[0] > 0.0;
    int64_t best = 0;
    double most = -INFINITY;
    for (int64_t place = 0; place < model->n_classes; place++) {
        const int64_t c = order ? order[place] : place;
        const double score = class_score(r, scores, c);
        if (score > most) best = c, most = score;
    }
    return (double)best;
}

/* Sigmoids are scaled to sum to 1, by way of their logarithms, so that all may be tiny. */
static void soften_row(const hr_linear_model *model, const double *scores, double *shares) {
    double top = -INFINITY;
    double sum = 0.0;
    for (int64_t c = 0; c < model->n_classes; c++) {
        const double z = model->n_vectors > 1 ? scores[c] : (double)c * scores[0];
        const bool is_sigmoid = model->n_vectors > 1 && model->scheme == HR_OVR;
        shares[c] = is_sigmoid ? fmin(z, 0.0) - log1p(exp(-fabs(z))) : z;
        top = fmax(top, shares[c]);
    }
    for (int64_t c = 0; c < model->n_classes; c++) sum += shares[c] = exp(shares[c] - top);
    for (int64_t c = 0; c < model->n_classes; c++) shares[c] /= sum;
}

/* Returns whether the scores are finite. */
static bool answer_row(const request *r, const double *scores, double *answers) {
    bool is_finite = true;
    for (int64_t v = 0; v < r->model->n_vectors; v++) is_finite &= isfinite(scores[v]) != 0;
    if (r->wanted == HR_WANT_PREDICTIONS) *answers = predict_row(r, scores);
    else if (r->wanted == HR_WANT_PROBABILITIES) soften_row(r->model, scores, answers);
    else if (r->is_by_class)
        for (int64_t c = 0; c < r->width; c++) answers[c] = class_score(r, scores, c);
    else memcpy(answers, scores, r->width * sizeof *answers);
    return is_finite;
}

static hr_linear_query query_of(const hr_linear_model *model, const hr_matrix *rows) {
    return (hr_linear_query){.rows = rows,
                             .n_cols = model->n_cols,
                             .n_scores = model->n_vectors,
                             .coef = model->coef,
                             .intercepts = model->intercepts};
}

static hr_status answer_batch(const request *r, const hr_linear_query *query, double *answers) {
    hr_context *ctx = r->worker.ctx;
    int64_t n_finite = 0;
    HR_CHECK(hr_poll(ctx));
    HR_CHECK(r->worker.backend->linear->predict(&r->worker, query));
#pragma omp parallel for num_threads(hr_threads_for(ctx, 4 * query->n_rows * query->n_scores)) reduction(+ : n_finite)
    for (int64_t row = 0; row < query->n_rows; row++)
        n_finite += answer_row(r, query->scores + row * query->n_scores, answers + row * r->width);
    return n_finite == query->n_rows ? HR_OK : HR_ERR_NUMERIC;
}

static hr_status answer(const request *r, const hr_matrix *m, double *out) {
    hr_context *ctx = r->worker.ctx;
    const hr_linear_model *model = r->model;
    const bool delivers = m->gpu != HR_ON_HOST;
    const int64_t row_values = model->n_vectors + r->width;
    const int64_t n_allowed = hr_memory_cap(ctx) ? hr_memory_left(ctx) / 32 : BATCH_SCORES;
    const int64_t step = hr_min(m->n_rows, hr_max(1, hr_min(BATCH_SCORES, n_allowed) / row_values));
    hr_linear_query query = query_of(model, m);
    hr_status status = HR_ALLOC(ctx, &query.scores, step * row_values);
    for (; status == HR_OK && query.first < m->n_rows; query.first += step) {
        double *place = out + query.first * r->width;
        double *answers = delivers ? query.scores + step * model->n_vectors : place;
        query.n_rows = hr_min(step, m->n_rows - query.first);
        hr_set_progress(ctx, "predicting", (double)query.first / (double)m->n_rows);
        status = answer_batch(r, &query, answers);
        if (status == HR_OK && delivers)
            status = r->worker.backend->matrix->deliver(&r->worker, answers,
                                                        query.n_rows * r->width, place);
    }
    hr_free(ctx, query.scores);
    return status;
}

static hr_status choose_worker(hr_context *ctx, const hr_linear_model *model, const hr_matrix *m,
                               hr_worker *worker) {
    /* Seconds for a product and to copy a value; a GPU's gain over one thread, and its least time.
     */
    const double product = 1e-9, copy = 2e-10, gpu_gain = 1000.0, gpu_least = 1.2e-4;
    const double serial = 1e-4;
    const double n_values = (double)m->n_rows * (double)m->n_cols;
    const double seconds = n_values * product * (double)model->n_vectors;
    const hr_cost cost = {seconds, gpu_least + n_values * copy + seconds / gpu_gain, serial};
    HR_CHECK(hr_worker_choose(ctx, m->gpu, m->layout == HR_CSR ? (hr_cost){0} : cost, worker));
    if (m->layout == HR_CSR)
        *worker = hr_worker_on_cpu(ctx, "sparse rows take longer to copy than to predict");
    return HR_OK;
}

static request make_request(const hr_linear_model *model, const hr_prediction *prediction) {
    const hr_option_value *values = prediction->options->values;
    const bool decides = prediction->wanted == HR_WANT_DECISIONS;
    request r = {.model = model,
                 .wanted = prediction->wanted,
                 .width = prediction->wanted == HR_WANT_PROBABILITIES ? model->n_classes : 1,
                 .breaks_ties = decides || values[HR_LINEAR_BREAK_TIES].number != 0.0,
                 .is_by_class = values[HR_LINEAR_DECISION_SHAPE].word == HR_BY_CLASS};
    if (decides) r.width = hr_linear_n_decisions(model, prediction->options);
    return r;
}

hr_status hr_linear_predict(hr_context *ctx, const void *predictor,
                            const hr_prediction *prediction) {
    const hr_linear_model *model = predictor;
    request r = make_request(model, prediction);
    HR_CHECK(choose_worker(ctx, model, &prediction->data->matrix, &r.worker));
    const hr_status status = answer(&r, &prediction->data->matrix, prediction->out);
    if (status != HR_ERR_NUMERIC) return status;
    HR_CHECK(hr_data_check_finite(ctx, prediction->data));
    return hr_fail(ctx, status, "the scores overflowed; scale the data as in training");
}

typedef struct row_work {
    request request;
    double scores[];
} row_work;

hr_status hr_linear_plan_row(hr_context *ctx, const void *predictor,
                             const hr_prediction *prediction, hr_row_plan *plan) {
    const hr_linear_model *model = predictor;
    row_work *p = NULL;
    HR_CHECK(HR_ALLOC_WITH_DOUBLES(ctx, &p, model->n_vectors));
    p->request = make_request(model, prediction);
    plan->own = p;
    return HR_OK;
}

hr_status hr_linear_predict_row(const hr_row_plan *plan, const double *features, double *out) {
    row_work *p = plan->own;
    const hr_matrix row = {.n_rows = 1,
                           .n_cols = p->request.model->n_cols,
                           .layout = HR_DENSE,
                           .dtype = HR_F64,
                           .values = features,
                           .col_stride = 1,
                           .gpu = HR_ON_HOST};
    hr_linear_query query = query_of(p->request.model, &row);
    query.scores = p->scores;
    hr_cpu_linear_row(&query);
    return answer_row(&p->request, p->scores, out) ? HR_OK : HR_ERR_NUMERIC;
}
