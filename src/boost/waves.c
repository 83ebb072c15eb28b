/* The waves of a round, and all that they sum over the ranks. */
#include "boost/waves.h"

#include "boost/residuals.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "core/worker.h"

enum { LEAST_LARGE_ROWS = 2048 };

static bool is_divided(const hr_waves *w) { return w->plan->shared_wave > 0; }

static hr_status alloc_wave(const hr_waves *w, hr_wave *wave) {
    wave->features =
        is_divided(w) ? hr_division_features(&w->division) : (hr_span){0, w->plan->n_features};
    wave->cells = hr_cells_of(w->plan, wave->features);
    HR_CHECK(HR_ALLOC(w->ctx, &wave->nodes, w->size));
    HR_CHECK(HR_ALLOC(w->ctx, &wave->partings, w->size));
    return HR_ALLOC(w->ctx, &wave->histograms, (int64_t)w->size * w->plan->n_cells);
}

hr_status hr_waves_open(const hr_worker *worker, const hr_boost_plan *plan, hr_waves *waves) {
    hr_context *ctx = worker->ctx;
    const hr_boost_backend *backend = worker->backend->boost;
    const int64_t n_lanes = hr_count_lanes(plan);
    const bool is_driven = plan->shared_wave > 0 || !backend->grow_trees;
    *waves = (hr_waves){.ctx = ctx,
                        .plan = plan,
                        .backend = backend,
                        .size = plan->shared_wave,
                        .is_driven = is_driven};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &waves->thicket.lanes, n_lanes));
    HR_CHECK(HR_ALLOC(ctx, &waves->thicket.nodes.twigs, hr_count_most_nodes(plan)));
    HR_CHECK(HR_ALLOC(ctx, &waves->thicket.nodes.buds, is_driven * hr_count_most_nodes(plan)));
    HR_CHECK(HR_ALLOC(ctx, &waves->aside, is_driven * n_lanes * plan->max_leaves));
    if (hr_loss_is_pinball(plan->loss))
        HR_CHECK(HR_ALLOC(ctx, &waves->residuals, HR_RESIDUAL_NODES * HR_RESIDUAL_BINS));
    /* A GPU builds a whole wave at once. */
    const int64_t batch_size =
        hr_min(plan->shared_wave, backend->grow_trees ? INT32_MAX : 2 * hr_threads(ctx) - 1);
    if (batch_size > 0) HR_CHECK(hr_division_new(ctx, plan, (int32_t)batch_size, &waves->division));
    HR_CHECK(backend->open(worker, plan, &waves->grower));
    if (is_driven && plan->shared_wave == 0) waves->size = backend->wave_size(waves->grower);
    HR_CHECK(alloc_wave(waves, &waves->wave));
    return alloc_wave(waves, &waves->next_wave);
}

void hr_waves_close(hr_waves *waves) {
    if (waves->grower) waves->backend->close(waves->grower);
    void *arrays[] = {waves->thicket.lanes,
                      waves->thicket.nodes.twigs,
                      waves->thicket.nodes.buds,
                      waves->wave.nodes,
                      waves->wave.partings,
                      waves->wave.histograms,
                      waves->next_wave.nodes,
                      waves->next_wave.partings,
                      waves->next_wave.histograms,
                      waves->aside,
                      waves->residuals};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(waves->ctx, arrays[i]);
    hr_division_clear(waves->ctx, &waves->division);
    *waves = (hr_waves){0};
}

/* ---- The lanes' sums ---- */

typedef hr_status combination(hr_context *ctx, int64_t *values, int64_t n_values);

/* Combines over the ranks the integers that lie in some bytes of every lane. */
#define COMBINE(w, how, field)                                                                     \
    combine(w, how, offsetof(hr_boost_lane, field), sizeof(w)->thicket.lanes->field)

static hr_status combine(const hr_waves *w, combination *how, size_t offset, size_t n_bytes) {
    if (!hr_has_other_ranks(w->ctx)) return HR_OK;
    const int64_t n_lanes = hr_count_lanes(w->plan);
    const int64_t n_words = hr_ceil_div((int64_t)n_bytes, sizeof(int64_t));
    int64_t *words = NULL;
    HR_CHECK(HR_ALLOC_ZERO(w->ctx, &words, n_lanes * n_words));
    for (int64_t l = 0; l < n_lanes; l++)
        memcpy(words + l * n_words, (char *)&w->thicket.lanes[l] + offset, n_bytes);
    const hr_status status = how(w->ctx, words, n_lanes * n_words);
    for (int64_t l = 0; l < n_lanes; l++)
        memcpy((char *)&w->thicket.lanes[l] + offset, words + l * n_words, n_bytes);
    hr_free(w->ctx, words);
    return status;
}

hr_status hr_waves_measure(hr_waves *waves, const float *given) {
    HR_CHECK(waves->backend->measure(waves->grower, given, waves->thicket.lanes));
    HR_CHECK(COMBINE(waves, hr_ranks_most, tally.most_g));
    HR_CHECK(COMBINE(waves, hr_ranks_most, tally.most_h));
    HR_CHECK(COMBINE(waves, hr_ranks_add, tally.sum_g));
    HR_CHECK(COMBINE(waves, hr_ranks_add, tally.sum_h));
    return COMBINE(waves, hr_ranks_add, held_loss);
}

hr_status hr_waves_draw(hr_waves *waves) {
    hr_boost_lane *lanes = waves->thicket.lanes;
    HR_CHECK(waves->backend->draw(waves->grower, lanes));
    for (int32_t l = 0; l < hr_count_lanes(waves->plan); l++)
        lanes[l].n_own = lanes[l].drawn.n_rows;
    return COMBINE(waves, hr_ranks_add, drawn);
}

/* ---- Opening nodes ---- */

static bool is_large(const hr_waves *w, int32_t node) {
    const hr_bud *bud = &w->thicket.nodes.buds[node];
    return bud->n_rows >= w->large_rows && hr_bud_may_split(bud);
}

static void set_aside(hr_waves *w, int32_t node) {
    if (hr_bud_may_split(&w->thicket.nodes.buds[node])) w->aside[w->n_aside++] = node;
}

static void enlist(hr_waves *w, int32_t node, const hr_gh *parent) {
    w->next_wave.nodes[w->next_wave.n_nodes++] = (hr_wave_node){.node = node, .parent = parent};
}

/* In one process, so few nodes are large that a wave has room for all, with their siblings. */
static void plant(hr_waves *w) {
    hr_thicket *thicket = &w->thicket;
    thicket->n_nodes = hr_count_lanes(w->plan);
    int64_t n_rows = 0;
    for (int32_t l = 0; l < thicket->n_nodes; l++) n_rows += thicket->lanes[l].drawn.n_rows;
    if (is_divided(w)) w->large_rows = 0;
    else if (w->size == 0) w->large_rows = INT64_MAX;
    else w->large_rows = hr_max(LEAST_LARGE_ROWS, hr_ceil_div(n_rows, w->size / 2));
    w->n_aside = w->next_wave.n_nodes = 0;
    for (int32_t root = 0; root < thicket->n_nodes; root++) {
        hr_plant_root(w->plan, thicket->lanes, root, thicket->nodes);
        if (is_large(w, root) && w->next_wave.n_nodes < w->size) enlist(w, root, NULL);
        else set_aside(w, root);
    }
}

/* A large node's histogram is its parent's less its sibling's, so that comes along. */
static void open_children(hr_waves *w, int32_t child, const hr_gh *parent) {
    const int32_t smaller = hr_smaller_child(w->thicket.nodes.buds, child);
    const int32_t larger = 2 * child + 1 - smaller;
    if (is_large(w, larger) && w->next_wave.n_nodes + 2 <= w->size) {
        enlist(w, smaller, NULL);
        enlist(w, larger, parent);
    } else {
        set_aside(w, larger);
        set_aside(w, smaller);
    }
}

/* Returns whether the new wave has any nodes. Among several ranks, all come to a wave in the end.
 */
static bool advance(hr_waves *w) {
    while (is_divided(w) && w->n_aside > 0 && w->next_wave.n_nodes < w->size)
        enlist(w, w->aside[--w->n_aside], NULL);
    const hr_wave last = w->wave;
    w->wave = w->next_wave;
    w->next_wave = last;
    w->next_wave.n_nodes = 0;
    return w->wave.n_nodes > 0;
}

/* ---- A wave ---- */

static hr_status commit(hr_waves *w) {
    const hr_wave *wave = &w->wave;
    hr_thicket *thicket = &w->thicket;
    for (hr_wave_node *entry = wave->nodes; entry < wave->nodes + wave->n_nodes; entry++) {
        const hr_bud *bud = &thicket->nodes.buds[entry->node];
        if (!hr_offer_pays(&thicket->lanes[bud->lane].rule, bud, &entry->offer))
            entry->offer.merit = 0.0;
    }
    memset(wave->partings, 0, wave->n_nodes * sizeof *wave->partings);
    HR_CHECK(w->backend->part(w->grower, thicket, wave));
    for (int32_t i = 0; i < wave->n_nodes; i++)
        wave->nodes[i].n_own_left = (int32_t)wave->partings[i].n_left;
    /* Doubles add whole numbers of this size exactly, in any order. */
    HR_CHECK(hr_ranks_sum(w->ctx, (double *)wave->partings,
                          wave->n_nodes * (int64_t)(sizeof(hr_parted) / sizeof(double))));
    for (int64_t i = 0; i < wave->n_nodes; i++) {
        const hr_wave_node *entry = &wave->nodes[i];
        const hr_bud *bud = &thicket->nodes.buds[entry->node];
        const hr_tree_rule *rule = &thicket->lanes[bud->lane].rule;
        if (entry->offer.merit == 0.0 ||
            !hr_split_generalises(rule, bud, entry->offer.left, wave->partings[i].folds))
            continue;
        hr_split_node(w->plan, rule, thicket->nodes, entry->node, &entry->offer,
                      (int32_t)wave->partings[i].n_left, entry->n_own_left, thicket->n_nodes);
        open_children(w, thicket->n_nodes, wave->histograms + i * w->plan->n_cells);
        thicket->n_nodes += 2;
    }
    return HR_OK;
}

static hr_status run_wave(hr_waves *w) {
    HR_CHECK(is_divided(w)
                 ? hr_division_build(&w->division, w->backend, w->grower, &w->thicket, &w->wave)
                 : w->backend->build(w->grower, &w->thicket, &w->wave));
    HR_CHECK(w->backend->search(w->grower, &w->thicket, &w->wave));
    if (is_divided(w)) HR_CHECK(hr_division_choose(&w->division, &w->wave));
    return commit(w);
}

/* ---- A round ---- */

static hr_status settle_quantiles(hr_waves *w) {
    const hr_thicket *thicket = &w->thicket;
    for (int32_t first = 0; first < thicket->n_nodes; first += HR_RESIDUAL_NODES) {
        const int64_t n = hr_min(HR_RESIDUAL_NODES, thicket->n_nodes - first);
        HR_CHECK(w->backend->weigh_residuals(w->grower, thicket, first, (int32_t)n, w->residuals));
        HR_CHECK(hr_ranks_add(w->ctx, w->residuals, n * HR_RESIDUAL_BINS));
        for (int64_t i = 0; i < n; i++) {
            hr_twig *twig = &thicket->nodes.twigs[first + i];
            const hr_bud *bud = &thicket->nodes.buds[first + i];
            if (twig->cut.feature != HR_NO_FEATURE) continue;
            twig->value = hr_quantile_value(w->plan, &thicket->lanes[bud->lane].rule, bud,
                                            w->residuals + i * HR_RESIDUAL_BINS);
        }
    }
    return HR_OK;
}

hr_status hr_waves_grow(hr_waves *waves) {
    const hr_boost_backend *backend = waves->backend;
    if (!waves->is_driven) return backend->grow_trees(waves->grower, &waves->thicket);
    plant(waves);
    while (advance(waves)) HR_CHECK(run_wave(waves));
    if (waves->n_aside > 0)
        HR_CHECK(
            backend->grow_subtrees(waves->grower, &waves->thicket, waves->aside, waves->n_aside));
    if (hr_loss_is_pinball(waves->plan->loss)) HR_CHECK(settle_quantiles(waves));
    HR_CHECK(backend->harvest(waves->grower, &waves->thicket));
    return COMBINE(waves, hr_ranks_add, held_gain);
}

hr_status hr_waves_adopt(hr_waves *waves) {
    hr_thicket thicket = waves->thicket;
    const int32_t n_lanes = hr_count_lanes(waves->plan);
    if (waves->is_driven)
        memset(thicket.nodes.buds, 0, thicket.n_nodes * sizeof *thicket.nodes.buds);
    HR_CHECK(HR_ALLOC(waves->ctx, &thicket.lanes, n_lanes));
    memcpy(thicket.lanes, waves->thicket.lanes, n_lanes * sizeof *thicket.lanes);
    for (int32_t l = 0; l < n_lanes; l++) thicket.lanes[l].held_gain = (hr_total){0};
    const hr_status status = waves->backend->harvest(waves->grower, &thicket);
    hr_free(waves->ctx, thicket.lanes);
    return status;
}
