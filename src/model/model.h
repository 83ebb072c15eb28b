/* The model handle: named arrays, with the views of them that prediction uses. */
#pragma once

#include "core/arrays.h"
#include "core/options.h"
#include "data/learner.h"

struct hr_model {
    const hr_learner *learner;
    hr_options *options;
    hr_arrays *arrays;

    /* Checked views of `arrays`. */
    hr_purpose purpose;
    int64_t n_cols, index_base;
    hr_strings column_names;
    hr_classes classes;
    void *predictor; /* The learner's own. */
};

/* A task as "transform/task" spells it. */
const char *hr_task_name(hr_task_kind task);

/* Makes a model of a learner's options and arrays, after checking that the arrays are consistent,
 * so that prediction need trust nothing. It takes over both, even on failure. Trained and loaded
 * models both come through here. */
hr_status hr_model_assemble(hr_context *ctx, hr_options *options, hr_arrays *arrays,
                            hr_model **model);
