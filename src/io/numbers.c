/* Numbers as tables spell them. */
#include "io/numbers.h"

#include <math.h>
#include <string.h>

#include "io/decimal.h"

enum { LONGEST_NUMBER = 400, EXACT_DIGITS = 15 };

/* Takes the first of `marks`, which ends in NULL, that `text` starts with. */
static bool take_any(hr_token *text, const char *const *marks) {
    for (; *marks; marks++) {
        const int64_t n = (int64_t)strlen(*marks);
        if (hr_token_size(*text) < n || memcmp(text->first, *marks, n) != 0) continue;
        text->first += n;
        return true;
    }
    return false;
}

static bool take_char(hr_token *text, char c) {
    const bool found = text->first < text->last && *text->first == c;
    text->first += found;
    return found;
}

static bool take_separator(hr_token *text, unsigned style) {
    static const char *const marks[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", NULL};
    if (text->first == text->last) return false;
    if (*text->first == ',') return style == HR_POINT_GROUPED && take_char(text, ',');
    if (*text->first == '.') return style == HR_COMMA_GROUPED && take_char(text, '.');
    return take_any(text, marks);
}

static int64_t copy_digits(hr_token *text, char **out) {
    const char *first = text->first;
    while (text->first < text->last && hr_is_digit(*text->first)) *(*out)++ = *text->first++;
    return text->first - first;
}

/* Copies the digits before the decimal mark. Groups have three or, in India, all but one two. */
static bool copy_whole_part(hr_token *text, unsigned style, char **out) {
    const char *first = text->first;
    int64_t n = copy_digits(text, out);
    if (!take_separator(text, style)) return true;
    if (n < 1 || n > 3 || *first == '0') return false;
    for (;;) {
        n = copy_digits(text, out);
        if (!take_separator(text, style)) return n == 3;
        if (n != 3 && (n != 2 || style != HR_POINT_GROUPED)) return false;
    }
}

bool hr_number_read(hr_token cell, unsigned style, double *value) {
    if (hr_token_size(cell) >= LONGEST_NUMBER || hr_token_size(cell) == 0) return false;
    char plain[LONGEST_NUMBER + 1];
    char *out = plain;
    if (take_char(&cell, '-') ||
        (*cell.first == '\xe2' && take_any(&cell, (const char *const[]){"\u2212", NULL})))
        *out++ = '-';
    else take_char(&cell, '+');
    if (!copy_whole_part(&cell, style, &out)) return false;
    if (style != HR_ALL_STYLES && take_char(&cell, style & HR_POINT_STYLES ? '.' : ','))
        *out++ = '.';
    else if (take_char(&cell, '.') || take_char(&cell, '-')) return false;
    memcpy(out, cell.first, hr_token_size(cell));
    out += hr_token_size(cell);
    *out = '\n';
    return hr_scan_decimal(plain, out, value) == out && !isnan(*value);
}

unsigned hr_number_styles(hr_token cell) {
    double value = 0.0;
    if (!hr_token_has(cell, ".,"))
        return hr_number_read(cell, HR_ALL_STYLES, &value) ? HR_ALL_STYLES : 0;
    unsigned styles = 0;
    for (unsigned style = 1; style < HR_ALL_STYLES; style *= 2)
        if (hr_number_read(cell, style, &value)) styles |= style;
    return styles;
}

bool hr_number_is_code(hr_token cell) {
    take_char(&cell, '-');
    const int64_t n = hr_token_size(cell);
    if (n < 2 || (*cell.first != '0' && n <= EXACT_DIGITS)) return false;
    for (const char *p = cell.first; p < cell.last; p++)
        if (!hr_is_digit(*p)) return false;
    int64_t value = 0;
    return *cell.first == '0' || !hr_scan_int(cell.first, cell.last, &value) ||
           value > INT64_C(1) << 53;
}

static bool is_symbols(hr_token text) {
    static const char *const symbols[] = {
        "$", "%", "(", ")", "-", "+", " ", "\u00a3", "\u20ac", "\u00a5", "\u20b9", "\u00a0", NULL};
    while (take_any(&text, symbols)) {
    }
    return text.first == text.last;
}

hr_ornament hr_number_ornament(hr_token cell) {
    enum { LONGEST_UNIT = 8 };
    hr_token number = cell;
    while (number.first < number.last && !hr_is_digit(*number.first)) number.first++;
    while (number.first < number.last && !hr_is_digit(number.last[-1])) number.last--;
    if (!hr_number_styles(number)) return HR_NO_ORNAMENT;
    const hr_token before = {cell.first, number.first};
    const hr_token after = {number.last, cell.last};
    if (is_symbols(before) && is_symbols(after)) return HR_SYMBOL;
    /* A1 and 11th are names, so a unit needs a space or a fraction to be taken for one. */
    const bool set_off = hr_token_has(after, " ") || hr_token_has(number, ".,");
    return is_symbols(before) && set_off && hr_token_size(after) <= LONGEST_UNIT ? HR_UNIT
                                                                                 : HR_NO_ORNAMENT;
}
