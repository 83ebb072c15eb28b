/* A model of trees as one of XGBoost's boosters.
 *
 * XGBoost sums trees of one number each into *groups*, and passes the sums through its objective's
 * link. So divisors and temperatures go into the leaves, base scores into those of the first round,
 * and a tree whose leaves have several numbers is written once for each. */
#include <string.h>

#include "boost/predict.h"
#include "core/context.h"
#include "forest/forest.h"
#include "io/token.h"
#include "model/exchange/xgboost.h"

typedef struct objective {
    const char *name;
    const char *neutral_base; /* What the link makes of 0. */
    const char *parameters;   /* The member that XGBoost looks for. Prediction does not use it. */
} objective;

static const objective IDENTITY = {"reg:squarederror", "0", "reg_loss_param"};
static const objective LOGISTIC = {"binary:logistic", "0.5", "reg_loss_param"};
static const objective SOFTMAX = {"multi:softprob", "0", "softmax_multiclass_param"};
static const objective POISSON = {"count:poisson", "1", "poisson_regression_param"};
static const objective GAMMA = {"reg:gamma", "1", "reg_loss_param"};
static const objective TWEEDIE = {"reg:tweedie", "1", "tweedie_regression_param"};
static const objective RANKING = {"rank:ndcg", "0", "lambdarank_param"};

typedef struct plan {
    const hr_ensemble *trees;
    const objective *objective;
    int64_t n_groups, n_rounds;
    int64_t first_sum;                 /* The one of ours that is group 0. */
    const double *base, *temperatures; /* Each may be NULL. */
} plan;

/* As in XGBoost's own models, two classes have one number: the second's. */
static plan plan_forest(const hr_model *model) {
    const hr_ensemble *trees = hr_forest_trees(model->predictor);
    const int64_t first = trees->n_outputs == 1 && trees->n_classes == 2;
    return (plan){.trees = trees,
                  .objective = &IDENTITY,
                  .n_groups = hr_ensemble_width(trees) - first,
                  .n_rounds = trees->n_trees,
                  .first_sum = first};
}

/* NULL if XGBoost has none with the booster's link. */
static const objective *objective_of(const hr_booster *booster) {
    if (booster->loss == HR_LOSS_POISSON) return &POISSON;
    if (booster->loss == HR_LOSS_GAMMA) return &GAMMA;
    if (booster->loss == HR_LOSS_TWEEDIE) return &TWEEDIE;
    if (booster->loss == HR_LOSS_LISTNET) return &RANKING;
    if (!booster->class_starts) return &IDENTITY;
    if (booster->n_outputs == 1 && hr_booster_n_classes(booster, 0) > 2) return &SOFTMAX;
    for (int64_t o = 0; o < booster->n_outputs; o++)
        if (hr_booster_n_classes(booster, o) != 2) return NULL;
    return &LOGISTIC;
}

static plan plan_booster(const hr_model *model) {
    const hr_boost_predictor *predictor = model->predictor;
    const hr_booster *booster = &predictor->booster;
    return (plan){.trees = &booster->trees,
                  .objective = objective_of(booster),
                  .n_groups = booster->trees.n_outputs,
                  .n_rounds = booster->trees.n_trees / booster->trees.n_outputs,
                  .base = booster->base,
                  .temperatures = hr_boost_temperatures(predictor, model->options)};
}

static hr_xgboost_tree tree_at(const plan *p, int64_t id) {
    const int64_t round = id / p->n_groups;
    const int64_t group = id % p->n_groups;
    const int64_t output = p->objective == &SOFTMAX ? 0 : group;
    const double temperature = p->temperatures ? p->temperatures[output] : 1.0;
    return (hr_xgboost_tree){.trees = p->trees,
                             .number = p->trees->take_turns ? id : round,
                             .sum = p->first_sum + group,
                             .factor = 1.0 / (p->trees->divisor * temperature),
                             .offset = p->base && round == 0 ? p->base[group] / temperature : 0.0,
                             .id = id};
}

static hr_status write_trees(hr_export *out, const plan *p) {
    const int64_t n_trees = p->n_rounds * p->n_groups;
    hr_export_number(out, "\"gbtree_model_param\":{\"num_parallel_tree\":\"1\",\"num_trees\":\"",
                     (double)n_trees, "\"},\"iteration_indptr\":[0");
    for (int64_t end = p->n_groups; end <= n_trees; end += p->n_groups)
        hr_export_number(out, ",", (double)end, "");
    hr_export_text(out, "],\"tree_info\":[0");
    for (int64_t id = 1; id < n_trees; id++)
        hr_export_number(out, ",", (double)(id % p->n_groups), "");
    hr_export_text(out, "],\"trees\":[");
    for (int64_t id = 0; id < n_trees; id++) {
        const hr_xgboost_tree tree = tree_at(p, id);
        HR_CHECK(hr_xgboost_write_tree(out, &tree));
        hr_export_text(out, id + 1 < n_trees ? "," : "]");
    }
    return HR_OK;
}

static void write_objective(hr_export *out, const plan *p) {
    const bool has_classes = p->objective == &SOFTMAX;
    const double n_groups = (double)p->n_groups;
    hr_export_text(out, "\"learner_model_param\":{\"base_score\":\"");
    hr_export_text(out, p->objective->neutral_base);
    hr_export_number(out, "\",\"num_feature\":\"", (double)p->trees->n_cols, "\",");
    hr_export_number(out, "\"num_class\":\"", has_classes ? n_groups : 0.0, "\",");
    hr_export_number(out, "\"num_target\":\"", has_classes ? 1.0 : n_groups, "\"},");
    hr_export_text(out, "\"objective\":{\"name\":\"");
    hr_export_text(out, p->objective->name);
    hr_export_text(out, "\",\"");
    hr_export_text(out, p->objective->parameters);
    hr_export_text(out, "\":{");
    if (has_classes) hr_export_number(out, "\"num_class\":\"", n_groups, "\"");
    hr_export_text(out, "}}");
}

hr_status hr_xgboost_write(hr_export *out) {
    const hr_model *model = out->model;
    if (out->variant && strcmp(out->variant, "codes") != 0)
        return hr_fail(out->ctx, HR_ERR_OPTION,
                       "only xgboost:codes is a variant of xgboost, not %s",
                       hr_quote(hr_token_of(out->variant)).text);
    const plan p = model->learner == &hr_forest_learner ? plan_forest(model) : plan_booster(model);
    if (!p.objective)
        return hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                       "XGBoost classifies either one output of two or more classes, or several "
                       "outputs of just two each");
    hr_export_text(out, "{\"version\":[2,0,0],\"learner\":{");
    HR_CHECK(hr_xgboost_write_names(out));
    write_objective(out, &p);
    hr_export_text(out, ",\"gradient_booster\":{\"name\":\"gbtree\",\"model\":{");
    if (!out->variant) HR_CHECK(hr_xgboost_write_categories(out));
    HR_CHECK(write_trees(out, &p));
    hr_export_text(out, "}}}}\n");
    return HR_OK;
}
