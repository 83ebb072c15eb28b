/* Finishing a round's trees, and adding them to the scores. */
#include <stdlib.h>

#include "backend/cpu/boost/rows.h"
#include "backend/cpu/boost/search.h"
#include "boost/residuals.h"

/* ---- Subtrees ---- */

static bool split(hr_boost_grower *g, int32_t node, hr_gh *histogram) {
    const hr_bud *bud = &g->nodes.buds[node];
    hr_offer offer;
    if (!hr_bud_may_split(bud) || !hr_node_search(g, node, histogram, &offer)) return false;
    const hr_parted parting =
        hr_bud_part(g, bud, &offer, hr_rows_of(g, bud, 0), bud->n_rows, hr_rows_of(g, bud, 1));
    return hr_node_settle(g, node, &offer, &parting);
}

static void build(const hr_boost_grower *g, int32_t node, hr_gh *histogram) {
    const hr_bud *bud = &g->nodes.buds[node];
    hr_histogram_build(g, hr_rows_of(g, bud, 0), bud->n_rows, histogram);
}

/* Depth first. The larger child takes its parent's place on the stack, and the smaller goes next.
 */
static void grow_subtree(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_bud *buds = g->nodes.buds;
    const int64_t n_cells = g->plan->n_cells;
    hr_gh *histograms = hr_desk_of(g, self)->histograms;
    int32_t stack[HR_MAX_DEPTH + 1] = {g->aside[index]};
    build(g, stack[0], histograms);
    for (int64_t n = 1; n > 0;) {
        const int32_t node = stack[--n];
        hr_gh *histogram = histograms + n * n_cells;
        if (buds[node].n_rows > HR_CHUNK_ROWS && hr_team_stopped(self)) return;
        if (!split(g, node, histogram)) continue;
        const int32_t child = g->nodes.twigs[node].child;
        const int32_t smaller = hr_smaller_child(buds, child);
        stack[n] = 2 * child + 1 - smaller;
        stack[n + 1] = smaller;
        if (!hr_bud_may_split(&buds[child]) && !hr_bud_may_split(&buds[child + 1])) continue;
        build(g, smaller, histogram + n_cells);
        hr_histogram_join(g, histogram, -1.0, histogram + n_cells, histogram);
        n += 2;
    }
}

static int by_falling_rows(const void *a, const void *b, void *buds) {
    const hr_bud *all = buds;
    return all[*(const int32_t *)b].n_rows - all[*(const int32_t *)a].n_rows;
}

/* ---- Leaves of quantiles ---- */

static void settle_leaves(hr_member *self, void *job, int64_t lane) {
    const hr_boost_grower *g = job;
    const hr_boost_plan *plan = g->plan;
    const float *y = plan->targets + lane % plan->n_scores * plan->n_rows;
    const float *scores = g->scores + lane * plan->n_rows;
    const int64_t root = lane * g->lane_nodes;
    (void)self;
    for (int64_t node = root; node < root + g->n_nodes[lane]; node++) {
        const hr_bud *bud = &g->nodes.buds[node];
        if (g->nodes.twigs[node].cut.feature != HR_NO_FEATURE) continue;
        int64_t weights[HR_RESIDUAL_BINS] = {0};
        const hr_drawn *rows = hr_rows_of(g, bud, 0);
        for (const hr_drawn *at = rows; at < rows + bud->n_rows; at++)
            weights[hr_residual_bin(y[at->row] - scores[at->row])] += hr_drawn_h(*at);
        g->nodes.twigs[node].value = hr_quantile_value(plan, &g->lanes[lane].rule, bud, weights);
    }
}

/* ---- Scores ---- */

/* A block of rows goes down a tree as lists, which each split parts without a branch. That takes
 * fewer steps than walking them in step, and no load waits for another. */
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

static void walk_block(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_desk *desk = hr_desk_of(g, self);
    walk w = {g, (int32_t)(index % g->n_lanes), index / g->n_lanes * g->walk_rows};
    const int32_t n_rows = (int32_t)hr_min(g->walk_rows, g->plan->n_rows - w.first_row);
    uint16_t *lists[2] = {desk->walkers, desk->walkers + n_rows};
    for (int32_t i = 0; i < n_rows; i++) lists[0][i] = (uint16_t)i;
    party stack[HR_MAX_DEPTH + 1] = {{(int32_t)(w.lane * g->lane_nodes), 0, 0, n_rows}};
    for (int n = 1; n > 0;) {
        const party p = stack[--n];
        const hr_twig *twig = &g->nodes.twigs[p.node];
        const uint16_t *in = lists[p.depth % 2] + p.first;
        uint16_t *out = lists[1 - p.depth % 2] + p.first;
        if (twig->cut.feature == HR_NO_FEATURE) {
            arrive(&w, twig, in, p.n, desk->floats);
            continue;
        }
        const int32_t n_left = hr_cut_is_plain(&g->bins, twig->cut)
                                   ? part_walkers(&w, twig, true, in, p.n, out)
                                   : part_walkers(&w, twig, false, in, p.n, out);
        if (n_left < p.n)
            stack[n++] = (party){twig->child + 1, p.depth + 1, p.first + n_left, p.n - n_left};
        if (n_left > 0) stack[n++] = (party){twig->child, p.depth + 1, p.first, n_left};
    }
    const hr_total held = sum_held_gains(&w, n_rows, desk->floats);
    pthread_mutex_lock(&g->lock);
    hr_total_join(&g->lanes[w.lane].held_gain, held);
    pthread_mutex_unlock(&g->lock);
}

hr_status hr_cpu_boost_harvest(hr_boost_grower *grower, hr_boost_lane *lanes, hr_harvest *trees) {
    const hr_boost_plan *plan = grower->plan;
    grower->lanes = lanes;
    *trees = (hr_harvest){grower->nodes.twigs, grower->lane_nodes};
    qsort_r(grower->aside, grower->n_aside, sizeof *grower->aside, by_falling_rows,
            grower->nodes.buds);
    HR_CHECK(hr_grower_run(grower, grower->n_aside, grow_subtree));
    if (hr_loss_is_pinball(plan->loss))
        HR_CHECK(hr_grower_run(grower, grower->n_lanes, settle_leaves));
    return hr_grower_run(grower, grower->n_lanes * hr_ceil_div(plan->n_rows, grower->walk_rows),
                         walk_block);
}
