/* A data set's target as numbers to regress on. */
#include "model/targets.h"

#include <math.h>

#include "core/context.h"
#include "core/number.h"

static hr_status refuse_words(hr_context *ctx, const hr_data *data) {
    const hr_strings *text = &data->target.text;
    double number = 0.0;
    int64_t row = 0;
    while (row < text->n && hr_parse_real(hr_strings_at(text, row), &number)) row++;
    if (row == text->n) row = 0; /* They only look like numbers. */
    return hr_fail(ctx, HR_ERR_DATA, "%s: the target '%s' is text, and regression needs numbers",
                   hr_target_place(data, row).text, hr_strings_at(text, row));
}

hr_status hr_target_numbers(hr_context *ctx, const hr_data *data, const double **numbers) {
    const hr_target *target = &data->target;
    if (target->n_targets == 0)
        return hr_fail(ctx, HR_ERR_DATA, "%s has no target",
                       data->origin.name ? data->origin.name : "the data");
    if (target->n_targets > 1)
        return hr_fail(ctx, HR_ERR_SHAPE, "the target has %" PRId64 " columns, where one is needed",
                       target->n_targets);
    if (!target->numbers) return refuse_words(ctx, data);
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        if (!isfinite(target->numbers[row]))
            return hr_fail(ctx, HR_ERR_DATA, "%s: the target is %s",
                           hr_target_place(data, row).text,
                           isnan(target->numbers[row]) ? "NaN" : "infinite");
    *numbers = target->numbers;
    return HR_OK;
}

bool hr_target_is_continuous(const hr_data *data) {
    const double *numbers = data->target.numbers;
    for (int64_t row = 0; numbers && row < data->matrix.n_rows; row++) {
        if (!isfinite(numbers[row])) return false;
        if (numbers[row] != trunc(numbers[row])) return true;
    }
    return false;
}
