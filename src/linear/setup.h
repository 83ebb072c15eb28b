/* What options and data come to, before any problem is solved. */
#pragma once

#include "linear/backend.h"
#include "linear/linear.h"

typedef struct hr_linear_setup {
    hr_context *ctx;
    const hr_training *training;
    const hr_option_value *values; /* Of the options. */

    hr_linear_kind kind;
    hr_scheme scheme; /* HR_OVR if there is only one vector of weights. */
    hr_method method;
    hr_linear_loss loss;
    hr_penalty penalties[2];  /* Of the columns, and of the bias. */
    double intercept_scaling; /* 0 without an intercept. */
    bool standardises;

    int64_t n_classes; /* 1 without classes. */
    int64_t n_tasks;   /* The classes or pairs that are solved apart. */
    double *class_weights;
    double *class_masses; /* The weights of each class's rows, times its own. */
    double target_size;   /* A typical one. */

    hr_design design;
    int64_t *order; /* The row of the data behind each of the design, or NULL for the same. */
    int64_t *stored, *group_starts, *entry_starts;
    void *host_copy;
} hr_linear_setup;

/* The caller clears the setup, also on failure. */
hr_status hr_linear_set_up(hr_context *ctx, const hr_training *training, hr_linear_setup *setup);
void hr_linear_setup_clear(hr_linear_setup *setup);

/* Its parts: from the options, and then from the rows. */
hr_status hr_linear_formulate(hr_linear_setup *setup);
hr_status hr_linear_arrange(hr_linear_setup *setup);

/* What the problem lacks for its dual to have only bounds, or NULL. */
const char *hr_dual_obstacle(const hr_linear_setup *setup);

static inline bool hr_is_free(hr_penalty penalty) { return penalty.l1 + penalty.l2 == 0.0; }

static inline bool hr_loss_has_kinks(const hr_linear_loss *loss) {
    return loss->family == HR_CRAMMER_SINGER || (loss->family == HR_QUADRATIC && loss->kappa == 0);
}

/* A row of the design. */
typedef struct hr_example {
    int64_t number; /* In the data. */
    int32_t class;  /* 0 without classes. */
    double weight;
} hr_example;

static inline hr_example hr_example_at(const hr_linear_setup *setup, int64_t row) {
    const hr_training *training = setup->training;
    const int64_t number = setup->order ? setup->order[row] : row;
    return (hr_example){number, training->row_class ? training->row_class[number] : 0,
                        hr_row_weight(training->data, number)};
}
