/* Whether this thread's arithmetic keeps denormal numbers, or flushes them to zero. */
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>

enum {
    HR_EXACT_MODE = _MM_MASK_MASK,
    HR_FLUSHING_MODE = HR_EXACT_MODE | _MM_FLUSH_ZERO_ON | 0x40 /* Denormals are zero. */
};

/* Returns the mode that it replaces. */
static inline unsigned hr_swap_float_mode(unsigned mode) {
    const unsigned previous = _mm_getcsr();
    _mm_setcsr(mode);
    return previous;
}
#else
enum { HR_EXACT_MODE, HR_FLUSHING_MODE };
static inline unsigned hr_swap_float_mode(unsigned mode) { return mode; }
#endif
