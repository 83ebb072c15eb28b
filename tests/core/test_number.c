/* Numbers go to text and back exactly. The C library is the oracle. */
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/svm_oracle.h"

static void any_double_reads_back_from_its_text(void **state) {
    (void)state;
    uint64_t seed = 0;
    for (int i = 0; i < 100000; i++) {
        const uint64_t bits = random_bits(&seed);
        double value = 0, parsed = 0;
        memcpy(&value, &bits, sizeof value);
        if (isnan(value)) continue;
        const hr_numeral numeral = hr_format_real(value);
        assert_true(hr_parse_real(numeral.text, &parsed));
        assert_near(parsed, value, 0);
        assert_near(strtod(numeral.text, NULL), value, 0);
    }
}

static void text_is_shortest_and_whole_numbers_have_no_exponent(void **state) {
    (void)state;
    assert_string_equal(hr_format_real(0.1).text, "0.1");
    assert_string_equal(hr_format_real(-3).text, "-3");
    assert_string_equal(hr_format_real(-0.0).text, "0");
    assert_string_equal(hr_format_real(1e15).text, "1000000000000000");
    assert_string_equal(hr_format_real(1e300).text, "1e+300");
}

static void reals_are_read_as_people_write_them(void **state) {
    (void)state;
    const char *const texts[] = {"+1", "-.5", "5.", "1E3", "007", "1e+2", "4.9e-324", "-Infinity"};
    double value = 0;
    for (int64_t i = 0; i < HR_COUNT_OF(texts); i++) {
        assert_true(hr_parse_real(texts[i], &value));
        assert_true(value == strtod(texts[i], NULL));
    }
    assert_true(hr_parse_real("NaN", &value) && isnan(value));
}

static void what_is_not_one_real_is_refused(void **state) {
    (void)state;
    const char *const texts[] = {"",   "+",   "-",    ".",  "+-1", "++1",
                                 "1e", "0,5", "0x10", " 1", "1 ",  "1e999"};
    double value = 0;
    for (int64_t i = 0; i < HR_COUNT_OF(texts); i++)
        if (hr_parse_real(texts[i], &value)) fail_msg("'%s' was read as %g", texts[i], value);
}

static void scanning_stops_at_the_end_of_the_number_or_of_the_range(void **state) {
    (void)state;
    const char text[] = "125:2.5e1";
    int64_t whole = 0;
    double real = 0;
    assert_ptr_equal(hr_scan_int(text, text + 9, &whole), text + 3);
    assert_int_equal(whole, 125);
    assert_ptr_equal(hr_scan_int(text, text + 2, &whole), text + 2);
    assert_int_equal(whole, 12);
    assert_ptr_equal(hr_scan_real(text + 4, text + 7, &real), text + 7);
    assert_near(real, 2.5, 0);
}

static void whole_numbers_never_wrap(void **state) {
    (void)state;
    const char largest[] = "9223372036854775807", beyond[] = "9223372036854775808";
    int64_t whole = 0;
    assert_non_null(hr_scan_int(largest, largest + strlen(largest), &whole));
    assert_int_equal(whole, INT64_MAX);
    assert_null(hr_scan_int(beyond, beyond + strlen(beyond), &whole));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_double_reads_back_from_its_text),
        TEST(text_is_shortest_and_whole_numbers_have_no_exponent),
        TEST(reals_are_read_as_people_write_them),
        TEST(what_is_not_one_real_is_refused),
        TEST(scanning_stops_at_the_end_of_the_number_or_of_the_range),
        TEST(whole_numbers_never_wrap),
    };
    return RUN_TESTS(tests);
}
