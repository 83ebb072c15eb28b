/* Making a model of another library's file: the part that the formats share. */
#include "model/exchange/import.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/number.h"

enum { FIRST_WORD_BYTES = 32 }; /* No file of our own is shorter. */

static hr_status start_scan(hr_context *ctx, hr_file_source *source, int64_t size, hr_scan *scan) {
    if (source->file) HR_CHECK(hr_file_fill(ctx, source->file, &source->bytes, size));
    const hr_bytes *bytes = &source->bytes;
    const char *first = bytes->size > 0 ? bytes->data : "";
    *scan = hr_scan_of(ctx, source->name, (hr_token){first, first + hr_min(bytes->size, size)});
    return HR_OK;
}

hr_status hr_import_recognise(hr_context *ctx, hr_file_source *source, bool *is_foreign) {
    hr_scan scan;
    HR_CHECK(start_scan(ctx, source, FIRST_WORD_BYTES, &scan));
    const hr_key key = hr_scan_line(&scan) ? hr_key_of(hr_scan_word(&scan)) : HR_N_KEYS;
    *is_foreign = key != HR_N_KEYS && key != HR_KEY_SV && key != HR_KEY_W;
    return HR_OK;
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `in->order` holds the file's labels, and is given their classes instead. */
static hr_status sort_labels(const hr_import *in, hr_strings *names) {
    const int64_t k = in->n_classes;
    double *values = NULL;
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, "transform/class_values", HR_F64, HR_VECTOR(k),
                           &values));
    for (int64_t p = 0; p < k; p++) values[p] = (double)in->order[p];
    qsort(values, k, sizeof *values, compare_reals);
    for (int64_t c = 0; c < k; c++) {
        const hr_numeral name = hr_format_real(values[c]);
        if (c > 0 && values[c] == values[c - 1])
            return hr_scan_fail(&in->header.values[HR_KEY_LABEL], "the label %s is listed twice",
                                name.text);
        HR_CHECK(hr_strings_add(in->ctx, names, name.text));
    }
    for (int64_t p = 0; p < k; p++) {
        const double label = (double)in->order[p];
        const double *found = bsearch(&label, values, k, sizeof *values, compare_reals);
        in->order[p] = found - values;
    }
    return hr_arrays_put_strings(in->ctx, in->arrays, "transform/class_names", names);
}

static hr_status read_classes(hr_import *in) {
    const int64_t k = in->n_classes;
    hr_scan labels;
    HR_CHECK(hr_header_find(&in->header, HR_KEY_LABEL, k, &labels));
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, "transform/class_order", HR_I64, HR_VECTOR(k),
                           &in->order));
    HR_CHECK(hr_header_ints(&in->header, HR_KEY_LABEL, k, INT32_MIN, INT32_MAX, in->order));
    HR_CHECK(hr_options_set(in->ctx, in->options, "class_order", "libsvm"));
    hr_strings names = {0};
    const hr_status status = sort_labels(in, &names);
    hr_strings_clear(&names);
    return status;
}

hr_status hr_import_task(hr_import *in, hr_task_kind task) {
    HR_CHECK(hr_arrays_put_text(in->ctx, in->arrays, "transform/task", hr_task_name(task)));
    HR_CHECK(hr_header_ints(&in->header, HR_KEY_NR_CLASS, 1, 1, INT32_MAX, &in->n_classes));
    if (task == HR_TASK_CLASSIFY) return read_classes(in);
    if (in->n_classes == 2) return HR_OK;
    return hr_scan_fail(&in->header.values[HR_KEY_NR_CLASS],
                        "nr_class must be 2 unless the model is a classifier, not %" PRId64,
                        in->n_classes);
}

hr_status hr_import_columns(const hr_import *in, int64_t n_cols, int64_t index_base) {
    HR_CHECK(hr_arrays_put(in->ctx, in->arrays, "transform/n_cols", HR_I64, HR_SCALAR, &n_cols));
    return hr_arrays_put(in->ctx, in->arrays, "transform/index_base", HR_I64, HR_SCALAR,
                         &index_base);
}

hr_status hr_import_option(const hr_import *in, hr_key key, const char *name, double value) {
    const hr_status status = hr_options_set(in->ctx, in->options, name, hr_format_real(value).text);
    if (status != HR_ERR_OPTION) return status;
    return hr_scan_fail(&in->header.values[key], "%s", hr_context_message(in->ctx));
}

hr_status hr_import_model(hr_context *ctx, hr_file_source *source, hr_model **model) {
    hr_status status = HR_OK;
    hr_import in = {.ctx = ctx};
    hr_scan scan;
    HR_TRY(start_scan(ctx, source, INT64_MAX, &scan));
    HR_TRY(hr_header_read(scan, &in.header));

    const bool is_svm = hr_header_has(&in.header, HR_KEY_SV);
    HR_TRY(hr_options_new(ctx, is_svm ? "svm" : "linear", &in.options));
    HR_TRY(hr_arrays_new(ctx, &in.arrays));
    HR_TRY(is_svm ? hr_libsvm_read(&in) : hr_liblinear_read(&in));
    HR_TRY(hr_arrays_put_text(ctx, in.arrays, "report/imported_from",
                              is_svm ? "libsvm" : "liblinear"));
    status = hr_model_assemble(ctx, in.options, in.arrays, false, model);
    in = (hr_import){0};
done:
    hr_arrays_free(in.arrays);
    hr_options_free(in.options);
    return status;
}
