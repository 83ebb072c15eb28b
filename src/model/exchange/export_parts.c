/* What the writers of other libraries' models share. */
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/token.h"
#include "model/exchange/export.h"

void hr_export_text(hr_export *out, const char *text) {
    hr_bytes *bytes = &out->text;
    const int64_t size = (int64_t)strlen(text);
    if (out->status == HR_OK && bytes->size + size > bytes->capacity)
        out->status = hr_bytes_reserve(out->ctx, bytes, (bytes->size + size) * 3 / 2);
    if (out->status != HR_OK || size == 0) return;
    memcpy(bytes->data + bytes->size, text, size);
    bytes->size += size;
}

void hr_export_number(hr_export *out, const char *before, double number, const char *after) {
    if (out->status == HR_OK && !isfinite(number))
        out->status = hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                              "the model cannot be exported: one of its numbers is not finite");
    hr_export_text(out, before);
    hr_export_text(out, hr_format_real(number).text);
    hr_export_text(out, after);
}

const void *hr_export_values(const hr_export *out, const char *name, hr_dtype dtype, int64_t n) {
    const hr_array *array = hr_arrays_find(out->model->arrays, name);
    return array && array->dtype == dtype && array->n_values == n ? array->values : NULL;
}

/* Whether an array leaves the values of the columns as they are. One that is not known may not. */
static bool keeps_values(const char *name) {
    static const char prefix[] = "transform/";
    static const char *const harmless[] = {"task",        "n_cols",       "index_base",
                                           "open_ended",  "column_names", "class_names",
                                           "class_order", "class_values"};
    static const char schema[] = "transform/table/"; /* It only says how files are read. */
    if (strncmp(name, prefix, strlen(prefix)) != 0) return true;
    if (strncmp(name, schema, strlen(schema)) == 0) return true;
    for (int64_t i = 0; i < HR_COUNT_OF(harmless); i++)
        if (strcmp(name + strlen(prefix), harmless[i]) == 0) return true;
    return false;
}

static hr_status check_columns(const hr_export *out, const char *library) {
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(out->model->arrays, i)); i++)
        if (!keeps_values(array->name))
            return hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                           "%s takes columns as they are, and this model prepares them (%s)",
                           library, hr_quote(hr_token_of(array->name)).text);
    if (out->model->transform.n_cols - 1 <= INT32_MAX - out->model->transform.index_base)
        return HR_OK;
    return hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                   "%s's indices end at %d, and the model has %" PRId64 " columns", library,
                   INT32_MAX, out->model->transform.n_cols);
}

static bool is_int32(double x) { return x >= INT32_MIN && x <= INT32_MAX && x == trunc(x); }

hr_status hr_export_class_order(hr_export *out, const char *library, int64_t **order) {
    const hr_model *model = out->model;
    const hr_classes *classes = &model->classes;
    const int64_t k = classes->names.n;
    HR_CHECK(check_columns(out, library));
    for (int64_t c = 0; c < k; c++) {
        if (classes->values && is_int32(classes->values[c])) continue;
        return hr_fail(out->ctx, HR_ERR_UNSUPPORTED,
                       "%s's labels are whole numbers of 32 bits, and the model has the %s %s",
                       library, classes->values ? "label" : "text label",
                       hr_quote(hr_token_of(hr_strings_at(&classes->names, c))).text);
    }
    if (k > 0) HR_CHECK(HR_ALLOC(out->ctx, order, k));
    for (int64_t p = 0; p < k; p++) (*order)[p] = model->class_order ? model->class_order[p] : p;
    return HR_OK;
}

void hr_export_labels(hr_export *out, const int64_t *order) {
    const hr_classes *classes = &out->model->classes;
    hr_export_text(out, "label");
    for (int64_t p = 0; p < classes->names.n; p++)
        hr_export_number(out, " ", classes->values[order[p]], "");
    hr_export_text(out, "\n");
}
