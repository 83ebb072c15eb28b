/* Kernels as users meet them: by name, by their options, and in messages. */
#include <float.h>
#include <string.h>

#include "core/context.h"
#include "data/survey.h"
#include "data/value_check.h"
#include "svm/svm.h"

static const char *const names[] = {
    [HR_LINEAR] = "linear",     [HR_POLY] = "poly",
    [HR_RBF] = "rbf",           [HR_SIGMOID] = "sigmoid",
    [HR_CHI2] = "chi2",         [HR_NORMALIZED_CHI2] = "normalized-chi2",
    [HR_EXP_CHI2] = "exp-chi2", [HR_PRECOMPUTED] = "precomputed",
};

const char *hr_kernel_name(hr_kernel_kind kind) { return names[kind]; }

bool hr_kernel_from_name(const char *name, hr_kernel_kind *kind) {
    if (strcmp(name, "polynomial") == 0) name = names[HR_POLY];
    for (int i = 0; i < HR_COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) != 0) continue;
        *kind = (hr_kernel_kind)i;
        return true;
    }
    return false;
}

hr_kernel_kind hr_svm_kernel_of(const hr_options *options) {
    hr_kernel_kind kind = HR_RBF;
    hr_kernel_from_name(options->values[HR_SVM_KERNEL].text, &kind);
    return kind;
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

hr_status hr_svm_settle_kernel(hr_context *ctx, const hr_options *options, const hr_matrix *matrix,
                               hr_kernel *kernel) {
    const hr_option_value *values = options->values;
    const hr_kernel_kind kind = hr_svm_kernel_of(options);
    const int32_t degree = kind == HR_POLY ? (int32_t)values[HR_SVM_DEGREE].number : 0;
    const double coef0 = kind == HR_POLY || kind == HR_SIGMOID ? values[HR_SVM_COEF0].number : 0.0;
    double gamma = 0.0;
    if (kind == HR_POLY || kind == HR_RBF || kind == HR_SIGMOID || kind == HR_EXP_CHI2)
        HR_CHECK(find_gamma(ctx, &values[HR_SVM_GAMMA], matrix, &gamma));
    *kernel = hr_kernel_of(kind, gamma, coef0, degree);
    return HR_OK;
}

hr_status hr_svm_find_cause(hr_context *ctx, const hr_data *data, hr_kernel_kind kind,
                            hr_status status) {
    if (status != HR_ERR_NUMERIC) return status;
    status = hr_data_check_finite(ctx, data);
    if (status == HR_ERR_DATA)
        return hr_fail(ctx, status, "%s, which an SVM cannot take", hr_context_message(ctx));
    if (status == HR_OK && hr_kernel_is_chi2(kind)) status = hr_data_check_not_negative(ctx, data);
    if (status == HR_ERR_DATA)
        return hr_fail(ctx, status, "%s, and the %s kernel takes no negative values",
                       hr_context_message(ctx), names[kind]);
    if (status != HR_OK) return status;
    return hr_fail(
        ctx, HR_ERR_NUMERIC,
        "kernel values are not finite, or their weighted sums overflow: scale the data%s",
        kind == HR_POLY ? ", or lower the degree or gamma" : "");
}

bool hr_svm_overflowed(hr_context *ctx, const hr_data *data, hr_kernel_kind kind,
                       hr_status status) {
    return hr_svm_find_cause(ctx, data, kind, status) == HR_ERR_NUMERIC;
}
