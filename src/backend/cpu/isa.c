/* Chooses an instruction set at run time. */
#include "backend/cpu/isa.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"

const hr_isa *hr_isa_available(int rank) {
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (avx512 && rank-- == 0) return &hr_isa_avx512;
    if (avx2 && rank-- == 0) return &hr_isa_avx2;
#endif
    return rank == 0 ? &hr_isa_baseline : NULL;
}

const hr_isa *hr_isa_requested(void) {
    const char *key = getenv("HEDGEROW_CPU");
    for (int rank = 0;; rank++) {
        const hr_isa *isa = hr_isa_available(rank);
        if (!isa || !key || !*key || strcmp(key, isa->key) == 0) return isa;
    }
}

hr_status hr_isa_choose(hr_context *ctx, const hr_isa **isa) {
    *isa = hr_isa_requested();
    if (*isa) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "HEDGEROW_CPU is \"%s\": it must be avx512, avx2 or baseline, and the best "
                   "that this processor has is %s",
                   getenv("HEDGEROW_CPU"), hr_isa_available(0)->key);
}
