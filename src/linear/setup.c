/* Weighing the rows, around the other parts of a setup. */
#include "linear/setup.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/row_weights.h"

static hr_status weigh_classes(hr_linear_setup *setup) {
    const hr_option_value *option = &setup->values[HR_LINEAR_CLASS_WEIGHT];
    HR_CHECK(HR_ALLOC(setup->ctx, &setup->class_weights, setup->n_classes));
    for (int64_t c = 0; c < setup->n_classes; c++) setup->class_weights[c] = 1.0;
    if (option->word == HR_LINEAR_NONE) return HR_OK;
    return hr_output_weigh(setup->ctx, setup->training, option, 0, setup->class_weights);
}

/* `totals` has each class's weight, and then the weighted sum of the targets' sizes. */
static hr_status take_totals(hr_linear_setup *setup, const double *totals) {
    const hr_classes *classes = setup->training->classes;
    int64_t n_weighted = 0;
    for (int64_t c = 0; c < setup->n_classes; c++) {
        if (!isfinite(totals[c]))
            return hr_fail(setup->ctx, HR_ERR_NUMERIC, "the sum of the weights overflows");
        n_weighted += totals[c] > 0.0;
    }
    if (classes && n_weighted < 2) return hr_classes_too_few(setup->ctx, classes, n_weighted);
    if (n_weighted == 0) return hr_fail(setup->ctx, HR_ERR_DATA, "no row has a weight above zero");
    setup->target_size = totals[setup->n_classes] > 0.0 ? totals[1] / totals[0] : 1.0;
    if (setup->kind == HR_ONE_CLASS_LOSS)
        setup->penalties[1].tilt = setup->values[HR_LINEAR_NU].number * totals[0];
    return HR_OK;
}

static hr_status weigh_rows(hr_linear_setup *setup) {
    hr_context *ctx = setup->ctx;
    const double *targets = setup->training->targets;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->class_masses, setup->n_classes + 1));
    double *totals = setup->class_masses;
    for (int64_t row = 0; row < setup->training->data->matrix.n_rows; row++) {
        const hr_example example = hr_example_at(setup, row);
        totals[example.class] += example.weight * setup->class_weights[example.class];
        if (targets) totals[1] += example.weight * fabs(targets[example.number]);
    }
    HR_CHECK(hr_ranks_sum(ctx, totals, setup->n_classes + 1));
    return take_totals(setup, totals);
}

hr_status hr_linear_set_up(hr_context *ctx, const hr_training *training, hr_linear_setup *setup) {
    *setup = (hr_linear_setup){.ctx = ctx,
                               .training = training,
                               .values = training->options->values,
                               .n_classes = training->classes ? training->classes->names.n : 1};
    HR_CHECK(hr_linear_formulate(setup));
    HR_CHECK(weigh_classes(setup));
    HR_CHECK(weigh_rows(setup));
    return hr_linear_arrange(setup);
}

void hr_linear_setup_clear(hr_linear_setup *setup) {
    void *arrays[] = {setup->class_weights, setup->class_masses, setup->order,    setup->stored,
                      setup->group_starts,  setup->entry_starts, setup->host_copy};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(setup->ctx, arrays[i]);
    *setup = (hr_linear_setup){0};
}
