/* The Gregorian calendar, by arithmetic alone. */
#include "transform/feature.h"

/* Counted from a 1 March, every period has its leap day last. */
enum {
    DAYS_IN_YEAR = 365,
    DAYS_IN_4_YEARS = 4 * DAYS_IN_YEAR + 1,
    DAYS_IN_CENTURY = 25 * DAYS_IN_4_YEARS - 1,
    DAYS_IN_4_CENTURIES = 4 * DAYS_IN_CENTURY + 1,
    MARCH_2000 = 11017, /* In days since 1970-01-01, which was a Thursday. */
    THURSDAY = 3,
};

static int64_t modulo(int64_t a, int64_t b) { return (a % b + b) % b; }

static int64_t days_since_march(int64_t day) {
    day = modulo(day - MARCH_2000, DAYS_IN_4_CENTURIES);
    day -= hr_min(day / DAYS_IN_CENTURY, 3) * DAYS_IN_CENTURY;
    day %= DAYS_IN_4_YEARS;
    return day - hr_min(day / DAYS_IN_YEAR, 3) * DAYS_IN_YEAR;
}

double hr_calendar_part(double seconds, hr_part part) {
    static const int lengths[] = {31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29};
    if (!(fabs(seconds) < 0x1p62)) return NAN;
    const int64_t whole = (int64_t)floor(seconds);
    const int64_t of_day = modulo(whole, HR_SECONDS_PER_DAY);
    const int64_t hour = of_day / 3600;
    const int64_t days = (whole - of_day) / HR_SECONDS_PER_DAY;
    if (part == HR_PART_HOUR) return (double)hour;
    if (part == HR_PART_WEEKDAY) return (double)(modulo(days + THURSDAY, 7) + 1);
    int64_t day = days_since_march(days);
    int month = 0;
    while (month < 11 && day >= lengths[month]) day -= lengths[month++];
    return part == HR_PART_DAY ? (double)(day + 1) : (month + 2) % 12 + 1;
}
