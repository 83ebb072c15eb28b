/* Targets of several columns. */
#include "data/outputs.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"

hr_status hr_outputs_check(hr_context *ctx, const hr_data *data, int64_t n_outputs) {
    const int64_t n = data->target.n_targets;
    if (n == 0 || n == n_outputs) return HR_OK;
    if (n_outputs == 1)
        return hr_fail(ctx, HR_ERR_SHAPE, "the target has %" PRId64 " columns, where one is needed",
                       n);
    return hr_fail(ctx, HR_ERR_SHAPE, "the model has %" PRId64 " outputs, and the target %" PRId64,
                   n_outputs, n);
}

hr_status hr_output_take(hr_context *ctx, const hr_data *data, int64_t output, hr_data *one) {
    const hr_target *from = &data->target;
    *one = *data;
    one->target = (hr_target){.n_targets = hr_min(1, from->n_targets)};
    if (from->numbers) HR_CHECK(HR_ALLOC(ctx, &one->target.numbers, data->matrix.n_rows));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const int64_t at = row * from->n_targets + output;
        if (from->numbers) one->target.numbers[row] = from->numbers[at];
        if (from->text.n)
            HR_CHECK(hr_strings_add(ctx, &one->target.text, hr_strings_at(&from->text, at)));
    }
    return HR_OK;
}

void hr_output_clear(hr_context *ctx, hr_data *one) {
    hr_free(ctx, one->target.numbers);
    hr_strings_clear(&one->target.text);
    one->target = (hr_target){0};
}

hr_status hr_classes_append(hr_context *ctx, const hr_classes *from, int64_t first, int64_t last,
                            hr_classes *to) {
    if (from->values) HR_CHECK(HR_RESIZE(ctx, &to->values, to->names.n + last - first));
    for (int64_t c = first; c < last; c++) {
        if (from->values) to->values[to->names.n] = from->values[c];
        HR_CHECK(hr_strings_add(ctx, &to->names, hr_strings_at(&from->names, c)));
    }
    return HR_OK;
}

/* Turns this rank's classes into those of all: the labels of a data set with a row for each rank's.
 */
static hr_status unite_classes(hr_context *ctx, hr_classes *classes, int32_t *row_class,
                               int64_t n_rows) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    hr_status status = HR_OK;
    hr_data all = {.target.n_targets = 1};
    int32_t *united = NULL;
    int64_t first = 0;
    int64_t n = classes->names.n;
    HR_TRY(hr_ranks_place(ctx, n, &first, &all.matrix.n_rows));
    HR_TRY(hr_ranks_gather_strings(ctx, &classes->names, &all.target.text));
    if (classes->values) HR_TRY(HR_GATHER(ctx, &classes->values, &n));
    all.target.numbers = classes->values;
    classes->values = NULL;
    hr_classes_clear(classes);
    HR_TRY(hr_classes_find(ctx, &all, classes, &united));
    for (int64_t row = 0; row < n_rows; row++) row_class[row] = united[first + row_class[row]];
done:
    hr_free(ctx, united);
    hr_free(ctx, all.target.numbers);
    hr_strings_clear(&all.target.text);
    return status;
}

static hr_status find_classes(hr_context *ctx, const hr_data *data, hr_classes *classes,
                              int32_t **row_class) {
    HR_CHECK(hr_classes_find(ctx, data, classes, row_class));
    return unite_classes(ctx, classes, *row_class, data->matrix.n_rows);
}

static hr_status add_output(hr_context *ctx, const hr_data *data, int64_t output,
                            hr_labels *labels) {
    const int64_t first = labels->classes.names.n;
    hr_status status = HR_OK;
    hr_data one = {0};
    hr_classes classes = {0};
    int32_t *row_class = NULL;
    HR_TRY(hr_output_take(ctx, data, output, &one));
    HR_TRY(find_classes(ctx, &one, &classes, &row_class));
    HR_TRY(hr_classes_append(ctx, &classes, 0, classes.names.n, &labels->classes));
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        labels->row_class[row * data->target.n_targets + output] = (int32_t)first + row_class[row];
done:
    hr_free(ctx, row_class);
    hr_classes_clear(&classes);
    hr_output_clear(ctx, &one);
    return status;
}

hr_status hr_labels_find(hr_context *ctx, const hr_data *data, int64_t n_outputs,
                         hr_labels *labels) {
    HR_CHECK(hr_outputs_check(ctx, data, n_outputs));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &labels->class_starts, n_outputs + 1));
    if (n_outputs > 1) HR_CHECK(HR_ALLOC(ctx, &labels->row_class, data->matrix.n_rows * n_outputs));
    for (int64_t o = 0; o < n_outputs; o++) {
        HR_CHECK(n_outputs > 1 ? add_output(ctx, data, o, labels)
                               : find_classes(ctx, data, &labels->classes, &labels->row_class));
        labels->class_starts[o + 1] = labels->classes.names.n;
    }
    return HR_OK;
}

void hr_labels_clear(hr_context *ctx, hr_labels *labels) {
    hr_classes_clear(&labels->classes);
    hr_free(ctx, labels->class_starts);
    hr_free(ctx, labels->row_class);
    *labels = (hr_labels){0};
}
