/* The exchanges of ranks, over their channel. */
#include "core/ranks.h"

#include <string.h>

#include "core/context_state.h"
#include "core/memory.h"
#include "core/unit.h"

int hr_own_rank(const hr_context *ctx) {
    return hr_sharing_of(ctx) == HR_BY_ROWS ? hr_context_rank(ctx) : 0;
}

int hr_n_ranks(const hr_context *ctx) {
    return hr_sharing_of(ctx) == HR_BY_ROWS ? hr_context_n_ranks(ctx) : 1;
}

static hr_status reduce(hr_context *ctx, hr_reduction how, void *values, int64_t n_values) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    HR_CHECK(
        hr_joint_meet(ctx, (hr_business)(HR_REDUCING + how), n_values * (int64_t)sizeof(int64_t)));
    return ctx->joint.channel->reduce(ctx->joint.channel, ctx, how, values, n_values);
}

hr_status hr_ranks_sum(hr_context *ctx, double *values, int64_t n_values) {
    return reduce(ctx, HR_SUM_DOUBLES, values, n_values);
}

hr_status hr_ranks_add(hr_context *ctx, int64_t *values, int64_t n_values) {
    return reduce(ctx, HR_SUM_INTEGERS, values, n_values);
}

hr_status hr_ranks_most(hr_context *ctx, int64_t *values, int64_t n_values) {
    return reduce(ctx, HR_MOST_INTEGERS, values, n_values);
}

hr_status hr_ranks_trade(hr_context *ctx, const uint64_t *out, const hr_span *spans, uint64_t *in,
                         int64_t room) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    HR_CHECK(hr_joint_meet(ctx, HR_TRADING, 0));
    for (int r = 0; r < hr_n_ranks(ctx); r++)
        ctx->joint.traffic.n_bytes += (spans[r].last - spans[r].first) * (int64_t)sizeof *out;
    return ctx->joint.channel->trade(ctx->joint.channel, ctx, out, spans, in, room);
}

hr_status hr_ranks_complete(hr_context *ctx, void *bytes, const int64_t *starts) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    HR_CHECK(hr_joint_meet(ctx, HR_GATHERING, starts[hr_n_ranks(ctx)]));
    return ctx->joint.channel->gather(ctx->joint.channel, ctx, bytes, starts);
}

hr_status hr_ranks_merge(hr_context *ctx, void *bytes, int64_t n_bytes) {
    int64_t last = 0;
    const int64_t n_words = n_bytes / (int64_t)sizeof last;
    const size_t n_over = n_bytes % sizeof last;
    HR_CHECK(reduce(ctx, HR_EITHER_BITS, bytes, n_words));
    if (n_over == 0) return HR_OK;
    memcpy(&last, (int64_t *)bytes + n_words, n_over);
    HR_CHECK(reduce(ctx, HR_EITHER_BITS, &last, 1));
    memcpy((int64_t *)bytes + n_words, &last, n_over);
    return HR_OK;
}

hr_status hr_ranks_follow(hr_context *ctx, int rank, void *bytes, int64_t n_bytes) {
    if (hr_own_rank(ctx) != rank) memset(bytes, 0, n_bytes);
    return hr_ranks_merge(ctx, bytes, n_bytes);
}

/* Makes a list of where each rank's things start, and the last one's end. The caller frees it, also
 * on failure. */
static hr_status list_starts(hr_context *ctx, int64_t n, int64_t **starts) {
    HR_CHECK(HR_ALLOC_ZERO(ctx, starts, hr_n_ranks(ctx) + 1));
    int64_t *ends = *starts + 1;
    ends[hr_own_rank(ctx)] = n;
    HR_CHECK(hr_ranks_add(ctx, ends, hr_n_ranks(ctx)));
    for (int r = 0; r < hr_n_ranks(ctx); r++) ends[r] += ends[r - 1];
    return HR_OK;
}

hr_status hr_ranks_place(hr_context *ctx, int64_t n, int64_t *first, int64_t *n_all) {
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    HR_TRY(list_starts(ctx, n, &starts));
    *first = starts[hr_own_rank(ctx)];
    *n_all = starts[hr_n_ranks(ctx)];
done:
    hr_free(ctx, starts);
    return status;
}

hr_status hr_ranks_are_alike(hr_context *ctx, uint64_t word, bool *are_alike) {
    uint64_t ones_and_zeros[] = {word, ~word};
    HR_CHECK(hr_ranks_merge(ctx, ones_and_zeros, sizeof ones_and_zeros));
    *are_alike = (ones_and_zeros[0] & ones_and_zeros[1]) == 0;
    return HR_OK;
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
    const int rank = hr_own_rank(ctx);
    const int n_ranks = hr_n_ranks(ctx);
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    char *spare = NULL;
    char *own = NULL;
    memcpy((void *)&own, pointer, sizeof own);
    HR_TRY(list_starts(ctx, *count * size, &starts));
    HR_TRY(HR_ALLOC(ctx, &spare, starts[n_ranks]));
    if (*count > 0) memcpy(spare + starts[rank], own, *count * size);
    HR_TRY(hr_ranks_complete(ctx, spare, starts));
    memcpy(pointer, (void *)&spare, sizeof spare);
    *count = starts[n_ranks] / size;
    spare = own;
done:
    hr_free(ctx, spare);
    hr_free(ctx, starts);
    return status;
}

hr_status hr_ranks_gather_strings(hr_context *ctx, const hr_strings *own, hr_strings *all) {
    hr_status status = HR_OK;
    int64_t n_bytes = own->n_bytes;
    char *bytes = NULL;
    HR_TRY(HR_ALLOC(ctx, &bytes, n_bytes));
    if (n_bytes > 0) memcpy(bytes, own->bytes, n_bytes);
    HR_TRY(HR_GATHER(ctx, &bytes, &n_bytes));
    if (n_bytes > 0) status = hr_strings_add_packed(ctx, all, bytes, n_bytes);
done:
    hr_free(ctx, bytes);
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
