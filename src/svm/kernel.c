/* Kernels as users meet them: by name, and in messages. */
#include <string.h>

#include "core/context.h"
#include "data/survey.h"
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

hr_status hr_svm_explain(hr_context *ctx, const hr_data *data, hr_kernel_kind kind,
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
    return hr_svm_explain(ctx, data, kind, status) == HR_ERR_NUMERIC;
}
