/* The thickets of all ranks become one, whose children follow each other by rank. */
#include "boost/classes.h"

#include "boost/boost.h"
#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "tree/backend.h"

/* A user's loss must be called on the calling thread, and very sparse rows are the CPU's. */
int64_t hr_boost_count_shares(const hr_training *training) {
    const hr_matrix *m = &training->data->matrix;
    if (!training->classes || training->options->values[HR_BOOST_CUSTOM_LOSS].callback) return 1;
    const int64_t n_scores = hr_count_decisions(training->class_starts, training->n_outputs);
    return n_scores > 1 && !hr_matrix_is_sparse(m, m->n_cols) ? n_scores : 1;
}

static bool is_own(const hr_waves *w, int32_t lane) {
    return lane % hr_context_n_ranks(w->ctx) == hr_context_rank(w->ctx);
}

void hr_boost_divide_classes(const hr_waves *waves) {
    if (hr_sharing_of(waves->ctx) != HR_BY_TASKS) return;
    for (int32_t l = 0; l < hr_count_lanes(waves->plan); l++)
        if (!is_own(waves, l)) waves->thicket.lanes[l].draw.chance = (hr_slopes){0};
}

/* Moves this rank's nodes to their places among `n_children`, and zeroes those of the others. */
static void make_way(hr_waves *w, int32_t n_before, int32_t n_children) {
    hr_thicket *thicket = &w->thicket;
    const int32_t n_lanes = hr_count_lanes(w->plan);
    const int32_t n_own = thicket->n_nodes - n_lanes;
    hr_twig *twigs = thicket->nodes.twigs;
    hr_twig *children = twigs + n_lanes;
    for (hr_twig *twig = twigs; twig < children + n_own; twig++) twig->child += n_before;
    memmove(children + n_before, children, n_own * sizeof *twigs);
    memset(children, 0, n_before * sizeof *twigs);
    memset(children + n_before + n_own, 0, (n_children - n_before - n_own) * sizeof *twigs);
    for (int32_t l = 0; l < n_lanes; l++) {
        if (is_own(w, l)) continue;
        memset(&twigs[l], 0, sizeof *twigs);
        memset(&thicket->lanes[l], 0, sizeof *thicket->lanes);
    }
    thicket->n_nodes = n_lanes + n_children;
}

/* This rank's own trees are in its scores already. */
static hr_status harvest_others(hr_waves *w) {
    const int32_t n_lanes = hr_count_lanes(w->plan);
    hr_twig *twigs = w->thicket.nodes.twigs;
    hr_twig *roots = NULL;
    HR_CHECK(HR_ALLOC(w->ctx, &roots, n_lanes));
    memcpy(roots, twigs, n_lanes * sizeof *roots);
    for (int32_t l = 0; l < n_lanes; l++)
        if (is_own(w, l)) twigs[l] = (hr_twig){.cut.feature = HR_NO_FEATURE};
    const hr_status status = hr_waves_adopt(w);
    memcpy(twigs, roots, n_lanes * sizeof *roots);
    hr_free(w->ctx, roots);
    return status;
}

hr_status hr_boost_join_classes(hr_waves *waves) {
    hr_context *ctx = waves->ctx;
    if (hr_sharing_of(ctx) != HR_BY_TASKS) return HR_OK;
    const hr_thicket *thicket = &waves->thicket;
    const int64_t n_lanes = hr_count_lanes(waves->plan);
    hr_status status = HR_OK;
    int64_t n_before = 0;
    int64_t n_children = 0;
    const hr_sharing former = hr_confer(ctx);
    HR_TRY(hr_ranks_place(ctx, thicket->n_nodes - n_lanes, &n_before, &n_children));
    make_way(waves, (int32_t)n_before, (int32_t)n_children);
    HR_TRY(hr_ranks_merge(ctx, thicket->nodes.twigs, thicket->n_nodes * (int64_t)sizeof(hr_twig)));
    HR_TRY(hr_ranks_merge(ctx, thicket->lanes, n_lanes * (int64_t)sizeof(hr_boost_lane)));
    status = harvest_others(waves);
done:
    hr_share(ctx, former);
    return status;
}
