/* Adding a round's trees to the scores of all rows, a block at a time.
 *
 * A split that many rows reach is swept: all rows of the block are tested, as vectors of bytes.
 * So is every split of a small tree. Below the sweeps rows go down as lists, which each split parts
 * without a branch. That takes fewer steps than walking them in step, and no load waits for
 * another. */
#include "backend/cpu/boost/grower.h"

enum {
    RARITY = 64,      /* A sweep pays if one row in so many reaches its split. */
    LIST_SWEEPS = 20, /* Reading the bins from the rows' lists takes as long as so many. */
    MAX_SEATS = UINT8_MAX
};

typedef struct walk {
    const hr_boost_grower *grower;
    int32_t lane;
    int64_t first_row;
} walk;

typedef struct party {
    int32_t node, depth;
    int32_t first, n;
} party;

HR_SPECIALISED int32_t part_walkers(const walk *w, const hr_twig *twig, const uint8_t *column,
                                    const uint16_t *in, int32_t n, uint16_t *out) {
    const hr_boost_grower *g = w->grower;
    const hr_feature feature = g->plan->features[twig->cut.feature];
    hr_bin_sides sides;
    hr_bin_sides_of(g->plan, twig->cut, &twig->right, &sides);
    int64_t back = n - 1;
#pragma GCC unroll 4
    for (int64_t i = 1 - n; i <= 0; i++) {
        const uint16_t walker = in[n - 1 + i];
        out[back + i] = out[back] = walker;
        back -= sides.of_bin[column ? column[walker]
                                    : hr_listed_bin(&g->bins, feature, w->first_row + walker)];
    }
    return (int32_t)back + 1;
}

/* The block's bins of a split's feature, or NULL if they are only in the lists. */
static const uint8_t *column_of(const walk *w, const hr_twig *twig) {
    const uint8_t *column = hr_column_of(&w->grower->bins, w->grower->plan, twig->cut.feature);
    return column ? column + w->first_row : NULL;
}

static hr_crop crop_of(const hr_twig *leaf) { return (hr_crop){leaf->value, leaf->marginal}; }

static void add_to_scores(const walk *w, int64_t n, const hr_crop *crops) {
    float *scores = w->grower->scores + w->lane * w->grower->plan->n_rows + w->first_row;
#pragma omp simd
    for (int64_t i = 0; i < n; i++) scores[i] += crops[i].value;
}

static hr_total sum_held_gains(const walk *w, int64_t n, const hr_crop *crops) {
    const hr_boost_plan *plan = w->grower->plan;
    const float *g = w->grower->g + w->lane * plan->n_rows + w->first_row;
    const uint8_t *holders = plan->holders + w->first_row;
    const int member = w->lane / plan->n_scores;
    hr_total total = {0};
    for (const uint8_t *at = holders; (at = memchr(at, member, holders + n - at)); at++)
        hr_total_add(&total, -(double)g[at - holders] * crops[at - holders].marginal);
    return total;
}

/* Each row has a seat, and each seat a node. */
typedef struct seating {
    uint8_t *seats;
    int32_t n_rows, n_seats;
    int32_t nodes[MAX_SEATS];
} seating;

/* Rows in the bins from `first` to `first + reach`, modulo 256, move from one seat to another. */
HR_VECTORISED static void sweep(const uint8_t *column, uint8_t first, uint8_t reach, int32_t n_rows,
                                uint8_t from, uint8_t to, uint8_t *restrict seats) {
    /* The bins are turned until those are the highest, as vector units compare signed bytes. */
    const uint8_t turn = (uint8_t)(INT8_MAX - reach - first);
    const int8_t below = (int8_t)(INT8_MAX - reach - 1);
    const uint8_t change = (uint8_t)(to - from);
#pragma GCC unroll 2
    for (int32_t i = 0; i < n_rows; i++) {
        const uint8_t if_within = (int8_t)(column[i] + turn) > below ? change : 0;
        seats[i] = (uint8_t)(seats[i] + (if_within & -(seats[i] == from)));
    }
}

/* Gives a split's seat to its left child, and a new one to the right. */
static void split_seat(const walk *w, seating *all, uint8_t seat) {
    const hr_boost_grower *g = w->grower;
    const hr_twig *twig = &g->nodes.twigs[all->nodes[seat]];
    const uint8_t fresh = (uint8_t)all->n_seats++;
    all->nodes[seat] = twig->child;
    all->nodes[fresh] = twig->child + 1;
    hr_bin_sides sides;
    hr_bin_sides_of(g->plan, twig->cut, &twig->right, &sides);
    const uint8_t *column = column_of(w, twig);
    if (!column) {
        const hr_feature feature = g->plan->features[twig->cut.feature];
        for (int32_t i = 0; i < all->n_rows; i++)
            if (all->seats[i] == seat &&
                sides.of_bin[hr_listed_bin(&g->bins, feature, w->first_row + i)])
                all->seats[i] = fresh;
        return;
    }
    const uint8_t *end = sides.of_bin + sizeof sides.of_bin;
    for (const uint8_t *run = sides.of_bin + 1; (run = memchr(run, 1, end - run));) {
        const uint8_t *after = memchr(run, 0, end - run);
        if (!after) after = end;
        sweep(column, (uint8_t)(run - sides.of_bin), (uint8_t)(after - run - 1), all->n_rows, seat,
              fresh, all->seats);
        run = after;
    }
}

/* About how many sweeps a split takes: one for each run of bins on its right. */
static int32_t count_sweeps(const hr_boost_grower *g, const hr_twig *twig) {
    if (!g->bins.columns) return LIST_SWEEPS;
    return twig->cut.first_right > 0 ? 1 : 1 + g->plan->features[twig->cut.feature].n_bins / 4;
}

/* Whether a tree takes fewer sweeps than there are seats. Lists would cost more, however short. */
static bool is_small(const hr_boost_grower *g, int32_t root) {
    int32_t stack[HR_MAX_DEPTH + 1] = {root};
    int32_t n_sweeps = 0;
    for (int n = 1; n > 0 && n_sweeps < MAX_SEATS;) {
        const hr_twig *twig = &g->nodes.twigs[stack[--n]];
        if (twig->cut.feature == HR_NO_FEATURE) continue;
        n_sweeps += count_sweeps(g, twig);
        stack[n++] = twig->child;
        stack[n++] = twig->child + 1;
    }
    return n_sweeps < MAX_SEATS;
}

/* Splits seats while that pays or, with `to_leaves`, until none is left to split. */
static void seat_rows(const walk *w, bool to_leaves, seating *all) {
    const hr_boost_grower *g = w->grower;
    const int64_t n_drawn = g->lanes[w->lane].drawn.n_rows;
    memset(all->seats, 0, all->n_rows);
    for (int32_t seat = 0; seat < all->n_seats && all->n_seats < MAX_SEATS;) {
        const hr_twig *twig = &g->nodes.twigs[all->nodes[seat]];
        const int64_t n_reaching = g->nodes.buds[all->nodes[seat]].n_rows;
        if (twig->cut.feature != HR_NO_FEATURE &&
            (to_leaves || n_reaching * RARITY >= n_drawn * count_sweeps(g, twig)))
            split_seat(w, all, (uint8_t)seat);
        else seat++;
    }
}

/* Of rows whose seats are all leaves. */
static void reap_seats(const walk *w, const seating *all, hr_crop *restrict crops) {
    hr_crop of_seat[MAX_SEATS];
    for (int32_t seat = 0; seat < all->n_seats; seat++)
        of_seat[seat] = crop_of(&w->grower->nodes.twigs[all->nodes[seat]]);
    const uint8_t *seats = all->seats;
#pragma GCC unroll 4
    for (int64_t i = 0, n = all->n_rows; i < n; i++)
        memcpy(&crops[i], &of_seat[seats[i]], sizeof *crops);
}

/* Lists the rows by seat, and sets where each seat's end. */
static void line_up(const seating *all, int32_t *ends, uint16_t *walkers) {
    for (int32_t i = 0; i < all->n_rows; i++) ends[all->seats[i] + 1]++;
    for (int32_t seat = 0; seat < all->n_seats; seat++) ends[seat + 1] += ends[seat];
    for (int32_t i = 0; i < all->n_rows; i++) walkers[ends[all->seats[i]]++] = (uint16_t)i;
}

/* The party's rows are in the first of the two lists, which its descendants use in turn. */
static void descend(const walk *w, party top, uint16_t *const *lists, hr_crop *crops) {
    const hr_boost_grower *g = w->grower;
    party stack[HR_MAX_DEPTH + 1];
    stack[0] = top;
    for (int n = 1; n > 0;) {
        const party p = stack[--n];
        const hr_twig *twig = &g->nodes.twigs[p.node];
        const uint16_t *in = lists[p.depth % 2] + p.first;
        uint16_t *out = lists[1 - p.depth % 2] + p.first;
        if (twig->cut.feature == HR_NO_FEATURE) {
            const hr_crop crop = crop_of(twig);
            for (int32_t i = 0; i < p.n; i++) crops[in[i]] = crop;
            continue;
        }
        __builtin_prefetch(&g->nodes.twigs[twig->child]);
        __builtin_prefetch(&g->nodes.twigs[twig->child + 1]);
        const uint8_t *column = column_of(w, twig);
        const int32_t n_left = column ? part_walkers(w, twig, column, in, p.n, out)
                                      : part_walkers(w, twig, NULL, in, p.n, out);
        if (n_left < p.n)
            stack[n++] = (party){twig->child + 1, p.depth + 1, p.first + n_left, p.n - n_left};
        if (n_left > 0) stack[n++] = (party){twig->child, p.depth + 1, p.first, n_left};
    }
}

/* Takes the rows from their seats to their leaves. The second list may be where the seats are. */
static void descend_all(const walk *w, const seating *all, uint16_t *const *lists, hr_crop *crops) {
    int32_t ends[MAX_SEATS + 1] = {0};
    line_up(all, ends, lists[0]);
    for (int32_t seat = 0, first = 0; seat < all->n_seats; first = ends[seat++])
        descend(w, (party){all->nodes[seat], 0, first, ends[seat] - first}, lists, crops);
}

static void walk_block(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_desk *desk = hr_desk_of(g, self);
    const int64_t n_blocks = hr_ceil_div(g->plan->n_rows, g->walk_rows);
    const walk w = {g, (int32_t)(index / n_blocks), index % n_blocks * g->walk_rows};
    const int32_t n_rows = (int32_t)hr_min(g->walk_rows, g->plan->n_rows - w.first_row);
    uint16_t *const lists[2] = {desk->walkers, desk->walkers + n_rows};
    seating all = {(uint8_t *)lists[1], n_rows, 1, {w.lane}};
    const bool small = is_small(g, w.lane);
    seat_rows(&w, small, &all);
    if (small) reap_seats(&w, &all, desk->crops);
    else descend_all(&w, &all, lists, desk->crops);
    add_to_scores(&w, n_rows, desk->crops);

    const hr_total held = sum_held_gains(&w, n_rows, desk->crops);
    pthread_mutex_lock(&g->lock);
    hr_total_join(&g->lanes[w.lane].held_gain, held);
    pthread_mutex_unlock(&g->lock);
}

hr_status hr_cpu_boost_harvest(hr_boost_grower *grower, const hr_thicket *thicket) {
    hr_grower_attend(grower, thicket);
    const int64_t n_blocks = hr_ceil_div(grower->plan->n_rows, grower->walk_rows);
    return hr_grower_pass(grower, grower->n_lanes * n_blocks, walk_block);
}
