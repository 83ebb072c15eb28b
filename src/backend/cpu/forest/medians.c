/* A median is found by descending a Fenwick tree. The far side's is the node's less the near's. */
#include "backend/cpu/forest/medians.h"

#include <stdlib.h>
#include <string.h>

void hr_medians_carve(hr_medians *medians, hr_arena *arena, const hr_forest_plan *plan,
                      int64_t output, int64_t most_rows) {
    *medians = (hr_medians){.targets = plan->targets + output, .stride = plan->n_outputs};
    HR_CARVE(arena, medians->order, most_rows);
    HR_CARVE(arena, medians->places, plan->matrix->n_rows);
    HR_CARVE(arena, medians->node, most_rows + 1);
    HR_CARVE(arena, medians->near, most_rows + 1);
}

static int by_target(const void *pa, const void *pb) {
    const int64_t a = ((const hr_ordered_target *)pa)->target;
    const int64_t b = ((const hr_ordered_target *)pb)->target;
    return (a > b) - (a < b);
}

static void add(const hr_medians *medians, hr_side *tree, int64_t place, int64_t weight) {
    const int64_t sum = weight * medians->order[place].target;
    for (int64_t i = place + 1, n = medians->n; i <= n; i += i & -i) {
        tree[i].weight += weight;
        tree[i].sum += sum;
    }
}

void hr_medians_open(hr_medians *medians, const hr_node *node) {
    const int64_t n = medians->n = hr_mass_rows(node->mass);
    for (int64_t i = 0; i < n; i++)
        medians->order[i] =
            (hr_ordered_target){medians->targets[node->rows[i] * medians->stride], node->rows[i],
                                (int32_t)hr_mass_weight(node->tallies[i].mass)};
    qsort(medians->order, n, sizeof *medians->order, by_target);
    memset(medians->node, 0, (n + 1) * sizeof *medians->node);
    for (int32_t place = 0; place < n; place++) {
        medians->places[medians->order[place].row] = place;
        add(medians, medians->node, place, medians->order[place].weight);
    }
}

void hr_medians_rewind(hr_medians *medians) {
    memset(medians->near, 0, (medians->n + 1) * sizeof *medians->near);
}

void hr_medians_pass(hr_medians *medians, int64_t row, int64_t weight) {
    add(medians, medians->near, medians->places[row], weight);
}

/* The lowest target at which a side's running weight passes `most`, and the sums before it. */
static int64_t descend(const hr_medians *medians, bool near, int64_t most, hr_side *before) {
    hr_side sums = {0, 0};
    int64_t place = 0;
    for (int64_t step = INT64_C(1) << (63 - __builtin_clzll(medians->n)); step > 0; step /= 2) {
        if (place + step > medians->n) continue;
        hr_side part = medians->near[place + step];
        if (!near) {
            part.weight = medians->node[place + step].weight - part.weight;
            part.sum = medians->node[place + step].sum - part.sum;
        }
        const int64_t fits = -(int64_t)(sums.weight + part.weight <= most);
        sums.weight += part.weight & fits;
        sums.sum += part.sum & fits;
        place += step & fits;
    }
    *before = sums;
    return medians->order[place].target;
}

int64_t hr_medians_deviation(const hr_medians *medians, hr_side side, bool near) {
    hr_side below;
    const int64_t median = descend(medians, near, side.weight / 2, &below);
    return (side.sum - below.sum) - below.sum + median * (2 * below.weight - side.weight);
}

double hr_medians_level(const hr_medians *medians, int64_t weight, bool near) {
    hr_side unused;
    return hr_midway((double)descend(medians, near, (weight - 1) / 2, &unused),
                     (double)descend(medians, near, weight / 2, &unused));
}
