/* Putting together a solution whose pairs were solved by several ranks. */
#include <string.h>

#include "core/memory.h"
#include "core/ranks.h"
#include "svm/solution.h"

static hr_status merge_pairs(hr_context *ctx, const hr_solution *self, void *values, int64_t size) {
    if (!values) return HR_OK;
    for (int64_t p = 0; p < self->n_pairs; p++)
        if (!self->is_own[p]) memset((char *)values + p * size, 0, size);
    return hr_ranks_merge(ctx, values, self->n_pairs * size);
}

/* Moves this rank's values of each pair from `own` starts to those of the solution, among zeros. */
#define MERGE_COEFS(ctx, self, own, pointer)                                                       \
    merge_coefs(ctx, self, own, sizeof **(pointer), pointer)
static hr_status merge_coefs(hr_context *ctx, const hr_solution *self, const int64_t *own,
                             int64_t size, void *pointer) {
    const int64_t *starts = self->coef_starts;
    char *from = NULL;
    char *to = NULL;
    memcpy((void *)&from, pointer, sizeof from);
    HR_CHECK(hr_alloc(ctx, starts[self->n_pairs], size, true, &to));
    for (int64_t p = 0; p < self->n_pairs; p++)
        if (own[p + 1] > own[p])
            memcpy(to + starts[p] * size, from + own[p] * size, (own[p + 1] - own[p]) * size);
    hr_free(ctx, from);
    memcpy(pointer, (void *)&to, sizeof to);
    return hr_ranks_merge(ctx, to, starts[self->n_pairs] * size);
}

static hr_status unite_coefs(hr_context *ctx, hr_solution *self) {
    hr_status status = HR_OK;
    int64_t *own = NULL;
    hr_solution_skip_to(self, self->n_pairs);
    HR_TRY(HR_ALLOC(ctx, &own, self->n_pairs + 1));
    memcpy(own, self->coef_starts, (self->n_pairs + 1) * sizeof *own);
    HR_TRY(hr_ranks_add(ctx, self->coef_starts, self->n_pairs + 1));
    HR_TRY(MERGE_COEFS(ctx, self, own, &self->coef_member));
    HR_TRY(MERGE_COEFS(ctx, self, own, &self->coef));
done:
    hr_free(ctx, own);
    return status;
}

/* Gives all ranks array `number` of `owner`, or clears `exists`. */
static hr_status pass_array(hr_context *ctx, int owner, int64_t number, hr_arrays *arrays,
                            bool *exists) {
    struct {
        char name[64];
        hr_dtype dtype;
        hr_shape shape;
    } head = {0};
    const hr_array *array = hr_own_rank(ctx) == owner ? hr_arrays_at(arrays, number) : NULL;
    if (array) {
        memcpy(head.name, array->name, strnlen(array->name, sizeof head.name - 1));
        head.dtype = array->dtype;
        head.shape.n_dims = array->n_dims;
        memcpy(head.shape.sizes, array->shape, sizeof head.shape.sizes);
    }
    HR_CHECK(hr_ranks_follow(ctx, owner, &head, sizeof head));
    *exists = *head.name;
    if (!*exists) return HR_OK;
    void *values = NULL;
    if (!array) HR_CHECK(hr_arrays_add(ctx, arrays, head.name, head.dtype, head.shape, &values));
    array = hr_arrays_at(arrays, number);
    return hr_ranks_follow(ctx, owner, (void *)array->values,
                           array->n_values * hr_dtype_size(array->dtype));
}

hr_status hr_solution_unite(hr_context *ctx, hr_solution *solution, int64_t first_array) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    double *const reals[] = {solution->intercept, solution->objective, solution->gap,
                             solution->platt_a, solution->platt_b};
    for (int64_t i = 0; i < HR_COUNT_OF(reals); i++)
        HR_CHECK(merge_pairs(ctx, solution, reals[i], sizeof(double)));
    HR_CHECK(merge_pairs(ctx, solution, solution->n_iter, sizeof *solution->n_iter));
    HR_CHECK(merge_pairs(ctx, solution, solution->stop, sizeof *solution->stop));
    HR_CHECK(unite_coefs(ctx, solution));
    HR_CHECK(hr_ranks_add(ctx, &solution->n_cut_pairs, 1));
    HR_CHECK(hr_ranks_add(ctx, &solution->n_linked_pairs, 1));
    const double narrowness = 1.0 / solution->least_margin;
    HR_CHECK(hr_ranks_largest(ctx, &narrowness, NULL, 1, &solution->least_margin));
    solution->least_margin = 1.0 / solution->least_margin;

    int64_t owner = solution->is_own[0] ? hr_own_rank(ctx) : 0;
    HR_CHECK(hr_ranks_most(ctx, &owner, 1));
    for (bool exists = true; exists; first_array++)
        HR_CHECK(pass_array(ctx, (int)owner, first_array, solution->arrays, &exists));
    return HR_OK;
}
