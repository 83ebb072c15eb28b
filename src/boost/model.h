/* A boosted model as the "learner/" arrays. docs/model-file.md describes them. */
#pragma once

#include "boost/loss_kind.h"
#include "data/learner.h"
#include "tree/ensemble.h"
#include "tree/exact.h"

/* A row has K = trees.n_outputs scores, those of one output after another. Tree
 * (round * n_members + member) * K + k adds to score k, which is base[k] + sum / n_members. */
typedef struct hr_booster {
    hr_ensemble trees; /* They take turns, and their divisor is n_members. */
    const double *base;
    int64_t n_members;
    hr_loss_kind loss;

    int64_t n_outputs;           /* Of the target. */
    const int64_t *class_starts; /* As in hr_training. */
} hr_booster;

/* The classes of an output, or 0. */
static inline int64_t hr_booster_n_classes(const hr_booster *booster, int64_t output) {
    const int64_t *starts = booster->class_starts;
    return starts ? starts[output + 1] - starts[output] : 0;
}

/* What a regression or a ranking predicts from a score. */
static inline double hr_booster_value(const hr_booster *booster, double score) {
    return hr_loss_is_exponential(booster->loss) ? hr_exp(score) : score;
}

/* A booster for this training, as yet without trees, base or members. */
hr_booster hr_booster_shape(const hr_training *training, hr_loss_kind loss);

/* Gives such a booster a view of the trees, base and members of `model`. Fails unless that is a
 * booster of the same loss which reads and predicts what the "transform/" of `arrays` says. */
hr_status hr_booster_start_from(hr_context *ctx, const hr_model *model, const hr_arrays *arrays,
                                hr_booster *booster);

/* Adds the arrays of a booster whose base and members are set: the trees that it has, followed by
 * `added`, in whole rounds. It is then a view of those arrays. A file only loads if each tree
 * passes hr_ensemble_check(): no gain below 0, and no cover below FLT_MIN. */
hr_status hr_booster_store(hr_context *ctx, hr_booster *booster, const hr_tree *added,
                           int64_t n_added, hr_arrays *arrays);

/* A view of a model's arrays, which are checked in full unless the signature trusts them. */
hr_status hr_booster_open(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                          hr_booster *booster);
