/* Restating trees for a sieve. */
#include "backend/cpu/tree/sieve_plan.h"

#include <string.h>

#include "backend/cpu/arena.h"
#include "backend/cpu/team.h"
#include "core/context.h"
#include "core/memory.h"
#include "tree/ensemble.h"

enum {
    MOST_SPLITS = 1 << 14,    /* Of one tree. */
    MOST_QUESTIONS = 1 << 18, /* Every thread keeps 64 bytes of answers for each. */
    TREES_BETWEEN_POLLS = 256
};

typedef struct planner {
    hr_sieve_plan *plan;
    int64_t most_questions;
    bool overflowed;
    int slot_bits;
    int32_t *slots; /* A hash table, at most half full, of 1 + the number of a question. */
    uint16_t *n_leaves, *first_leaf; /* Below each node of the tree at hand: see place_of(). */
} planner;

static hr_arena carve(planner *p, void *memory) {
    hr_sieve_plan *plan = p->plan;
    const hr_tree_start end = plan->trees->starts[plan->trees->n_trees];
    hr_arena arena = {memory, 0};
    HR_CARVE(&arena, plan->steps, end.split);
    HR_CARVE(&arena, plan->values, end.value);
    HR_CARVE(&arena, plan->sets, end.set_word);
    HR_CARVE(&arena, plan->questions, p->most_questions);
    HR_CARVE(&arena, p->slots, INT64_C(1) << p->slot_bits);
    HR_CARVE(&arena, p->n_leaves, 1 + plan->most_splits);
    HR_CARVE(&arena, p->first_leaf, 1 + plan->most_splits);
    return arena;
}

static uint64_t bits_of(hr_question question) {
    uint64_t bits = 0;
    memcpy(&bits, &question, sizeof bits);
    return bits;
}

/* The answer to a question, which is added if it is new. */
static int32_t answer_to(planner *p, hr_question question) {
    hr_sieve_plan *plan = p->plan;
    const uint64_t bits = bits_of(question);
    uint64_t slot = bits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - p->slot_bits);
    while (p->slots[slot] && bits_of(plan->questions[p->slots[slot] - 1]) != bits)
        slot = (slot + 1) & ((UINT64_C(1) << p->slot_bits) - 1);
    if (!p->slots[slot]) {
        p->overflowed |= plan->n_questions == p->most_questions;
        if (p->overflowed) return 0;
        plan->questions[plan->n_questions++] = question;
        p->slots[slot] = (int32_t)plan->n_questions;
    }
    return (int32_t)(plan->n_set_answers + p->slots[slot] - 1);
}

static void plan_set(planner *p, hr_split split, const int32_t *set, int32_t *planned) {
    planned[0] = 2 * set[0] + hr_split_missing_side(split);
    for (int32_t i = 1; i <= set[0]; i++)
        planned[i] = answer_to(
            p, (hr_question){(float)set[i], hr_split_test(hr_split_column(split), false)});
}

/* Where a node is in the planner's lists. All leaves share place 0, which spares a branch that
 * could only be guessed. */
static int64_t place_of(hr_link link) { return hr_max(0, (int64_t)link + 1); }

static void plan_tree(planner *p, int64_t number) {
    const hr_ensemble *trees = p->plan->trees;
    const hr_tree_start start = trees->starts[number];
    const int64_t n_splits = trees->starts[number + 1].split - start.split;
    const hr_split *splits = trees->splits + start.split;
    hr_sieve_step *steps = p->plan->steps + start.split;
    double *values = p->plan->values + start.value;
    p->n_leaves[0] = 1;
    for (int64_t s = n_splits - 1; s >= 0; s--)
        p->n_leaves[s + 1] = (uint16_t)(p->n_leaves[place_of(splits[s].child[0])] +
                                        p->n_leaves[place_of(splits[s].child[1])]);
    p->first_leaf[place_of(trees->roots[number])] = 0;
    values[0] = trees->values[start.value];

    int32_t n_sets = 0;
    for (int64_t s = 0; s < n_splits; s++) {
        const hr_split split = splits[s];
        hr_sieve_step *step = &steps[s];
        step->low = p->first_leaf[s + 1];
        step->middle = (uint16_t)(step->low + p->n_leaves[place_of(split.child[0])]);
        step->high = (uint16_t)(step->low + p->n_leaves[s + 1]);
        for (int side = 0; side < 2; side++) {
            const uint16_t first = side ? step->middle : step->low;
            p->first_leaf[place_of(split.child[side])] = first;
            /* If the child is no leaf, its first leaf overwrites this later. */
            values[first] = trees->values[start.value + hr_max(0, ~split.child[side])];
        }
        if (trees->categorical && trees->categorical[hr_split_column(split)]) {
            const int64_t at = start.set_word + split.set;
            plan_set(p, split, trees->sets + at, p->plan->sets + at);
            step->answer = n_sets++;
        } else {
            step->answer = answer_to(p, (hr_question){split.threshold, split.test});
        }
    }
}

hr_status hr_sieve_plan_make(hr_context *ctx, const hr_ensemble *trees, int64_t most_questions,
                             hr_sieve_plan *plan) {
    *plan = (hr_sieve_plan){.trees = trees, .most_splits = hr_ensemble_most_splits(trees)};
    if (plan->most_splits > MOST_SPLITS) return HR_OK;
    plan->n_set_answers = trees->categorical ? plan->most_splits : 0;
    const hr_tree_start end = trees->starts[trees->n_trees];
    planner p = {.plan = plan, .slot_bits = 1};
    p.most_questions = hr_min(hr_min(most_questions, end.split + end.set_word), MOST_QUESTIONS);
    while (INT64_C(1) << p.slot_bits < 2 * p.most_questions) p.slot_bits++;

    const int64_t n_bytes = carve(&p, NULL).n_bytes;
    if (!hr_team_affords(ctx, 1, n_bytes)) return HR_OK;
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, n_bytes));
    carve(&p, memory);
    memset(p.slots, 0, sizeof *p.slots << p.slot_bits);
    for (int64_t t = 0; t < trees->n_trees && !p.overflowed; t++) {
        if (t % TREES_BETWEEN_POLLS == 0) HR_CHECK(hr_poll(ctx));
        plan_tree(&p, t);
    }
    if (p.overflowed) hr_sieve_plan_clear(ctx, plan);
    return HR_OK;
}

void hr_sieve_plan_clear(hr_context *ctx, hr_sieve_plan *plan) {
    hr_free(ctx, plan->steps); /* The other arrays follow it. */
    *plan = (hr_sieve_plan){0};
}
