/* Growing subtrees, where this process has all of their rows. A thread takes one at a time, and
 * gives a part of it away when another has none. */
#include <stdatomic.h>
#include <stdlib.h>

#include "backend/cpu/arena.h"
#include "backend/cpu/boost/histogram.h"
#include "backend/cpu/boost/parting.h"
#include "backend/cpu/boost/profile.h"
#include "backend/cpu/boost/search.h"

/* A node that is given away needs a new histogram, which a smaller one does not repay. */
enum { LEAST_GIVEN_ROWS = 128, GIVEN = -1 };

/* Alone on its cache line, which every split writes. */
typedef struct node_count {
    _Alignas(HR_ARENA_ALIGNMENT) _Atomic int32_t n;
} node_count;

/* The subtrees that wait for a thread. The list changes under the grower's lock. */
typedef struct nursery {
    hr_boost_grower *grower;
    node_count *nodes;
    int32_t *tops;
    _Atomic int32_t n_waiting, n_unfinished;
} nursery;

/* A node on a thread's stack, beside its profile. */
typedef struct open_node {
    int32_t number;              /* Or GIVEN. */
    hr_gh folds[HR_BOOST_FOLDS]; /* Its sums in each, if its lane's splits are checked. */
} open_node;

/* A subtree that is being grown. Its rows are parted in place, so they all stay in the buffer of
 * its top's depth, and the other is scratch. */
typedef struct subtree {
    nursery *all;
    const hr_boost_grower *grower;
    hr_desk *desk;
    int32_t top_depth;
} subtree;

static hr_drawn *rows_of(const subtree *tree, const hr_bud *bud) {
    return hr_rows_of(tree->grower, bud, bud->depth - tree->top_depth);
}

/* Puts a node's rows where others look for them. */
static void restore_rows(const subtree *tree, const hr_bud *bud) {
    hr_drawn *home = hr_rows_of(tree->grower, bud, 0);
    if (home != rows_of(tree, bud)) memcpy(home, rows_of(tree, bud), bud->n_own * sizeof *home);
}

/* Splits a node if that pays. It is then replaced by its larger child, with the smaller after. */
static bool split(const subtree *tree, const hr_profile *profile, open_node *node) {
    const hr_boost_grower *g = tree->grower;
    const hr_bud *bud = &g->nodes.buds[node->number];
    hr_offer offer;
    if (!hr_bud_may_split(bud) || !hr_node_search(g, node->number, profile, &offer)) return false;
    hr_drawn *parted = rows_of(tree, bud);
    int32_t *scratch = (int32_t *)hr_rows_of(g, bud, bud->depth - tree->top_depth + 1);
    const int32_t n_left = (int32_t)hr_drawn_part_in_place(g, bud, &offer, parted, scratch);
    const int smaller = bud->n_rows - n_left < n_left;

    const hr_tree_rule *rule = &g->lanes[bud->lane].rule;
    if (rule->checks) {
        hr_drawn_sum_folds(parted + (smaller ? n_left : 0), smaller ? bud->n_rows - n_left : n_left,
                           node[1].folds);
        hr_gh sides[2 * HR_BOOST_FOLDS];
        for (int fold = 0; fold < HR_BOOST_FOLDS; fold++) {
            node[0].folds[fold] = hr_gh_less(node[0].folds[fold], node[1].folds[fold]);
            sides[smaller * HR_BOOST_FOLDS + fold] = node[1].folds[fold];
            sides[!smaller * HR_BOOST_FOLDS + fold] = node[0].folds[fold];
        }
        if (!hr_split_generalises(rule, bud, offer.left, sides)) return false;
    }
    const int32_t child = atomic_fetch_add(&tree->all->nodes->n, 2);
    hr_split_node(g->plan, rule, g->nodes, node->number, &offer, n_left, n_left, child);
    node[0].number = child + !smaller;
    node[1].number = child + smaller;
    return true;
}

/* If a thread is idle, puts the largest node above the bottom of a stack on the list. The bottom is
 * kept, or it would change hands, and need a new histogram, after every lopsided cut. */
static void give_away(const subtree *tree, open_node *stack, int64_t n) {
    nursery *all = tree->all;
    hr_boost_grower *g = all->grower;
    if (all->n_unfinished >= g->n_threads) return;
    open_node *node = stack + 1;
    while (node < stack + n && node->number == GIVEN) node++;
    if (node >= stack + n) return;
    const hr_bud *bud = &g->nodes.buds[node->number];
    if (bud->n_rows < LEAST_GIVEN_ROWS || !hr_bud_may_split(bud)) return;
    pthread_mutex_lock(&g->lock);
    if (all->n_waiting == 0) {
        restore_rows(tree, bud);
        all->tops[0] = node->number;
        node->number = GIVEN;
        all->n_unfinished++;
        all->n_waiting++;
    }
    pthread_mutex_unlock(&g->lock);
}

static void open_top(const hr_boost_grower *g, hr_desk *desk, open_node *top) {
    const hr_bud *bud = &g->nodes.buds[top->number];
    const hr_drawn *rows = hr_rows_of(g, bud, 0);
    hr_histogram_build(g, rows, bud->n_rows, desk->histogram);
    hr_profile_of_histogram(g->plan, (hr_span){0, g->plan->n_features}, desk->histogram, bud->sums,
                            desk->profiles);
    memset(desk->histogram, 0, g->plan->n_cells * sizeof *desk->histogram);
    if (g->lanes[bud->lane].rule.checks) hr_drawn_sum_folds(rows, bud->n_rows, top->folds);
}

/* The histogram is zero before and after, but for common bins. A feature that the profile lacks has
 * all rows in one cell, which any of them shows. */
static void split_profile(const subtree *tree, const hr_bud *smaller, hr_profile *profile) {
    const hr_boost_grower *g = tree->grower;
    const hr_drawn *rows = rows_of(tree, smaller);
    hr_gh *histogram = tree->desk->histogram;
    hr_histogram_add(g, rows, smaller->n_rows, histogram);
    hr_profile_split(g->plan, histogram, smaller->sums, profile, profile + 1);
    hr_histogram_clear_row(g, rows[0].row, histogram);
}

/* Depth first, and the smaller child first. So the largest node is at the bottom of the stack. */
static void grow_subtree(hr_member *self, nursery *all, int32_t top) {
    const hr_boost_grower *g = all->grower;
    const hr_bud *buds = g->nodes.buds;
    const subtree tree = {all, g, hr_desk_of(g, self), buds[top].depth};
    open_node stack[HR_MAX_DEPTH + 1] = {{.number = top}};
    open_top(g, tree.desk, stack);
    for (int64_t n = 1; n > 0;) {
        give_away(&tree, stack, n);
        open_node *node = &stack[--n];
        if (node->number == GIVEN) continue;
        const hr_bud *bud = &buds[node->number];
        hr_profile *profile = &tree.desk->profiles[n];
        if (bud->n_rows > HR_CHUNK_ROWS && hr_team_stopped(self)) return;
        if (!split(&tree, profile, node)) {
            if (hr_loss_is_pinball(g->plan->loss)) restore_rows(&tree, bud);
            continue;
        }
        const hr_bud *smaller = &buds[node[1].number];
        if (hr_bud_may_split(&buds[node[0].number]) || hr_bud_may_split(smaller))
            split_profile(&tree, smaller, profile);
        n += 2;
    }
}

/* Whether hr_grower_pass() starts this thread on a node's lane. */
static bool is_near(const hr_boost_grower *g, int32_t node, int thread) {
    return (int64_t)g->nodes.buds[node].lane * g->n_threads / g->n_lanes == thread;
}

/* Of the few largest subtrees, takes one that is near if there is any. */
static int32_t take_nearest(nursery *all, int thread) {
    enum { CHOICES_PER_THREAD = 4 };
    const hr_boost_grower *g = all->grower;
    const int64_t last = --all->n_waiting;
    int64_t at = last;
    for (int64_t i = hr_max(0, last - CHOICES_PER_THREAD * g->n_threads); i <= last; i++)
        if (is_near(g, all->tops[i], thread)) at = i;
    const int32_t top = all->tops[at];
    memmove(all->tops + at, all->tops + at + 1, (last - at) * sizeof *all->tops);
    return top;
}

/* Waits for a subtree. Returns false once all are grown. */
static bool take_top(hr_member *self, nursery *all, int32_t *top) {
    for (int64_t n_waits = 0; all->n_unfinished > 0; hr_team_wait(self, n_waits++)) {
        if (all->n_waiting == 0) continue;
        pthread_mutex_lock(&all->grower->lock);
        const bool takes = all->n_waiting > 0;
        if (takes) *top = take_nearest(all, hr_member_index(self));
        pthread_mutex_unlock(&all->grower->lock);
        if (takes) return true;
    }
    return false;
}

static void tend(hr_member *self, void *job, int64_t index) {
    nursery *all = job;
    (void)index;
    for (int32_t top = 0; take_top(self, all, &top); all->n_unfinished--)
        if (!hr_team_stopped(self)) grow_subtree(self, all, top);
}

static int by_rows(const void *a, const void *b, void *buds) {
    const hr_bud *all = buds;
    return all[*(const int32_t *)a].n_rows - all[*(const int32_t *)b].n_rows;
}

hr_status hr_cpu_boost_grow_subtrees(hr_boost_grower *grower, hr_thicket *thicket, int32_t *tops,
                                     int32_t n_tops) {
    hr_grower_attend(grower, thicket);
    qsort_r(tops, n_tops, sizeof *tops, by_rows, thicket->nodes.buds);
    node_count nodes = {thicket->n_nodes};
    nursery all = {grower, &nodes, tops, n_tops, n_tops};
    const int n_threads = grower->n_threads;
    const hr_plan plan = {NULL, n_threads, n_threads, n_threads, tend, &all};
    HR_CHECK(hr_team_run_exact(grower->ctx, &plan));
    thicket->n_nodes = nodes.n;
    return HR_OK;
}
