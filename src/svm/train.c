/* Training a kernel SVM: settle the kernel, solve the batch on a worker, keep the result. */
#include <float.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/survey.h"
#include "svm/cost.h"
#include "svm/solution.h"
#include "svm/svm.h"

static hr_status check_data(hr_context *ctx, const hr_data *data) {
    if (data->matrix.n_rows > INT32_MAX)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a kernel SVM takes at most %d rows, and there are %" PRId64, INT32_MAX,
                       data->matrix.n_rows);
    if (data->n_categorical > 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "column %" PRId64 " is categorical, and an SVM takes only numbers",
                       data->categorical[0].column);
    return HR_OK;
}

static hr_status find_gamma(hr_context *ctx, const hr_option_value *option, const hr_matrix *matrix,
                            double *gamma) {
    *gamma = option->word == HR_NO_WORD ? option->number : 1.0 / (double)matrix->n_cols;
    if (option->word == HR_GAMMA_SCALE) {
        double variance = 0.0;
        HR_CHECK(hr_matrix_variance(ctx, matrix, &variance));
        if (!isfinite(variance)) return HR_ERR_NUMERIC;
        *gamma = variance > 0.0 ? *gamma / variance : 1.0;
    }
    if (*gamma <= FLT_MAX) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "gamma is %g, and can be at most %g: scale the data", *gamma,
                   FLT_MAX);
}

/* Settles the source's kernel and shift, and stores both in the model. */
static hr_status set_kernel(hr_context *ctx, const hr_options *options, double *shift,
                            hr_svm_source *source, hr_arrays *arrays) {
    const hr_option_value *values = options->values;
    hr_kernel *kernel = &source->kernel;
    const int64_t degree = (int64_t)values[HR_SVM_DEGREE].number;
    const double coef0 = values[HR_SVM_COEF0].number;
    double gamma = 0.0;
    hr_kernel_from_name(values[HR_SVM_KERNEL].text, &kernel->kind);
    HR_CHECK(find_gamma(ctx, &values[HR_SVM_GAMMA], source->matrix, &gamma));
    kernel->degree = (int32_t)degree;
    kernel->gamma = (float)gamma;
    kernel->coef0 = (float)coef0;
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/kernel", hr_kernel_name(kernel->kind)));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/gamma", HR_F64, HR_SCALAR, &gamma));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/coef0", HR_F64, HR_SCALAR, &coef0));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/degree", HR_I64, HR_SCALAR, &degree));

    /* |x|^2 + |z|^2 - 2 x.z cancels when rows lie far from the origin, and the RBF kernel does not
     * mind where that is. Unlike a mean, a median is one of the column's own values: whole numbers
     * stay whole, and mostly-zero columns stay so. */
    source->shift = shift;
    if (kernel->kind != HR_RBF) return HR_OK;
    HR_CHECK(hr_matrix_sample_medians(ctx, source->matrix, shift));
    return hr_arrays_put(ctx, arrays, "learner/shift", HR_F64, HR_VECTOR(source->matrix->n_cols),
                         shift);
}

hr_status hr_svm_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    const hr_matrix *matrix = &training->data->matrix;
    HR_CHECK(check_data(ctx, training->data));

    hr_status status = HR_OK;
    hr_svm_source source = {.matrix = matrix};
    hr_pairs pairs = {0};
    double *shift = NULL;
    hr_worker worker;
    HR_TRY(hr_pairs_new(ctx, training, &pairs));
    HR_TRY(HR_ALLOC_ZERO(ctx, &shift, matrix->n_cols));
    HR_TRY(set_kernel(ctx, training->options, shift, &source, arrays));
    pairs.batch.sources = &source;
    pairs.batch.n_sources = 1;

    HR_TRY(hr_worker_choose(ctx, matrix->gpu, hr_svm_solve_cost(&pairs.batch), &worker));
    HR_TRY(worker.backend->svm->solve(&worker, &pairs.batch));
    HR_TRY(hr_svm_report(ctx, &pairs, arrays));
    HR_TRY(hr_svm_store(ctx, &pairs, matrix, arrays));
done:
    hr_free(ctx, shift);
    hr_pairs_clear(ctx, &pairs);
    return hr_svm_explain(ctx, training->data, source.kernel, status);
}
