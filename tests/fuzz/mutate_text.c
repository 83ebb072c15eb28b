/* Changes to text that leave most of it readable. */
#include <ctype.h>

#include "fuzz/fuzzer.h"

static blob spliced(blob text, int64_t first, int64_t last, blob middle) {
    return joined(joined((blob){text.bytes, first}, middle),
                  (blob){text.bytes + last, text.size - last});
}

static bool is_in_numeral(char c) { return isdigit((unsigned char)c) || c == '.' || c == '-'; }

/* Replaces the first numeral from `at` on, by a small one or by one at the edge of a type. */
static blob change_numeral(blob text, int64_t at, uint64_t *seed) {
    static const char *const edges[] = {"65536",
                                        "2147483646",
                                        "2147483647",
                                        "2147483648",
                                        "4294967296",
                                        "9007199254740993",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "3.5e38",
                                        "1e308",
                                        "-1e308",
                                        "18446744073709551616",
                                        "1e999",
                                        "5e-324",
                                        "nan",
                                        "inf"};
    while (at < text.size && !is_in_numeral(text.bytes[at])) at++;
    int64_t last = at;
    while (at > 0 && is_in_numeral(text.bytes[at - 1])) at--;
    while (last < text.size && is_in_numeral(text.bytes[last])) last++;
    const char *small = scratch_text("%" PRId64, random_below(seed, 6) - 1);
    return spliced(text, at, last, text_blob(random_below(seed, 2) ? small : ANY_OF(edges, seed)));
}

static blob insert_mark(blob text, int64_t at, uint64_t *seed) {
    static const char *const marks[] = {"\r\n",   "\r",     "\n",     "\v",
                                        "\f\f",   "\"",     " ",      "\uFEFF",
                                        "\u00A0", "\u202F", "\u2212", "\U0001F333"};
    return spliced(text, at, at, text_blob(ANY_OF(marks, seed)));
}

static blob drop_or_repeat_line(blob text, int64_t at, uint64_t *seed) {
    int64_t last = at;
    while (at > 0 && text.bytes[at - 1] != '\n') at--;
    while (last < text.size && text.bytes[last++] != '\n') continue;
    return random_below(seed, 2) ? spliced(text, at, last, BLOB(""))
                                 : spliced(text, at, at, (blob){text.bytes + at, last - at});
}

blob mutate_text(blob text, uint64_t *seed) {
    const int64_t at = random_below(seed, text.size + 1);
    switch (random_below(seed, 8)) {
    case 0:
    case 1: return change_numeral(text, at, seed);
    case 2: return insert_mark(text, at, seed);
    case 3: return drop_or_repeat_line(text, at, seed);
    default: return mutate_bytes(text, true);
    }
}
