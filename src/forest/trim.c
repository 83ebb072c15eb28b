/* Pruning a forest's tree, and finding the values of its new leaves. */
#include "forest/trim.h"

#include <stdlib.h>

#include "core/memory.h"
#include "forest/backend.h"
#include "tree/ensemble.h"

typedef struct member {
    int64_t position; /* Of its leaf's first value. */
    int64_t row, weight, target;
} member;

static int by_leaf_and_target(const void *pa, const void *pb) {
    const member *a = pa;
    const member *b = pb;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

/* Lists the rows of a tree with their leaves, in an array that has room for all and is zero. */
static int64_t find_members(const hr_forest_plan *plan, int64_t number, const hr_tree *tree,
                            member *members) {
    const int64_t n_rows = plan->matrix->n_rows;
    const uint64_t key = hr_sample_key(plan->seed, number);
    for (int64_t j = 0; j < plan->n_draws; j++)
        members[hr_drawn_row(key, j, n_rows, plan->chances)].weight++;
    int64_t n = 0;
    for (int64_t row = 0; row < n_rows; row++) {
        const int64_t weight = plan->n_draws   ? members[row].weight
                               : plan->weights ? plan->weights[row]
                                               : 1;
        if (weight > 0)
            members[n++] =
                (member){~hr_tree_walk(tree, plan->categorical, plan->matrix, row), row, weight, 0};
    }
    return n;
}

/* Of members in the order of their targets. */
static double median_of(const member *first, const member *last) {
    int64_t excess = 0; /* Twice the running weight, less the whole. */
    for (const member *m = first; m < last; m++) excess -= m->weight;
    while ((excess += 2 * first->weight) < 0) first++;
    return hr_midway((double)first->target, (double)first[excess == 0].target);
}

/* The median of merged leaves does not follow from theirs, so it is found from the rows. */
static hr_status refit_medians(hr_context *ctx, const hr_forest_plan *plan, int64_t number,
                               const hr_tree *tree) {
    member *members = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &members, plan->matrix->n_rows));
    const int64_t n = find_members(plan, number, tree, members);
    for (int64_t o = 0; o < plan->n_outputs; o++) {
        for (int64_t i = 0; i < n; i++)
            members[i].target = plan->targets[members[i].row * plan->n_outputs + o];
        qsort(members, n, sizeof *members, by_leaf_and_target);
        for (const member *first = members, *last = first; first < members + n; first = last) {
            while (last < members + n && last->position == first->position) last++;
            tree->values[first->position + o] =
                hr_leaf_value(plan->scales[o], median_of(first, last));
        }
    }
    hr_free(ctx, members);
    return HR_OK;
}

hr_status hr_forest_trim(hr_context *ctx, const hr_forest_setup *setup, int64_t number,
                         hr_grove *grove, hr_tree *tree) {
    const hr_forest_plan *plan = &setup->plan;
    const hr_ensemble shape = hr_forest_shape(plan);
    HR_CHECK(hr_tree_prune(ctx, &shape, setup->pruning, grove, tree));
    /* A mean of leaves keeps within their bounds, and a median of rows may not. */
    if (plan->criterion != HR_ABSOLUTE_ERROR || plan->monotone) return HR_OK;
    return refit_medians(ctx, plan, number, tree);
}
