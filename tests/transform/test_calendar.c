/* Calendar parts, against the C library's. */
#include <time.h>

#include "support/harness.h"
#include "transform/feature.h"

static void every_day_of_eight_centuries_has_the_parts_of_gmtime(void **state) {
    (void)state;
    const time_t reach = (time_t)400 * 366 * HR_SECONDS_PER_DAY;
    /* A step just short of a day skips no day, and passes through every hour. */
    for (time_t seconds = -reach; seconds < reach; seconds += HR_SECONDS_PER_DAY - 1009) {
        struct tm want;
        assert_non_null(gmtime_r(&seconds, &want));
        const double moment = (double)seconds + 0.75;
        assert_true(hr_calendar_part(moment, HR_PART_MONTH) == want.tm_mon + 1);
        assert_true(hr_calendar_part(moment, HR_PART_DAY) == want.tm_mday);
        assert_true(hr_calendar_part(moment, HR_PART_WEEKDAY) == (want.tm_wday ? want.tm_wday : 7));
        assert_true(hr_calendar_part(moment, HR_PART_HOUR) == want.tm_hour);
    }
}

static void what_is_no_date_has_no_parts(void **state) {
    (void)state;
    const double cells[] = {NAN, INFINITY, -INFINITY, 1e300};
    for (int64_t i = 0; i < HR_COUNT_OF(cells); i++)
        assert_true(isnan(hr_calendar_part(cells[i], HR_PART_MONTH)));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_day_of_eight_centuries_has_the_parts_of_gmtime),
                                       TEST(what_is_no_date_has_no_parts)};
    return RUN_TESTS(tests);
}
