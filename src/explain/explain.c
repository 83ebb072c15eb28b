/* Explaining a model: settling which methods apply before any of them runs. */
#include <string.h>

#include "core/memory.h"
#include "explain/curves.h"
#include "explain/names.h"
#include "io/names.h"
#include "model/wanted.h"
#include "select/known.h"

/* In the order in which they run: curves may be chosen by the importances. */
typedef enum method { WEIGHTS, PERMUTATION, SHAP, DEPENDENCE, N_METHODS } method;

static const char *const method_names[N_METHODS] = {[WEIGHTS] = "weights",
                                                    [PERMUTATION] = "permutation",
                                                    [SHAP] = "shap",
                                                    [DEPENDENCE] = "dependence"};

typedef struct agenda {
    bool is_auto; /* Then a method that does not apply is left out, and otherwise refused. */
    bool runs[N_METHODS];
    hr_arrays *coef;
    hr_known known;
    hr_scoring scoring;
    hr_curves curves;
} agenda;

static hr_status add_method(hr_context *ctx, const char *name, agenda *a) {
    for (method m = 0; m < N_METHODS; m++) {
        if (strcmp(name, method_names[m]) != 0) continue;
        a->runs[m] = true;
        return HR_OK;
    }
    return hr_fail(ctx, HR_ERR_OPTION,
                   "unknown method %s; the methods are permutation, shap, weights and dependence",
                   hr_quote(hr_token_of(name)).text);
}

static hr_status read_methods(const hr_explainer *e, agenda *a) {
    const hr_option_value *setting = &e->settings[HR_EXPLAIN_METHODS];
    a->is_auto = setting->word != HR_NO_WORD;
    for (method m = 0; m < N_METHODS; m++) a->runs[m] = a->is_auto;
    if (a->is_auto) return HR_OK;
    hr_strings names = {0};
    hr_status status = hr_split_names(e->ctx, setting->text, &names);
    if (status == HR_OK && names.n == 0) status = add_method(e->ctx, "", a);
    for (int64_t i = 0; status == HR_OK && i < names.n; i++)
        status = add_method(e->ctx, hr_strings_at(&names, i), a);
    hr_strings_clear(&names);
    return status;
}

static hr_status settle_weights(const hr_explainer *e, agenda *a) {
    const hr_status status = hr_model_derive(e->ctx, e->model, "coef", &a->coef);
    if (status != HR_OK && status != HR_ERR_UNSUPPORTED) return status;
    a->runs[WEIGHTS] = a->coef && hr_arrays_at(a->coef, 0)->n_values > 0;
    if (a->runs[WEIGHTS] || a->is_auto) return HR_OK;
    return hr_fail(e->ctx, HR_ERR_UNSUPPORTED,
                   "weights need a linear model or an SVM with the linear kernel, and this %s "
                   "model has none",
                   hr_model_learner(e->model));
}

static hr_status settle_shap(const hr_explainer *e, agenda *a) {
    a->runs[SHAP] = hr_model_n_shap_outputs(e->model) > 0;
    return a->is_auto ? HR_OK : hr_model_check_shap(e->ctx, e->model);
}

static hr_status settle_permutation(const hr_explainer *e, agenda *a) {
    HR_CHECK(hr_scoring_parse(e->ctx, &e->settings[HR_EXPLAIN_SCORING], &a->scoring));
    if (a->scoring.n > 1)
        return hr_fail(e->ctx, HR_ERR_OPTION, "permutation importance takes one metric, not '%s'",
                       e->settings[HR_EXPLAIN_SCORING].text);
    if (a->is_auto && a->scoring.is_auto && !hr_data_has_answers(e->model, e->data)) {
        if (e->data->table.answer_fault)
            hr_warn(e->ctx, HR_WARN_DATA, "there is no permutation importance: %s",
                    e->data->table.answer_fault);
        a->runs[PERMUTATION] = false;
        return HR_OK;
    }
    HR_CHECK(hr_known_find(e->ctx, e->model, e->data, &a->known));
    return hr_scoring_settle(e->ctx, &a->known.problem, true, &a->scoring);
}

static hr_status settle(const hr_explainer *e, agenda *a) {
    HR_CHECK(read_methods(e, a));
    if (a->runs[DEPENDENCE]) HR_CHECK(hr_curves_find(e, &a->curves));
    if (a->runs[SHAP]) HR_CHECK(settle_shap(e, a));
    if (a->runs[WEIGHTS]) HR_CHECK(settle_weights(e, a));
    return a->runs[PERMUTATION] ? settle_permutation(e, a) : HR_OK;
}

static hr_status run_method(const hr_explainer *e, agenda *a, method m) {
    if (m == WEIGHTS) return hr_explain_weights(e, hr_arrays_at(a->coef, 0));
    if (m == PERMUTATION)
        return hr_explain_permutation(e, &a->known.problem, a->scoring.metrics[0]);
    if (m == SHAP) return hr_explain_shap(e);
    if (!a->curves.columns) HR_CHECK(hr_curves_choose(e, &a->curves));
    return hr_explain_dependence(e, a->curves.columns, a->curves.n);
}

static hr_status run_methods(const hr_explainer *e, agenda *a) {
    int64_t n_long = 0;
    for (method m = PERMUTATION; m < N_METHODS; m++) n_long += a->runs[m];
    hr_span part = {0, 0};
    for (method m = 0; m < N_METHODS; m++) {
        if (!a->runs[m]) continue;
        part = (hr_span){part.last, part.last + (m != WEIGHTS)};
        const hr_phase outer = hr_explainer_phase(e, part, hr_max(1, n_long));
        const hr_status status = run_method(e, a, m);
        hr_phase_end(e->ctx, outer);
        HR_CHECK(status);
    }
    return HR_OK;
}

static hr_status describe_model(hr_explainer *e) {
    static const char shape[] = "decision_function_shape";
    HR_CHECK(hr_options_copy(e->ctx, e->model->options, &e->model_options));
    if (hr_options_get(e->model_options, shape))
        HR_CHECK(hr_options_set(e->ctx, e->model_options, shape, "ovr"));
    HR_CHECK(hr_name_columns(e->ctx, e->model, &e->columns));
    return hr_arrays_put_strings(e->ctx, e->results, "columns", &e->columns);
}

static hr_status explain(hr_explainer *e) {
    hr_context *ctx = e->ctx;
    hr_status status = HR_OK;
    agenda a = {0};
    hr_set_progress(ctx, "explaining", 0.0);
    HR_TRY(describe_model(e));
    HR_TRY(settle(e, &a));
    HR_TRY(hr_sample_take(e));
    HR_TRY(hr_arrays_put(ctx, e->results, "n_rows", HR_I64, HR_SCALAR, &e->n_rows));
    status = run_methods(e, &a);
done:
    hr_sample_clear(e);
    hr_free(ctx, a.curves.columns);
    hr_known_clear(ctx, &a.known);
    hr_arrays_free(a.coef);
    hr_strings_clear(&e->columns);
    hr_options_free(e->model_options);
    return status;
}

hr_status hr_model_explain(hr_context *ctx, const hr_model *model, const hr_options *options,
                           const hr_data *data, hr_arrays **results) {
    HR_REQUIRE(ctx, model && data && results);
    *results = NULL;
    if (options && options->table != &hr_explain_options)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the options are of the group '%s', not of 'explain'",
                       options->table->group);
    if (model->transform.pairwise)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a model of a precomputed kernel has no columns to be explained by");
    if (data->matrix.n_rows == 0) return hr_fail(ctx, HR_ERR_DATA, "there are no rows to explain");
    hr_enter(ctx);
    hr_status status = HR_OK;
    hr_options *defaults = NULL;
    hr_explainer e = {.ctx = ctx, .model = model, .data = data};
    if (!options) HR_TRY(hr_options_from_table(ctx, &hr_explain_options, &defaults));
    e.settings = (options ? options : defaults)->values;
    HR_TRY(hr_arrays_new(ctx, &e.results));
    HR_TRY(explain(&e));
    *results = e.results;
    e.results = NULL;
done:
    hr_arrays_free(e.results);
    hr_options_free(defaults);
    return hr_leave(ctx, status);
}
