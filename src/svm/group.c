/* Consecutive pairs of classes as one batch. */
#include "svm/group.h"

#include "core/context.h"
#include "core/memory.h"

enum {
    GROUP_VARIABLES = 1 << 22,
    TIMED_VARIABLES = 1 << 17, /* Every problem of a group gets a round, however late it is. */
    CAP_PER_VARIABLE = 128,    /* Of which a variable takes 28 bytes. */
    PROBLEM_OVERHEAD = 16 /* What a problem takes beside its variables, counted in variables. */
};

static int64_t count_runs(const hr_form *form) { return form->members.fold ? 1 + HR_N_FOLDS : 1; }

hr_dual_scale hr_group_scale(const hr_form *form) {
    const hr_members *members = &form->members;
    int64_t largest[2] = {0, 1}; /* The two largest classes. */
    for (int64_t c = 2; c < members->n_classes; c++) {
        const bool second = hr_class_size(members, largest[1]) < hr_class_size(members, largest[0]);
        if (hr_class_size(members, c) > hr_class_size(members, largest[second]))
            largest[second] = c;
    }
    const hr_pair pair = hr_form_pair(form, largest[0], largest[1], INT32_MAX);
    const int64_t n = hr_pair_n_variables(&pair);
    const int64_t in_all_pairs =
        hr_max(n, (members->n_classes - 1) * members->class_starts[members->n_classes]);
    return (hr_dual_scale){.n_problems = count_runs(form) * hr_pair_count(members->n_classes),
                           .n_variables =
                               hr_min(GROUP_VARIABLES, hr_product(count_runs(form), in_all_pairs)),
                           .largest = n};
}

static int64_t affordable_variables(const hr_context *ctx) {
    const int64_t cap = hr_memory_cap(ctx);
    return cap ? hr_min(GROUP_VARIABLES, hr_ceil_div(cap, CAP_PER_VARIABLE)) : GROUP_VARIABLES;
}

int64_t hr_group_limit(const hr_context *ctx) {
    const int64_t most = affordable_variables(ctx);
    return isfinite(hr_deadline(ctx)) ? hr_min(most, TIMED_VARIABLES) : most;
}

static hr_pair pair_after(const hr_form *form, const hr_pair *pair, int64_t most_rows) {
    const int64_t i = pair->classes[0];
    const int64_t j = pair->classes[1];
    return j + 1 < form->members.n_classes ? hr_form_pair(form, i, j + 1, most_rows)
                                           : hr_form_pair(form, i + 1, i + 2, most_rows);
}

/* Only its classes. Before the first comes (0, 0). */
static hr_pair pair_before(const hr_form *form, int64_t number) {
    const int64_t k = form->members.n_classes;
    int32_t i = 0;
    for (; number > k - 1 - i; i++) number -= k - 1 - i;
    return (hr_pair){.classes = {i, i + (int32_t)number}};
}

/* Lists the first of some pairs, until they reach `limit`, and counts their runs. */
static hr_status list_pairs(hr_context *ctx, const hr_form *form, hr_span pairs, int64_t most_rows,
                            int64_t limit, hr_group *group) {
    const int64_t n_left = pairs.last - pairs.first;
    hr_pair last = pair_before(form, pairs.first);
    group->first_pair = pairs.first;
    HR_CHECK(HR_ALLOC(ctx, &group->pairs, hr_min(n_left, hr_ceil_div(limit, PROBLEM_OVERHEAD))));
    hr_dual_batch *size = &group->batch;
    group->n_runs = count_runs(form);
    while (group->n_pairs < n_left &&
           size->n_variables + size->n_problems * PROBLEM_OVERHEAD < limit) {
        last = group->pairs[group->n_pairs++] = pair_after(form, &last, most_rows);
        size->n_variables += group->n_runs * hr_pair_n_variables(&last);
        size->n_problems += group->n_runs;
    }
    return HR_OK;
}

static void add_problems(const hr_group *group, int64_t source, hr_dual_batch *batch) {
    for (int64_t p = 0; p < group->n_pairs * group->n_runs; p++)
        hr_dual_batch_add(batch, hr_pair_n_variables(&group->pairs[p / group->n_runs]), source);
}

hr_status hr_group_of_all(hr_context *ctx, const hr_form *form, hr_group *group) {
    *group = (hr_group){0};
    HR_CHECK(list_pairs(ctx, form, (hr_span){0, hr_pair_count(form->members.n_classes)}, INT32_MAX,
                        affordable_variables(ctx), group));
    if (group->n_pairs < hr_pair_count(form->members.n_classes)) group->n_pairs = 0;
    return HR_OK;
}

void hr_group_join(hr_group *group, int64_t source, hr_dual_batch *shared) {
    const hr_dual_batch before = *shared;
    add_problems(group, source, shared);
    group->batch = *shared;
    group->batch.problems += before.n_problems;
    group->batch.states += before.n_problems;
    group->batch.n_problems -= before.n_problems;
    group->batch.n_variables -= before.n_variables;
}

hr_status hr_group_next(hr_context *ctx, const hr_form *form, hr_span pairs, bool is_first,
                        hr_group *group) {
    const bool late = !is_first && hr_now() > hr_deadline(ctx);
    hr_group_clear(ctx, group);
    HR_CHECK(
        list_pairs(ctx, form, pairs, late ? HR_LATE_ROWS : INT32_MAX, hr_group_limit(ctx), group));
    HR_CHECK(
        hr_dual_batch_new(ctx, group->batch.n_problems, group->batch.n_variables, &group->batch));
    add_problems(group, 0, &group->batch);
    hr_group_reset(ctx, form, group);
    return HR_OK;
}

void hr_group_reset(hr_context *ctx, const hr_form *form, const hr_group *group) {
    const hr_dual_batch *batch = &group->batch;
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_form_set_up(form, &group->pairs[p / group->n_runs],
                       HR_NO_FOLD + (int)(p % group->n_runs), hr_dual_batch_variables(batch, p));
}

void hr_group_clear(hr_context *ctx, hr_group *group) {
    hr_dual_batch_clear(ctx, &group->batch);
    hr_free(ctx, group->pairs);
    *group = (hr_group){0};
}
