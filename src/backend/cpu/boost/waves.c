/* The steps of a wave. A node is a task, whose rows idle threads help with. */
#include "backend/cpu/boost/histogram.h"
#include "backend/cpu/boost/parting.h"
#include "backend/cpu/boost/profile.h"
#include "backend/cpu/boost/search.h"

enum { PIECES_PER_THREAD = 8 };

/* The work of several threads on one node. */
typedef struct effort {
    hr_boost_grower *grower;
    const hr_bud *bud;
    const hr_offer *offer;
    int64_t piece_rows;

    pthread_mutex_t lock;
    hr_gh *histogram;
    hr_parted *parting;
} effort;

static effort effort_for(hr_boost_grower *g, int64_t index, int64_t piece_rows) {
    const hr_wave_node *entry = &g->wave->nodes[index];
    return (effort){.grower = g,
                    .bud = &g->nodes.buds[entry->node],
                    .offer = &entry->offer,
                    .piece_rows = piece_rows,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .histogram = g->wave->histograms + index * g->plan->n_cells};
}

static hr_span piece_of(const effort *work, int64_t index) {
    return (hr_span){index * work->piece_rows,
                     hr_min(work->bud->n_own, (index + 1) * work->piece_rows)};
}

static bool is_shared(const effort *work) {
    return work->grower->n_threads > 1 && work->bud->n_own > work->piece_rows;
}

static void share_rows(hr_member *self, effort *work, hr_task *piece) {
    hr_team_share(self, hr_ceil_div(work->bud->n_own, work->piece_rows), piece, work);
}

static hr_status run_step(hr_boost_grower *g, const hr_thicket *thicket, const hr_wave *wave,
                          hr_task *step) {
    hr_grower_attend(g, thicket);
    g->wave = wave;
    return hr_grower_run(g, wave->n_nodes, step);
}

static void build_piece(hr_member *self, void *job, int64_t index) {
    effort *work = job;
    const hr_boost_grower *g = work->grower;
    const hr_span piece = piece_of(work, index);
    hr_gh *mine = hr_desk_of(g, self)->histogram;
    hr_histogram_build(g, hr_rows_of(g, work->bud, 0) + piece.first, piece.last - piece.first,
                       mine);
    pthread_mutex_lock(&work->lock);
    hr_histogram_join((hr_span){0, g->plan->n_cells}, work->histogram, 1.0, mine, work->histogram);
    pthread_mutex_unlock(&work->lock);
}

static void build_node(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    effort work = effort_for(g, index, g->build_rows);
    memset(work.histogram, 0, g->plan->n_cells * sizeof *work.histogram);
    if (g->wave->nodes[index].parent) return;
    if (is_shared(&work)) share_rows(self, &work, build_piece);
    else hr_histogram_add(g, hr_rows_of(g, work.bud, 0), work.bud->n_own, work.histogram);
    for (const hr_feature *f = g->plan->features; f < g->plan->features + g->plan->n_features; f++)
        if (f->common != HR_NO_BIN) work.histogram[f->first_cell + f->common] = (hr_gh){0};
}

/* Each piece costs a histogram beside its rows, so they are as large as keeps the threads busy. */
hr_status hr_cpu_boost_build(hr_boost_grower *grower, const hr_thicket *thicket,
                             const hr_wave *wave) {
    int64_t n_rows = 0;
    for (int32_t l = 0; l < grower->n_lanes; l++) n_rows += thicket->lanes[l].n_own;
    grower->build_rows = hr_max(HR_CHUNK_ROWS, n_rows / PIECES_PER_THREAD / grower->n_threads);
    return run_step(grower, thicket, wave, build_node);
}

static void search_node(hr_member *self, void *job, int64_t index) {
    const hr_boost_grower *g = job;
    hr_wave_node *entry = &g->wave->nodes[index];
    const hr_bud *bud = &g->nodes.buds[entry->node];
    hr_gh *histogram = g->wave->histograms + index * g->plan->n_cells;
    hr_profile *profile = hr_desk_of(g, self)->profiles;
    if (!hr_bud_may_split(bud)) return;
    if (entry->parent)
        hr_histogram_join(g->wave->cells, entry->parent, -1.0, histogram - g->plan->n_cells,
                          histogram);
    hr_profile_of_histogram(g->plan, g->wave->features, histogram, bud->sums, profile);
    hr_node_search(g, entry->node, profile, &entry->offer);
}

hr_status hr_cpu_boost_search(hr_boost_grower *grower, const hr_thicket *thicket,
                              const hr_wave *wave) {
    return run_step(grower, thicket, wave, search_node);
}

static hr_parted part_rows(const effort *work, hr_span piece, hr_drawn *out) {
    const hr_boost_grower *g = work->grower;
    const int64_t n = piece.last - piece.first;
    const int64_t n_left =
        hr_drawn_part(g, work->offer, hr_rows_of(g, work->bud, 0) + piece.first, n, out);
    hr_parted parting = {.n_left = (double)n_left, .n_right = (double)(n - n_left)};
    if (hr_needs_check(&g->lanes[work->bud->lane].rule, work->bud)) {
        hr_drawn_sum_folds(out, n_left, parting.folds);
        hr_drawn_sum_folds(out + n_left, n - n_left, parting.folds + HR_BOOST_FOLDS);
    }
    return parting;
}

static void part_piece(hr_member *self, void *job, int64_t index) {
    effort *work = job;
    const hr_boost_grower *g = work->grower;
    hr_drawn *parted = hr_desk_of(g, self)->rows;
    const hr_parted mine = part_rows(work, piece_of(work, index), parted);
    hr_parted *all = work->parting;
    hr_drawn *out = hr_rows_of(g, work->bud, 1);
    pthread_mutex_lock(&work->lock);
    hr_drawn *left = out + (int64_t)all->n_left;
    all->n_left += mine.n_left;
    all->n_right += mine.n_right;
    hr_drawn *right = out + work->bud->n_own - (int64_t)all->n_right;
    for (int i = 0; i < 2 * HR_BOOST_FOLDS; i++)
        all->folds[i] = hr_gh_add(all->folds[i], mine.folds[i]);
    pthread_mutex_unlock(&work->lock);
    memcpy(left, parted, (size_t)mine.n_left * sizeof *left);
    memcpy(right, parted + (int64_t)mine.n_left, (size_t)mine.n_right * sizeof *right);
}

static void part_node(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    effort work = effort_for(g, index, HR_CHUNK_ROWS);
    if (work.offer->merit == 0.0) return;
    work.parting = &g->wave->partings[index];
    if (is_shared(&work)) share_rows(self, &work, part_piece);
    else
        *work.parting = part_rows(&work, (hr_span){0, work.bud->n_own}, hr_rows_of(g, work.bud, 1));
}

hr_status hr_cpu_boost_part(hr_boost_grower *grower, const hr_thicket *thicket,
                            const hr_wave *wave) {
    return run_step(grower, thicket, wave, part_node);
}
