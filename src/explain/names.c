/* What an explanation calls a model's columns and outputs. */
#include "explain/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/number.h"

hr_status hr_name_columns(hr_context *ctx, const hr_model *model, hr_strings *names) {
    const hr_transform *t = &model->transform;
    /* A small sparse model may have billions, which must not fill the memory before they fail. */
    const hr_numeral longest = hr_format_real((double)(t->index_base + t->n_cols));
    HR_CHECK(hr_strings_reserve(ctx, names, t->n_cols,
                                hr_product(t->n_cols, (int64_t)strlen(longest.text) + 1)));
    for (int64_t c = 0; c < t->n_cols; c++) {
        const char *name = hr_data_column_name(t->schema, c);
        const hr_numeral index = hr_format_real((double)(t->index_base + c));
        HR_CHECK(hr_strings_add(ctx, names, name ? name : index.text));
    }
    return HR_OK;
}

static hr_status add_joined(hr_context *ctx, hr_strings *names, const char *first,
                            const char *joint, const char *second) {
    char *name = NULL;
    if (asprintf(&name, "%s%s%s", first, joint, second) < 0)
        return hr_fail(ctx, HR_ERR_MEMORY, "no memory for the name of an output");
    const hr_status status = hr_strings_add(ctx, names, name);
    free(name);
    return status;
}

/* Among several targets, a class is named with its own: "colour:red", or "2:red". */
static hr_status name_output(hr_context *ctx, const hr_model *model, int64_t output,
                             hr_strings *names) {
    const bool is_alone = model->n_outputs == 1;
    const hr_numeral number = hr_format_real((double)(output + 1));
    const char *target = hr_data_target_name(model->transform.schema, output);
    if (!target) target = is_alone ? "prediction" : number.text;
    if (hr_model_task(model) == HR_TASK_DETECT) return hr_strings_add(ctx, names, "normal");
    if (hr_model_task(model) != HR_TASK_CLASSIFY) return hr_strings_add(ctx, names, target);
    const int64_t *starts = model->class_starts + output;
    for (int64_t c = starts[0] + (starts[1] - starts[0] == 2); c < starts[1]; c++) {
        const char *label = hr_model_class_name(model, c);
        HR_CHECK(is_alone ? hr_strings_add(ctx, names, label)
                          : add_joined(ctx, names, target, ":", label));
    }
    return HR_OK;
}

hr_status hr_name_outputs(hr_context *ctx, const hr_model *model, hr_strings *names) {
    for (int64_t o = 0; o < model->n_outputs; o++) HR_CHECK(name_output(ctx, model, o, names));
    return HR_OK;
}

hr_status hr_name_pairs(hr_context *ctx, const hr_model *model, hr_strings *names) {
    for (int64_t i = 0; i < hr_model_n_classes(model); i++)
        for (int64_t j = i + 1; j < hr_model_n_classes(model); j++)
            HR_CHECK(add_joined(ctx, names, hr_model_class_name(model, i), " vs ",
                                hr_model_class_name(model, j)));
    return HR_OK;
}

hr_status hr_put_names(hr_context *ctx, const hr_model *model, hr_namer *namer, hr_arrays *arrays,
                       const char *name) {
    hr_strings names = {0};
    hr_status status = namer(ctx, model, &names);
    if (status == HR_OK) status = hr_arrays_put_strings(ctx, arrays, name, &names);
    hr_strings_clear(&names);
    return status;
}
