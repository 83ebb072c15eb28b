/* Gathering ranks from whichever copy is nearest, in loops without branches. */
#include "backend/cpu/forest/dense.h"

#include <string.h>

void hr_dense_reader_carve(hr_dense_reader *reader, hr_arena *arena, const hr_dense_ranks *ranks,
                           const hr_row_copies *copies, int64_t most_rows) {
    *reader = (hr_dense_reader){.ranks = ranks, .copies = copies};
    HR_CARVE(arena, reader->is_constant, ranks->n_cols);
    HR_CARVE(arena, reader->constant, ranks->n_cols);
    for (int64_t w = 0; w < copies->n_words; w++) HR_CARVE(arena, reader->words[w], most_rows);
    if (arena->memory) memset(reader->is_constant, 0, ranks->n_cols * sizeof *reader->is_constant);
}

void hr_dense_open(hr_dense_reader *reader, const hr_node *node) {
    for (int64_t i = node->known.n_listed; i < reader->known.n_listed; i++)
        reader->is_constant[reader->constant[i]] = false;
    reader->node = node;
    reader->known = node->known;
    memset(reader->has_word, 0, sizeof reader->has_word);
}

static void gather_word(hr_dense_reader *reader, int64_t w) {
    const uint64_t *flags = reader->copies->flags + w;
    const int64_t stride = reader->copies->n_words;
    const int32_t *rows = reader->node->rows;
    uint64_t *words = reader->words[w];
    uint64_t any = 0;
    uint64_t all = UINT64_MAX;
    for (int64_t i = 0, n = hr_mass_rows(reader->node->mass); i < n; i++) {
        const uint64_t word = words[i] = flags[rows[i] * stride];
        any |= word;
        all &= word;
    }
    reader->known.flags[w] = all | ~any;
    reader->has_word[w] = true;
}

static bool find_flags(hr_dense_reader *reader, uint64_t flag, uint32_t rank, hr_keys *entries) {
    const uint64_t w = flag / 64;
    const uint64_t bit = UINT64_C(1) << flag % 64;
    if (!reader->has_word[w] && !(reader->known.flags[w] & bit)) gather_word(reader, (int64_t)w);
    if (reader->known.flags[w] & bit) return false;
    hr_keyed *items = entries->items;
    const uint64_t *words = reader->words[w];
    const hr_keyed first = hr_keyed_of(rank, 0);
    int64_t n_found = 0;
#pragma GCC unroll 4
    for (int64_t i = 0, n = hr_mass_rows(reader->node->mass); i < n; i++) {
        const bool is_set = words[i] & bit;
        items[n_found] = first + (uint64_t)i;
        n_found += is_set;
    }
    entries->n = n_found;
    entries->low = 0;
    entries->high = 1;
    return true;
}

HR_SPECIALISED void gather(const char *ranks, int64_t stride, int width, const int32_t *rows,
                           hr_keys *entries) {
    hr_keyed *items = entries->items;
    int64_t low = INT64_MAX;
    int64_t high = 0;
#pragma GCC unroll 2
    for (int64_t i = 0, n = entries->n; i < n; i++) {
        const uint32_t rank = hr_load_rank(ranks + rows[i] * stride, width);
        items[i] = hr_keyed_of(rank, i);
        low = hr_min(low, rank);
        high = hr_max(high, rank);
    }
    entries->low = (uint32_t)low;
    entries->high = (uint32_t)high;
}

/* Apart from the gathering, so that no store's address waits for a load that misses the cache. */
static int64_t drop_rank(hr_keyed *entries, int64_t n, uint32_t rank) {
    int64_t n_kept = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < n; i++) {
        const hr_keyed entry = entries[i];
        entries[n_kept] = entry;
        n_kept += hr_keyed_key(entry) != rank;
    }
    return n_kept;
}

hr_rank_source hr_dense_source(const hr_dense_reader *reader, int64_t column) {
    const hr_dense_column *c = &reader->ranks->columns[column];
    const hr_row_copies *copies = reader->copies;
    if (copies->places && hr_mass_rows(reader->node->mass) <= copies->few_rows)
        return (hr_rank_source){copies->ranks + copies->places[column].at, copies->row_bytes,
                                c->width};
    return (hr_rank_source){c->ranks, c->width, c->width};
}

void hr_dense_note_constant(hr_dense_reader *reader, int64_t column) {
    reader->is_constant[column] = true;
    reader->constant[reader->known.n_listed++] = (int32_t)column;
}

static bool find_ranks(const hr_dense_reader *reader, int64_t column, bool every_row,
                       hr_keys *entries) {
    const hr_dense_column *c = &reader->ranks->columns[column];
    const hr_rank_source from = hr_dense_source(reader, column);
    const int32_t *rows = reader->node->rows;
    entries->n = hr_mass_rows(reader->node->mass);
    if (from.width == 1) gather(from.ranks, from.stride, 1, rows, entries);
    else if (from.width == 2) gather(from.ranks, from.stride, 2, rows, entries);
    else gather(from.ranks, from.stride, 4, rows, entries);
    if (entries->low == entries->high) return false;
    if (!every_row && entries->low <= c->common && c->common <= entries->high)
        entries->n = drop_rank(entries->items, entries->n, c->common);
    return true;
}

bool hr_dense_find(hr_dense_reader *reader, int64_t column, bool every_row, hr_keys *entries) {
    const hr_column_place *places = reader->copies->places;
    if (places && places[column].is_flag)
        return find_flags(reader, places[column].at, 1 - reader->ranks->columns[column].common,
                          entries);
    if (reader->is_constant[column]) return false;
    if (find_ranks(reader, column, every_row, entries)) return true;
    hr_dense_note_constant(reader, column);
    return false;
}

bool hr_dense_exhausted(const hr_dense_reader *reader) {
    if (reader->known.n_listed < reader->ranks->n_cols - reader->copies->n_flags) return false;
    uint64_t all = UINT64_MAX;
    for (int64_t w = 0; w < reader->copies->n_words; w++) all &= reader->known.flags[w];
    return all == UINT64_MAX;
}
