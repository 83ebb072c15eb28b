/* The waves of large nodes. A node is a task, whose rows idle threads help with. */
#include "backend/cpu/boost/profile.h"
#include "backend/cpu/boost/rows.h"
#include "backend/cpu/boost/search.h"
#include "core/context.h"

/* The work of several threads on one node. */
typedef struct gang {
    hr_boost_grower *grower;
    const hr_bud *bud;
    const hr_offer *offer;
    int64_t piece_rows;

    pthread_mutex_t lock;
    hr_gh *histogram;
    hr_parted parting;
    int64_t n_right;
} gang;

static gang gang_for(hr_boost_grower *g, int64_t index, int64_t piece_rows) {
    const hr_wave_node *entry = &g->wave.nodes[index];
    return (gang){.grower = g,
                  .bud = &g->nodes.buds[entry->node],
                  .offer = &entry->offer,
                  .piece_rows = piece_rows,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .histogram = g->wave.histograms + index * g->plan->n_cells};
}

static hr_span piece_of(const gang *work, int64_t index) {
    return (hr_span){index * work->piece_rows,
                     hr_min(work->bud->n_rows, (index + 1) * work->piece_rows)};
}

static void share_rows(hr_member *self, gang *work, hr_task *piece) {
    hr_team_share(self, hr_ceil_div(work->bud->n_rows, work->piece_rows), piece, work);
}

/* ---- Opening nodes ---- */

static bool is_large(const hr_boost_grower *g, int32_t node) {
    const hr_bud *bud = &g->nodes.buds[node];
    return bud->n_rows >= g->large_rows && hr_bud_may_split(bud);
}

static void set_aside(hr_boost_grower *g, int32_t node) {
    if (hr_bud_may_split(&g->nodes.buds[node])) g->aside[g->n_aside++] = node;
}

static void enlist(hr_boost_wave *wave, int32_t node, const hr_gh *parent) {
    wave->nodes[wave->n_nodes++] = (hr_wave_node){.node = node, .parent = parent};
}

hr_status hr_cpu_boost_plant(hr_boost_grower *grower, hr_boost_lane *lanes) {
    int64_t n_rows = 0;
    for (int32_t l = 0; l < grower->n_lanes; l++) n_rows += lanes[l].drawn.n_rows;
    const int64_t max_large = grower->max_wave_nodes / 2;
    grower->large_rows =
        max_large ? hr_max(HR_CHUNK_ROWS / 2, hr_ceil_div(n_rows, max_large)) : INT64_MAX;
    grower->lanes = lanes;
    grower->wave.n_nodes = grower->n_aside = 0;
    for (int32_t l = 0; l < grower->n_lanes; l++) {
        const int32_t root = (int32_t)(l * grower->lane_nodes);
        hr_plant_root(grower->plan, lanes, l, grower->nodes, root);
        grower->n_nodes[l] = 1;
        if (is_large(grower, root)) enlist(&grower->wave, root, NULL);
        else set_aside(grower, root);
    }
    return HR_OK;
}

/* A large node's histogram is its parent's less its sibling's, so that comes along. */
static void open_children(hr_boost_grower *g, int32_t child, const hr_gh *parent) {
    const int32_t smaller = hr_smaller_child(g->nodes.buds, child);
    const int32_t larger = 2 * child + 1 - smaller;
    if (is_large(g, larger)) {
        enlist(&g->next_wave, smaller, NULL);
        enlist(&g->next_wave, larger, parent);
    } else {
        set_aside(g, larger);
        set_aside(g, smaller);
    }
}

/* ---- The four steps ---- */

static void build_piece(hr_member *self, void *job, int64_t index) {
    gang *work = job;
    const hr_boost_grower *g = work->grower;
    const hr_span piece = piece_of(work, index);
    hr_gh *mine = hr_desk_of(g, self)->histogram;
    hr_histogram_build(g, hr_rows_of(g, work->bud, 0) + piece.first, piece.last - piece.first,
                       mine);
    pthread_mutex_lock(&work->lock);
    hr_histogram_join(g, work->histogram, 1.0, mine, work->histogram);
    pthread_mutex_unlock(&work->lock);
}

static void build_node(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    gang work = gang_for(g, index, hr_max(HR_CHUNK_ROWS, g->large_rows / 2));
    memset(work.histogram, 0, g->plan->n_cells * sizeof *work.histogram);
    if (!g->wave.nodes[index].parent) share_rows(self, &work, build_piece);
}

hr_status hr_cpu_boost_build(hr_boost_grower *grower) {
    return hr_grower_run(grower, grower->wave.n_nodes, build_node);
}

hr_status hr_cpu_boost_reduce(hr_boost_grower *grower) {
    const int64_t n_values = 2 * grower->wave.n_nodes * grower->plan->n_cells;
    return hr_context_collective(grower->ctx)
        ->sum(grower->ctx, &grower->wave.histograms->g, n_values);
}

static void search_node(hr_member *self, void *job, int64_t index) {
    const hr_boost_grower *g = job;
    hr_wave_node *entry = &g->wave.nodes[index];
    const hr_bud *bud = &g->nodes.buds[entry->node];
    hr_gh *histogram = g->wave.histograms + index * g->plan->n_cells;
    hr_profile *profile = hr_desk_of(g, self)->profiles;
    if (!hr_bud_may_split(bud)) return;
    if (entry->parent)
        hr_histogram_join(g, entry->parent, -1.0, histogram - g->plan->n_cells, histogram);
    hr_profile_of_histogram(g->plan, histogram, bud->sums, profile);
    if (!hr_node_search(g, entry->node, profile, &entry->offer)) entry->offer.merit = 0.0;
}

hr_status hr_cpu_boost_search(hr_boost_grower *grower) {
    return hr_grower_run(grower, grower->wave.n_nodes, search_node);
}

static void part_piece(hr_member *self, void *job, int64_t index) {
    gang *work = job;
    const hr_boost_grower *g = work->grower;
    const hr_span piece = piece_of(work, index);
    const int64_t n = piece.last - piece.first;
    hr_drawn *parted = hr_desk_of(g, self)->rows;
    const hr_parted mine = hr_bud_part(g, work->bud, work->offer,
                                       hr_rows_of(g, work->bud, 0) + piece.first, n, parted);
    hr_drawn *out = hr_rows_of(g, work->bud, 1);
    pthread_mutex_lock(&work->lock);
    hr_drawn *left = out + work->parting.n_left;
    work->parting.n_left += mine.n_left;
    work->n_right += n - mine.n_left;
    hr_drawn *right = out + work->bud->n_rows - work->n_right;
    for (int i = 0; i < 2 * HR_BOOST_FOLDS; i++)
        work->parting.folds[i] = hr_gh_add(work->parting.folds[i], mine.folds[i]);
    pthread_mutex_unlock(&work->lock);
    memcpy(left, parted, mine.n_left * sizeof *left);
    memcpy(right, parted + mine.n_left, (n - mine.n_left) * sizeof *right);
}

static void commit_node(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    gang work = gang_for(g, index, HR_CHUNK_ROWS);
    if (work.offer->merit == 0.0) return;
    share_rows(self, &work, part_piece);
    if (!hr_team_stopped(self))
        hr_node_settle(g, g->wave.nodes[index].node, work.offer, &work.parting);
}

hr_status hr_cpu_boost_commit(hr_boost_grower *grower, bool *any_open) {
    const hr_boost_wave wave = grower->wave;
    HR_CHECK(hr_grower_run(grower, wave.n_nodes, commit_node));
    grower->next_wave.n_nodes = 0;
    for (int64_t i = 0; i < wave.n_nodes; i++) {
        const hr_twig *twig = &grower->nodes.twigs[wave.nodes[i].node];
        if (twig->cut.feature != HR_NO_FEATURE)
            open_children(grower, twig->child, wave.histograms + i * grower->plan->n_cells);
    }
    grower->wave = grower->next_wave;
    grower->next_wave = wave;
    *any_open = grower->wave.n_nodes > 0;
    return HR_OK;
}
