/* Writing a kernel SVM in LIBSVM's format, which ThunderSVM reads too. */
#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "model/exchange/export.h"
#include "model/exchange/libsvm.h"
#include "svm/model.h"

typedef struct writer {
    hr_export *out;
    const hr_svm_model *svm;
    int64_t *order;
    int64_t n_classes; /* 2 if the task has none. */
} writer;

static void write_kernel(hr_export *out, hr_kernel kernel) {
    hr_export_text(out, "kernel_type ");
    hr_export_text(out, hr_libsvm_kernels[kernel.kind]);
    hr_export_text(out, "\n");
    if (kernel.kind == HR_POLY) hr_export_number(out, "degree ", kernel.degree, "\n");
    if (hr_libsvm_has_gamma(kernel.kind)) hr_export_number(out, "gamma ", kernel.wide_gamma, "\n");
    if (hr_libsvm_has_coef0(kernel.kind)) hr_export_number(out, "coef0 ", kernel.wide_coef0, "\n");
}

static void write_pairs(const writer *w, const char *key, hr_libsvm_list list,
                        const double *values) {
    hr_export_text(w->out, key);
    for (int64_t p = 0; p < w->n_classes; p++) {
        for (int64_t q = p + 1; q < w->n_classes; q++) {
            const hr_libsvm_pair pair = hr_libsvm_pair_at(w->order, w->n_classes, p, q);
            hr_export_number(w->out, " ", hr_libsvm_factor(pair, list) * values[pair.index], "");
        }
    }
    hr_export_text(w->out, "\n");
}

static void write_calibration(const writer *w) {
    const double *values = w->svm->calibration;
    const double *scale = hr_export_values(w->out, "calibration/noise_scale", HR_F64, 1);
    if (w->svm->task == HR_TASK_REGRESS) {
        if (scale) hr_export_number(w->out, "probA ", *scale, "\n");
    } else if (values && w->svm->task == HR_TASK_DETECT) {
        hr_export_text(w->out, "prob_density_marks");
        for (int i = 0; i < HR_N_MARKS; i++) hr_export_number(w->out, " ", values[i], "");
        hr_export_text(w->out, "\n");
    } else if (values) {
        write_pairs(w, "probA", HR_LIBSVM_PROB_A, values);
        write_pairs(w, "probB", HR_LIBSVM_PROB_B, values + hr_pair_count(w->n_classes));
    }
}

static hr_span vectors_at(const writer *w, int64_t place) {
    const int64_t *starts = w->svm->class_starts + (w->order ? w->order[place] : place);
    return (hr_span){starts[0], starts[1]};
}

static void write_header(const writer *w) {
    hr_export *out = w->out;
    hr_export_text(out, "svm_type ");
    hr_export_text(out, hr_libsvm_types[hr_svm_type_of(out->model->options)]);
    hr_export_text(out, "\n");
    write_kernel(out, w->svm->machine.vectors.kernel);
    hr_export_number(out, "nr_class ", (double)w->n_classes, "\n");
    hr_export_number(out, "total_sv ", (double)w->svm->vectors.n_rows, "\n");
    write_pairs(w, "rho", HR_LIBSVM_RHO, w->svm->machine.intercept);
    if (w->order) hr_export_labels(out, w->order);
    write_calibration(w);
    for (int64_t p = 0; w->order && p < w->n_classes; p++) {
        const hr_span span = vectors_at(w, p);
        hr_export_number(out, p == 0 ? "nr_sv " : " ", (double)(span.last - span.first),
                         p == w->n_classes - 1 ? "\n" : "");
    }
    hr_export_text(out, "SV\n");
}

static void write_entries(const writer *w, int64_t v) {
    const hr_matrix *vectors = &w->svm->vectors;
    const hr_span span = hr_row_entries(vectors, v);
    for (int64_t e = span.first; e < span.last; e++) {
        const hr_entry entry = hr_entry_at(vectors, v, e);
        if (entry.value == 0.0 && vectors->layout != HR_CSR) continue;
        hr_export_number(w->out, "", (double)(entry.column + w->out->model->transform.index_base),
                         ":");
        hr_export_number(w->out, "", entry.value, " ");
    }
}

static void write_vector(const writer *w, int64_t place, int64_t v) {
    const hr_svm_machine *machine = &w->svm->machine;
    for (int64_t other = 0; other < w->n_classes; other++) {
        if (other == place) continue;
        const hr_libsvm_pair pair = hr_libsvm_pair_at(w->order, w->n_classes, place, other);
        const double coef = machine->coef[pair.coef_row * w->svm->vectors.n_rows + v];
        hr_export_number(w->out, "", pair.sign * coef, " ");
    }
    if (machine->columns) hr_export_number(w->out, "0:", (double)(machine->columns[v] + 1), " ");
    else write_entries(w, v);
    hr_export_text(w->out, "\n");
}

hr_status hr_libsvm_write(hr_export *out) {
    hr_context *ctx = out->ctx;
    const hr_svm_model *svm = out->model->predictor;
    const hr_kernel_kind kind = svm->machine.vectors.kernel.kind;
    if (!hr_libsvm_kernels[kind])
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "LIBSVM has no kernel %s", hr_kernel_name(kind));

    hr_status status = HR_OK;
    writer w = {.out = out, .svm = svm, .n_classes = svm->machine.n_classes};
    HR_TRY(hr_export_class_order(out, "LIBSVM", &w.order));
    if (w.n_classes > 2 && out->model->options->values[HR_SVM_BREAK_TIES].number != 0.0)
        hr_warn(ctx, HR_WARN_DATA,
                "LIBSVM has no break_ties, so it will give tied votes to the earliest class");
    write_header(&w);
    for (int64_t p = 0; p < w.n_classes; p++) {
        const hr_span span = vectors_at(&w, p);
        for (int64_t v = span.first; v < span.last; v++) {
            HR_TRY(out->status);
            HR_TRY(hr_poll(ctx));
            write_vector(&w, p, v);
        }
    }
done:
    hr_free(ctx, w.order);
    return status;
}
