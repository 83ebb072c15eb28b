/* Dealing rows to problems. */
#include "linear/problems.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/pairs.h"

/* In one copy, a class's rows have a cell for each other class. */
hr_status hr_problems_lay_out(const hr_problems *problems, hr_linear_plan *plan) {
    const hr_linear_setup *setup = problems->setup;
    const int64_t k = setup->n_classes;
    plan->n_lanes = plan->width = problems->n_copies * problems->n_tasks * setup->loss.span;
    if (setup->scheme != HR_OVO) return HR_OK;

    plan->width = problems->n_copies * (k - 1);
    int64_t *lanes = NULL;
    HR_CHECK(HR_ALLOC(setup->ctx, &lanes, 4 * plan->n_lanes));
    int64_t *places = lanes + 2 * plan->n_lanes;
    for (int64_t place = 0; place < 2 * plan->n_lanes; place++) {
        const int64_t own = place / plan->width;
        const int64_t copy = place % plan->width / (k - 1);
        const int64_t other = place % (k - 1) + (place % (k - 1) >= own);
        lanes[place] =
            copy * problems->n_tasks + hr_pair_index(k, hr_min(own, other), hr_max(own, other));
        places[2 * lanes[place] + (own > other)] = place;
    }
    plan->lanes = lanes;
    plan->places = places;
    return HR_OK;
}

/* Of two classes the later is positive, and of a pair among more, the earlier. Against the rest,
 * only the positive class has its weight, as in LIBLINEAR. */
double hr_class_cost(const hr_problems *problems, int64_t class, int64_t cell) {
    const hr_linear_setup *setup = problems->setup;
    const double weight = setup->class_weights[class];
    if (setup->scheme == HR_OVO) return cell >= class ? weight : -weight;
    if (setup->scheme != HR_OVR) return cell == class ? weight : -weight;
    if (setup->n_classes <= 2) return class == setup->n_classes - 1 ? weight : -weight;
    return problems->first_task + cell == class ? weight : -1.0;
}

void hr_problems_fill(const hr_problems *problems, const hr_linear_plan *plan, hr_sheet sheet,
                      double *values) {
    const hr_linear_setup *setup = problems->setup;
    const int64_t n_rows = setup->design.matrix.n_rows;
    const int64_t n_cells = plan->width / problems->n_copies;
#pragma omp parallel for num_threads(hr_threads_for(setup->ctx, n_rows * plan->width))
    for (int64_t row = 0; row < n_rows; row++) {
        const hr_example example = hr_example_at(setup, row);
        double *out = values + row * plan->width;
        for (int64_t copy = 0; copy < problems->n_copies; copy++) {
            const double weight = hr_is_held(problems, copy, row) ? 0.0 : example.weight;
            for (int64_t cell = 0; cell < n_cells; cell++)
                *out++ = sheet == HR_TARGETS
                             ? setup->training->targets[example.number]
                             : weight * hr_class_cost(problems, example.class, cell);
        }
    }
}
