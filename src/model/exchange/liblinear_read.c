/* Reading a model of LIBLINEAR. No count is allocated for until the text bears it out. */
#include <math.h>

#include "model/exchange/import.h"
#include "model/exchange/liblinear.h"

typedef struct weights {
    const hr_import *in;
    int type;
    int64_t n_features, width;
    double bias; /* Negative if there is no line for it. */
} weights;

static hr_status read_type(hr_import *in, int *type) {
    hr_context *ctx = in->ctx;
    const char *names[HR_N_LIBLINEAR_TYPES];
    for (int t = 0; t < HR_N_LIBLINEAR_TYPES; t++) names[t] = hr_liblinear_types[t].name;
    HR_CHECK(hr_header_choice(&in->header, HR_KEY_SOLVER_TYPE, names, HR_N_LIBLINEAR_TYPES, type));

    const int64_t number = *type;
    const char *loss = hr_linear_kind_name(hr_liblinear_types[*type].loss);
    const hr_scheme scheme = *type == HR_LIBLINEAR_CRAMMER_SINGER ? HR_ALL_MARGINS : HR_OVR;
    HR_CHECK(hr_options_set(ctx, in->options, "loss", loss));
    HR_CHECK(hr_options_set(ctx, in->options, "multi_class", hr_scheme_name(scheme)));
    if (hr_liblinear_types[*type].is_l1)
        HR_CHECK(hr_options_set(ctx, in->options, "penalty", "l1"));
    HR_CHECK(hr_import_task(in, hr_linear_purpose(in->options).task));
    HR_CHECK(hr_arrays_put_text(ctx, in->arrays, "learner/loss", loss));
    HR_CHECK(hr_arrays_put_text(ctx, in->arrays, "learner/multi_class",
                                hr_scheme_name(in->n_classes > 2 ? scheme : HR_OVR)));
    return hr_arrays_put(ctx, in->arrays, "report/liblinear_type", HR_I64, HR_SCALAR, &number);
}

static hr_status check_lines(const weights *w) {
    hr_scan scan = w->in->header.body;
    HR_CHECK(hr_scan_expect_lines(scan, w->n_features + (w->bias >= 0.0), "lines of weights"));
    while (hr_scan_line(&scan)) {
        const int64_t n = hr_scan_count_words(scan);
        if (n != w->width)
            return hr_scan_fail(&scan, "the line has %" PRId64 " weight%s, and needs %" PRId64, n,
                                n == 1 ? "" : "s", w->width);
    }
    return HR_OK;
}

/* Reads the next line as a weight for each vector, for a column that holds `value`. */
static hr_status read_line(const weights *w, hr_scan *scan, double value, double *row) {
    const hr_import *in = w->in;
    (void)hr_scan_line(scan); /* check_lines() saw it. */
    for (int64_t p = 0; p < w->width; p++) {
        const hr_liblinear_column column =
            hr_liblinear_column_at(w->type, in->order, in->n_classes, p);
        double weight = 0.0;
        HR_CHECK(hr_word_to_real(scan, hr_scan_word(scan), "a weight", &weight));
        if (in->n_classes == 2 && p > 0) break; /* LIBLINEAR predicts from the first alone. */
        row[column.vector] = column.factor * weight * value;
        if (!isfinite(row[column.vector])) return hr_scan_fail(scan, "a weight is too large");
    }
    return HR_OK;
}

static hr_status read_weights(const weights *w) {
    enum { LINES_PER_POLL = 256 };
    const hr_import *in = w->in;
    const int64_t n_vectors = hr_count_vectors(HR_OVR, in->n_classes);
    const int64_t n_cols = hr_max(1, w->n_features);
    double *coef = NULL;
    double *intercepts = NULL;
    HR_CHECK(hr_import_columns(in, n_cols, 1));
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, "learner/coef", HR_F64,
                           HR_MATRIX(n_cols, n_vectors), &coef));
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, "learner/intercept", HR_F64, HR_VECTOR(n_vectors),
                           &intercepts));
    for (int64_t v = 0; v < n_vectors; v++) coef[v] = intercepts[v] = 0.0;

    hr_scan scan = in->header.body;
    for (int64_t c = 0; c < w->n_features; c++) {
        if (c % LINES_PER_POLL == 0) HR_CHECK(hr_poll(in->ctx));
        HR_CHECK(read_line(w, &scan, 1.0, coef + c * n_vectors));
    }
    if (w->bias >= 0.0) HR_CHECK(read_line(w, &scan, w->bias, intercepts));
    if (w->type != HR_LIBLINEAR_ONE_CLASS) return HR_OK;
    double rho = 0.0;
    HR_CHECK(hr_header_reals(&in->header, HR_KEY_RHO, 1, &rho));
    *intercepts -= rho;
    return HR_OK;
}

hr_status hr_liblinear_read(hr_import *in) {
    weights w = {.in = in};
    HR_CHECK(read_type(in, &w.type));
    w.width = hr_liblinear_width(w.type, in->n_classes);
    HR_CHECK(hr_header_ints(&in->header, HR_KEY_NR_FEATURE, 1, 0, INT32_MAX, &w.n_features));
    HR_CHECK(hr_header_reals(&in->header, HR_KEY_BIAS, 1, &w.bias));
    if (w.bias > 0.0) HR_CHECK(hr_import_option(in, HR_KEY_BIAS, "intercept_scaling", w.bias));
    else if (w.type != HR_LIBLINEAR_ONE_CLASS)
        HR_CHECK(hr_options_set(in->ctx, in->options, "fit_intercept", "false"));
    HR_CHECK(check_lines(&w));
    return read_weights(&w);
}
