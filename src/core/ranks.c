/* All that ranks work out together comes down to the collective's two sums. */
#include "core/ranks.h"

#include <string.h>

#include "core/memory.h"
#include "core/unit.h"

hr_status hr_ranks_sum(hr_context *ctx, double *values, int64_t n_values) {
    return hr_context_collective(ctx)->sum(ctx, values, n_values);
}

hr_status hr_ranks_add(hr_context *ctx, int64_t *values, int64_t n_values) {
    return hr_has_other_ranks(ctx) ? hr_context_collective(ctx)->add(ctx, values, n_values) : HR_OK;
}

/* Each rank's bytes take their place among zeros, and so survive the sum. */
static hr_status line_up(hr_context *ctx, const void *own, int64_t first, int64_t n_own,
                         int64_t n_all, int64_t **all) {
    const int64_t n_words = hr_ceil_div(n_all, sizeof **all);
    HR_CHECK(HR_ALLOC_ZERO(ctx, all, n_words));
    if (n_own > 0) memcpy((char *)*all + first, own, n_own);
    return hr_ranks_add(ctx, *all, n_words);
}

/* The same where all ranks have equally many values. */
static hr_status list_by_rank(hr_context *ctx, const int64_t *values, int64_t n_values,
                              int64_t **all) {
    const hr_collective *collective = hr_context_collective(ctx);
    const int64_t n_bytes = n_values * (int64_t)sizeof *values;
    return line_up(ctx, values, collective->rank * n_bytes, n_bytes, collective->n_ranks * n_bytes,
                   all);
}

hr_status hr_ranks_most(hr_context *ctx, int64_t *values, int64_t n_values) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    int64_t *all = NULL;
    const hr_status status = list_by_rank(ctx, values, n_values, &all);
    for (int64_t i = 0; status == HR_OK && i < hr_context_collective(ctx)->n_ranks * n_values; i++)
        values[i % n_values] = hr_max(values[i % n_values], all[i]);
    hr_free(ctx, all);
    return status;
}

hr_status hr_ranks_any(hr_context *ctx, bool *flag) {
    int64_t n_true = *flag;
    HR_CHECK(hr_ranks_add(ctx, &n_true, 1));
    *flag = n_true > 0;
    return HR_OK;
}

hr_status hr_ranks_are_late(hr_context *ctx, double deadline, bool *are_late) {
    *are_late = hr_now() > deadline;
    return isfinite(deadline) ? hr_ranks_any(ctx, are_late) : HR_OK;
}

hr_status hr_ranks_gather(hr_context *ctx, int64_t *count, int64_t size, void *pointer) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    const hr_collective *collective = hr_context_collective(ctx);
    hr_status status = HR_OK;
    int64_t *counts = NULL;
    int64_t *spare = NULL;
    int64_t n_before = 0;
    int64_t n_all = 0;
    void *own = NULL;
    memcpy(&own, pointer, sizeof own);
    HR_TRY(list_by_rank(ctx, count, 1, &counts));
    for (int rank = 0; rank < collective->n_ranks; n_all += counts[rank++])
        if (rank == collective->rank) n_before = n_all;
    HR_TRY(line_up(ctx, own, n_before * size, *count * size, hr_product(n_all, size), &spare));
    memcpy(pointer, &spare, sizeof spare);
    *count = n_all;
    spare = own;
done:
    hr_free(ctx, spare);
    hr_free(ctx, counts);
    return status;
}

static double term_at(const double *values, const float *weights, int64_t i) {
    return (values ? values[i] : 1.0) * (weights ? weights[i] : 1.0);
}

/* The bits of sizes order as the sizes do, with NaN above all. */
hr_status hr_ranks_largest(hr_context *ctx, const double *values, const float *weights, int64_t n,
                           double *largest) {
    int64_t most = 0;
#pragma omp parallel for num_threads(hr_threads_for(ctx, n)) reduction(max : most)
    for (int64_t i = 0; i < n; i++) {
        const double size = fabs(term_at(values, weights, i));
        int64_t bits = 0;
        memcpy(&bits, &size, sizeof bits);
        most = hr_max(most, bits);
    }
    HR_CHECK(hr_ranks_most(ctx, &most, 1));
    memcpy(largest, &most, sizeof most);
    return HR_OK;
}

/* A term is three digits of 30 bits, in the unit of the largest, so 2^32 of them fit in the sums.
 */
hr_status hr_ranks_mean(hr_context *ctx, const double *values, const float *weights, int64_t n,
                        double divisor, double *mean) {
    enum { N_DIGITS = 3 };
    const double radix = 0x1p30;
    double largest = 0.0;
    HR_CHECK(hr_ranks_largest(ctx, values, weights, n, &largest));
    *mean = NAN;
    if (!isfinite(largest)) return HR_OK;
    const double unit = hr_unit_for(largest);
    int64_t sums[N_DIGITS] = {0};
#pragma omp parallel for num_threads(hr_threads_for(ctx, n)) reduction(+ : sums)
    for (int64_t i = 0; i < n; i++) {
        double rest = term_at(values, weights, i) / unit;
        for (int d = 0; d < N_DIGITS; d++) {
            const int64_t digit = (int64_t)(rest * radix);
            sums[d] += digit;
            rest = rest * radix - (double)digit;
        }
    }
    HR_CHECK(hr_ranks_add(ctx, sums, N_DIGITS));
    double total = 0.0;
    for (int d = N_DIGITS - 1; d >= 0; d--) total = (total + (double)sums[d]) / radix;
    *mean = total / divisor * unit;
    return HR_OK;
}
