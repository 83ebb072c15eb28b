/* Most columns have few distinct values, which a hash table finds, and only those are sorted. */
#include "backend/cpu/tree/rank.h"

#include <math.h>
#include <string.h>

#define SIGN UINT32_C(0x80000000)
#define INFINITE UINT32_C(0x7F800000)
#define MISSING_KEY (SIGN + INFINITE)

enum { MOST_TABLE_BITS = 16, SLOTS_PER_VALUE = 4, MOST_PROBES = 64 };

/* Turns floats into integers of the same order, none of them 0, with -0 as 0 and NaN above all.
 * Returns whether one is infinite. */
static bool make_keys(uint32_t *bits, int64_t n) {
    int infinite = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint32_t size = bits[i] & ~SIGN;
        const uint32_t key = bits[i] & SIGN ? SIGN - size : SIGN + size;
        bits[i] = size > INFINITE ? MISSING_KEY : key;
        infinite |= size == INFINITE;
    }
    return infinite;
}

static float value_of(uint32_t key) {
    return (hr_rank_cell){.rank = key < SIGN ? SIGN + (SIGN - key) : key - SIGN}.value;
}

/* Lists the distinct keys, each with its place in the list, and replaces cells by those places.
 * If there are too many keys or collisions it stops, and returns how far it came. */
static int64_t list_distinct(hr_rank_cell *cells, int64_t n, hr_keys *list) {
    const int n_bits = (int)hr_min(MOST_TABLE_BITS, 63 - __builtin_clzll(n));
    const uint32_t mask = (1U << n_bits) - 1;
    hr_keyed *table = memset(list->spare, 0, (mask + 1) * sizeof *table);
    list->n = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint32_t key = cells[i].rank;
        uint32_t at = (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 48U) & mask;
        for (int n_probes = 0; hr_keyed_key(table[at]) != key; n_probes++) {
            if (n_probes == MOST_PROBES || list->n == mask / SLOTS_PER_VALUE) return i;
            if (table[at] != 0) {
                at = (at + 1) & mask;
                continue;
            }
            table[at] = list->items[list->n] = hr_keyed_of(key, list->n);
            list->n++;
        }
        cells[i].rank = hr_keyed_position(table[at]);
    }
    return n;
}

/* The same with an item for every cell, after list_distinct() has replaced `n_done` of them. */
static void list_all(hr_rank_cell *cells, int64_t n, int64_t n_done, hr_keys *list) {
    for (int64_t i = 0; i < n; i++) {
        const uint32_t key = i < n_done ? hr_keyed_key(list->items[cells[i].rank]) : cells[i].rank;
        list->spare[i] = hr_keyed_of(key, i);
        cells[i].rank = (uint32_t)i;
    }
    hr_keys_swap(list);
    list->n = n;
}

hr_ranking hr_rank(hr_rank_cell *cells, int64_t n, hr_keys scratch, float *values) {
    if (make_keys(&cells->rank, n)) return (hr_ranking){.has_infinite = true};
    hr_keys list = scratch;
    const int64_t n_done = list_distinct(cells, n, &list);
    if (n_done < n) list_all(cells, n, n_done, &list);
    hr_keys_bound(&list);
    hr_keys_sort(&list);

    uint32_t rank = 0;
    uint32_t previous = list.low;
    for (int64_t i = 0; i < list.n; i++) {
        const uint32_t key = hr_keyed_key(list.items[i]);
        rank += key != previous;
        previous = key;
        values[rank] = value_of(key);
        list.spare[hr_keyed_position(list.items[i])] = rank;
    }
    for (int64_t i = 0; i < n; i++) cells[i].rank = (uint32_t)list.spare[cells[i].rank];
    const bool has_missing = list.high == MISSING_KEY;
    values[rank + !has_missing] = NAN;
    return (hr_ranking){.missing = rank + !has_missing, .has_missing = has_missing};
}

int64_t hr_rankers_carve(hr_ranker *memory, int n_threads, int64_t n_cells, int64_t longest) {
    hr_arena arena = {(char *)memory, 0};
    hr_carve(&arena, n_threads, sizeof *memory);
    for (int i = 0; i < n_threads; i++) {
        hr_ranker ranker = {0};
        HR_CARVE(&arena, ranker.cells, n_cells);
        HR_CARVE(&arena, ranker.values, longest + 1);
        hr_keys_carve(&ranker.scratch, &arena, longest);
        if (memory) memory[i] = ranker;
    }
    return arena.n_bytes;
}
