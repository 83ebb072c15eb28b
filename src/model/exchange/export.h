/* Writing a model as another library's text. */
#pragma once

#include "io/bytes.h"
#include "model/model.h"

/* A file in the making. After a failure nothing more is added, so writers need not check. */
typedef struct hr_export {
    hr_context *ctx;
    const hr_model *model;
    const char *variant; /* What follows a colon in the format's name, or NULL. */
    hr_bytes text;
    hr_status status;
} hr_export;

void hr_export_text(hr_export *out, const char *text);

/* A number that reads back exactly, between two texts. */
void hr_export_number(hr_export *out, const char *before, double number, const char *after);

/* The values of one of the model's arrays, or NULL unless it is there with this type and size. */
const void *hr_export_values(const hr_export *out, const char *name, hr_dtype dtype, int64_t n);

/* For LIBSVM and LIBLINEAR, which share their limits: refuses a model whose labels or columns they
 * cannot hold. Else gives the class at each place of the file, or NULL if there are no classes, in
 * an array that the caller frees. */
hr_status hr_export_class_order(hr_export *out, const char *library, int64_t **order);

/* Their line of labels. */
void hr_export_labels(hr_export *out, const int64_t *order);

hr_status hr_libsvm_write(hr_export *out);
hr_status hr_liblinear_write(hr_export *out);
hr_status hr_xgboost_write(hr_export *out);
