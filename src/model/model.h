/* The model handle: named arrays, with the views of them that prediction uses. */
#pragma once

#include "core/arrays.h"
#include "core/options.h"
#include "data/learner.h"
#include "transform/transform.h"

struct hr_model {
    const hr_learner *learner;
    hr_options *options;
    hr_arrays *arrays;

    /* Checked views of `arrays`. */
    hr_purpose purpose;
    int64_t n_outputs;
    hr_transform transform;
    hr_classes classes;
    const int64_t *class_starts; /* In `arrays`, or `one_output`. */
    int64_t one_output[2];
    const int64_t *class_order; /* In `arrays`, or NULL. */
    void *predictor;            /* The learner's own. */
};

/* A task as "transform/task" spells it. */
const char *hr_task_name(hr_task_kind task);

/* Makes a model of a learner's options and arrays, after checking that the arrays are consistent,
 * so that prediction need trust nothing. It takes over both, even on failure. Trained and loaded
 * models both come through here, and a learner may spare the checks of those just `trained`. */
hr_status hr_model_assemble(hr_context *ctx, hr_options *options, hr_arrays *arrays, bool trained,
                            hr_model **model);
