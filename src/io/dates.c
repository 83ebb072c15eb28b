/* Dates as tables spell them. strptime() would follow the host's locale, take 30 February, and need
 * a call for each of the forms. */
#include "io/dates.h"

#include <string.h>

#include "io/decimal.h"
#include "io/line.h"

enum { LONGEST_DATE = 48, MINUTE = 60, HOUR = 3600, DAY = 86400 };

/* A number or a month's name. */
typedef struct part {
    int value, n_digits;
} part;

typedef struct civil {
    int year, month, day;
} civil;

static bool take(const char **p, char c) {
    const bool found = **p == c;
    *p += found;
    return found;
}

static bool take_word(const char **p, const char *word) {
    const char *end = hr_skip_word(*p, word);
    if (end) *p = end;
    return end != NULL;
}

static part take_digits(const char **p, int most) {
    part number = {0};
    for (; number.n_digits < most && hr_is_digit(**p); number.n_digits++)
        number.value = number.value * 10 + (*(*p)++ - '0');
    return number;
}

static part take_part(const char **p) {
    static const char *const months[][2] = {
        {"january", "jan"},   {"february", "feb"}, {"march", "mar"},    {"april", "apr"},
        {"may", "may"},       {"june", "jun"},     {"july", "jul"},     {"august", "aug"},
        {"september", "sep"}, {"october", "oct"},  {"november", "nov"}, {"december", "dec"}};
    if (hr_is_digit(**p)) return take_digits(p, 4);
    for (int m = 0; m < HR_COUNT_OF(months); m++)
        if (take_word(p, months[m][0]) || take_word(p, months[m][1])) return (part){m + 1, 0};
    return (part){0};
}

/* The mark between two parts; a comma before a space is passed over. */
static char take_mark(const char **p) {
    if (**p == ',' && (*p)[1] == ' ') ++*p;
    if (**p != '-' && **p != '/' && **p != '.' && **p != ' ') return 0;
    return *(*p)++;
}

static bool take_date(const char **p, hr_date_order order, civil *date) {
    const part a = take_part(p);
    const char mark = take_mark(p);
    if (!mark) return false;
    const part b = take_part(p);
    if (take_mark(p) != mark || b.n_digits > 2) return false;
    const part c = take_digits(p, 4);
    const bool named = a.n_digits == 0 || b.n_digits == 0;
    if (!named && mark == ' ') return false;
    if (a.n_digits == 4) {
        *date = (civil){a.value, b.value, c.value};
        return c.n_digits <= 2;
    }
    if (a.n_digits > 2 || a.n_digits + b.n_digits == 0) return false;
    /* 1.2.10 is a version, and 12-03-04 could as well start with its year. */
    const bool padded = a.n_digits == 2 && b.n_digits == 2;
    const bool short_year = c.n_digits == 2 && (named || mark == '/' || (mark == '.' && padded));
    if (c.n_digits != 4 && !short_year) return false;
    if (!named && order == HR_ORDER_UNKNOWN && a.value != b.value) return false;
    const int century = c.value < 69 ? 2000 : 1900; /* As in POSIX. */
    const int year = short_year ? century + c.value : c.value;
    const bool month_first = named ? a.n_digits == 0 : order == HR_MONTH_FIRST;
    *date = month_first ? (civil){year, a.value, b.value} : (civil){year, b.value, a.value};
    return true;
}

static bool count_days(civil date, int64_t *days) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { DAYS_TO_1970 = 719162 };
    if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1) return false;
    const bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    const int past = date.year - 1;
    *days = 365 * past + past / 4 - past / 100 + past / 400 - DAYS_TO_1970 +
            before[date.month - 1] + (leap && date.month > 2) + date.day - 1;
    return date.day <= before[date.month] - before[date.month - 1] + (leap && date.month == 2);
}

/* Subtracts the zone's offset, if there is one. */
static bool take_zone(const char **p, double *seconds) {
    take(p, ' ');
    if (take(p, 'Z')) return true;
    if (!take_word(p, "utc")) take_word(p, "gmt");
    const int sign = take(p, '+') ? 1 : -(int)take(p, '-');
    if (sign == 0) return true;
    const part hours = take_digits(p, 2);
    take(p, ':');
    const part minutes = take_digits(p, 2);
    *seconds -= sign * (hours.value * HOUR + minutes.value * MINUTE);
    return hours.n_digits == 2 && hours.value < 24 && minutes.n_digits != 1 && minutes.value < 60;
}

static bool take_time(const char **p, const char *last, double *seconds) {
    part hour = take_digits(p, 2);
    if (hour.n_digits == 0 || !take(p, ':')) return false;
    const part minute = take_digits(p, 2);
    double second = 0.0;
    if (take(p, ':')) *p = hr_is_digit(**p) ? hr_scan_decimal(*p, last, &second) : NULL;
    if (!*p) return false;
    take(p, ' ');
    const bool afternoon = take_word(p, "pm");
    if (afternoon || take_word(p, "am")) {
        if (hour.value > 12) return false;
        hour.value = hour.value % 12 + 12 * afternoon;
    }
    *seconds = hour.value * HOUR + minute.value * MINUTE;
    if (!take_zone(p, seconds)) return false;
    *seconds += second;
    return hour.value < 24 && minute.n_digits == 2 && minute.value < 60 && second < 61.0;
}

bool hr_date_read(hr_token cell, hr_date_order order, double *seconds) {
    const int64_t size = hr_token_size(cell);
    if (size >= LONGEST_DATE) return false;
    char text[LONGEST_DATE] = {0}; /* So that no scan needs a bound. */
    memcpy(text, cell.first, size);
    const char *p = text;
    civil date;
    int64_t days = 0;
    double time = 0.0;
    if (!take_date(&p, order, &date) || !count_days(date, &days)) return false;
    if ((take(&p, 'T') || take_mark(&p) == ' ') && !take_time(&p, text + size, &time)) return false;
    *seconds = (double)(days * DAY) + time;
    return p == text + size;
}

bool hr_date_fits(hr_token cell, hr_date_order *shown) {
    double seconds = 0.0;
    const bool day_first = hr_date_read(cell, HR_DAY_FIRST, &seconds);
    const bool month_first = hr_date_read(cell, HR_MONTH_FIRST, &seconds);
    *shown = HR_ORDER_UNKNOWN;
    if (day_first != month_first) *shown = day_first ? HR_DAY_FIRST : HR_MONTH_FIRST;
    return day_first || month_first;
}
