/* A data set's target as numbers to regress on, or to rank by. */
#include "model/targets.h"

#include <math.h>

#include "core/context.h"
#include "core/number.h"
#include "data/outputs.h"

static hr_status refuse_words(hr_context *ctx, const hr_data *data) {
    const hr_strings *text = &data->target.text;
    double number = 0.0;
    int64_t row = 0;
    while (row < text->n && hr_parse_real(hr_strings_at(text, row), &number)) row++;
    if (row == text->n) row = 0; /* They only look like numbers. */
    return hr_fail(ctx, HR_ERR_DATA, "%s: the target '%s' is text, and regression needs numbers",
                   hr_target_place(data, row / data->target.n_targets).text,
                   hr_strings_at(text, row));
}

hr_status hr_target_numbers(hr_context *ctx, const hr_data *data, int64_t n_outputs,
                            const double **numbers) {
    const hr_target *target = &data->target;
    if (target->n_targets == 0) return hr_data_refuse_no_target(ctx, data, "target");
    HR_CHECK(hr_outputs_check(ctx, data, n_outputs));
    if (!target->numbers) return refuse_words(ctx, data);
    for (int64_t i = 0; i < data->matrix.n_rows * n_outputs; i++)
        if (!isfinite(target->numbers[i]))
            return hr_fail(ctx, HR_ERR_DATA, "%s: the target is %s",
                           hr_target_place(data, i / n_outputs).text,
                           isnan(target->numbers[i]) ? "NaN" : "infinite");
    *numbers = target->numbers;
    return HR_OK;
}

hr_status hr_queries_check(hr_context *ctx, const hr_data *data) {
    if (data->groups) return HR_OK;
    return hr_fail(
        ctx, HR_ERR_DATA,
        "ranking needs each row's query as its group (qid: in LIBSVM text), and %s has no groups",
        hr_data_name(data));
}
