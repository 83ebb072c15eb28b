/* Adding a round's trees to the scores of all rows, a block at a time.
 *
 * A split that many rows reach is swept: all rows of the block are tested, as vectors of bytes.
 * Below those the rows go down as lists, which each split parts without a branch. That takes fewer
 * steps than walking them in step, and no load waits for another. */
#include "backend/cpu/boost/grower.h"

/* A sweep pays if one row in so many reaches its split, with vectors and without. */
enum { PLAIN_RARITY = 64, OTHER_RARITY = 3, MAX_SEATS = UINT8_MAX };

typedef struct walk {
    const hr_boost_grower *grower;
    int32_t lane;
    int64_t first_row;
} walk;

typedef struct party {
    int32_t node, depth;
    int32_t first, n;
} party;

HR_SPECIALISED int32_t part_walkers(const walk *w, const hr_twig *twig, bool is_plain,
                                    const uint16_t *in, int32_t n, uint16_t *out) {
    const hr_boost_grower *g = w->grower;
    const hr_bin_cut cut = twig->cut;
    const uint8_t *column =
        is_plain ? hr_column_of(&g->bins, g->plan, cut.feature) + w->first_row : NULL;
    int64_t n_left = 0;
    uint16_t *back = out + n - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        const uint16_t walker = in[i];
        out[n_left] = back[n_left - i] = walker;
        n_left +=
            !(is_plain ? hr_numeric_side(cut, column[walker])
                       : hr_row_side(&g->bins, g->plan, cut, &twig->right, w->first_row + walker));
    }
    return (int32_t)n_left;
}

static void arrive(const walk *w, const hr_twig *leaf, const uint16_t *walkers, int32_t n,
                   float *marginals) {
    float *scores = w->grower->scores + w->lane * w->grower->plan->n_rows + w->first_row;
    const float value = leaf->value;
    const float marginal = leaf->marginal;
    for (int32_t i = 0; i < n; i++) {
        scores[walkers[i]] += value;
        marginals[walkers[i]] = marginal;
    }
}

static hr_total sum_held_gains(const walk *w, int64_t n, const float *marginals) {
    const hr_boost_plan *plan = w->grower->plan;
    const float *g = w->grower->g + w->lane * plan->n_rows + w->first_row;
    const uint8_t *holders = plan->holders + w->first_row;
    const int member = w->lane / plan->n_scores;
    hr_total total = {0};
    for (const uint8_t *at = holders; (at = memchr(at, member, holders + n - at)); at++)
        hr_total_add(&total, -(double)g[at - holders] * marginals[at - holders]);
    return total;
}

/* Each row has a seat, and each seat a node. */
typedef struct seating {
    uint8_t *seats;
    int32_t n_rows, n_seats;
    int32_t nodes[MAX_SEATS];
} seating;

/* Rows on the right of a plain cut move from one seat to another. */
HR_VECTORISED static void sweep(hr_bin_cut cut, const uint8_t *column, int32_t n_rows, uint8_t from,
                                uint8_t to, uint8_t *restrict seats) {
    const uint8_t shift = (uint8_t)cut.missing_right;
    const uint8_t last_left = (uint8_t)(cut.first_right - shift - 1);
    for (int32_t i = 0; i < n_rows; i++)
        seats[i] =
            ((seats[i] == from) & ((uint8_t)(column[i] - shift) > last_left)) ? to : seats[i];
}

/* Gives the seat to its node's left child, and a new one to the right, if that pays. */
static bool split_seat(const walk *w, seating *all, uint8_t seat) {
    const hr_boost_grower *g = w->grower;
    const hr_twig *twig = &g->nodes.twigs[all->nodes[seat]];
    const bool is_plain = hr_cut_is_plain(&g->bins, twig->cut);
    const int64_t n_reaching = g->nodes.buds[all->nodes[seat]].n_rows;
    if (twig->cut.feature == HR_NO_FEATURE || all->n_seats == MAX_SEATS ||
        n_reaching * (is_plain ? PLAIN_RARITY : OTHER_RARITY) < g->lanes[w->lane].drawn.n_rows)
        return false;
    const uint8_t fresh = (uint8_t)all->n_seats++;
    all->nodes[seat] = twig->child;
    all->nodes[fresh] = twig->child + 1;
    if (is_plain)
        sweep(twig->cut, hr_column_of(&g->bins, g->plan, twig->cut.feature) + w->first_row,
              all->n_rows, seat, fresh, all->seats);
    for (int32_t i = 0; !is_plain && i < all->n_rows; i++) {
        const int side = hr_row_side(&g->bins, g->plan, twig->cut, &twig->right, w->first_row + i);
        all->seats[i] += (uint8_t)((all->seats[i] == seat) * side * (fresh - seat));
    }
    return true;
}

/* Lists the rows by seat, and sets where each seat's end. */
static void line_up(const seating *all, int32_t *ends, uint16_t *walkers) {
    for (int32_t i = 0; i < all->n_rows; i++) ends[all->seats[i] + 1]++;
    for (int32_t seat = 0; seat < all->n_seats; seat++) ends[seat + 1] += ends[seat];
    for (int32_t i = 0; i < all->n_rows; i++) walkers[ends[all->seats[i]]++] = (uint16_t)i;
}

/* The party's rows are in the first of the two lists, which its descendants use in turn. */
static void descend(const walk *w, party top, uint16_t *const *lists, float *marginals) {
    const hr_boost_grower *g = w->grower;
    party stack[HR_MAX_DEPTH + 1];
    stack[0] = top;
    for (int n = 1; n > 0;) {
        const party p = stack[--n];
        const hr_twig *twig = &g->nodes.twigs[p.node];
        const uint16_t *in = lists[p.depth % 2] + p.first;
        uint16_t *out = lists[1 - p.depth % 2] + p.first;
        if (twig->cut.feature == HR_NO_FEATURE) {
            arrive(w, twig, in, p.n, marginals);
            continue;
        }
        const int32_t n_left = hr_cut_is_plain(&g->bins, twig->cut)
                                   ? part_walkers(w, twig, true, in, p.n, out)
                                   : part_walkers(w, twig, false, in, p.n, out);
        if (n_left < p.n)
            stack[n++] = (party){twig->child + 1, p.depth + 1, p.first + n_left, p.n - n_left};
        if (n_left > 0) stack[n++] = (party){twig->child, p.depth + 1, p.first, n_left};
    }
}

static void walk_block(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_desk *desk = hr_desk_of(g, self);
    const walk w = {g, (int32_t)(index % g->n_lanes), index / g->n_lanes * g->walk_rows};
    const int32_t n_rows = (int32_t)hr_min(g->walk_rows, g->plan->n_rows - w.first_row);
    uint16_t *const lists[2] = {desk->walkers, desk->walkers + n_rows};
    seating all = {(uint8_t *)lists[1], n_rows, 1, {w.lane}};
    memset(all.seats, 0, n_rows);
    for (int32_t seat = 0; seat < all.n_seats;) seat += !split_seat(&w, &all, (uint8_t)seat);

    int32_t ends[MAX_SEATS + 1] = {0};
    line_up(&all, ends, lists[0]);
    for (int32_t seat = 0, first = 0; seat < all.n_seats; first = ends[seat++])
        descend(&w, (party){all.nodes[seat], 0, first, ends[seat] - first}, lists, desk->floats);

    const hr_total held = sum_held_gains(&w, n_rows, desk->floats);
    pthread_mutex_lock(&g->lock);
    hr_total_join(&g->lanes[w.lane].held_gain, held);
    pthread_mutex_unlock(&g->lock);
}

hr_status hr_cpu_boost_harvest(hr_boost_grower *grower, const hr_thicket *thicket) {
    hr_grower_attend(grower, thicket);
    const int64_t n_blocks = hr_ceil_div(grower->plan->n_rows, grower->walk_rows);
    return hr_grower_run(grower, grower->n_lanes * n_blocks, walk_block);
}
