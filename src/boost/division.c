/* A reduce-scatter of the cells that have rows. Finding those costs a bit for each cell of 128, and
 * spares a small node nearly all the rest. */
#include "boost/division.h"

#include "core/memory.h"
#include "core/ranks.h"

enum { WORD_BITS = 64, SUMS_PER_CELL = 2 };

static int64_t count_words(const hr_boost_plan *plan) {
    return hr_ceil_div(plan->n_cells, WORD_BITS);
}

hr_status hr_division_new(hr_context *ctx, const hr_boost_plan *plan, hr_division *division) {
    const int64_t n_ranks = hr_n_ranks(ctx);
    const int64_t n_nodes = plan->shared_wave;
    if (n_ranks == 1) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &division->first_cells, n_ranks + 1));
    for (int64_t r = 0, f = 0; r <= n_ranks; r++) {
        while (f < plan->n_features && plan->features[f].first_cell < plan->n_cells * r / n_ranks)
            f++;
        division->first_cells[r] =
            f < plan->n_features ? plan->features[f].first_cell : plan->n_cells;
    }
    HR_CHECK(HR_ALLOC_ZERO(ctx, &division->starts, n_ranks + 1));
    HR_CHECK(HR_ALLOC(ctx, &division->marks, n_nodes * count_words(plan)));
    HR_CHECK(HR_ALLOC(ctx, &division->sums, n_nodes * plan->n_cells * SUMS_PER_CELL));
    return HR_ALLOC(ctx, &division->offers, n_ranks * n_nodes);
}

void hr_division_clear(hr_context *ctx, hr_division *division) {
    void *arrays[] = {division->first_cells, division->starts, division->marks, division->sums,
                      division->offers};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    *division = (hr_division){0};
}

/* Returns the words that it wrote. */
static int64_t mark(const hr_boost_plan *plan, const hr_wave *wave, uint64_t *marks) {
    uint64_t *word = marks;
    for (int64_t i = 0; i < wave->n_nodes; i++) {
        const hr_gh *histogram = wave->histograms + i * plan->n_cells;
        for (int64_t first = 0; !wave->nodes[i].parent && first < plan->n_cells;
             first += WORD_BITS) {
            uint64_t bits = 0;
            for (unsigned b = 0; b < hr_min(WORD_BITS, plan->n_cells - first); b++)
                bits |= (uint64_t)(histogram[first + b].h != 0.0) << b;
            *word++ = bits;
        }
    }
    return word - marks;
}

/* The marks of one word that lie within `cells`. */
static uint64_t marks_within(const uint64_t *marks, int64_t word, hr_span cells) {
    const int64_t first = word * WORD_BITS;
    uint64_t bits = marks[word];
    if (cells.first > first) bits &= UINT64_MAX << (uint64_t)(cells.first - first);
    if (cells.last < first + WORD_BITS) bits &= ~(UINT64_MAX << (uint64_t)(cells.last - first));
    return bits;
}

/* Moves the marked cells of a rank's features out to `sums`, or back, and returns the end of those.
 */
static int64_t *move(const hr_boost_plan *plan, const hr_division *d, const hr_wave *wave, int rank,
                     bool is_back, int64_t *sums) {
    const hr_span cells = {d->first_cells[rank], d->first_cells[rank + 1]};
    const uint64_t *marks = d->marks;
    for (int64_t i = 0; i < wave->n_nodes; i++) {
        if (wave->nodes[i].parent) continue;
        for (int64_t word = cells.first / WORD_BITS; word * WORD_BITS < cells.last; word++) {
            hr_gh *first = wave->histograms + i * plan->n_cells + word * WORD_BITS;
            for (uint64_t bits = marks_within(marks, word, cells); bits; bits &= bits - 1) {
                hr_gh *cell = first + __builtin_ctzll(bits);
                const hr_gh held = *cell;
                *cell = is_back ? (hr_gh){(double)sums[0], (double)sums[1]} : (hr_gh){0};
                *sums++ = (int64_t)held.g;
                *sums++ = (int64_t)held.h;
            }
        }
        marks += count_words(plan);
    }
    return sums;
}

hr_status hr_division_sum(hr_context *ctx, const hr_boost_plan *plan, const hr_division *division,
                          const hr_wave *wave) {
    const hr_division *d = division;
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    HR_CHECK(hr_ranks_merge(ctx, d->marks, mark(plan, wave, d->marks) * (int64_t)sizeof *d->marks));
    for (int r = 0; r < hr_n_ranks(ctx); r++)
        d->starts[r + 1] = move(plan, d, wave, r, false, d->sums + d->starts[r]) - d->sums;
    HR_CHECK(hr_ranks_scatter(ctx, d->sums, d->starts));
    move(plan, d, wave, hr_own_rank(ctx), true, d->sums + d->starts[hr_own_rank(ctx)]);
    return HR_OK;
}

hr_status hr_division_choose(hr_context *ctx, const hr_division *division, const hr_wave *wave) {
    const int64_t n = wave->n_nodes;
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    for (int r = 0; r <= hr_n_ranks(ctx); r++)
        division->starts[r] = r * n * (int64_t)sizeof(hr_offer);
    for (int64_t i = 0; i < n; i++)
        division->offers[hr_own_rank(ctx) * n + i] = wave->nodes[i].offer;
    HR_CHECK(hr_ranks_complete(ctx, division->offers, division->starts));
    for (int64_t i = 0; i < hr_n_ranks(ctx) * n; i++)
        if (hr_offer_beats(&division->offers[i], &wave->nodes[i % n].offer))
            wave->nodes[i % n].offer = division->offers[i];
    return HR_OK;
}
