/* A tree is grown depth first, so that the rows of a small node stay in the cache for its whole
 * subtree. The steps are those of "How a tree is grown" in docs/forest.md. */
#include "backend/cpu/forest/grower.h"

#include <string.h>

#include "backend/cpu/forest/histogram.h"
#include "backend/cpu/forest/leaf.h"
#include "backend/cpu/forest/rows.h"
#include "backend/cpu/forest/search.h"

/* The smaller child goes first, so each node that waits has halved the rows that are in hand. */
enum { MOST_WAITING = 32 };
_Static_assert(HR_FOREST_MAX_ROWS <= 1 << (MOST_WAITING - 2), "the stack holds any tree");

void hr_grower_carve(hr_grower *g, hr_arena *arena) {
    const hr_ground *ground = g->ground;
    const hr_forest_plan *plan = g->plan = ground->plan;
    const int64_t n_rows = ground->most_rows;

    for (int copy = 0; copy < 2; copy++) {
        HR_CARVE(arena, g->rows[copy], n_rows);
        HR_CARVE(arena, g->tallies[copy], n_rows);
    }
    HR_CARVE(arena, g->weights, plan->matrix->n_rows);

    HR_CARVE(arena, g->totals, HR_TOTAL_COPIES * plan->n_classes);
    HR_CARVE(arena, g->passed, plan->n_classes);
    HR_CARVE(arena, g->slots, plan->n_classes);
    if (ground->kind == HR_BY_ROW) hr_outputs_carve(&g->outputs, arena, plan, n_rows);
    if (plan->sparse) hr_sparse_reader_carve(&g->sparse, arena, plan, &ground->sparse);
    else hr_dense_reader_carve(&g->dense, arena, &ground->dense, &ground->copies, n_rows);

    hr_histogram_carve(g, arena);
    hr_keys_carve(&g->keys, arena, hr_max(n_rows, g->n_cells) + 3);
    HR_CARVE(arena, g->categories, plan->categorical ? 2 * n_rows : 0);
}

/* Lists the categories on the side that missing values do not take. */
static hr_status add_set(hr_grower *g, const hr_column_reading *column, hr_split *split) {
    const float threshold = split->threshold;
    const bool listed_right = !hr_split_missing_side(*split);
    hr_draft *draft = &g->draft;
    HR_CHECK(hr_draft_reserve_set(g->ground->ctx, draft, column->n_categories));
    split->set = (int32_t)draft->n_set_words;
    int32_t *set = draft->sets + draft->n_set_words;
    set[0] = 0;
    for (const hr_node_category *c = g->categories; c < g->categories + column->n_categories; c++)
        if (((float)c->place > threshold) == listed_right)
            set[++set[0]] = (int32_t)column->values[c->rank];
    draft->n_set_words += 1 + set[0];
    return HR_OK;
}

static hr_status add_split(hr_grower *g, const hr_node *node, const hr_cut *cut, float gain,
                           hr_node children[2]) {
    hr_draft *draft = &g->draft;
    hr_column_reading column;
    hr_read_column(g, node, cut->column, true, &column);
    hr_rows_part(g, node, &column, cut, children);

    bool missing_right = column.is_drawn ? column.drawn_missing_right : cut->missing_right;
    if (!column.has_missing)
        missing_right = 2 * hr_mass_rows(cut->left) <= hr_mass_rows(node->mass);
    hr_split split = {.threshold = hr_cut_threshold(&column, cut),
                      .test = hr_split_test(cut->column, missing_right)};
    if (column.is_categorical) HR_CHECK(add_set(g, &column, &split));
    HR_CHECK(hr_draft_split(g->ground->ctx, draft, node->number, split, gain));

    const int direction = g->plan->monotone ? g->plan->monotone[cut->column] : 0;
    if (direction) children[direction < 0].upper = children[direction > 0].lower = cut->middle;
    for (int side = 0; side < 2; side++) {
        children[side].number = draft->n_nodes - 2 + side;
        children[side].key = hr_child_key(node->key, side);
        children[side].known = g->dense.known;
    }
    return HR_OK;
}

static float gain_of(hr_grower *g, const hr_node *node, const hr_cut *cut) {
    const hr_criterion criterion = g->plan->criterion;
    const int64_t weight = hr_mass_weight(node->mass);
    const double node_score = g->ground->kind == HR_BY_ROW
                                  ? g->outputs.node_score
                                  : hr_node_score(criterion, (hr_side){weight, node->sum});
    return hr_gain(criterion, cut->score, node_score, weight, g->root_weight);
}

/* Makes a node a leaf or a split, and puts its children on the stack. */
static hr_status settle(hr_grower *g, hr_node node, hr_node *stack, int *n_waiting) {
    const hr_forest_plan *plan = g->plan;
    g->draft.nodes[node.number].cover = hr_cover(plan->cover_unit, hr_mass_weight(node.mass));
    const bool mixed = hr_rows_open(g, &node);
    if (!mixed || node.depth == plan->max_depth || hr_mass_rows(node.mass) < plan->min_split_rows)
        return hr_add_leaf(g, &node);

    const hr_cut cut = hr_best_cut(g, &node);
    if (cut.score == HR_NO_SCORE) return hr_add_leaf(g, &node);
    const float gain = gain_of(g, &node, &cut);
    if (gain < plan->min_gain) return hr_add_leaf(g, &node);

    hr_node children[2];
    HR_CHECK(add_split(g, &node, &cut, gain, children));
    const bool larger = children[1].mass > children[0].mass;
    stack[(*n_waiting)++] = children[larger];
    stack[(*n_waiting)++] = children[!larger];
    return HR_OK;
}

hr_status hr_grower_grow(hr_grower *g, int64_t number) {
    g->number = number;
    g->dropped = false;
    HR_CHECK(hr_draft_start(g->ground->ctx, &g->draft));
    hr_node stack[MOST_WAITING];
    stack[0] = hr_rows_draw(g);
    g->root_weight = hr_mass_weight(stack[0].mass);
    g->min_leaf_weight = hr_min_leaf_weight(g->plan->min_leaf_share, g->root_weight);
    for (int n_waiting = 1; n_waiting > 0 && !g->dropped;) {
        n_waiting--;
        HR_CHECK(settle(g, stack[n_waiting], stack, &n_waiting));
    }
    if (g->dropped) return HR_OK;
    return hr_draft_deliver(&g->draft, g->plan, g->ground->queue, number, (int32_t *)g->keys.items);
}
