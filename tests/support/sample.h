/* Labelled rows for tests to train on: generated from a seed, or written out. */
#pragma once

#include "core/base.h"

/* Plain arrays that last until the test ends. */
typedef struct sample {
    int64_t n_rows, n_cols;
    double *x;       /* Row-major. */
    double *y;       /* Generated labels are 0 to k - 1, and the first k rows have them in order. */
    double *weights; /* NULL for none. */
} sample;

typedef enum sample_values {
    VALUES_DOUBLE, /* Within [-1, 1], using every bit of a double. */
    VALUES_FLOAT,  /* The same, rounded to float. */
    VALUES_BINARY, /* 0 or 1: exact in half precision. */
    VALUES_BYTES   /* 0 to 255: exact in half precision, but their products are not. */
} sample_values;

typedef struct sample_spec {
    int64_t n_rows, n_cols, n_classes;
    sample_values values;
    double zeros;  /* The share of entries set to 0. */
    double offset; /* Added to the even columns and taken from the odd ones. */
    bool weighted; /* Row weights between 1/4 and 4. */
    uint64_t seed; /* Samples that differ in this alone come from one distribution. */
} sample_spec;

/* Classes that overlap, so that a solution has zero, free and bounded coefficients. */
#define SAMPLE(...) sample_generate((sample_spec){__VA_ARGS__})
sample sample_generate(sample_spec spec);

/* Rows like text: a few frequent columns, a few of very many rare ones, some long rows and some
 * empty ones. Reads the counts and the seed of its sample_spec. */
#define WIDE_SAMPLE(...) sample_generate_wide((sample_spec){__VA_ARGS__})
sample sample_generate_wide(sample_spec spec);

/* For the chi-square kernels: each negative value becomes 0 or a small positive one. */
void sample_fold_signs(const sample *s);

/* Replaces the labels by noisy real targets, of which the labels explain a part. */
void sample_make_targets(const sample *s);

/* A copy of the listed rows. */
sample sample_take(const sample *from, const int64_t *rows, int64_t n_rows);

static inline double *sample_row(const sample *s, int64_t row) { return s->x + row * s->n_cols; }
void sample_scale_row(const sample *s, int64_t row, double factor);

/* Data sets with the sample's labels and weights: over its own array, or a CSR copy. */
hr_data *sample_dense(hr_context *ctx, const sample *s);
hr_data *sample_csr(hr_context *ctx, const sample *s);

/* Gives `data`, which holds the sample's rows in some layout, its labels and weights. */
hr_data *sample_label(hr_context *ctx, const sample *s, hr_data *data);

/* Reads LIBSVM text. */
hr_data *data_from_text(hr_context *ctx, const char *text);
