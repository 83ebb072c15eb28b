/* Rows, answers and weights that reach the corners of the definition of a tree. */
#include "support/forest_case.h"

#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/random.h"
#include "support/scratch.h"
#include "tree/backend.h"

static bool is_categorical(const case_spec *spec, int64_t column) {
    return spec->n_categories > 0 && column % 3 == 1;
}

/* A value that rises with `u`, which is in [0, 1). */
static float value_of_kind(int64_t kind, double u) {
    static const float edges[] = {-FLT_MAX,   -3e38F,     -1.0F,     -0x1p-149F, -0.0F,
                                  0.0F,       0x1p-149F,  0x1p-148F, FLT_MIN,    1.0F,
                                  1.0000001F, 1.0000002F, 3e38F,     FLT_MAX};
    switch (kind) {
    case 1: return u > 0.8;
    case 2: return (float)floor(5 * u) - 2;
    case 3: return (float)floor(256 * u);
    case 4: return (float)floor(3000 * u) / 7;
    case 5: return 4.5F;
    case 6: return (float)(1 / ((1.0001 - u) * (1.0001 - u)));
    case 7: return edges[(int)(u * HR_COUNT_OF(edges))];
    default: return (float)(2 * u - 1);
    }
}

/* Row-major values, and for each row a signal in [0, 1) that they partly explain. */
static float *make_values(const case_spec *spec, uint64_t *seed, double *signals) {
    float *x = SCRATCH(float, spec->n_rows * spec->n_cols);
    for (int64_t row = 0; row < spec->n_rows; row++) {
        float *values = x + row * spec->n_cols;
        double signal = random_between(seed, 0, 0.1);
        for (int64_t c = 0; c < spec->n_cols; c++) {
            double u = random_between(seed, 0, 1);
            values[c] = c % 9 == 8 ? values[0] : value_of_kind(c % 9, u);
            if (is_categorical(spec, c)) values[c] = (float)floor(u * (double)spec->n_categories);
            if (random_between(seed, 0, 1) < spec->zeros) u = values[c] = 0.0F;
            if (c % 2 == 0 && random_between(seed, 0, 1) < spec->missing) values[c] = NAN;
            signal += u / (double)(2 + c);
        }
        signals[row] = signal - floor(signal);
    }
    return x;
}

static void lay_out_csr(const float *x, hr_matrix *m) {
    float *values = SCRATCH(float, m->n_rows * m->n_cols);
    int32_t *indices = SCRATCH(int32_t, m->n_rows * m->n_cols);
    int64_t *starts = SCRATCH(int64_t, m->n_rows + 1);
    for (int64_t i = 0, n = 0; i < m->n_rows * m->n_cols; i++) {
        values[n] = x[i];
        indices[n] = (int32_t)(i % m->n_cols) + 1;
        starts[i / m->n_cols + 1] = n += x[i] != 0.0F || i % 101 == 0;
    }
    m->layout = HR_CSR;
    m->values = values;
    m->indices = indices;
    m->row_starts = starts;
    m->index_dtype = HR_I32;
    m->start_dtype = HR_I64;
    m->index_base = 1;
}

static void lay_out_doubles(const float *x, bool mixed, hr_matrix *m) {
    double *wide = SCRATCH(double, m->n_rows * m->n_cols);
    hr_column *columns = SCRATCH(hr_column, m->n_cols);
    for (int64_t c = 0; c < m->n_cols; c++) {
        for (int64_t row = 0; row < m->n_rows; row++)
            wide[c * m->n_rows + row] = x[row * m->n_cols + c] * (1 + 1e-9 * (double)(row % 3 - 1));
        columns[c] = c % 2 ? (hr_column){x + c, m->n_cols, HR_F32}
                           : (hr_column){wide + c * m->n_rows, 1, HR_F64};
    }
    m->layout = mixed ? HR_COLUMNS : HR_DENSE;
    m->dtype = HR_F64;
    m->values = mixed ? NULL : wide;
    m->columns = mixed ? columns : NULL;
    m->row_stride = 1;
    m->col_stride = m->n_rows;
}

static void lay_out_view(const float *x, hr_matrix *m) {
    float *stored = SCRATCH(float, m->n_rows * m->n_cols);
    int64_t *rows = SCRATCH(int64_t, m->n_rows);
    for (int64_t row = 0; row < m->n_rows; row++) {
        rows[row] = m->n_rows - 1 - row;
        memcpy(stored + rows[row] * m->n_cols, x + row * m->n_cols, m->n_cols * sizeof *x);
    }
    m->values = stored;
    m->rows = rows;
}

static const hr_matrix *lay_out(const case_spec *spec, const float *x) {
    hr_matrix *m = SCRATCH(hr_matrix, 1);
    *m = (hr_matrix){.n_rows = spec->n_rows,
                     .n_cols = spec->n_cols,
                     .layout = HR_DENSE,
                     .dtype = HR_F32,
                     .values = x,
                     .row_stride = spec->n_cols,
                     .col_stride = 1,
                     .gpu = HR_ON_HOST};
    if (spec->layout == CASE_CSR) lay_out_csr(x, m);
    else if (spec->layout == CASE_VIEW) lay_out_view(x, m);
    else if (spec->layout != CASE_FLOATS) lay_out_doubles(x, spec->layout == CASE_COLUMNS, m);
    return m;
}

/* Returns the most that the weights in a tree can sum to. */
static int64_t set_weights(const case_spec *spec, uint64_t *seed, hr_forest_plan *plan) {
    const int64_t n = spec->n_rows;
    if (spec->weights < CASE_ALL_ROWS)
        plan->n_draws = n + n * (int64_t)(spec->seed % 3) / 4 - n / 4;
    plan->balance_draws =
        spec->weights == CASE_DRAWN_BALANCED && plan->n_classes > 0 && plan->n_outputs == 1;
    if (spec->weights != CASE_DRAWN_BY_CHANCE && spec->weights != CASE_WEIGHTED)
        return hr_max(n, plan->n_draws);

    int32_t *weights = SCRATCH(int32_t, n);
    uint64_t *chances = SCRATCH(uint64_t, n);
    for (int64_t row = 0; row < n; row++) {
        const int64_t most = row % 7 == 3 ? 2 : INT32_MAX / n;
        weights[row] = (int32_t)(most - random_below(seed, most)) * (row % 11 != 5);
        chances[row] = (row ? chances[row - 1] : 0) + (uint64_t)weights[row];
    }
    const uint64_t extra = chances[n - 1] / 8; /* One row is drawn very often. */
    for (int64_t row = n / 2; row < n; row++) chances[row] += extra;
    plan->cover_unit = 0x1p-20;
    if (plan->n_draws) plan->chances = chances;
    else plan->weights = weights;
    return plan->n_draws ? plan->n_draws : INT32_MAX;
}

static void set_labels(const double *signals, hr_forest_plan *plan) {
    const int64_t m = plan->n_outputs, k = plan->n_classes / m;
    int32_t *labels = SCRATCH(int32_t, plan->matrix->n_rows * m);
    int64_t *starts = SCRATCH(int64_t, m + 1);
    for (int64_t o = 0; o < m; o++) {
        starts[o + 1] = (o + 1) * k;
        for (int64_t row = 0; row < plan->matrix->n_rows; row++)
            labels[row * m + o] =
                (int32_t)(o * k + (int64_t)(signals[row] * (double)(k * (o + 1))) % k);
    }
    plan->labels = labels;
    plan->class_starts = starts;
}

/* Targets as large as the plan allows; for odd seeds of a few values only, so that scores tie. */
static void set_targets(const case_spec *spec, const double *signals, int64_t most_weight,
                        hr_forest_plan *plan) {
    const int64_t m = plan->n_outputs;
    const double largest = fmin(0x1p52, floor(0x1p61 / (double)most_weight * (1 - 1e-9)));
    int64_t *targets = SCRATCH(int64_t, spec->n_rows * m);
    hr_target_scale *scales = SCRATCH(hr_target_scale, m);
    for (int64_t o = 0; o < m; o++) {
        scales[o] = (hr_target_scale){(double)o, 0x1p-30, ldexp(1.0, -2 * (int)o)};
        for (int64_t row = 0; row < spec->n_rows; row++) {
            double y = fmod(signals[row] * (double)(o + 1), 1.0);
            if (spec->seed % 2) y = floor(4 * y) / 4;
            targets[row * m + o] =
                (int64_t)(largest * (spec->criterion == HR_POISSON ? y : 2 * y - 1));
        }
    }
    plan->targets = targets;
    plan->scales = scales;
}

hr_forest_plan forest_case(case_spec spec) {
    uint64_t seed = spec.seed;
    double *signals = SCRATCH(double, spec.n_rows);
    const int64_t n_outputs = hr_max(1, spec.n_outputs);
    const bool classes = spec.criterion == HR_GINI || spec.criterion == HR_ENTROPY;
    hr_forest_plan plan = {.matrix = lay_out(&spec, make_values(&spec, &seed, signals)),
                           .criterion = spec.criterion,
                           .n_outputs = n_outputs,
                           .n_classes = classes * n_outputs * (spec.n_classes ? spec.n_classes : 3),
                           .seed = spec.seed,
                           .cover_unit = 1.0,
                           .max_features = hr_ceil_div(spec.n_cols, 3),
                           .min_varying = 1,
                           .max_depth = INT32_MAX,
                           .min_split_rows = 2,
                           .min_leaf_rows = 1};
    plan.sparse = hr_matrix_is_sparse(plan.matrix, spec.n_cols);
    const int64_t most_weight = set_weights(&spec, &seed, &plan);
    if (classes) set_labels(signals, &plan);
    else set_targets(&spec, signals, most_weight, &plan);

    uint8_t *categorical = SCRATCH(uint8_t, spec.n_cols);
    int8_t *monotone = SCRATCH(int8_t, spec.n_cols);
    for (int64_t c = 0; c < spec.n_cols; c++) {
        categorical[c] = is_categorical(&spec, c);
        monotone[c] = (int8_t)(c % 3 == 0 ? 1 : c % 6 == 2 ? -1 : 0);
    }
    if (spec.n_categories > 0 && spec.n_cols > 1) plan.categorical = categorical;
    if (spec.monotone) plan.monotone = monotone;
    return plan;
}

/* Copies `count` elements to position `at` of an array. */
#define PUT(array, at, from, count)                                                                \
    ((from) ? (void)memcpy((array) + (at), from, (count) * sizeof *(array)) : (void)0)

hr_ensemble plain_ensemble(const hr_forest_plan *plan, int64_t n_trees) {
    hr_tree *grown = SCRATCH(hr_tree, n_trees);
    hr_tree_start *starts = SCRATCH(hr_tree_start, n_trees + 1);
    hr_link *roots = SCRATCH(hr_link, n_trees);
    for (int64_t t = 0; t < n_trees; t++) {
        grown[t] = plain_tree(plan, t);
        roots[t] = grown[t].root;
        starts[t + 1] = (hr_tree_start){starts[t].split + grown[t].n_splits,
                                        starts[t].value + grown[t].n_values,
                                        starts[t].set_word + grown[t].n_set_words};
    }
    const hr_tree_start end = starts[n_trees];
    hr_split *splits = SCRATCH(hr_split, end.split);
    float *gains = SCRATCH(float, end.split);
    float *covers = SCRATCH(float, 2 * end.split + n_trees);
    double *values = SCRATCH(double, end.value);
    int32_t *classes = SCRATCH(int32_t, end.value);
    int32_t *sets = SCRATCH(int32_t, end.set_word);
    for (int64_t t = 0; t < n_trees; t++) {
        PUT(splits, starts[t].split, grown[t].splits, grown[t].n_splits);
        PUT(gains, starts[t].split, grown[t].gains, grown[t].n_splits);
        PUT(covers, 2 * starts[t].split + t, grown[t].covers, 2 * grown[t].n_splits + 1);
        PUT(values, starts[t].value, grown[t].values, grown[t].n_values);
        PUT(classes, starts[t].value, grown[t].classes, grown[t].n_values);
        PUT(sets, starts[t].set_word, grown[t].sets, grown[t].n_set_words);
        plain_tree_free(&grown[t]);
    }
    return (hr_ensemble){.n_trees = n_trees,
                         .n_cols = plan->matrix->n_cols,
                         .n_outputs = plan->n_outputs,
                         .n_classes = plan->n_classes,
                         .class_starts = plan->class_starts,
                         .categorical = plan->categorical,
                         .starts = starts,
                         .roots = roots,
                         .splits = splits,
                         .gains = gains,
                         .covers = covers,
                         .values = values,
                         .classes = classes,
                         .sets = sets,
                         .divisor = (double)n_trees};
}

hr_worker test_worker(hr_context *ctx) {
    hr_worker worker = {ctx, &hr_cpu_backend, NULL};
    if (testing_gpu()) assert_ok(ctx, hr_worker_on_gpu(ctx, 0, &worker));
    return worker;
}
