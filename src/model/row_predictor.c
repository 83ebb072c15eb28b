/* Predicting one raw row at a time. All memory is taken beforehand. A failure is explained in the
 * predictor, since a context's message has a lock. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "model/wanted.h"
#include "transform/match.h"

struct hr_row_predictor {
    const hr_model *model;
    hr_row_plan plan;
    int64_t n_answers;
    bool needs_floats; /* Whether a feature must be finite as one. */
    double *cells, *features;
    char message[2 * sizeof(hr_place)];
};

static hr_status make(hr_context *ctx, const hr_model *model, hr_prediction prediction,
                      hr_row_predictor **predictor) {
    const hr_transform *t = &model->transform;
    hr_status status = HR_OK;
    hr_row_predictor *made = NULL;
    prediction.options = model->options;
    HR_CHECK(hr_model_check_wanted(ctx, model, &prediction));
    hr_enter(ctx);
    HR_TRY(HR_ALLOC_ZERO(ctx, &made, 1));
    made->model = model;
    made->n_answers = hr_model_n_answers(model, prediction.wanted);
    made->needs_floats = hr_model_n_trees(model) > 0 || (t->features && t->dtype == HR_F32);
    HR_TRY(HR_ALLOC(ctx, &made->cells, t->n_cols));
    HR_TRY(HR_ALLOC(ctx, &made->features, t->n_features));
    HR_TRY(model->learner->plan_row(ctx, model->predictor, &prediction, &made->plan));
    *predictor = made;
    made = NULL;
done:
    hr_row_predictor_free(made);
    return hr_leave(ctx, status);
}

hr_status hr_row_predictor_new(hr_context *ctx, const hr_model *model, hr_answer answer,
                               hr_row_predictor **predictor) {
    static const hr_wanted wanted[] = {[HR_ANSWER_PREDICTION] = HR_WANT_PREDICTIONS,
                                       [HR_ANSWER_DECISIONS] = HR_WANT_DECISIONS,
                                       [HR_ANSWER_PROBABILITIES] = HR_WANT_PROBABILITIES};
    HR_REQUIRE(ctx, model && predictor);
    HR_REQUIRE(ctx, (unsigned)answer <= HR_ANSWER_PROBABILITIES);
    return make(ctx, model, (hr_prediction){.wanted = wanted[answer]}, predictor);
}

hr_status hr_row_predictor_new_interval(hr_context *ctx, const hr_model *model, double coverage,
                                        hr_row_predictor **predictor) {
    HR_REQUIRE(ctx, model && predictor);
    return make(ctx, model, (hr_prediction){.wanted = HR_WANT_INTERVALS, .coverage = coverage},
                predictor);
}

void hr_row_predictor_free(hr_row_predictor *predictor) {
    if (!predictor) return;
    free(predictor->plan.backend);
    free(predictor->plan.own);
    free(predictor->features);
    free(predictor->cells);
    free(predictor);
}

int64_t hr_row_predictor_n_answers(const hr_row_predictor *predictor) {
    return predictor->n_answers;
}

const char *hr_row_predictor_message(const hr_row_predictor *predictor) {
    return predictor->message;
}

static hr_status refuse(hr_row_predictor *p, hr_status status, const char *cause) {
    (void)snprintf(p->message, sizeof p->message, "%s", cause);
    return status;
}

static hr_status refuse_column(hr_row_predictor *p, hr_status status, int64_t column,
                               const char *fault) {
    (void)snprintf(p->message, sizeof p->message, "column %s %s",
                   hr_column_label(p->model->transform.schema, column).text, fault);
    return status;
}

/* The empty text is a gap, unless training had such a category. */
static double code_of(const hr_transform *t, const hr_dictionary *d, const char *text) {
    if (!text || (!*text && !hr_dictionary_find(d, text))) return NAN;
    return hr_transform_code(t, d->column, text);
}

static hr_status read_cells(hr_row_predictor *p, const double *numbers, const char *const *texts) {
    const hr_transform *t = &p->model->transform;
    const bool takes_gaps = t->features || !p->model->learner->needs_one_hot;
    const hr_dictionary *next = t->dictionaries.columns;
    for (int64_t c = 0; c < t->n_cols; c++) {
        if (t->dictionaries.n > 0 && t->dictionaries.categorical[c]) {
            if (!texts)
                return refuse_column(p, HR_ERR_ARGUMENT, c, "holds categories, so it needs texts");
            p->cells[c] = code_of(t, next++, texts[c]);
            continue;
        }
        if (texts && texts[c])
            return refuse_column(p, HR_ERR_DATA, c, "takes a number, but was given a text");
        if (!numbers) return refuse_column(p, HR_ERR_ARGUMENT, c, "needs numbers");
        p->cells[c] = numbers[c];
        if (isinf(numbers[c])) return refuse_column(p, HR_ERR_DATA, c, "is infinite");
        if (isnan(numbers[c]) && !takes_gaps)
            return refuse_column(p, HR_ERR_DATA, c,
                                 "is a gap, which this learner takes only if trained on a table");
    }
    return HR_OK;
}

/* Rounded as hr_transform_apply() rounds them. Trees narrow their own. */
static hr_status find_features(hr_row_predictor *p) {
    const hr_transform *t = &p->model->transform;
    hr_transform_row(t, p->cells, HR_F64, p->features);
    for (int64_t f = 0; f < t->n_features; f++) {
        const double rounded = p->needs_floats ? (float)p->features[f] : p->features[f];
        if (isinf(rounded))
            return refuse_column(p, HR_ERR_DATA, hr_feature_column(t, f), "is too large");
        if (t->one_hot) p->features[f] = rounded;
    }
    return HR_OK;
}

static hr_status refuse_negative(hr_row_predictor *p) {
    const hr_transform *t = &p->model->transform;
    int64_t f = 0;
    while (f + 1 < t->n_features && !(p->features[f] < 0.0)) f++;
    return refuse_column(p, HR_ERR_DATA, hr_feature_column(t, f),
                         "is negative, which the model's kernel cannot take");
}

hr_status hr_row_predict(hr_row_predictor *predictor, const double *numbers,
                         const char *const *texts, double *out) {
    if (!predictor) return HR_ERR_ARGUMENT;
    if (!out) return refuse(predictor, HR_ERR_ARGUMENT, "hr_row_predict needs out");
    const hr_model *model = predictor->model;
    HR_CHECK(read_cells(predictor, numbers, texts));
    HR_CHECK(find_features(predictor));
    const hr_status status =
        model->learner->predict_row(&predictor->plan, predictor->features, out);
    if (status == HR_ERR_DATA) return refuse_negative(predictor);
    if (status != HR_OK)
        return refuse(predictor, status, "the answer overflowed; scale the row as in training");
    hr_transform_restore(&model->transform, out, 1);
    return HR_OK;
}
