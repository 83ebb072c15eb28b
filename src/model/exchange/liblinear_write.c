/* Writing a linear model in LIBLINEAR's format. */
#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/token.h"
#include "linear/model.h"
#include "model/exchange/export.h"
#include "model/exchange/liblinear.h"

typedef struct writer {
    hr_export *out;
    const hr_linear_model *linear;
    int64_t *order;
    int64_t n_classes; /* 2 if the task has none. */
    int type;
} writer;

/* The first type with the model's objective, or else the nearest that predicts in the same way. */
static int nearest_type(const hr_options *options) {
    const int penalty = options->values[HR_LINEAR_PENALTY].word;
    hr_linear_kind loss = hr_linear_kind_of(options);
    if (loss == HR_HUBER_HINGE) loss = HR_HINGE;
    if (loss == HR_HINGE && options->values[HR_LINEAR_MULTI_CLASS].word == HR_ALL_MARGINS)
        return HR_LIBLINEAR_CRAMMER_SINGER;
    int nearest = -1;
    for (int t = 0; t < HR_N_LIBLINEAR_TYPES; t++) {
        if (hr_liblinear_types[t].loss != loss) continue;
        if (hr_liblinear_types[t].is_l1 == (penalty == HR_L1)) return t;
        if (nearest < 0) nearest = t;
    }
    return nearest;
}

static bool share_objective(int64_t number, int type) {
    if (number < 0 || number >= HR_N_LIBLINEAR_TYPES) return false;
    if (number == HR_LIBLINEAR_CRAMMER_SINGER || type == HR_LIBLINEAR_CRAMMER_SINGER)
        return number == type;
    return hr_liblinear_types[number].loss == hr_liblinear_types[type].loss &&
           hr_liblinear_types[number].is_l1 == hr_liblinear_types[type].is_l1;
}

static hr_status choose_type(const hr_export *out, int *type) {
    const int64_t *imported = hr_export_values(out, "report/liblinear_type", HR_I64, 1);
    *type = nearest_type(out->model->options);
    if (imported && share_objective(*imported, *type)) *type = (int)*imported;
    if (!out->variant) return HR_OK;
    const hr_token text = hr_token_of(out->variant);
    int64_t asked = 0;
    if (hr_scan_int(text.first, text.last, &asked) != text.last || !share_objective(asked, *type))
        return hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                       "LIBLINEAR has no type %s with this model's objective; that is type %d's",
                       hr_quote(text).text, *type);
    *type = (int)asked;
    return HR_OK;
}

/* The value of the column that carries the intercepts, or -1 for none. */
static double bias_of(const writer *w) {
    const hr_option_value *values = w->out->model->options->values;
    bool has_intercept = values[HR_LINEAR_FIT_INTERCEPT].number != 0.0;
    for (int64_t v = 0; v < w->linear->n_vectors; v++)
        has_intercept |= w->linear->intercepts[v] != 0.0;
    if (!has_intercept || w->type == HR_LIBLINEAR_ONE_CLASS) return -1.0;
    return values[HR_LINEAR_INTERCEPT_SCALING].number;
}

static void write_header(const writer *w, double bias) {
    hr_export *out = w->out;
    hr_export_text(out, "solver_type ");
    hr_export_text(out, hr_liblinear_types[w->type].name);
    hr_export_number(out, "\nnr_class ", (double)w->n_classes, "\n");
    if (w->order) hr_export_labels(out, w->order);
    hr_export_number(out, "nr_feature ", (double)w->linear->n_cols, "\n");
    hr_export_number(out, "bias ", bias, "\n");
    if (w->type == HR_LIBLINEAR_ONE_CLASS)
        hr_export_number(out, "rho ", -w->linear->intercepts[0], "\n");
    hr_export_text(out, "w\n");
}

/* Writes a weight for each vector, for a column that holds `value`. */
static void write_line(const writer *w, const double *row, double value) {
    for (int64_t p = 0; p < hr_liblinear_width(w->type, w->n_classes); p++) {
        const hr_liblinear_column column =
            hr_liblinear_column_at(w->type, w->order, w->n_classes, p);
        hr_export_number(w->out, "", row[column.vector] / column.factor / value, " ");
    }
    hr_export_text(w->out, "\n");
}

hr_status hr_liblinear_write(hr_export *out) {
    hr_context *ctx = out->ctx;
    const hr_linear_model *linear = out->model->predictor;
    if (linear->n_classes > 2 && (linear->scheme == HR_OVO || linear->scheme == HR_MULTINOMIAL))
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "LIBLINEAR has no multi_class %s; train with ovr or crammer-singer",
                       hr_scheme_name(linear->scheme));

    hr_status status = HR_OK;
    writer w = {
        .out = out, .linear = linear, .n_classes = linear->n_classes ? linear->n_classes : 2};
    HR_TRY(choose_type(out, &w.type));
    HR_TRY(hr_export_class_order(out, "LIBLINEAR", &w.order));
    /* A score of 0 goes to the second place there, and without an order to class 0 here. */
    if (linear->n_classes == 2 && !out->model->class_order) w.order[0] = 1, w.order[1] = 0;
    if (out->model->transform.index_base == 0)
        hr_warn(ctx, HR_WARN_DATA,
                "the model's indices start at 0 and LIBLINEAR's at 1, so add 1 to each index of "
                "the data that the exported model is given");

    const double bias = bias_of(&w);
    write_header(&w, bias);
    for (int64_t c = 0; c < linear->n_cols; c++) {
        HR_TRY(out->status);
        HR_TRY(hr_poll(ctx));
        write_line(&w, linear->coef + c * linear->n_vectors, 1.0);
    }
    if (bias > 0.0) write_line(&w, linear->intercepts, bias);
done:
    hr_free(ctx, w.order);
    return status;
}
