/* A model's arrays as an hr_svm_model, checked so that no file can mislead prediction. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "data/csr.h"
#include "svm/model.h"

static hr_status open_kernel(hr_context *ctx, const hr_arrays *arrays, hr_kernel *kernel) {
    const char *name = NULL;
    const double *gamma = NULL;
    const double *coef0 = NULL;
    const int64_t *degree = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "learner/kernel", &name));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/gamma", HR_F64, HR_SCALAR, &gamma));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/coef0", HR_F64, HR_SCALAR, &coef0));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/degree", HR_I64, HR_SCALAR, &degree));
    hr_kernel_kind kind = HR_RBF;
    if (!hr_kernel_from_name(name, &kind))
        return hr_arrays_refuse(ctx, "learner/kernel", "names no known kernel");
    if (!(*gamma >= 0.0 && *gamma <= FLT_MAX))
        return hr_arrays_refuse(ctx, "learner/gamma", "is out of range");
    if (!(fabs(*coef0) <= FLT_MAX))
        return hr_arrays_refuse(ctx, "learner/coef0", "is out of range");
    if (*degree < 0 || *degree > INT32_MAX)
        return hr_arrays_refuse(ctx, "learner/degree", "is out of range");
    *kernel = hr_kernel_of(kind, *gamma, *coef0, (int32_t)*degree);
    return HR_OK;
}

static hr_status open_classes(hr_context *ctx, const hr_arrays *arrays, int64_t k, int64_t n_counts,
                              hr_svm_model *self) {
    const int64_t *n_support = NULL;
    HR_CHECK(
        hr_arrays_need(ctx, arrays, "learner/n_support", HR_I64, HR_VECTOR(n_counts), &n_support));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &self->class_starts, k + 1));
    for (int64_t c = 0; c < k; c++) {
        const int64_t n = c < n_counts ? n_support[c] : 0;
        if (n < 0 || n > INT32_MAX - self->class_starts[c])
            return hr_arrays_refuse(ctx, "learner/n_support", "has an impossible count");
        self->class_starts[c + 1] = self->class_starts[c] + n;
    }
    return HR_OK;
}

static hr_status need_reals(hr_context *ctx, const hr_arrays *arrays, const char *name,
                            hr_shape shape, hr_matrix *m) {
    const hr_array *array = hr_arrays_find(arrays, name);
    m->dtype = array && array->dtype == HR_F32 ? HR_F32 : HR_F64;
    return hr_arrays_need(ctx, arrays, name, m->dtype, shape, &m->values);
}

static hr_status open_sparse_vectors(hr_context *ctx, const hr_arrays *arrays, hr_matrix *m) {
    m->layout = HR_CSR;
    m->start_dtype = m->index_dtype = HR_I64;
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/vectors/row_starts", HR_I64,
                            HR_VECTOR(m->n_rows + 1), &m->row_starts));
    const hr_shape entries = HR_VECTOR(hr_max(0, hr_index_at(m->row_starts, HR_I64, m->n_rows)));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/vectors/indices", HR_I64, entries, &m->indices));
    HR_CHECK(need_reals(ctx, arrays, "learner/vectors/values", entries, m));
    bool sorted = false;
    if (hr_csr_check(ctx, m, &sorted) == HR_OK && sorted) return HR_OK;
    return hr_arrays_refuse(ctx, "learner/vectors/indices", "does not form sparse rows");
}

static hr_status open_vectors(hr_context *ctx, const hr_arrays *arrays, hr_matrix *m) {
    if (!hr_arrays_find(arrays, "learner/vectors")) return open_sparse_vectors(ctx, arrays, m);
    m->layout = HR_DENSE;
    m->row_stride = m->n_cols;
    m->col_stride = 1;
    return need_reals(ctx, arrays, "learner/vectors", HR_MATRIX(m->n_rows, m->n_cols), m);
}

/* With a precomputed kernel, a vector is only a column of the queries. */
static hr_status open_columns(hr_context *ctx, const hr_arrays *arrays, hr_svm_model *self) {
    const hr_matrix *vectors = &self->vectors;
    const int64_t *columns = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/kernel_columns", HR_I64,
                            HR_VECTOR(vectors->n_rows), &columns));
    for (int64_t v = 0; v < vectors->n_rows; v++)
        if (columns[v] < 0 || columns[v] >= vectors->n_cols)
            return hr_arrays_refuse(ctx, "learner/kernel_columns", "is out of range");
    self->machine.columns = columns;
    return HR_OK;
}

static hr_status open_source(hr_context *ctx, const hr_arrays *arrays, hr_purpose purpose,
                             hr_svm_model *self) {
    hr_svm_source *source = &self->machine.vectors;
    const char *precision = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "learner/precision", &precision));
    source->wide = strcmp(precision, "double") == 0;
    if (!source->wide && strcmp(precision, "float") != 0)
        return hr_arrays_refuse(ctx, "learner/precision", "is neither float nor double");
    HR_CHECK(open_kernel(ctx, arrays, &source->kernel));
    if ((source->kernel.kind == HR_PRECOMPUTED) != purpose.pairwise)
        return hr_arrays_refuse(ctx, "learner/kernel", "does not agree with the options");
    if (self->open_ended && hr_arrays_find(arrays, "learner/vectors"))
        return hr_arrays_refuse(ctx, "transform/open_ended", "needs sparse vectors");
    return purpose.pairwise ? open_columns(ctx, arrays, self)
                            : open_vectors(ctx, arrays, &self->vectors);
}

static hr_status add_calibration(hr_context *ctx, const hr_arrays *arrays, const char *name,
                                 int64_t n, hr_svm_model *self) {
    const double *values = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, name, HR_F64, HR_VECTOR(n), &values));
    HR_CHECK(HR_RESIZE(ctx, &self->calibration, hr_max(1, self->machine.n_calibration + n)));
    self->machine.calibration = self->calibration;
    for (int64_t i = 0; i < n; i++) {
        if (!isfinite(values[i])) return hr_arrays_refuse(ctx, name, "is not finite");
        self->calibration[self->machine.n_calibration++] = values[i];
    }
    return HR_OK;
}

static hr_status open_calibration(hr_context *ctx, const hr_arrays *arrays, hr_svm_model *self) {
    const double *unused = NULL;
    if (hr_arrays_find(arrays, "calibration/noise_scale"))
        HR_CHECK(
            hr_arrays_need(ctx, arrays, "calibration/noise_scale", HR_F64, HR_SCALAR, &unused));
    if (self->task == HR_TASK_DETECT && hr_arrays_find(arrays, "calibration/marks"))
        return add_calibration(ctx, arrays, "calibration/marks", HR_N_MARKS, self);
    if (self->task != HR_TASK_CLASSIFY ||
        !(hr_arrays_find(arrays, "calibration/a") || hr_arrays_find(arrays, "calibration/b")))
        return HR_OK;
    const int64_t n_pairs = hr_pair_count(self->machine.n_classes);
    HR_CHECK(add_calibration(ctx, arrays, "calibration/a", n_pairs, self));
    return add_calibration(ctx, arrays, "calibration/b", n_pairs, self);
}

/* Arrays that prediction does not use, but that readers of a model rely on. */
static hr_status check_report(hr_context *ctx, const hr_arrays *arrays, int64_t n_counts,
                              const hr_svm_model *self) {
    const hr_shape per_pair = HR_VECTOR(hr_pair_count(self->machine.n_classes));
    const hr_shape per_vector = HR_VECTOR(self->vectors.n_rows);
    const hr_shape per_class = HR_VECTOR(n_counts);
    const char *unused = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/support", HR_I64, per_vector, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/objective", HR_F64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/gap", HR_F64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/n_iter", HR_I64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/stop", HR_I32, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/class_weight", HR_F64, per_class, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/layout_bytes", HR_I64, HR_SCALAR, &unused));
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "report/layout", &unused));
    return hr_arrays_need_text(ctx, arrays, "report/stop_reason", &unused);
}

static bool is_imported(const hr_arrays *arrays) {
    return hr_arrays_find(arrays, "report/imported_from") != NULL;
}

static int64_t count_groups(const hr_signature *signature) {
    return signature->purpose.task == HR_TASK_CLASSIFY ? signature->n_classes : 1;
}

hr_status hr_svm_open_duals(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                            hr_svm_model **model) {
    const hr_task_kind task = signature->purpose.task;
    const int64_t k = task == HR_TASK_CLASSIFY ? signature->n_classes : 2;
    if (k < 2 && !is_imported(arrays))
        return hr_arrays_refuse(ctx, "transform/class_names", "has only one class");
    HR_CHECK(HR_ALLOC_ZERO(ctx, model, 1));
    hr_svm_model *self = *model;
    HR_CHECK(open_classes(ctx, arrays, k, count_groups(signature), self));

    const int64_t n_vectors = self->class_starts[k];
    hr_svm_machine *machine = &self->machine;
    self->task = task;
    self->open_ended = signature->open_ended;
    self->vectors =
        (hr_matrix){.n_rows = n_vectors, .n_cols = signature->n_cols, .gpu = HR_ON_HOST};
    *machine = (hr_svm_machine){.vectors.matrix = &self->vectors,
                                .n_classes = k,
                                .class_starts = self->class_starts,
                                .class_order = signature->class_order};
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/dual_coef", HR_F64, HR_MATRIX(k - 1, n_vectors),
                            &machine->coef));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/intercept", HR_F64, HR_VECTOR(hr_pair_count(k)),
                            &machine->intercept));
    return open_calibration(ctx, arrays, self);
}

hr_status hr_svm_open(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                      void **predictor) {
    hr_svm_model *self = NULL;
    const hr_status status = hr_svm_open_duals(ctx, arrays, signature, &self);
    *predictor = self;
    if (status != HR_OK || !self) return status;
    HR_CHECK(open_source(ctx, arrays, signature->purpose, self));
    return is_imported(arrays) ? HR_OK : check_report(ctx, arrays, count_groups(signature), self);
}

void hr_svm_close(void *predictor) {
    hr_svm_model *self = predictor;
    hr_svm_prepared_free(NULL, self->prepared);
    free(self->calibration);
    free(self->class_starts);
    free(self);
}
