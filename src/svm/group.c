/* Consecutive pairs of classes as one batch. */
#include "svm/group.h"

#include "core/context.h"
#include "core/memory.h"

enum {
    GROUP_VARIABLES = 1 << 22,
    PROBLEM_OVERHEAD = 16 /* What a problem takes beside its variables, counted in variables. */
};

static hr_pair pair_after(const hr_form *form, const hr_pair *pair, int64_t most_rows) {
    const int64_t i = pair->classes[0];
    const int64_t j = pair->classes[1];
    return j + 1 < form->members.n_classes ? hr_form_pair(form, i, j + 1, most_rows)
                                           : hr_form_pair(form, i + 1, i + 2, most_rows);
}

/* Lists the pairs that follow `last`, as many as fit, with a problem for each of their runs. */
static hr_status list_pairs(hr_context *ctx, const hr_form *form, hr_pair last, int64_t most_rows,
                            hr_group *group) {
    const int64_t n_left = hr_pair_count(form->members.n_classes) - group->first_pair;
    HR_CHECK(HR_ALLOC(ctx, &group->pairs, hr_min(n_left, GROUP_VARIABLES / PROBLEM_OVERHEAD)));
    int64_t n_variables = 0;
    int64_t n_problems = 0;
    while (group->n_pairs < n_left &&
           n_variables + n_problems * PROBLEM_OVERHEAD < GROUP_VARIABLES) {
        last = group->pairs[group->n_pairs++] = pair_after(form, &last, most_rows);
        n_variables += group->n_runs * hr_pair_n_variables(&last);
        n_problems += group->n_runs;
    }
    HR_CHECK(hr_batch_new(ctx, n_problems, n_variables, &group->batch));
    for (int64_t p = 0; p < n_problems; p++)
        hr_batch_add(&group->batch, hr_pair_n_variables(&group->pairs[p / group->n_runs]));
    return HR_OK;
}

hr_status hr_group_next(hr_context *ctx, const hr_form *form, hr_group *group) {
    const int64_t first_pair = group->first_pair + group->n_pairs;
    const hr_pair last = first_pair > 0 ? group->pairs[group->n_pairs - 1] : (hr_pair){0};
    const bool late = first_pair > 0 && hr_now() > hr_deadline(ctx);
    hr_group_clear(ctx, group);
    group->first_pair = first_pair;
    group->n_runs = form->members.fold ? 1 + HR_N_FOLDS : 1;
    HR_CHECK(list_pairs(ctx, form, last, late ? HR_LATE_ROWS : INT32_MAX, group));

    const hr_dual_batch *batch = &group->batch;
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_form_set_up(form, &group->pairs[p / group->n_runs],
                       HR_NO_FOLD + (int)(p % group->n_runs), hr_batch_variables(batch, p));
    return HR_OK;
}

void hr_group_clear(hr_context *ctx, hr_group *group) {
    hr_batch_clear(ctx, &group->batch);
    hr_free(ctx, group->pairs);
    *group = (hr_group){0};
}
