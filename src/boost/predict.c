/* A booster's answers for new rows. A back end sums the trees, and the host does the little that is
 * left, so that it is written once. */
#include "boost/predict.h"

#include "boost/boost.h"
#include "boost/temperature.h"
#include "core/context.h"
#include "core/memory.h"
#include "data/matrix.h"
#include "tree/ask.h"
#include "tree/shap.h"

enum { EXP_WORK = 8 }; /* An answer takes as long as so many plain steps of a loop. */

typedef struct request {
    const hr_boost_predictor *model;
    hr_wanted wanted;
    int64_t width;              /* The answers that a row has. */
    const double *temperatures; /* NULL means all 1. */
    int64_t level;              /* Of intervals. */
} request;

static int64_t count_answers(const hr_booster *booster, hr_wanted wanted) {
    switch (wanted) {
    case HR_WANT_DECISIONS: return booster->trees.n_outputs;
    case HR_WANT_PROBABILITIES: return booster->class_starts[booster->n_outputs];
    case HR_WANT_INTERVALS: return 2 * booster->n_outputs;
    default: return booster->n_outputs;
    }
}

static void answer_classes(const request *r, const double *scores, double *answers) {
    const hr_booster *booster = &r->model->booster;
    for (int64_t o = 0; o < booster->n_outputs; o++) {
        const int64_t first = booster->class_starts[o];
        const int64_t n_classes = hr_booster_n_classes(booster, o);
        if (r->wanted == HR_WANT_PREDICTIONS)
            answers[o] = (double)(first + hr_scores_best(scores, n_classes));
        else
            hr_scores_soften(scores, n_classes, r->temperatures ? r->temperatures[o] : 1.0,
                             answers + first);
        scores += hr_count_scores(n_classes);
    }
}

static void answer_intervals(const request *r, const double *scores, double *answers) {
    const hr_booster *booster = &r->model->booster;
    for (int64_t o = 0; o < booster->n_outputs; o++) {
        const double value = hr_booster_value(booster, scores[o]);
        const double *offsets = hr_intervals_offsets(&r->model->intervals, o, r->level, value);
        for (int side = 0; side < 2; side++) {
            const double end = value + offsets[side];
            answers[2 * o + side] = end < 0.0 && hr_loss_is_exponential(booster->loss) ? 0.0 : end;
        }
    }
}

/* Turns a row's means over the members into its scores, and those into its answers. The two are
 * the same array if they are equally many. */
static void answer_row(const request *r, double *scores, double *answers) {
    const hr_booster *booster = &r->model->booster;
    for (int64_t k = 0; k < booster->trees.n_outputs; k++) scores[k] += booster->base[k];
    if (r->wanted == HR_WANT_DECISIONS) return;
    if (r->wanted == HR_WANT_INTERVALS) answer_intervals(r, scores, answers);
    else if (booster->class_starts) answer_classes(r, scores, answers);
    else
        for (int64_t o = 0; o < booster->n_outputs; o++)
            answers[o] = hr_booster_value(booster, scores[o]);
}

/* `answers` is in host memory. */
static hr_status answer(hr_context *ctx, const request *r, const hr_data *data, double *answers) {
    const hr_ensemble *trees = &r->model->booster.trees;
    const int64_t n_rows = data->matrix.n_rows;
    const int64_t n_scores = trees->n_outputs;
    double *own = NULL;
    if (r->width != n_scores) HR_CHECK(HR_ALLOC(ctx, &own, hr_product(n_rows, n_scores)));
    double *scores = own ? own : answers;
    const hr_status status =
        hr_trees_ask(ctx, trees, r->model->identity, data, HR_TREE_MEANS, scores);
    if (status == HR_OK) {
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_rows * r->width * EXP_WORK))
        for (int64_t row = 0; row < n_rows; row++)
            answer_row(r, scores + row * n_scores, answers + row * r->width);
    }
    hr_free(ctx, own);
    return status;
}

static hr_status answer_for_gpu(hr_context *ctx, const request *r, const hr_data *data, void *out) {
    const int64_t n_answers = hr_product(data->matrix.n_rows, r->width);
    hr_worker worker;
    double *answers = NULL;
    HR_CHECK(hr_worker_on_gpu(ctx, data->matrix.gpu, &worker));
    HR_CHECK(HR_ALLOC(ctx, &answers, n_answers));
    hr_status status = answer(ctx, r, data, answers);
    if (status == HR_OK && n_answers > 0)
        status = worker.backend->matrix->deliver(&worker, answers, n_answers, out);
    hr_free(ctx, answers);
    return status;
}

const double *hr_boost_temperatures(const hr_boost_predictor *model, const hr_options *options) {
    return options->values[HR_BOOST_CALIBRATE].number != 0.0 ? model->temperatures : NULL;
}

static hr_status make_request(hr_context *ctx, const hr_boost_predictor *model,
                              const hr_prediction *prediction, request *r) {
    *r = (request){.model = model,
                   .wanted = prediction->wanted,
                   .width = count_answers(&model->booster, prediction->wanted),
                   .temperatures = hr_boost_temperatures(model, prediction->options)};
    if (r->wanted != HR_WANT_INTERVALS) return HR_OK;
    return hr_intervals_level(ctx, &model->intervals, prediction->coverage, &r->level);
}

hr_status hr_boost_predict(hr_context *ctx, const void *predictor,
                           const hr_prediction *prediction) {
    const hr_boost_predictor *model = predictor;
    const hr_data *data = prediction->data;
    if (prediction->wanted == HR_WANT_LEAVES)
        return hr_trees_ask(ctx, &model->booster.trees, model->identity, data, HR_TREE_LEAVES,
                            prediction->out);
    if (prediction->wanted == HR_WANT_SHAP)
        return hr_trees_shap(ctx, &model->booster.trees, prediction->players, model->booster.base,
                             data, prediction->out);
    request r;
    HR_CHECK(make_request(ctx, model, prediction, &r));
    return data->matrix.gpu == HR_ON_HOST ? answer(ctx, &r, data, prediction->out)
                                          : answer_for_gpu(ctx, &r, data, prediction->out);
}

typedef struct row_work {
    request request;
    double scores[];
} row_work;

hr_status hr_boost_plan_row(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                            hr_row_plan *plan) {
    const hr_boost_predictor *model = predictor;
    row_work *p = NULL;
    HR_CHECK(HR_ALLOC_WITH_DOUBLES(ctx, &p, model->booster.trees.n_outputs));
    plan->own = p;
    HR_CHECK(make_request(ctx, model, prediction, &p->request));
    return hr_cpu_tree_walker_new(ctx, &model->booster.trees, &plan->backend);
}

hr_status hr_boost_predict_row(const hr_row_plan *plan, const double *features, double *out) {
    row_work *p = plan->own;
    double *scores = p->request.wanted == HR_WANT_DECISIONS ? out : p->scores;
    hr_cpu_tree_row(plan->backend, features, scores);
    answer_row(&p->request, scores, out);
    return HR_OK;
}
