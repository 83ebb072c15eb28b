/* Numbers to and from text: exact, and the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Read a number, with an optional sign, at the start of [first, last). They return where it ends,
 * or NULL if there is none or it is out of range. Reals include "nan" and "inf". */
const char *hr_scan_real(const char *first, const char *last, double *value);
const char *hr_scan_int(const char *first, const char *last, int64_t *value);

/* Whether all of `text` is one real. */
bool hr_parse_real(const char *text, double *value);

typedef struct hr_numeral {
    char text[32];
} hr_numeral;

/* The shortest text that reads back as `value`; whole numbers below 2^53 have no exponent. */
hr_numeral hr_format_real(double value);

/* The same for a float, and always with an exponent. */
hr_numeral hr_format_float(float value);

/* hr_format_real() for a value that may have been read as a float, which then has only a float's
 * digits. */
hr_numeral hr_format_cell(double value);

#ifdef __cplusplus
}
#endif
