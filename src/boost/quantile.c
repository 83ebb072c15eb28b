/* Selection by radix: each pass settles one more byte of the answer. */
#include "boost/quantile.h"

#include <math.h>
#include <string.h>

#include "core/ranks.h"

enum { N_DIGITS = 256 };
#define SIGN (UINT64_C(1) << 63U)

/* Bits that order as the numbers do. */
static uint64_t key_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN ? ~bits : bits | SIGN;
}

hr_status hr_quantile(hr_context *ctx, const double *values, const float *weights, int64_t n,
                      double share, double *quantile) {
    uint64_t found = 0;
    int64_t wanted = 0;
    for (unsigned shift = 56; shift < 64; shift -= 8) {
        int64_t counts[N_DIGITS] = {0};
        for (int64_t i = 0; i < n; i++) {
            const uint64_t upper = key_of(values[i]) >> shift;
            if (upper / N_DIGITS == found)
                counts[upper % N_DIGITS] += weights ? (int64_t)(weights[i] * 0x1p20) : 1;
        }
        HR_CHECK(hr_ranks_add(ctx, counts, N_DIGITS));
        if (shift == 56) {
            for (int digit = 0; digit < N_DIGITS; digit++) wanted += counts[digit];
            wanted = hr_max(1, (int64_t)ceil((double)wanted * share));
        }
        int digit = 0;
        while (digit < N_DIGITS - 1 && counts[digit] < wanted) wanted -= counts[digit++];
        found = found * N_DIGITS + digit;
    }
    found = found & SIGN ? found ^ SIGN : ~found;
    memcpy(quantile, &found, sizeof *quantile);
    return HR_OK;
}
