/* The rows that a fit is judged by, read as its model will read them. */
#include "model/validation.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/label_match.h"
#include "data/outputs.h"
#include "model/targets.h"

/* Writes one column of `row_class`. A row of weight 0 may have any label. */
static hr_status match_labels(hr_context *ctx, const hr_training *training, int64_t output,
                              const hr_data *data, int32_t *row_class) {
    const int64_t *range = training->class_starts + output;
    hr_status status = HR_OK;
    hr_data one = {0};
    hr_classes known = {0};
    hr_classes found = {0};
    int32_t *among_found = NULL;
    int32_t *among_known = NULL;
    HR_TRY(hr_output_take(ctx, data, output, &one));
    HR_TRY(hr_classes_append(ctx, training->classes, range[0], range[1], &known));
    HR_TRY(hr_classes_find_like(ctx, &known, &one, &found, &among_found));
    HR_TRY(HR_ALLOC(ctx, &among_known, found.names.n));
    for (int64_t c = 0; c < found.names.n; c++)
        among_known[c] = hr_classes_index(&known, hr_strings_at(&found.names, c));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const int32_t c = among_known[among_found[row]];
        if (c == HR_NO_CLASS && hr_row_counts(data, row))
            HR_TRY(hr_fail(ctx, HR_ERR_DATA, "%s: no training row has the label '%s'",
                           hr_target_place(data, row).text,
                           hr_strings_at(&found.names, among_found[row])));
        row_class[row * training->n_outputs + output] = (int32_t)(range[0] + hr_max(0, c));
    }
done:
    hr_free(ctx, among_known);
    hr_free(ctx, among_found);
    hr_classes_clear(&found);
    hr_classes_clear(&known);
    hr_output_clear(ctx, &one);
    return status;
}

static hr_status match_target(hr_context *ctx, const hr_training *training, hr_validation *valid) {
    const hr_data *data = &valid->plain.data;
    if (training->task == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, data));
    if (!training->classes)
        return hr_target_numbers(ctx, data, training->n_outputs, &valid->rows.targets);
    HR_CHECK(hr_outputs_check(ctx, data, training->n_outputs));
    HR_CHECK(HR_ALLOC(ctx, &valid->row_class, data->matrix.n_rows * training->n_outputs));
    valid->rows.row_class = valid->row_class;
    for (int64_t o = 0; o < training->n_outputs; o++)
        HR_CHECK(match_labels(ctx, training, o, data, valid->row_class));
    return HR_OK;
}

hr_status hr_validation_prepare(hr_context *ctx, const hr_training *training,
                                const hr_transform *transform, const hr_data *given,
                                hr_validation *valid) {
    if (given->matrix.n_rows == 0 && !hr_has_other_ranks(ctx))
        return hr_fail(ctx, HR_ERR_DATA, "eval_set has no rows");
    hr_status status = HR_OK;
    HR_TRY(hr_memory_charge(ctx, hr_data_owned_bytes(given)));
    HR_TRY(hr_part_take(ctx, given, training->task == HR_TASK_RANK, &valid->part));
    HR_TRY(hr_transform_apply_with_target(ctx, transform, &valid->part.data, &valid->plain));
    valid->rows = *training;
    valid->rows.data = &valid->plain.data;
    valid->rows.first_row = valid->part.first_row;
    status = match_target(ctx, training, valid);
done:
    if (status != HR_OK) hr_explain(ctx, "eval_set: %s", hr_context_message(ctx));
    return status;
}

void hr_validation_clear(hr_context *ctx, hr_validation *valid) {
    hr_plain_clear(ctx, &valid->plain);
    hr_free(ctx, valid->row_class);
    hr_data_free(valid->part.view);
    *valid = (hr_validation){0};
}
