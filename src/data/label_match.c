/* Reading the labels of new data in the terms of known classes. */
#include "data/label_match.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"

static bool is_number(const char *label) {
    double value = 0.0;
    return hr_parse_real(label, &value);
}

static bool any_number(const hr_strings *labels) {
    for (int64_t i = 0; i < labels->n; i++)
        if (is_number(hr_strings_at(labels, i))) return true;
    return false;
}

/* A label of the wrong kind means the wrong file, which an accuracy of 0 would not explain. */
static hr_status check_kind(hr_context *ctx, const hr_classes *known, const hr_data *data) {
    const hr_target *target = &data->target;
    if (target->n_targets != 1) return HR_OK; /* hr_classes_find() explains that. */
    if (target->numbers && !known->values && !any_number(&known->names))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s: the labels are numbers, but the model's classes are words such as '%s'",
                       hr_target_place(data, 0).text, hr_strings_at(&known->names, 0));
    if (target->numbers || !known->values) return HR_OK;
    for (int64_t row = 0; row < target->text.n; row++) {
        const char *label = hr_strings_at(&target->text, row);
        if (!is_number(label))
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s: the label '%s' is a word, but the model's classes are numbers",
                           hr_target_place(data, row).text, label);
    }
    return HR_OK;
}

hr_status hr_classes_find_like(hr_context *ctx, const hr_classes *known, const hr_data *data,
                               hr_classes *classes, int32_t **row_class) {
    HR_CHECK(check_kind(ctx, known, data));
    const hr_strings *text = &data->target.text;
    hr_data recast = *data;
    double *numbers = NULL;
    if (!known->values && text->n > 0) recast.target.numbers = NULL;
    if (known->values && !data->target.numbers) {
        HR_CHECK(HR_ALLOC_ZERO(ctx, &numbers, text->n));
        for (int64_t i = 0; i < text->n; i++) hr_parse_real(hr_strings_at(text, i), &numbers[i]);
        recast.target.numbers = numbers;
    }
    const hr_status status = hr_classes_find(ctx, &recast, classes, row_class);
    hr_free(ctx, numbers);
    return status;
}
