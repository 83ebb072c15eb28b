/* Matching the labels of a test set to the classes of a model. */
#include "select/truth.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "data/label_match.h"

/* Lists the classes `found` in the data that the model lacks and that carry some weight. */
static hr_status list_unknown(hr_context *ctx, const hr_classes *known, const hr_classes *found,
                              const hr_data *data, const int32_t *row_class, hr_strings *unknown) {
    hr_status status = HR_OK;
    bool *counts = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &counts, found->names.n));
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        if (hr_row_counts(data, row)) counts[row_class[row]] = true;
    for (int64_t c = 0; c < found->names.n; c++) {
        const char *name = hr_strings_at(&found->names, c);
        if (counts[c] && hr_classes_index(known, name) == HR_NO_CLASS)
            HR_TRY(hr_strings_add(ctx, unknown, name));
    }
done:
    hr_free(ctx, counts);
    return status;
}

/* The distinct classes among the `unknown` labels of all ranks. */
static hr_status agree_on_extra(hr_context *ctx, const hr_classes *known, const hr_strings *unknown,
                                hr_classes *extra) {
    hr_status status = HR_OK;
    hr_data labels = {.target.n_targets = 1};
    int32_t *label_class = NULL;
    HR_TRY(hr_ranks_gather_strings(ctx, unknown, &labels.target.text));
    labels.matrix.n_rows = labels.target.text.n;
    if (labels.matrix.n_rows > 0)
        HR_TRY(hr_classes_find_like(ctx, known, &labels, extra, &label_class));
done:
    hr_free(ctx, label_class);
    hr_strings_clear(&labels.target.text);
    return status;
}

/* Turns positions among the classes `found` into positions among `known`, then `extra`. */
static hr_status renumber(hr_context *ctx, const hr_classes *found, const hr_classes *known,
                          const hr_classes *extra, int32_t *row_class, int64_t n_rows) {
    int32_t *position = NULL;
    HR_CHECK(HR_ALLOC(ctx, &position, found->names.n));
    for (int64_t c = 0; c < found->names.n; c++) {
        const char *name = hr_strings_at(&found->names, c);
        position[c] = hr_classes_index(known, name);
        if (position[c] == HR_NO_CLASS)
            position[c] = (int32_t)known->names.n + hr_classes_index(extra, name);
    }
    for (int64_t row = 0; row < n_rows; row++) row_class[row] = position[row_class[row]];
    hr_free(ctx, position);
    return HR_OK;
}

hr_status hr_truth_find(hr_context *ctx, const hr_classes *known, const hr_data *data,
                        hr_truth *truth) {
    hr_status status = HR_OK;
    hr_classes found = {0};
    hr_classes extra = {0};
    hr_strings unknown = {0};
    *truth = (hr_truth){0};

    HR_TRY(hr_classes_find_like(ctx, known, data, &found, &truth->row_class));
    HR_TRY(list_unknown(ctx, known, &found, data, truth->row_class, &unknown));
    HR_TRY(agree_on_extra(ctx, known, &unknown, &extra));
    HR_TRY(renumber(ctx, &found, known, &extra, truth->row_class, data->matrix.n_rows));
    HR_TRY(hr_strings_add_packed(ctx, &truth->names, known->names.bytes, known->names.n_bytes));
    for (int64_t c = 0; c < extra.names.n; c++)
        HR_TRY(hr_strings_add(ctx, &truth->names, hr_strings_at(&extra.names, c)));
done:
    if (status != HR_OK) hr_truth_clear(truth);
    hr_strings_clear(&unknown);
    hr_classes_clear(&extra);
    hr_classes_clear(&found);
    return status;
}

void hr_truth_clear(hr_truth *truth) {
    hr_strings_clear(&truth->names);
    free(truth->row_class);
    truth->row_class = NULL;
}
