/* Growing whole subtrees, one to a thread, where this process has all of their rows. */
#include <stdlib.h>

#include "backend/cpu/boost/profile.h"
#include "backend/cpu/boost/rows.h"
#include "backend/cpu/boost/search.h"

static bool split(hr_boost_grower *g, int32_t node, const hr_profile *profile) {
    const hr_bud *bud = &g->nodes.buds[node];
    hr_offer offer;
    if (!hr_bud_may_split(bud) || !hr_node_search(g, node, profile, &offer)) return false;
    const hr_parted parting =
        hr_bud_part(g, bud, &offer, hr_rows_of(g, bud, 0), bud->n_rows, hr_rows_of(g, bud, 1));
    const hr_tree_rule *rule = &g->lanes[bud->lane].rule;
    if (!hr_split_generalises(rule, bud, offer.left, parting.folds)) return false;
    const int32_t n_left = (int32_t)parting.n_left;
    hr_split_node(g->plan, rule, g->nodes, node, &offer, n_left, n_left,
                  atomic_fetch_add(&g->n_nodes, 2));
    return true;
}

/* Depth first. The larger child takes its parent's place on the stack, and the smaller is next. */
static void grow_subtree(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_bud *buds = g->nodes.buds;
    hr_desk *desk = hr_desk_of(g, self);
    int32_t stack[HR_MAX_DEPTH + 1] = {g->tops[index]};
    const hr_bud *top = &buds[stack[0]];
    hr_histogram_build(g, hr_rows_of(g, top, 0), top->n_rows, desk->histogram);
    hr_profile_of_histogram(g->plan, (hr_span){0, g->plan->n_features}, desk->histogram, top->sums,
                            desk->profiles);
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

hr_status hr_cpu_boost_grow_subtrees(hr_boost_grower *grower, hr_thicket *thicket, int32_t *tops,
                                     int32_t n_tops) {
    hr_grower_attend(grower, thicket);
    qsort_r(tops, n_tops, sizeof *tops, by_falling_rows, thicket->nodes.buds);
    grower->tops = tops;
    HR_CHECK(hr_grower_run(grower, n_tops, grow_subtree));
    thicket->n_nodes = grower->n_nodes;
    return HR_OK;
}
