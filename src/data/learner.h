/* What a learner is: a way from a data set to named arrays, and from those to predictions. */
#pragma once

#include "core/arrays.h"
#include "core/options.h"
#include "data/class_order.h"
#include "data/scaling.h"
#include "data/trials.h"

/* What a learner's options ask it to do. */
typedef struct hr_purpose {
    hr_task_kind task;
    bool pairwise; /* The columns are the training rows, and the learner checks them itself. */
    bool open;     /* The options leave it to the target whether to classify or to regress. */
    hr_class_order class_order;
    const hr_model *earlier; /* That training is to continue, or NULL. It may be of any learner. */
    const hr_data *valid;    /* Rows that training is to be judged by, or NULL. */
    hr_scaling scale, table_scale; /* The option, and what its auto means for a table. */
} hr_purpose;

typedef struct hr_training {
    const hr_options *options;
    const hr_data *data; /* At least one row and one column. */
    int64_t first_row;   /* Its number among the rows of all ranks. */
    int64_t n_outputs;
    const hr_classes *classes; /* These three to classify; else NULL. See data/outputs.h. */
    const int64_t *class_starts;
    const int32_t *row_class;
    const double *targets;      /* To regress or rank, rows x outputs finite ones; else NULL. */
    const uint8_t *categorical; /* For each column, or NULL. The codes in them are valid. */
    hr_task_kind task;          /* To rank, the data has groups. */

    /* For trees, the last `n_derived` columns of `data` are calendar parts, which options that go
     * by column do not count. `sources` then has the user's column behind every column. */
    int64_t n_derived;
    const int32_t *sources;

    /* The purpose's rows in the same terms, or NULL: at least one, with these classes and category
     * codes. Open-ended text may be narrower or wider than `data`. */
    const struct hr_training *valid;
} hr_training;

/* What a model takes and gives. */
typedef struct hr_signature {
    hr_purpose purpose;
    int64_t n_cols, n_classes, n_outputs;
    const int64_t *class_starts; /* These two are as in hr_training, and outlive the predictor. */
    const uint8_t *categorical;
    const int64_t
        *class_order; /* The class at each place, for ties; or NULL. It too outlives it. */
    bool open_ended;  /* Data may be wider, and the model is 0 in the further columns. */
    bool trusted;     /* The arrays come straight from the learner. */
} hr_signature;

typedef enum hr_wanted {
    HR_WANT_PREDICTIONS,
    HR_WANT_DECISIONS,
    HR_WANT_PROBABILITIES,
    HR_WANT_LEAVES,
    HR_WANT_INTERVALS,
    HR_WANT_SHAP /* Only of trees. */
} hr_wanted;

/* Who shares a prediction out as SHAP values: each of the learner's columns belongs to one. */
typedef struct hr_players {
    int64_t n;
    const int32_t *of_column; /* NULL if each is a player of its own. */
} hr_players;

typedef struct hr_prediction {
    const hr_options *options;
    const hr_data *data; /* Of the model's width, unless open-ended or pairwise. */
    hr_wanted wanted;
    void *out;          /* Doubles, or int64_t for leaves. */
    double coverage;    /* Of intervals. */
    hr_players players; /* Of SHAP values. */
} hr_prediction;

/* What predicting single rows needs: the learner's allocation, and perhaps one of the back end's.
 */
typedef struct hr_row_plan {
    void *own, *backend;
} hr_row_plan;

typedef struct hr_learner {
    const hr_option_table *options; /* Their group is the learner's name. */
    const char *noun;               /* What a message calls it. */
    int64_t most_rows, most_cols;   /* Checked before anything is read of a data set. */
    const char *regression_hint;    /* How to ask it for regression. */
    const char *probability_hint;   /* Why a classifier of its may lack probabilities. */
    bool several_outputs;           /* Whether a target may have several columns. */
    bool ranks;                     /* Whether it can learn to rank. */
    bool has_intervals;             /* Whether its regressions may be asked for them. */
    bool may_be_open_ended;         /* Whether it predicts from data wider than a model. */
    bool has_log_loss;              /* Whether its probabilities are also scored by that. */
    bool shares_rows;      /* Whether ranks divide its rows among them, and not its tasks. */
    bool needs_one_hot;    /* Whether it takes neither categories nor gaps. */
    bool takes_any_labels; /* Whether, outside tables, all whole numbers are classes. */

    hr_purpose (*purpose)(const hr_options *options);

    /* Spells out the options that follow from the task, or refuses those that contradict it.
     * Training sees the result, and the model keeps it. May be NULL. */
    hr_status (*settle)(hr_context *ctx, hr_options *options, hr_task_kind task);

    /* Adds the "learner/", "calibration/", "report/" and "run/" arrays to the "transform/" ones. */
    hr_status (*train)(hr_context *ctx, const hr_training *training, hr_arrays *arrays);

    /* NULL, or the most GPUs that can share that work, by tasks; see core/gang.h. */
    int64_t (*count_shares)(const hr_training *training);

    /* NULL, or runs those trials that can share work, and delivers each that goes well; the rest
     * are then trained one at a time. `training` has all rows, one output and no options. The
     * candidates are settled, and none is pairwise. */
    hr_status (*run_trials)(hr_context *ctx, const hr_training *training, const hr_trials *trials);

    /* Checks arrays that may come from any file, and makes a predictor that borrows them. The
     * caller closes `*predictor` if it is set, also on failure. */
    hr_status (*open)(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                      void **predictor);
    void (*close)(void *predictor);

    int64_t (*n_decisions)(const void *predictor, const hr_options *options);
    int64_t (*n_probabilities)(const void *predictor);
    int64_t (*n_trees)(const void *predictor); /* NULL if it has none. */
    hr_status (*predict)(hr_context *ctx, const void *predictor, const hr_prediction *prediction);

    /* For one row at a time on the host. The first takes a prediction without data, and the caller
     * frees the plan, also on failure. The second never allocates, locks or explains: it gives
     * HR_ERR_DATA for a negative feature that it cannot take, and HR_ERR_NUMERIC for an overflow.
     * Features are finite or, for trees, NaN. */
    hr_status (*plan_row)(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                          hr_row_plan *plan);
    hr_status (*predict_row)(const hr_row_plan *plan, const double *features, double *out);

    /* Adds the array that hr_model_derive() was asked for. */
    hr_status (*derive)(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays);
} hr_learner;

/* A learner of one output refuses a wider target once it reads that. */
static inline int64_t hr_count_outputs(const hr_learner *learner, const hr_data *data) {
    return learner->several_outputs ? hr_max(1, data->target.n_targets) : 1;
}
