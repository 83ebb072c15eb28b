/* The numbers that data files mostly hold, read without a call. */
#pragma once

#include "core/base.h"
#include "core/number.h"

static inline bool hr_is_digit(char c) { return c >= '0' && c <= '9'; }

/* Appends the digits at `p` to `*value`, modulo 2^64, and returns where they end. */
static inline const char *hr_scan_digits(const char *p, uint64_t *value) {
    uint64_t sum = *value;
    for (; hr_is_digit(*p); p++) sum = sum * 10 + (uint64_t)(*p - '0');
    *value = sum;
    return p;
}

/* hr_scan_real(), for text that has a line end before `last`. Up to 15 digits and a power of ten
 * are both exact in a double, so one division rounds correctly (Clinger, 1990). */
static inline const char *hr_scan_decimal(const char *first, const char *last, double *value) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = *first == '-';
    /* Branches, not sums of flags: the processor can guess those and run on to the next entry. */
    uint64_t digits = 0;
    const char *whole = first;
    const char *point = hr_scan_digits(whole, &digits);
    if (point == first && (negative || *first == '+')) point = hr_scan_digits(++whole, &digits);
    const char *fraction = point;
    const char *end = *point == '.' ? hr_scan_digits(++fraction, &digits) : point;

    const int64_t n_digits = (point - whole) + (end - fraction);
    if (n_digits == 0 || n_digits >= HR_COUNT_OF(powers) || *end == 'e' || *end == 'E')
        return hr_scan_real(first, last, value);
    double magnitude = (double)(int64_t)digits;
    if (end > fraction) magnitude /= powers[end - fraction];
    *value = negative ? -magnitude : magnitude;
    return end;
}
