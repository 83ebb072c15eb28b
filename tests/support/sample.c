/* Making samples, and data sets of them. */
#include "support/sample.h"

#include <string.h>

#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

static sample sample_new(int64_t n_rows, int64_t n_cols, bool weighted) {
    return (sample){n_rows, n_cols, scratch(n_rows * n_cols, sizeof(double)),
                    SCRATCH(double, n_rows), weighted ? SCRATCH(double, n_rows) : NULL};
}

static double quantize(double value, sample_values values) {
    switch (values) {
    case VALUES_FLOAT: return (float)value;
    case VALUES_BINARY: return value > 0.1;
    case VALUES_BYTES: return round(127.5 * (value + 1.0));
    default: return value;
    }
}

sample sample_generate(sample_spec spec) {
    const sample s = sample_new(spec.n_rows, spec.n_cols, spec.weighted);
    /* Centres draw together as columns are added, which keeps the overlap about the same. */
    const double spread = fmin(0.5, 1.0 / sqrt((double)spec.n_cols));
    uint64_t seed = ~spec.seed;
    for (int64_t i = 0; i < s.n_rows; i++) {
        const int64_t label = i < spec.n_classes ? i : random_below(&seed, spec.n_classes);
        uint64_t centre_seed = label;
        for (int64_t c = 0; c < s.n_cols; c++) {
            const double value = spread * random_between(&centre_seed, -1, 1) +
                                 (1.0 - spread) * random_between(&seed, -1, 1);
            const double offset = c % 2 ? -spec.offset : spec.offset;
            if (random_between(&seed, 0, 1) >= spec.zeros)
                sample_row(&s, i)[c] = quantize(value + offset, spec.values);
        }
        s.y[i] = (double)label;
        if (s.weights) s.weights[i] = exp2(random_between(&seed, -2, 2));
    }
    return s;
}

sample sample_generate_wide(sample_spec spec) {
    enum { N_FREQUENT = 5, TOPIC_COLS = 12 };
    const sample s = sample_new(spec.n_rows, spec.n_cols, false);
    const sample frequent = SAMPLE(.n_rows = spec.n_rows, .n_cols = N_FREQUENT,
                                   .n_classes = spec.n_classes, .zeros = 0.2, .seed = spec.seed);
    uint64_t seed = spec.seed;
    for (int64_t i = 0; i < s.n_rows; i++) {
        double *row = sample_row(&s, i);
        s.y[i] = frequent.y[i];
        if (i % 61 == 60) continue;
        const int64_t n_rare = i % 47 == 20 ? 70 : random_below(&seed, 16);
        for (int64_t e = 0; e < n_rare; e++)
            row[random_below(&seed, s.n_cols)] = random_between(&seed, -0.3, 0.3);
        const int64_t topic = (int64_t)s.y[i] * TOPIC_COLS + random_below(&seed, 2 * TOPIC_COLS);
        row[(7 * topic + 1) % s.n_cols] = random_between(&seed, 0.3, 0.8);
        for (int64_t c = 0; c < N_FREQUENT; c++)
            row[c * (s.n_cols - 1) / (N_FREQUENT - 1)] = sample_row(&frequent, i)[c];
    }
    return s;
}

void sample_fold_signs(const sample *s) {
    for (int64_t i = 0; i < s->n_rows * s->n_cols; i++)
        if (s->x[i] < 0) s->x[i] = s->x[i] < -0.4 ? 0.0 : -s->x[i] / 4;
}

void sample_make_targets(const sample *s) {
    uint64_t seed = 0;
    for (int64_t i = 0; i < s->n_rows; i++) {
        const double *row = sample_row(s, i);
        s->y[i] = 2 + s->y[i] / 2 + sin(2 * row[0]) - row[s->n_cols - 1] +
                  random_between(&seed, -0.4, 0.4);
    }
}

sample sample_take(const sample *from, const int64_t *rows, int64_t n_rows) {
    const sample s = sample_new(n_rows, from->n_cols, from->weights);
    for (int64_t i = 0; i < n_rows; i++) {
        memcpy(sample_row(&s, i), sample_row(from, rows[i]), s.n_cols * sizeof(double));
        if (from->y) s.y[i] = from->y[rows[i]];
        if (from->weights) s.weights[i] = from->weights[rows[i]];
    }
    return s;
}

void sample_scale_row(const sample *s, int64_t row, double factor) {
    for (int64_t c = 0; c < s->n_cols; c++) sample_row(s, row)[c] *= factor;
}

hr_data *sample_label(hr_context *ctx, const sample *s, hr_data *data) {
    keep_data(data);
    if (s->y) assert_ok(ctx, hr_data_set_target(ctx, data, s->y, HR_F64, s->n_rows, 1));
    if (s->weights) assert_ok(ctx, hr_data_set_weights(ctx, data, s->weights, s->n_rows));
    return data;
}

hr_data *sample_dense(hr_context *ctx, const sample *s) {
    hr_data *data = NULL;
    assert_ok(ctx,
              hr_data_from_dense(ctx, s->x, HR_F64, s->n_rows, s->n_cols, s->n_cols, 1, &data));
    return sample_label(ctx, s, data);
}

hr_data *sample_csr(hr_context *ctx, const sample *s) {
    const int64_t n_values = s->n_rows * s->n_cols;
    double *values = SCRATCH(double, n_values);
    int32_t *indices = SCRATCH(int32_t, n_values);
    int32_t *starts = SCRATCH(int32_t, s->n_rows + 1);
    int32_t n_entries = 0;
    for (int64_t i = 0; i < s->n_rows; i++) {
        for (int32_t c = 0; c < s->n_cols; c++) {
            if (sample_row(s, i)[c] == 0.0) continue;
            values[n_entries] = sample_row(s, i)[c];
            indices[n_entries++] = c;
        }
        starts[i + 1] = n_entries;
    }
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_csr(ctx, values, HR_F64, indices, starts, HR_I32, s->n_rows,
                                    s->n_cols, &data));
    return sample_label(ctx, s, data);
}

hr_data *data_from_text(hr_context *ctx, const char *text) {
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_read(ctx, scratch_file(text), NULL, &data));
    return keep_data(data);
}
