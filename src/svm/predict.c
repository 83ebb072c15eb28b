/* Prediction with a kernel SVM: what to ask of which worker. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/cost.h"
#include "svm/svm.h"

static hr_vote_output decision_output(const hr_options *options) {
    const bool by_pair = options->values[HR_SVM_DECISION_SHAPE].word == HR_SHAPE_OVO;
    return by_pair ? HR_VOTE_PAIR_VALUES : HR_VOTE_SCORES;
}

int64_t hr_svm_n_decisions(const void *predictor, const hr_options *options) {
    const hr_svm_machine *machine = predictor;
    return hr_vote_width(decision_output(options), machine->n_classes);
}

static hr_status choose_output(hr_context *ctx, const hr_prediction *prediction,
                               hr_vote_output *output) {
    *output = decision_output(prediction->options);
    if (prediction->decisions) return HR_OK;
    const bool break_ties = prediction->options->values[HR_SVM_BREAK_TIES].number != 0.0;
    if (break_ties && *output == HR_VOTE_PAIR_VALUES)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "break_ties must be false when decision_function_shape is 'ovo'");
    *output = break_ties ? HR_VOTE_BEST_SCORE : HR_VOTE_WINNER;
    return HR_OK;
}

/* Sparse rows may reach past the model's columns, where every support vector is 0. That adds
 * nothing to a dot product, and the same to each of a row's squared distances: one RBF factor. */
static hr_status scale_for_extra_columns(const hr_svm_source *vectors, const hr_matrix *m,
                                         double *scale) {
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        double squares = 0.0;
        for (int64_t e = span.last - 1;
             e >= span.first && hr_csr_column(m, e) >= vectors->matrix->n_cols; e--) {
            const double x = hr_real_at(m->values, m->dtype, e);
            squares += x * x;
        }
        if (!isfinite(squares)) return HR_ERR_NUMERIC;
        scale[row] = vectors->kernel.kind == HR_RBF ? exp(-vectors->kernel.gamma * squares) : 1.0;
    }
    return HR_OK;
}

hr_status hr_svm_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction) {
    const hr_svm_machine *machine = predictor;
    const hr_matrix *matrix = &prediction->data->matrix;
    hr_svm_query query = {.matrix = matrix, .out = prediction->out};
    HR_CHECK(choose_output(ctx, prediction, &query.output));
    if (matrix->n_rows == 0) return HR_OK;

    hr_status status = HR_OK;
    double *scale = NULL;
    hr_worker worker;
    if (matrix->n_cols > machine->vectors.matrix->n_cols) {
        HR_TRY(HR_ALLOC(ctx, &scale, matrix->n_rows));
        HR_TRY(scale_for_extra_columns(&machine->vectors, matrix, scale));
        query.scale = scale;
    }
    HR_TRY(
        hr_worker_choose(ctx, matrix->gpu, hr_svm_predict_cost(machine, matrix->n_rows), &worker));
    HR_TRY(worker.backend->svm->predict(&worker, machine, &query));
done:
    hr_free(ctx, scale);
    return hr_svm_explain(ctx, prediction->data, machine->vectors.kernel, status);
}
