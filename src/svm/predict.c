/* Prediction with a kernel SVM: what to ask of which worker. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/cost.h"
#include "svm/model.h"
#include "svm/precomputed.h"

static hr_vote_output decision_output(const hr_options *options) {
    const bool by_pair = options->values[HR_SVM_DECISION_SHAPE].word == HR_SHAPE_OVO;
    return by_pair ? HR_VOTE_PAIR_VALUES : HR_VOTE_SCORES;
}

static hr_vote_output probability_output(const hr_svm_model *model) {
    return model->task == HR_TASK_DETECT ? HR_VOTE_NORMALITY : HR_VOTE_PROBABILITIES;
}

int64_t hr_svm_n_decisions(const void *predictor, const hr_options *options) {
    const hr_svm_model *model = predictor;
    if (model->machine.n_classes == 1) return 0;
    return hr_vote_width(decision_output(options), model->machine.n_classes);
}

int64_t hr_svm_n_probabilities(const void *predictor) {
    const hr_svm_model *model = predictor;
    if (!model->calibration) return 0;
    return hr_vote_width(probability_output(model), model->machine.n_classes);
}

hr_status hr_svm_choose_output(hr_context *ctx, const hr_svm_model *model,
                               const hr_options *options, hr_wanted wanted,
                               hr_vote_output *output) {
    const hr_vote_output decision = decision_output(options);
    const bool break_ties = options->values[HR_SVM_BREAK_TIES].number != 0.0;
    if (wanted == HR_WANT_PROBABILITIES) *output = probability_output(model);
    else if (wanted == HR_WANT_DECISIONS) *output = decision;
    else if (model->task == HR_TASK_REGRESS) *output = HR_VOTE_PAIR_VALUES;
    else if (model->task == HR_TASK_DETECT) *output = HR_VOTE_SIGN;
    else if (!break_ties) *output = HR_VOTE_WINNER;
    else if (decision == HR_VOTE_SCORES) *output = HR_VOTE_BEST_SCORE;
    else
        return hr_fail(ctx, HR_ERR_OPTION,
                       "break_ties must be false when decision_function_shape is 'ovo'");
    return HR_OK;
}

static hr_status ask_worker(hr_context *ctx, const hr_svm_model *model, hr_encoding_request request,
                            const hr_matrix *matrix, hr_vote_output output, double *out) {
    const hr_cost cost = hr_svm_predict_cost(&model->vectors, &request, matrix->n_rows);
    hr_worker worker;
    HR_CHECK(hr_worker_choose(ctx, matrix->gpu, cost, &worker));
    request.rule = worker.backend->svm->layout_rule;
    const hr_svm_prepared *prepared = NULL;
    HR_CHECK(hr_svm_prepare(ctx, model, request, &prepared));
    return hr_encoding_predict(&worker, prepared->encoding, &prepared->machine, matrix, output,
                               out);
}

static hr_status predict_rows(hr_context *ctx, const hr_svm_model *model,
                              const hr_prediction *prediction, const hr_matrix *matrix) {
    hr_vote_output output = HR_VOTE_WINNER;
    HR_CHECK(hr_svm_choose_output(ctx, model, prediction->options, prediction->wanted, &output));
    if (matrix->n_rows == 0) return HR_OK;

    hr_encoding_request request = {
        .kernel = model->machine.vectors.kernel,
        .wide = model->machine.vectors.wide,
        .layout = (hr_svm_layout)prediction->options->values[HR_SVM_LAYOUT].word};
    const hr_status status = ask_worker(ctx, model, request, matrix, output, prediction->out);
    if (request.wide || !hr_svm_overflowed(ctx, prediction->data, request.kernel.kind, status))
        return status;
    request.wide = true;
    return ask_worker(ctx, model, request, matrix, output, prediction->out);
}

/* Of sparse kernel values only the support vectors' columns are made dense, so that memory does not
 * follow the number of training rows. They meet a model that has just those columns. */
static hr_status predict_gathered(hr_context *ctx, const hr_svm_model *model,
                                  const hr_prediction *prediction) {
    const int64_t n_vectors = model->vectors.n_rows;
    hr_status status = HR_OK;
    hr_precomputed input = {0};
    int64_t *in_order = NULL;
    hr_svm_model narrow = {
        .task = model->task, .vectors = model->vectors, .machine = model->machine};
    /* Back ends are spared a matrix without columns. */
    const int64_t *columns = n_vectors > 0 ? model->machine.columns : NULL;
    narrow.vectors.n_cols = hr_max(1, n_vectors);
    HR_TRY(hr_precomputed_gather(ctx, prediction->data, columns, narrow.vectors.n_cols, &input));
    HR_TRY(HR_ALLOC(ctx, &in_order, n_vectors));
    for (int64_t v = 0; v < n_vectors; v++) in_order[v] = v;
    narrow.machine.columns = in_order;
    HR_TRY(predict_rows(ctx, &narrow, prediction, &input.matrix));
done:
    hr_svm_prepared_free(ctx, narrow.prepared);
    hr_free(ctx, in_order);
    hr_precomputed_clear(ctx, &input);
    return status;
}

/* The one class of such a model is number 0, and has the probability 1. */
static hr_status predict_only_class(hr_context *ctx, const hr_prediction *prediction) {
    const hr_matrix *m = &prediction->data->matrix;
    hr_status status = HR_OK;
    hr_worker worker;
    double *staged = NULL;
    HR_TRY(hr_worker_choose(ctx, m->gpu, (hr_cost){0}, &worker));
    if (m->gpu != HR_ON_HOST) HR_TRY(HR_ALLOC(ctx, &staged, m->n_rows));
    double *answers = staged ? staged : prediction->out;
    for (int64_t row = 0; row < m->n_rows; row++)
        answers[row] = prediction->wanted == HR_WANT_PROBABILITIES;
    if (staged)
        status = worker.backend->matrix->deliver(&worker, staged, m->n_rows, prediction->out);
done:
    hr_free(ctx, staged);
    return status;
}

hr_status hr_svm_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction) {
    const hr_svm_model *model = predictor;
    const hr_data *data = prediction->data;
    const hr_kernel_kind kind = model->machine.vectors.kernel.kind;
    if (model->machine.n_classes == 1) return predict_only_class(ctx, prediction);
    hr_matrix matrix = data->matrix;
    if (kind == HR_PRECOMPUTED) {
        /* An open-ended model knows only that there were at least so many training rows. */
        const int64_t n = model->vectors.n_cols;
        if (model->open_ended && matrix.n_cols >= n) matrix.n_cols = n;
        else HR_CHECK(hr_precomputed_check_width(ctx, data, n));
    }
    const hr_status status = kind == HR_PRECOMPUTED && data->matrix.layout == HR_CSR
                                 ? predict_gathered(ctx, model, prediction)
                                 : predict_rows(ctx, model, prediction, &matrix);
    return hr_svm_find_cause(ctx, data, kind, status);
}

typedef struct row_work {
    const hr_svm_machine *machine;
    hr_vote_output output;
    double sums[];
} row_work;

hr_status hr_svm_plan_row(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                          hr_row_plan *plan) {
    const hr_svm_model *model = predictor;
    const int64_t k = model->machine.n_classes;
    row_work *p = NULL;
    HR_CHECK(HR_ALLOC_WITH_DOUBLES(ctx, &p, k * (k - 1)));
    p->machine = &model->machine;
    plan->own = p;
    return hr_svm_choose_output(ctx, model, prediction->options, prediction->wanted, &p->output);
}

hr_status hr_svm_predict_row(const hr_row_plan *plan, const double *features, double *out) {
    row_work *p = plan->own;
    const hr_svm_machine *machine = p->machine;
    if (machine->n_classes == 1) {
        *out = p->output == HR_VOTE_PROBABILITIES;
        return HR_OK;
    }
    if (!hr_cpu_svm_row(machine, features, p->sums)) return HR_ERR_DATA;
    const hr_ballot ballot = {.n_classes = machine->n_classes,
                              .intercept = machine->intercept,
                              .sums = p->sums,
                              .stride = 1,
                              .calibration = machine->calibration,
                              .order = machine->class_order};
    return hr_vote(&ballot, p->output, out) ? HR_OK : HR_ERR_NUMERIC;
}
