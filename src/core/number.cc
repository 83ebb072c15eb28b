/* Numbers to and from text, by <charconv>: C has nothing exact that ignores the locale. */
#include "core/number.h"

#include <charconv>
#include <cmath>
#include <cstring>

template <class Number>
static const char *scan(const char *first, const char *last, Number *value) {
    /* from_chars takes a minus sign but no plus. */
    if (last - first >= 2 && first[0] == '+' && first[1] != '-') first++;
    const std::from_chars_result result = std::from_chars(first, last, *value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}

const char *hr_scan_real(const char *first, const char *last, double *value) {
    return scan(first, last, value);
}

const char *hr_scan_int(const char *first, const char *last, int64_t *value) {
    return scan(first, last, value);
}

bool hr_parse_real(const char *text, double *value) {
    const char *last = text + std::strlen(text);
    return scan(text, last, value) == last;
}

hr_numeral hr_format_real(double value) {
    hr_numeral numeral = {};
    char *last = numeral.text + sizeof numeral.text - 1;
    if (std::fabs(value) <= 0x1p53 && value == std::trunc(value))
        std::to_chars(numeral.text, last, static_cast<int64_t>(value));
    else std::to_chars(numeral.text, last, value);
    return numeral;
}

hr_numeral hr_format_cell(double value) {
    if (value == std::trunc(value) || static_cast<float>(value) != value)
        return hr_format_real(value);
    hr_numeral numeral = {};
    std::to_chars(numeral.text, numeral.text + sizeof numeral.text - 1, static_cast<float>(value));
    return numeral;
}

hr_numeral hr_format_float(float value) {
    hr_numeral numeral = {};
    char *last = numeral.text + sizeof numeral.text - 1;
    std::to_chars(numeral.text, last, value, std::chars_format::scientific);
    return numeral;
}
