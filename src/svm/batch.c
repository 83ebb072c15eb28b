/* The memory of a batch of dual problems. What is const to a back end is ours to write. */
#include "svm/batch.h"

#include "core/memory.h"

hr_status hr_dual_batch_new(hr_context *ctx, int64_t n_problems, int64_t n_variables,
                            hr_dual_batch *batch) {
    *batch = (hr_dual_batch){0};
    HR_CHECK(HR_ALLOC(ctx, &batch->problems, n_problems));
    HR_CHECK(HR_ALLOC(ctx, &batch->states, n_problems));
    HR_CHECK(HR_ALLOC(ctx, &batch->row, n_variables));
    HR_CHECK(HR_ALLOC(ctx, &batch->bound, n_variables));
    HR_CHECK(HR_ALLOC(ctx, &batch->beta, n_variables));
    return HR_ALLOC(ctx, &batch->f, n_variables);
}

void hr_dual_batch_clear(hr_context *ctx, hr_dual_batch *batch) {
    hr_free(ctx, batch->f);
    hr_free(ctx, batch->beta);
    hr_free(ctx, (void *)batch->bound);
    hr_free(ctx, (void *)batch->row);
    hr_free(ctx, batch->states);
    hr_free(ctx, (void *)batch->problems);
    *batch = (hr_dual_batch){0};
}

void hr_dual_batch_add(hr_dual_batch *batch, int64_t n_variables, int64_t source) {
    hr_dual_problem *problem = (hr_dual_problem *)&batch->problems[batch->n_problems++];
    *problem = (hr_dual_problem){.first = batch->n_variables, .n = n_variables, .source = source};
    batch->n_variables += n_variables;
}

void hr_dual_batch_empty(const hr_dual_batch *batch) {
    for (int64_t p = 0; p < batch->n_problems; p++) ((hr_dual_problem *)batch->problems)[p].n = 0;
}

hr_variables hr_dual_batch_variables(const hr_dual_batch *batch, int64_t problem) {
    const int64_t first = batch->problems[problem].first;
    return (hr_variables){.n = batch->problems[problem].n,
                          .row = (int32_t *)batch->row + first,
                          .bound = (double *)batch->bound + first,
                          .beta = batch->beta + first,
                          .f = batch->f + first};
}
