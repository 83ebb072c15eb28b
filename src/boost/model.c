/* Between a booster and a model's arrays. */
#include "boost/model.h"

#include <math.h>
#include <string.h>

#include "boost/boost.h"
#include "boost/purpose.h"
#include "core/context.h"
#include "data/earlier.h"

#define BASE "learner/base"
#define N_MEMBERS "learner/n_members"
#define LOSS "learner/loss"

static hr_booster shape(int64_t n_cols, const uint8_t *categorical, int64_t n_outputs,
                        const int64_t *class_starts) {
    hr_booster booster = {
        .trees = {.n_cols = n_cols, .categorical = categorical, .take_turns = true},
        .n_outputs = n_outputs,
        .class_starts = class_starts};
    booster.trees.n_outputs = class_starts ? 0 : n_outputs;
    for (int64_t o = 0; class_starts && o < n_outputs; o++)
        booster.trees.n_outputs += hr_count_scores(hr_booster_n_classes(&booster, o));
    return booster;
}

hr_booster hr_booster_shape(const hr_training *training, hr_loss_kind loss) {
    hr_booster booster = shape(training->data->matrix.n_cols, training->categorical,
                               training->n_outputs, training->class_starts);
    booster.loss = loss;
    return booster;
}

static hr_status find_loss(hr_context *ctx, const hr_arrays *arrays, hr_loss_kind *loss) {
    const char *name = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, LOSS, &name));
    for (*loss = HR_LOSS_LOG; *loss <= HR_LOSS_CUSTOM; ++*loss)
        if (strcmp(name, hr_loss_name(*loss)) == 0) return HR_OK;
    return hr_arrays_refuse(ctx, LOSS, "names no loss");
}

/* Finds the arrays of a booster that has its shape, and checks all but the trees in them. */
static hr_status bind(hr_context *ctx, const hr_arrays *arrays, hr_booster *booster) {
    const int64_t n_scores = booster->trees.n_outputs;
    const int64_t *n_members = NULL;
    HR_CHECK(hr_ensemble_open(ctx, arrays, &booster->trees));
    HR_CHECK(hr_arrays_need(ctx, arrays, BASE, HR_F64, HR_VECTOR(n_scores), &booster->base));
    HR_CHECK(hr_arrays_need(ctx, arrays, N_MEMBERS, HR_I64, HR_SCALAR, &n_members));
    for (int64_t k = 0; k < n_scores; k++)
        if (!isfinite(booster->base[k])) return hr_arrays_refuse(ctx, BASE, "is not finite");
    const int64_t round = *n_members < 1 ? 0 : hr_product(*n_members, n_scores);
    if (round == 0 || booster->trees.n_trees % round != 0)
        return hr_arrays_refuse(ctx, N_MEMBERS, "does not divide the trees into whole rounds");
    booster->n_members = *n_members;
    booster->trees.divisor = (double)*n_members;
    return find_loss(ctx, arrays, &booster->loss);
}

hr_status hr_booster_start_from(hr_context *ctx, const hr_model *model, const hr_arrays *arrays,
                                hr_booster *booster) {
    const hr_loss_kind wanted = booster->loss;
    HR_CHECK(hr_earlier_check(ctx, model, hr_boost_options.group, "booster", arrays));
    HR_CHECK(bind(ctx, hr_model_arrays(model), booster));
    if (booster->loss == wanted) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "the booster of warm_start has the loss %s, and this fit %s",
                   hr_loss_name(booster->loss), hr_loss_name(wanted));
}

hr_status hr_booster_store(hr_context *ctx, hr_booster *booster, const hr_tree *added,
                           int64_t n_added, hr_arrays *arrays) {
    HR_CHECK(hr_ensemble_store(ctx, added, n_added, arrays, &booster->trees));
    HR_CHECK(hr_arrays_put(ctx, arrays, BASE, HR_F64, HR_VECTOR(booster->trees.n_outputs),
                           booster->base));
    HR_CHECK(hr_arrays_put(ctx, arrays, N_MEMBERS, HR_I64, HR_SCALAR, &booster->n_members));
    HR_CHECK(hr_arrays_put_text(ctx, arrays, LOSS, hr_loss_name(booster->loss)));
    return bind(ctx, arrays, booster);
}

hr_status hr_booster_open(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                          hr_booster *booster) {
    *booster = shape(signature->n_cols, signature->categorical, signature->n_outputs,
                     signature->class_starts);
    HR_CHECK(bind(ctx, arrays, booster));
    if (!hr_loss_suits(booster->loss, signature->purpose.task))
        return hr_arrays_refuse(ctx, LOSS, "does not suit the task");
    return signature->trusted ? HR_OK : hr_ensemble_check(ctx, &booster->trees);
}
