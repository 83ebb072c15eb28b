/* The forest's columns, with targets that every kind of split helps to explain. */
#include "support/boost_case.h"

#include "boost/purpose.h"
#include "core/random.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

bool boost_is_categorical(const boost_spec *spec, int64_t column) {
    return spec->n_categories > 0 && column % 3 == 1;
}

int boost_direction(const boost_spec *spec, int64_t column) {
    return spec->monotone * ((column % 3 == 0) - (column % 6 == 2));
}

/* Only the last three groups have several columns. They share column 0, and lack every fourth. */
bool boost_group_has(const boost_spec *spec, int64_t group, int64_t column) {
    const int64_t from_last = spec->n_interaction_groups - 1 - group;
    return from_last < 3 ? column == 0 || column % 4 == from_last : column == group % spec->n_cols;
}

int pseudo_huber(void *user, int64_t n_rows, const double *targets, const double *scores,
                 double *loss, double *gradient, double *hessian) {
    (void)user;
    for (int64_t i = 0; i < n_rows; i++) {
        loss[i] = hypot(1.0, scores[i] - targets[i]);
        gradient[i] = (scores[i] - targets[i]) / loss[i];
        hessian[i] = 1.0 / loss[i];
    }
    return 0;
}

/* Within [-1, 1], and neither monotone in a number nor in the code of a category. */
static double effect_of(const boost_spec *spec, int64_t column, float x) {
    if (isnan(x)) return column % 4 ? 1.0 : -1.0;
    if (boost_is_categorical(spec, column))
        return 2.0 * hr_random_unit(hr_random(column, (uint64_t)x)) - 1.0;
    return sin(2.5 * copysignf(logf(1.0F + fabsf(x)), x));
}

/* A few columns matter to each output, alone and in pairs: the first, and then from the last. */
static double signal_of(const boost_spec *spec, const hr_matrix *m, int64_t row, int64_t output) {
    double signal = 0.0;
    double before = 0.0;
    for (int64_t i = 0; i < hr_min(m->n_cols, 12); i++) {
        const int64_t column = ((i < 8 ? i : m->n_cols + 7 - i) + output) % m->n_cols;
        const double effect = effect_of(spec, column, (float)hr_matrix_value(m, row, column));
        signal += (effect + effect * before) * 3.0 / (4.0 + (double)i);
        before = effect;
    }
    return signal;
}

static double target_of(const boost_spec *spec, int64_t row, int64_t output, double signal) {
    const int64_t n_classes = spec->n_classes + output;
    if (spec->n_classes > 0)
        return row < n_classes ? (double)row : floor((double)n_classes / (1.0 + exp(-signal)));
    switch (spec->loss) {
    case HR_LOSS_POISSON: return floor(2.0 * exp(signal));
    case HR_LOSS_GAMMA: return exp(signal);
    case HR_LOSS_TWEEDIE: return signal < 0.0 ? 0.0 : exp(signal);
    case HR_LOSS_LISTNET: return fmin(fmax(round(signal + 1.0), 0.0), 4.0);
    default: return 10.0 + signal * pow(3.0, (double)output);
    }
}

static void describe_rows(hr_context *ctx, const boost_spec *spec, const hr_matrix *m,
                          uint64_t seed, hr_data *data) {
    const int64_t n = m->n_rows;
    double *targets = SCRATCH(double, n * spec->n_outputs);
    double *weights = SCRATCH(double, n);
    int64_t *groups = SCRATCH(int64_t, n);
    for (int64_t row = 0; row < n; row++) {
        for (int64_t o = 0; o < spec->n_outputs; o++)
            targets[row * spec->n_outputs + o] = target_of(
                spec, row, o, signal_of(spec, m, row, o) + random_between(&seed, -0.3, 0.3));
        weights[row] = row % 10 == 7 ? 0.0 : exp2(random_between(&seed, -3, 3));
        groups[row] = 1000 * random_below(&seed, n / 8 + 1);
    }
    assert_ok(ctx, hr_data_set_target(ctx, data, targets, HR_F64, n, spec->n_outputs));
    if (spec->weighted) assert_ok(ctx, hr_data_set_weights(ctx, data, weights, n));
    if (spec->grouped) assert_ok(ctx, hr_data_set_groups(ctx, data, groups, n));
}

static void name_categories(hr_context *ctx, const boost_spec *spec, hr_data *data) {
    const char **names = SCRATCH(const char *, spec->n_categories);
    for (int64_t i = 0; i < spec->n_categories; i++) names[i] = scratch_text("%05" PRId64, i);
    for (int64_t column = 0; column < spec->n_cols; column++)
        if (boost_is_categorical(spec, column))
            assert_ok(ctx, hr_data_set_categories(ctx, data, column, names, spec->n_categories));
}

static hr_data *make_data(hr_context *ctx, const boost_spec *spec, int64_t n_rows,
                          case_layout layout, bool on_gpu, uint64_t seed) {
    const hr_matrix *m =
        FOREST_CASE(.n_rows = n_rows, .n_cols = spec->n_cols, .n_categories = spec->n_categories,
                    .zeros = spec->zeros, .missing = spec->missing, .layout = layout, .seed = seed)
            .matrix;
    hr_matrix placed = *m;
    if (on_gpu) {
        const size_t size = m->dtype == HR_F32 ? sizeof(float) : sizeof(double);
        placed.values = gpu_copy(m->values, n_rows * spec->n_cols * size);
        placed.gpu = 0;
    }
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_new(ctx, &placed, &data));
    describe_rows(ctx, spec, m, ~seed, keep_data(data));
    name_categories(ctx, spec, data);
    return data;
}

static void constrain(hr_context *ctx, const boost_spec *spec, hr_options *options) {
    double *directions = SCRATCH(double, spec->n_cols);
    for (int64_t c = 0; c < spec->n_cols; c++) directions[c] = boost_direction(spec, c);
    if (spec->monotone)
        assert_ok(ctx,
                  hr_options_set_array(ctx, options, "monotonic_cst", directions, spec->n_cols));
    const char *groups = "";
    for (int64_t group = 0; group < spec->n_interaction_groups; group++)
        for (int64_t c = 0, n = 0; c < spec->n_cols; c++)
            if (boost_group_has(spec, group, c))
                groups = scratch_text("%s%c%" PRId64, groups, n++ ? ',' : ';', c);
    if (*groups) assert_ok(ctx, hr_options_set(ctx, options, "interaction_cst", groups + 1));
}

boost_case boost_case_of(hr_context *ctx, boost_spec spec) {
    if (spec.loss == HR_LOSS_AUTO) spec.loss = spec.n_classes > 0 ? HR_LOSS_LOG : HR_LOSS_SQUARED;
    if (!spec.settings) spec.settings = "";
    spec.n_outputs = hr_max(1, spec.n_outputs);
    spec.grouped |= spec.loss == HR_LOSS_LISTNET;
    const char *settings =
        scratch_text("loss=%s seed=%" PRIu64 "%s %s", hr_loss_name(spec.loss), spec.seed,
                     spec.n_classes ? " task=classify" : "", spec.settings);
    boost_case c = {.spec = spec,
                    .data = make_data(ctx, &spec, spec.n_rows, spec.layout, spec.on_gpu, spec.seed),
                    .options = learner_options(ctx, "boost", settings)};
    constrain(ctx, &spec, c.options);
    if (spec.loss == HR_LOSS_CUSTOM)
        assert_ok(ctx, hr_options_set_callback(ctx, c.options, "custom_loss",
                                               (hr_callback)pseudo_huber, NULL));
    if (spec.n_valid == 0) return c;
    c.valid =
        make_data(ctx, &spec, spec.n_valid, spec.valid_layout, spec.valid_on_gpu, spec.seed + 1);
    assert_ok(ctx, hr_options_set_data(ctx, c.options, "eval_set", c.valid));
    return c;
}
