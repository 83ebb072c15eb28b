/* A model's arrays as an hr_svm_machine, checked so that no file can mislead prediction. */
#include <float.h>
#include <stdlib.h>

#include "core/memory.h"
#include "data/csr.h"
#include "svm/svm.h"

/* The machine, with what it points to outside the arrays. */
typedef struct owner {
    hr_svm_machine machine;
    hr_matrix vectors;
    int64_t *class_starts;
    double *no_shift;
    void *cpu_layout;
} owner;

static hr_status open_kernel(hr_context *ctx, const hr_arrays *arrays, hr_kernel *kernel) {
    const char *name = NULL;
    const double *gamma = NULL;
    const double *coef0 = NULL;
    const int64_t *degree = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "learner/kernel", &name));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/gamma", HR_F64, HR_SCALAR, &gamma));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/coef0", HR_F64, HR_SCALAR, &coef0));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/degree", HR_I64, HR_SCALAR, &degree));
    if (!hr_kernel_from_name(name, &kernel->kind))
        return hr_arrays_refuse(ctx, "learner/kernel", "names no known kernel");
    if (!(*gamma >= 0.0 && *gamma <= FLT_MAX))
        return hr_arrays_refuse(ctx, "learner/gamma", "is out of range");
    if (*degree < 0 || *degree > INT32_MAX)
        return hr_arrays_refuse(ctx, "learner/degree", "is out of range");
    kernel->gamma = (float)*gamma;
    kernel->coef0 = (float)*coef0;
    kernel->degree = (int32_t)*degree;
    return HR_OK;
}

static hr_status open_classes(hr_context *ctx, const hr_arrays *arrays, int64_t k, owner *self) {
    const int64_t *n_support = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/n_support", HR_I64, HR_VECTOR(k), &n_support));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &self->class_starts, k + 1));
    for (int64_t c = 0; c < k; c++) {
        if (n_support[c] < 0 || n_support[c] > INT32_MAX - self->class_starts[c])
            return hr_arrays_refuse(ctx, "learner/n_support", "has an impossible count");
        self->class_starts[c + 1] = self->class_starts[c] + n_support[c];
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

static hr_status open_shift(hr_context *ctx, const hr_arrays *arrays, owner *self) {
    hr_svm_source *source = &self->machine.vectors;
    const int64_t n_cols = self->vectors.n_cols;
    if (source->kernel.kind == HR_RBF)
        return hr_arrays_need(ctx, arrays, "learner/shift", HR_F64, HR_VECTOR(n_cols),
                              &source->shift);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &self->no_shift, n_cols));
    source->shift = self->no_shift;
    return HR_OK;
}

/* Arrays that prediction does not use, but that readers of a model rely on. */
static hr_status check_report(hr_context *ctx, const hr_arrays *arrays, int64_t k,
                              int64_t n_vectors) {
    const hr_shape per_pair = HR_VECTOR(hr_pair_count(k));
    const char *unused = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/support", HR_I64, HR_VECTOR(n_vectors), &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/objective", HR_F64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/gap", HR_F64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/n_iter", HR_I64, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/stop", HR_I32, per_pair, &unused));
    HR_CHECK(hr_arrays_need(ctx, arrays, "report/class_weight", HR_F64, HR_VECTOR(k), &unused));
    return hr_arrays_need_text(ctx, arrays, "report/stop_reason", &unused);
}

hr_status hr_svm_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_cols, int64_t n_classes,
                      void **predictor) {
    if (n_classes < 2) return hr_arrays_refuse(ctx, "transform/class_names", "has only one class");
    owner *self = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &self, 1));
    *predictor = self;
    HR_CHECK(open_classes(ctx, arrays, n_classes, self));

    const int64_t n_vectors = self->class_starts[n_classes];
    hr_svm_machine *machine = &self->machine;
    self->vectors = (hr_matrix){.n_rows = n_vectors, .n_cols = n_cols, .gpu = HR_ON_HOST};
    *machine = (hr_svm_machine){.vectors.matrix = &self->vectors,
                                .n_classes = n_classes,
                                .class_starts = self->class_starts,
                                .cpu_layout = &self->cpu_layout};
    HR_CHECK(open_kernel(ctx, arrays, &machine->vectors.kernel));
    HR_CHECK(open_vectors(ctx, arrays, &self->vectors));
    HR_CHECK(open_shift(ctx, arrays, self));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/dual_coef", HR_F64,
                            HR_MATRIX(n_classes - 1, n_vectors), &machine->coef));
    HR_CHECK(hr_arrays_need(ctx, arrays, "learner/intercept", HR_F64,
                            HR_VECTOR(hr_pair_count(n_classes)), &machine->intercept));
    return check_report(ctx, arrays, n_classes, n_vectors);
}

void hr_svm_close(void *predictor) {
    owner *self = predictor;
    free(self->cpu_layout);
    free(self->no_shift);
    free(self->class_starts);
    free(self);
}
