/* Numbers as tables spell them. Any thread may call these. */
#pragma once

#include "io/token.h"

/* Ways to write a number, as bits of a set. In all of them, spaces or apostrophes may part the
 * thousands. What a plain style reads, its grouped one reads too, as the same value. */
enum {
    HR_POINT = 1,         /* 1234.5 */
    HR_COMMA = 2,         /* 1234,5 */
    HR_POINT_GROUPED = 4, /* 1,234.5 */
    HR_COMMA_GROUPED = 8, /* 1.234,5 */

    HR_POINT_STYLES = HR_POINT | HR_POINT_GROUPED,
    HR_COMMA_STYLES = HR_COMMA | HR_COMMA_GROUPED,
    HR_PLAIN_STYLES = HR_POINT | HR_COMMA,
    HR_ALL_STYLES = HR_POINT_STYLES | HR_COMMA_STYLES,
};

/* Reads a cell in one style. Given HR_ALL_STYLES, it reads only what has no point or comma. */
bool hr_number_read(hr_token cell, unsigned style, double *value);

/* The styles in which a cell is a number. */
unsigned hr_number_styles(hr_token cell);

/* Whether a cell is digits that a number would not keep: 01234, or more than a double holds. */
bool hr_number_is_code(hr_token cell);

typedef enum hr_ornament {
    HR_NO_ORNAMENT,
    HR_SYMBOL, /* $12, 12%, (12), 12- */
    HR_UNIT,   /* 12 kg */
} hr_ornament;

/* What stands beside the number in a cell that is not one by itself. */
hr_ornament hr_number_ornament(hr_token cell);
