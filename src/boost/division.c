/* A reduce-scatter by feature, of the cells that have rows. A message has, for each node, a bit for
 * each cell of the rank that it is for, and after all those the cells whose bits are set. So a
 * small node costs little more than its bits. */
#include "boost/division.h"

#include "core/memory.h"
#include "core/ranks.h"
#include "data/limits.h"

enum { WORD_BITS = 64, CELL_WORDS = sizeof(hr_gh) / sizeof(uint64_t) };

static hr_span cells_of(const hr_division *d, int64_t rank) {
    return hr_cells_of(d->plan, (hr_span){d->first_features[rank], d->first_features[rank + 1]});
}

static int64_t count_marks(hr_span cells) {
    return hr_ceil_div(cells.last - cells.first, WORD_BITS);
}

/* The words of the longest message for a rank. */
static int64_t count_room(const hr_division *d, int64_t rank) {
    const hr_span cells = cells_of(d, rank);
    return d->plan->shared_wave * (count_marks(cells) + (cells.last - cells.first) * CELL_WORDS);
}

hr_status hr_division_new(hr_context *ctx, const hr_boost_plan *plan, int32_t batch_size,
                          hr_division *division) {
    hr_division *d = division;
    const int64_t n_ranks = hr_n_ranks(ctx);
    *d = (hr_division){.ctx = ctx, .plan = plan, .batch_size = batch_size};
    HR_CHECK(HR_ALLOC(ctx, &d->first_features, n_ranks + 1));
    for (int64_t r = 0, f = 0; r <= n_ranks; r++) {
        while (f < plan->n_features && plan->features[f].first_cell < plan->n_cells * r / n_ranks)
            f++;
        d->first_features[r] = f;
    }
    int64_t n_out = 0;
    for (int64_t r = 0; r < n_ranks; r++) n_out += count_room(d, r);
    d->room = count_room(d, hr_own_rank(ctx));
    HR_CHECK(hr_check_count(ctx, "boosting on several ranks", "words in a wave",
                            hr_max(n_out, n_ranks * d->room), INT32_MAX));
    HR_CHECK(HR_ALLOC(ctx, &d->batch.nodes, batch_size));
    HR_CHECK(HR_ALLOC(ctx, &d->batch.histograms, (int64_t)batch_size * plan->n_cells));
    HR_CHECK(HR_ALLOC(ctx, &d->built, plan->shared_wave));
    HR_CHECK(HR_ALLOC(ctx, &d->out, n_out));
    HR_CHECK(HR_ALLOC(ctx, &d->in, n_ranks * d->room));
    HR_CHECK(HR_ALLOC(ctx, &d->spans, n_ranks));
    HR_CHECK(HR_ALLOC(ctx, &d->offsets, n_ranks * plan->shared_wave + 1));
    return HR_ALLOC(ctx, &d->offers, n_ranks * plan->shared_wave);
}

void hr_division_clear(hr_context *ctx, hr_division *division) {
    hr_division *d = division;
    void *arrays[] = {d->first_features, d->batch.nodes, d->batch.histograms,
                      d->built,          d->out,         d->in,
                      d->spans,          d->offsets,     d->offers};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    *d = (hr_division){0};
}

hr_span hr_division_features(const hr_division *division) {
    const int64_t *own = division->first_features + hr_own_rank(division->ctx);
    return (hr_span){own[0], own[1]};
}

/* ---- Cells and messages ---- */

static void mark(const hr_gh *cells, int64_t n, uint64_t *marks) {
    for (int64_t first = 0; first < n; first += WORD_BITS) {
        uint64_t bits = 0;
        for (int64_t i = hr_min(n, first + WORD_BITS) - 1; i >= first; i--)
            bits = 2 * bits + (cells[i].h > 0.0);
        *marks++ = bits;
    }
}

static int64_t count_words(const uint64_t *marks, int64_t n_marks) {
    int64_t n_cells = 0;
    for (int64_t i = 0; i < n_marks; i++) n_cells += __builtin_popcountll(marks[i]);
    return n_cells * CELL_WORDS;
}

static void pack(const hr_gh *cells, const uint64_t *marks, int64_t n_marks, uint64_t *words) {
    for (int64_t i = 0; i < n_marks; i++, cells += WORD_BITS)
        for (uint64_t bits = marks[i]; bits; bits &= bits - 1, words += CELL_WORDS)
            memcpy(words, &cells[__builtin_ctzll(bits)], sizeof *cells);
}

/* Doubles add whole numbers of this size exactly, in any order. */
static void add_packed(hr_gh *cells, const uint64_t *marks, int64_t n_marks,
                       const uint64_t *words) {
    for (int64_t i = 0; i < n_marks; i++, cells += WORD_BITS) {
        for (uint64_t bits = marks[i]; bits; bits &= bits - 1, words += CELL_WORDS) {
            hr_gh *cell = &cells[__builtin_ctzll(bits)];
            hr_gh part;
            memcpy(&part, words, sizeof part);
            *cell = hr_gh_add(*cell, part);
        }
    }
}

/* ---- A wave ---- */

static void begin_messages(const hr_division *d, int64_t n_built) {
    for (int64_t r = 0, first = 0; r < hr_n_ranks(d->ctx); first += count_room(d, r++)) {
        const int64_t n_marks = r == hr_own_rank(d->ctx) ? 0 : count_marks(cells_of(d, r));
        d->spans[r] = (hr_span){first, first + n_built * n_marks};
    }
}

static uint64_t *marks_for(const hr_division *d, int64_t rank, int64_t node) {
    return d->out + d->spans[rank].first + node * count_marks(cells_of(d, rank));
}

/* Keeps this rank's cells of the batch, and adds the others to the messages. Its nodes are those
 * from `first` on of the built ones. */
static void hand_out(const hr_division *d, const hr_wave *wave, int64_t first) {
    const int64_t n_ranks = hr_n_ranks(d->ctx);
    const int64_t own = hr_own_rank(d->ctx);
    const int64_t n_cells = d->plan->n_cells;
#pragma omp parallel for num_threads(hr_threads_for(d->ctx, 4 * n_cells * d->batch.n_nodes))       \
    ordered schedule(static, 1)
    for (int64_t i = 0; i < d->batch.n_nodes; i++) {
        const hr_gh *whole = d->batch.histograms + i * n_cells;
        int64_t *offsets = d->offsets + i * n_ranks;
        for (int64_t r = 0; r < n_ranks; r++) {
            const hr_span cells = cells_of(d, r);
            if (r == own)
                memcpy(wave->histograms + d->built[first + i] * n_cells + cells.first,
                       whole + cells.first, (cells.last - cells.first) * sizeof *whole);
            else mark(whole + cells.first, cells.last - cells.first, marks_for(d, r, first + i));
        }
#pragma omp ordered
        for (int64_t r = 0; r < n_ranks; r++) {
            offsets[r] = d->spans[r].last;
            if (r != own)
                d->spans[r].last +=
                    count_words(marks_for(d, r, first + i), count_marks(cells_of(d, r)));
        }
        for (int64_t r = 0; r < n_ranks; r++)
            if (r != own)
                pack(whole + cells_of(d, r).first, marks_for(d, r, first + i),
                     count_marks(cells_of(d, r)), d->out + offsets[r]);
    }
}

static void take_in(const hr_division *d, const hr_wave *wave, int64_t n_built) {
    const int64_t n_ranks = hr_n_ranks(d->ctx);
    const int64_t own = hr_own_rank(d->ctx);
    const hr_span cells = cells_of(d, own);
    const int64_t n_marks = count_marks(cells);
    for (int64_t r = 0; r < n_ranks; r++) {
        for (int64_t i = 0, at = n_built * n_marks; r != own && i < n_built; i++) {
            d->offsets[i * n_ranks + r] = at;
            at += count_words(d->in + r * d->room + i * n_marks, n_marks);
        }
    }
#pragma omp parallel for num_threads(hr_threads_for(d->ctx, n_built * d->plan->n_cells))
    for (int64_t i = 0; i < n_built; i++) {
        hr_gh *sums = wave->histograms + (int64_t)d->built[i] * d->plan->n_cells + cells.first;
        for (int64_t r = 0; r < n_ranks; r++) {
            const uint64_t *message = d->in + r * d->room;
            if (r != own)
                add_packed(sums, message + i * n_marks, n_marks,
                           message + d->offsets[i * n_ranks + r]);
        }
    }
}

hr_status hr_division_build(hr_division *division, const hr_boost_backend *backend,
                            hr_boost_grower *grower, const hr_thicket *thicket,
                            const hr_wave *wave) {
    hr_division *d = division;
    int32_t n_built = 0;
    for (int32_t i = 0; i < wave->n_nodes; i++)
        if (!wave->nodes[i].parent) d->built[n_built++] = i;
    begin_messages(d, n_built);
    for (int32_t first = 0; first < n_built; first += d->batch_size) {
        d->batch.n_nodes = (int32_t)hr_min(d->batch_size, n_built - first);
        for (int32_t i = 0; i < d->batch.n_nodes; i++)
            d->batch.nodes[i] = wave->nodes[d->built[first + i]];
        HR_CHECK(backend->build(grower, thicket, &d->batch));
        hand_out(d, wave, first);
    }
    HR_CHECK(hr_ranks_trade(d->ctx, d->out, d->spans, d->in, d->room));
    take_in(d, wave, n_built);
    return HR_OK;
}

hr_status hr_division_choose(const hr_division *division, const hr_wave *wave) {
    hr_context *ctx = division->ctx;
    const int64_t n = wave->n_nodes;
    for (int r = 0; r <= hr_n_ranks(ctx); r++)
        division->offsets[r] = r * n * (int64_t)sizeof(hr_offer);
    for (int64_t i = 0; i < n; i++)
        division->offers[hr_own_rank(ctx) * n + i] = wave->nodes[i].offer;
    HR_CHECK(hr_ranks_complete(ctx, division->offers, division->offsets));
    for (int64_t i = 0; i < hr_n_ranks(ctx) * n; i++)
        if (hr_offer_beats(&division->offers[i], &wave->nodes[i % n].offer))
            wave->nodes[i % n].offer = division->offers[i];
    return HR_OK;
}
