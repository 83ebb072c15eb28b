/* The residuals of the rows in each leaf, for quantiles. */
#include "boost/residuals.h"

#include "backend/cpu/boost/grower.h"

static void weigh_node(hr_member *self, void *job, int64_t index) {
    const hr_boost_grower *g = job;
    const hr_boost_plan *plan = g->plan;
    const hr_bud *bud = &g->nodes.buds[g->first_weighed + index];
    const float *y = plan->targets + bud->lane % plan->n_scores * plan->n_rows;
    const float *scores = g->scores + bud->lane * plan->n_rows;
    int64_t *weights = g->weights + index * HR_RESIDUAL_BINS;
    (void)self;
    memset(weights, 0, HR_RESIDUAL_BINS * sizeof *weights);
    if (g->nodes.twigs[g->first_weighed + index].cut.feature != HR_NO_FEATURE) return;
    const hr_drawn *rows = hr_rows_of(g, bud, 0);
    for (const hr_drawn *at = rows; at < rows + bud->n_own; at++)
        weights[hr_residual_bin(y[at->row] - scores[at->row])] += hr_drawn_h(*at);
}

hr_status hr_cpu_boost_weigh_residuals(hr_boost_grower *grower, const hr_thicket *thicket,
                                       int32_t first, int32_t n, int64_t *weights) {
    hr_grower_attend(grower, thicket);
    grower->first_weighed = first;
    grower->weights = weights;
    return hr_grower_run(grower, n, weigh_node);
}
