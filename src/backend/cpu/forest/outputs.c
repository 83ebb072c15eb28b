/* Sums for each output, which follow the rows that a sweep passes. */
#include "backend/cpu/forest/outputs.h"

#include <string.h>

static int64_t n_totals(const hr_forest_plan *plan) {
    return plan->n_classes ? plan->n_classes : plan->n_outputs;
}

static int64_t n_medians(const hr_forest_plan *plan) {
    return plan->criterion == HR_ABSOLUTE_ERROR ? plan->n_outputs : 0;
}

void hr_outputs_carve(hr_outputs *outputs, hr_arena *arena, const hr_forest_plan *plan,
                      int64_t most_rows) {
    outputs->plan = plan;
    HR_CARVE(arena, outputs->totals, n_totals(plan));
    HR_CARVE(arena, outputs->passed, n_totals(plan));
    HR_CARVE(arena, outputs->node_sums, plan->n_outputs);
    HR_CARVE(arena, outputs->near_sums, plan->n_outputs);
    HR_CARVE(arena, outputs->far_sums, plan->n_outputs);
    HR_CARVE(arena, outputs->medians, n_medians(plan));
    hr_medians unused;
    for (int64_t o = 0; o < n_medians(plan); o++)
        hr_medians_carve(arena->memory ? &outputs->medians[o] : &unused, arena, plan, o, most_rows);
}

/* A side's weight and, without classes, its sum of weight times target. */
static hr_side plain_side(const hr_outputs *outputs, int64_t o, bool near) {
    return near ? (hr_side){outputs->near_weight, outputs->passed[o]}
                : (hr_side){outputs->weight - outputs->near_weight,
                            outputs->totals[o] - outputs->passed[o]};
}

static hr_side side_of(const hr_outputs *outputs, int64_t o, bool near) {
    hr_side side = plain_side(outputs, o, near);
    if (outputs->plan->n_classes) side.sum = near ? outputs->near_sums[o] : outputs->far_sums[o];
    else if (outputs->plan->criterion == HR_ABSOLUTE_ERROR)
        side.sum = hr_medians_deviation(&outputs->medians[o], side, near);
    return side;
}

static double emphasis(const hr_forest_plan *plan, int64_t o) {
    return plan->n_classes ? 1.0 : plan->scales[o].emphasis;
}

void hr_outputs_open(hr_outputs *outputs, const hr_node *node) {
    const hr_forest_plan *plan = outputs->plan;
    outputs->weight = hr_mass_weight(node->mass);
    memset(outputs->totals, 0, n_totals(plan) * sizeof *outputs->totals);
    for (int64_t i = 0; i < hr_mass_rows(node->mass); i++) {
        const int64_t weight = hr_mass_weight(node->tallies[i].mass);
        const int64_t first = node->rows[i] * plan->n_outputs;
        for (int64_t o = 0; o < plan->n_outputs; o++) {
            if (plan->n_classes) outputs->totals[plan->labels[first + o]] += weight;
            else outputs->totals[o] += weight * plan->targets[first + o];
        }
    }
    memset(outputs->node_sums, 0, plan->n_outputs * sizeof *outputs->node_sums);
    for (int64_t o = 0; plan->n_classes && o < plan->n_outputs; o++)
        for (int64_t c = plan->class_starts[o]; c < plan->class_starts[o + 1]; c++)
            outputs->node_sums[o] += hr_class_term(plan->criterion, outputs->totals[c]);
    for (int64_t o = 0; o < n_medians(plan); o++) hr_medians_open(&outputs->medians[o], node);

    hr_outputs_rewind(outputs);
    outputs->node_score = 0.0;
    for (int64_t o = 0; o < plan->n_outputs; o++)
        outputs->node_score =
            hr_add_score(outputs->node_score, emphasis(plan, o),
                         hr_node_score(plan->criterion, side_of(outputs, o, false)));
}

void hr_outputs_rewind(hr_outputs *outputs) {
    const hr_forest_plan *plan = outputs->plan;
    outputs->near_weight = 0;
    memset(outputs->passed, 0, n_totals(plan) * sizeof *outputs->passed);
    memset(outputs->near_sums, 0, plan->n_outputs * sizeof *outputs->near_sums);
    memcpy(outputs->far_sums, outputs->node_sums, plan->n_outputs * sizeof *outputs->far_sums);
    for (int64_t o = 0; o < n_medians(plan); o++) hr_medians_rewind(&outputs->medians[o]);
}

void hr_outputs_pass(hr_outputs *outputs, int64_t row, int64_t weight) {
    const hr_forest_plan *plan = outputs->plan;
    const hr_criterion criterion = plan->criterion;
    const int64_t first = row * plan->n_outputs;
    outputs->near_weight += weight;
    for (int64_t o = 0; o < plan->n_outputs; o++) {
        if (plan->n_classes == 0) {
            outputs->passed[o] += weight * plan->targets[first + o];
            continue;
        }
        const int32_t label = plan->labels[first + o];
        const int64_t near = outputs->passed[label];
        const int64_t far = outputs->totals[label] - near;
        outputs->passed[label] = near + weight;
        outputs->near_sums[o] +=
            hr_class_term(criterion, near + weight) - hr_class_term(criterion, near);
        outputs->far_sums[o] +=
            hr_class_term(criterion, far - weight) - hr_class_term(criterion, far);
    }
    for (int64_t o = 0; o < n_medians(plan); o++)
        hr_medians_pass(&outputs->medians[o], row, weight);
}

double hr_outputs_score(const hr_outputs *outputs) {
    const hr_forest_plan *plan = outputs->plan;
    double total = 0.0;
    for (int64_t o = 0; o < plan->n_outputs; o++)
        total = hr_add_score(
            total, emphasis(plan, o),
            hr_cut_score(plan->criterion, side_of(outputs, o, true), side_of(outputs, o, false)));
    return total;
}

double hr_outputs_level(const hr_outputs *outputs, int64_t output, bool near) {
    const hr_side side = plain_side(outputs, output, near);
    if (outputs->plan->criterion != HR_ABSOLUTE_ERROR) return hr_mean(side.sum, side.weight);
    return hr_medians_level(&outputs->medians[output], side.weight, near);
}
