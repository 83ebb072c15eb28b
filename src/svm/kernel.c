/* Kernels as users meet them: by name, and in messages. */
#include <string.h>

#include "core/context.h"
#include "data/survey.h"
#include "svm/svm.h"

static const char *const names[] = {
    [HR_LINEAR] = "linear", [HR_POLY] = "poly", [HR_RBF] = "rbf", [HR_SIGMOID] = "sigmoid"};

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

hr_status hr_svm_explain(hr_context *ctx, const hr_data *data, hr_kernel kernel, hr_status status) {
    if (status != HR_ERR_NUMERIC) return status;
    status = hr_data_check_finite(ctx, data);
    if (status == HR_ERR_DATA)
        return hr_fail(ctx, status, "%s, which an SVM cannot take", hr_context_message(ctx));
    if (status != HR_OK) return status;
    return hr_fail(ctx, HR_ERR_NUMERIC,
                   "kernel values are not finite, or their weighted sums overflow: scale the data "
                   "or lower %s",
                   kernel.kind == HR_POLY ? "the degree, gamma or C" : "C");
}
