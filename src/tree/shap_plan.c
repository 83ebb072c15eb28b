/* Restating trees as steps. A subtree whose leaves all have one value needs none, so a class of a
 * forest costs only the paths that lead to it. */
#include "tree/shap_plan.h"

#include <math.h>

#include "core/memory.h"
#include "tree/ensemble.h"
#include "tree/quadrature.h"

enum { MOST_PLAN_BYTES = 256 << 20, SMALL_PLAN_BYTES = 1 << 20, STEPS_PER_PASS = 8 };

typedef struct hr_shap_subtree {
    double mean;
    bool is_flat;
} subtree;

/* A split on the path from the root. */
typedef struct hr_shap_visit {
    int32_t step;
    int32_t side;      /* That is being followed; -1 before the first. */
    int32_t n_players; /* Down to here. */
} visit;

/* One tree, for one output. */
typedef struct draft {
    hr_shap_planner *planner;
    hr_tree tree;
    hr_shap_output output;
    hr_shap_step *steps;
    int32_t n_steps, most_players;
} draft;

/* A path has no more players than splits, and each point serves two. */
static int64_t most_passes_of(int64_t n_splits) {
    return hr_ceil_div(n_splits, 2 * (int64_t)HR_SHAP_POINTS);
}

hr_status hr_shap_planner_open(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                               int64_t n_outputs, hr_shap_planner *planner) {
    hr_shap_planner *p = planner;
    *p = (hr_shap_planner){.plan = {.n_outputs = n_outputs,
                                    .run = players.n + 1,
                                    .categorical = trees->categorical,
                                    .sets = trees->sets},
                           .trees = trees,
                           .players = players};
    const int64_t most_splits = hr_ensemble_most_splits(trees);
    HR_CHECK(HR_ALLOC(ctx, &p->subtrees, most_splits));
    HR_CHECK(HR_ALLOC(ctx, &p->path, most_splits + 1));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &p->latest, players.n));

    const int64_t step_bytes = sizeof(hr_shap_step) + sizeof(hr_shap_pass) / STEPS_PER_PASS;
    const int64_t n_for_all =
        hr_product(trees->starts[trees->n_trees].split + trees->n_trees * STEPS_PER_PASS,
                   trees->take_turns ? 1 : n_outputs);
    int64_t n_bytes = hr_min(hr_product(n_for_all, step_bytes), MOST_PLAN_BYTES);
    if (n_bytes > SMALL_PLAN_BYTES || hr_memory_cap(ctx))
        n_bytes = hr_min(n_bytes, hr_memory_left(ctx) / 4);
    p->most_steps = hr_max(most_splits, n_bytes / step_bytes);
    p->most_passes = hr_ceil_div(p->most_steps, STEPS_PER_PASS);
    HR_CHECK(HR_ALLOC(ctx, &p->plan.steps, p->most_steps));
    return HR_ALLOC(ctx, &p->plan.passes, p->most_passes);
}

void hr_shap_planner_clear(hr_context *ctx, hr_shap_planner *planner) {
    hr_free(ctx, (void *)planner->plan.passes);
    hr_free(ctx, (void *)planner->plan.steps);
    hr_free(ctx, planner->latest);
    hr_free(ctx, planner->path);
    hr_free(ctx, planner->subtrees);
}

bool hr_shap_plan_has_room(const hr_shap_planner *planner, int64_t tree) {
    const int64_t n_splits = hr_ensemble_tree(planner->trees, tree).n_splits;
    return planner->plan.n_steps + n_splits <= planner->most_steps &&
           planner->plan.n_passes + most_passes_of(n_splits) <= planner->most_passes;
}

void hr_shap_plan_empty(hr_shap_planner *planner) {
    hr_shap_plan *plan = &planner->plan;
    plan->n_steps = plan->n_passes = plan->n_frames = plan->work = 0;
}

static double leaf_value(const draft *d, hr_link leaf) {
    const hr_ensemble *trees = d->planner->trees;
    const int64_t sum = d->output.sum;
    if (~leaf < trees->n_classes) return ~leaf == sum;
    int64_t at = ~leaf - trees->n_classes;
    if (trees->n_classes == 0) return d->tree.values[trees->take_turns ? at : at + sum];
    const int32_t *classes = d->tree.classes;
    while (classes[at] >= 0 && classes[at] < sum) at++;
    return classes[at] == sum || ~classes[at] == sum ? d->tree.values[at] : 0.0;
}

static subtree subtree_at(const draft *d, hr_link link) {
    if (link >= 0) return d->planner->subtrees[link];
    return (subtree){ldexp(leaf_value(d, link), -d->output.exponent), true};
}

static double left_proportion(const hr_tree *tree, int64_t split) {
    const double left = tree->covers[hr_child_node(split, 0)];
    return left / (left + tree->covers[hr_child_node(split, 1)]);
}

/* Children come after their parents. */
static void summarise(const draft *d) {
    for (int64_t s = d->tree.n_splits - 1; s >= 0; s--) {
        const subtree left = subtree_at(d, d->tree.splits[s].child[0]);
        const subtree right = subtree_at(d, d->tree.splits[s].child[1]);
        d->planner->subtrees[s] =
            (subtree){right.mean + left_proportion(&d->tree, s) * (left.mean - right.mean),
                      left.is_flat && right.is_flat && left.mean == right.mean};
    }
}

static uint32_t place_of(const visit *path, uint32_t frame) { return 2 * frame + path[frame].side; }

/* The z of the player of a split on the path, below it. */
static double z_below(const draft *d, visit at) {
    const hr_shap_step *step = &d->steps[at.step];
    return step->z * (at.side ? 1.0 - step->left : step->left);
}

/* Puts a split at the end of the path, as `frame`. */
static void add_step(draft *d, hr_link link, uint32_t frame) {
    hr_shap_planner *p = d->planner;
    const int32_t column = hr_split_column(d->tree.splits[link]);
    const int32_t player = p->players.of_column ? p->players.of_column[column] : column;
    const uint32_t earlier = p->latest[player];
    hr_shap_step *step = &d->steps[d->n_steps];
    *step = (hr_shap_step){.split = d->tree.splits[link],
                           .z = earlier ? z_below(d, p->path[earlier]) : 1.0,
                           .left = left_proportion(&d->tree, link),
                           .player = player,
                           .parent = p->path[frame - 1].step,
                           .place = place_of(p->path, frame - 1),
                           .earlier = place_of(p->path, earlier)};
    for (int side = 0; side < 2; side++) {
        const subtree child = subtree_at(d, step->split.child[side]);
        step->values[side] = child.mean;
        if (child.is_flat) step->split.child[side] = -1;
    }
    p->latest[player] = frame;
    p->path[frame] = (visit){d->n_steps++, -1, p->path[frame - 1].n_players + !earlier};
    d->most_players = (int32_t)hr_max(d->most_players, p->path[frame].n_players);
    p->plan.n_frames = hr_max(p->plan.n_frames, frame + 1);
}

static void add_steps(draft *d) {
    hr_shap_planner *p = d->planner;
    p->path[0] = (visit){.step = -1};
    add_step(d, d->tree.root, 1);
    for (uint32_t frame = 1; frame > 0;) {
        visit *last = &p->path[frame];
        const hr_shap_step *step = &d->steps[last->step];
        if (++last->side == 2) {
            p->latest[step->player] = step->earlier / 2;
            frame--;
        } else if (step->split.child[last->side] >= 0) {
            add_step(d, step->split.child[last->side], ++frame);
        }
    }
}

static void add_passes(const draft *d, int64_t tree) {
    hr_shap_plan *plan = &d->planner->plan;
    const int64_t n_points = hr_ceil_div(d->most_players, 2);
    for (int64_t first = 0; first < n_points; first += HR_SHAP_POINTS) {
        hr_shap_pass *pass = (hr_shap_pass *)&plan->passes[plan->n_passes++];
        *pass = (hr_shap_pass){.first_step = plan->n_steps,
                               .first_set_word = d->planner->trees->starts[tree].set_word,
                               .output = d->output.number,
                               .n_steps = d->n_steps,
                               .n_points = (int32_t)hr_min(HR_SHAP_POINTS, n_points - first)};
        for (int q = 0; q < pass->n_points; q++)
            hr_gauss_point(n_points, first + q, &pass->t[q], &pass->weights[q]);
    }
    plan->n_steps += d->n_steps;
    plan->work += d->n_steps * n_points;
}

double hr_shap_plan_add(hr_shap_planner *planner, int64_t tree, hr_shap_output output) {
    draft d = {.planner = planner,
               .tree = hr_ensemble_tree(planner->trees, tree),
               .output = output,
               .steps = (hr_shap_step *)planner->plan.steps + planner->plan.n_steps};
    summarise(&d);
    const subtree whole = subtree_at(&d, d.tree.root);
    if (!whole.is_flat) {
        add_steps(&d);
        add_passes(&d, tree);
    }
    return whole.mean;
}
