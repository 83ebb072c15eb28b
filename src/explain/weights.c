/* The weights of a linear model, in the units of the user's columns and target. */
#include <string.h>

#include "explain/explainer.h"
#include "explain/names.h"
#include "transform/arrays.h"

static bool has_pairs(const hr_model *model) {
    const hr_array *scheme = hr_arrays_find(model->arrays, "learner/multi_class");
    const bool is_svm = strcmp(hr_model_learner(model), "svm") == 0;
    return hr_model_n_classes(model) > 2 && (is_svm || strcmp(scheme->values, "ovo") == 0);
}

static hr_status name_features(hr_context *ctx, const hr_model *model, hr_strings *names) {
    const hr_transform *t = &model->transform;
    const bool are_columns = t->n_features == t->n_cols && t->dictionaries.n == 0 && !t->from_table;
    if (!t->features || are_columns) return hr_name_columns(ctx, model, names);
    HR_CHECK(hr_arrays_need_strings(ctx, model->arrays, HR_ARRAY_NAME, names));
    if (names->n == t->n_features) return HR_OK;
    return hr_arrays_refuse(ctx, HR_ARRAY_NAME, "does not name every feature");
}

/* Takes the scaling of the features out of one vector. Dates then count days since 1970. */
static void unscale(const hr_transform *t, double *weights, double *intercept) {
    for (int64_t i = 0; t->features && i < t->n_features; i++) {
        const hr_feature_formula *f = &t->features[i];
        if (f->level != HR_NOT_ONE_HOT) continue;
        weights[i] /= f->scale;
        *intercept -= weights[i] * f->shift;
        if (f->part == HR_PART_VALUE && t->from_table && t->schema->table.is_date[f->column])
            weights[i] *= HR_SECONDS_PER_DAY;
    }
}

hr_status hr_explain_weights(const hr_explainer *e, const hr_array *coef) {
    hr_context *ctx = e->ctx;
    const hr_model *model = e->model;
    const hr_transform *t = &model->transform;
    const int64_t n_vectors = coef->shape[0];
    const hr_shape shape = HR_MATRIX(n_vectors, t->n_features);
    const double *learned = NULL;
    int64_t *columns = NULL;
    double *values = NULL;
    double *scaled = NULL;
    double *intercepts = NULL;
    HR_CHECK(hr_arrays_need(ctx, model->arrays, "learner/intercept", HR_F64, HR_VECTOR(n_vectors),
                            &learned));
    HR_CHECK(hr_put_names(ctx, model, has_pairs(model) ? hr_name_pairs : hr_name_outputs,
                          e->results, "weights/outputs"));
    HR_CHECK(hr_put_names(ctx, model, name_features, e->results, "weights/features"));
    HR_CHECK(hr_arrays_add(ctx, e->results, "weights/columns", HR_I64, HR_VECTOR(t->n_features),
                           &columns));
    HR_CHECK(hr_arrays_add(ctx, e->results, "weights/values", HR_F64, shape, &values));
    HR_CHECK(hr_arrays_add(ctx, e->results, "weights/scaled", HR_F64, shape, &scaled));
    HR_CHECK(hr_arrays_add(ctx, e->results, "weights/intercepts", HR_F64, HR_VECTOR(n_vectors),
                           &intercepts));
    for (int64_t i = 0; i < t->n_features; i++) columns[i] = hr_feature_column(t, i);
    for (int64_t i = 0; i < coef->n_values; i++)
        values[i] = scaled[i] = ((const double *)coef->values)[i] * t->target_scale;
    for (int64_t v = 0; v < n_vectors; v++) {
        intercepts[v] = learned[v] * t->target_scale + t->target_shift;
        unscale(t, values + v * t->n_features, &intercepts[v]);
    }
    return HR_OK;
}
