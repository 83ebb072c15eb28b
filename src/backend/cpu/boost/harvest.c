/* Finishing a round's trees. */
#include <stdlib.h>

#include "backend/cpu/boost/profile.h"
#include "backend/cpu/boost/rows.h"
#include "backend/cpu/boost/search.h"
#include "boost/residuals.h"

/* ---- Subtrees ---- */

static bool split(hr_boost_grower *g, int32_t node, const hr_profile *profile) {
    const hr_bud *bud = &g->nodes.buds[node];
    hr_offer offer;
    if (!hr_bud_may_split(bud) || !hr_node_search(g, node, profile, &offer)) return false;
    const hr_parted parting =
        hr_bud_part(g, bud, &offer, hr_rows_of(g, bud, 0), bud->n_rows, hr_rows_of(g, bud, 1));
    return hr_node_settle(g, node, &offer, &parting);
}

/* Depth first. The larger child takes its parent's place on the stack, and the smaller is next. */
static void grow_subtree(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_bud *buds = g->nodes.buds;
    hr_desk *desk = hr_desk_of(g, self);
    int32_t stack[HR_MAX_DEPTH + 1] = {g->aside[index]};
    const hr_bud *top = &buds[stack[0]];
    hr_histogram_build(g, hr_rows_of(g, top, 0), top->n_rows, desk->histogram);
    hr_profile_of_histogram(g->plan, desk->histogram, top->sums, desk->profiles);
    for (int64_t n = 1; n > 0;) {
        const int32_t node = stack[--n];
        hr_profile *profile = &desk->profiles[n];
        if (buds[node].n_rows > HR_CHUNK_ROWS && hr_team_stopped(self)) return;
        if (!split(g, node, profile)) continue;
        const int32_t child = g->nodes.twigs[node].child;
        if (!hr_bud_may_split(&buds[child]) && !hr_bud_may_split(&buds[child + 1])) continue;
        stack[n + 1] = hr_smaller_child(buds, child);
        stack[n] = 2 * child + 1 - stack[n + 1];
        const hr_bud *smaller = &buds[stack[n + 1]];
        hr_profile_clear_cells(g->plan, profile, desk->histogram);
        hr_histogram_add(g, hr_rows_of(g, smaller, 0), smaller->n_rows, desk->histogram);
        hr_profile_split(g->plan, desk->histogram, smaller->sums, profile, profile + 1);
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

hr_status hr_cpu_boost_harvest(hr_boost_grower *grower, hr_boost_lane *lanes, hr_harvest *trees) {
    const hr_boost_plan *plan = grower->plan;
    grower->lanes = lanes;
    *trees = (hr_harvest){grower->nodes.twigs, grower->lane_nodes};
    qsort_r(grower->aside, grower->n_aside, sizeof *grower->aside, by_falling_rows,
            grower->nodes.buds);
    HR_CHECK(hr_grower_run(grower, grower->n_aside, grow_subtree));
    if (hr_loss_is_pinball(plan->loss))
        HR_CHECK(hr_grower_run(grower, grower->n_lanes, settle_leaves));
    return hr_grower_add_trees(grower);
}
