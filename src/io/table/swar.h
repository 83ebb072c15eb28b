/* Eight bytes of text at a time, the first of them lowest. Cells are short and of uneven length, so
 * a loop over their bytes spends most of its time on a wrong guess of where it ends. */
#pragma once

#include <string.h>

#include "core/base.h"

enum { HR_SWAR_BYTES = 8 };

static inline uint64_t hr_swar_at(const char *p) {
    uint64_t word = 0;
    memcpy(&word, p, sizeof word);
    return word;
}

static inline uint64_t hr_swar_of(uint8_t byte) { return byte * UINT64_C(0x0101010101010101); }

/* A mark is the top bit of a byte. Only the first is certain here: a borrow may add more. */
static inline uint64_t hr_swar_mark_equal(uint64_t word, char c) {
    const uint64_t differences = word ^ hr_swar_of((uint8_t)c);
    return (differences - hr_swar_of(1)) & ~differences & hr_swar_of(0x80);
}

static inline uint64_t hr_swar_mark_non_digits(uint64_t word) {
    const uint64_t values = word ^ hr_swar_of('0');
    return (((values & hr_swar_of(0x7f)) + hr_swar_of(0x80 - 10)) | values) & hr_swar_of(0x80);
}

/* There must be one. */
static inline unsigned hr_swar_first_mark(uint64_t marks) { return __builtin_ctzll(marks) / 8U; }

/* The number that its first `n` bytes spell, which are 1 to 8 digits. Neighbours are joined in
 * pairs, then in fours, then in all. */
static inline uint64_t hr_swar_number(uint64_t word, unsigned n) {
    word = (word & hr_swar_of(0x0f)) << 8U * (HR_SWAR_BYTES - n);
    word = (word * 10 + (word >> 8U)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16U)) & UINT64_C(0x0000ffff0000ffff);
    return (word * 10000 + (word >> 32U)) & UINT32_MAX;
}
