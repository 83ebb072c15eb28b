/* A back end's passes over X, in each layout and precision, against plain loops in double. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/data.h"
#include "data/sparse_build.h"
#include "linear/problems.h"
#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/linear_case.h"
#include "support/random.h"
#include "support/scratch.h"

enum { DENSE = -1 };

typedef struct shape {
    int64_t n_rows, n_cols, width;
    double bias;
    double zeros;     /* If any, some rows and columns are empty too. */
    bool is_skewed;   /* One row and one column are full all the same. */
    int64_t n_groups; /* 0 for one. Of several the second is empty. */
    hr_family family; /* HR_QUADRATIC is the squared hinge. */
    int32_t span;
} shape;

/* A sheet as it should be. Rounding errs by a share of `sizes`, the sums of the terms' sizes. */
typedef struct wanted {
    int64_t n_lines, width;
    double *values, *sizes;
} wanted;

typedef struct trial {
    hr_context *ctx;
    shape shape;
    hr_dtype dtype;
    uint64_t seed;
    sample sample;
    hr_design design;
    hr_linear_plan plan;
    int64_t *rows, *groups; /* For each row of the design, that of the sample, and its group. */
    hr_knobs *knobs;
    hr_lane_sums *sums;

    wanted weights, costs, shifts, bends; /* What is written; `bends` as the curvatures. */
    wanted scores, image, squares, slopes, curvatures, losses, gradient;
    wanted bent_image, weighed_image, weighed_squares;

    const hr_room_backend *rooms;
    hr_linear_room *room;
    const char *name;
} trial;

/* ---- The case ---- */

static wanted new_wanted(int64_t n_lines, int64_t width) {
    return (wanted){n_lines, width, scratch(n_lines * width, sizeof(double)),
                    scratch(n_lines * width, sizeof(double))};
}

static double draw(trial *t, double low, double high) {
    const double value = random_between(&t->seed, low, high);
    return t->dtype == HR_F32 ? (float)value : value;
}

static wanted draw_sheet(trial *t, int64_t n_lines, int64_t width, double low, double high) {
    const wanted sheet = new_wanted(n_lines, width);
    for (int64_t i = 0; i < n_lines * width; i++)
        sheet.sizes[i] = fabs(sheet.values[i] = draw(t, low, high));
    return sheet;
}

static void draw_rows(trial *t) {
    const shape s = t->shape;
    t->sample = (sample){s.n_rows, s.n_cols, .x = scratch(s.n_rows * s.n_cols, sizeof(double))};
    for (int64_t i = 0; i < s.n_rows; i++) {
        for (int64_t c = 0; c < s.n_cols; c++) {
            const bool is_full = s.zeros == 0 || (s.is_skewed && (i == 3 || c == 3));
            if (is_full || (i % 11 != 1 && c % 11 != 1 && draw(t, 0, 1) >= s.zeros))
                sample_row(&t->sample, i)[c] = draw(t, -1, 1);
        }
    }
}

/* Groups grow towards the last. As in training, their rows are a view of the data. */
static void lay_out(trial *t) {
    const shape s = t->shape;
    const int64_t k = hr_max(1, s.n_groups);
    int64_t *starts = SCRATCH(int64_t, k + 1);
    for (int64_t g = 1; g <= k; g++)
        starts[g] = g == 2 ? starts[1] : s.n_rows * g * (g + 1) / (k * (k + 1));
    t->rows = SCRATCH(int64_t, s.n_rows);
    t->groups = SCRATCH(int64_t, s.n_rows);
    for (int64_t row = 0, g = 0; row < s.n_rows; row++) {
        while (row >= starts[g + 1]) g++;
        t->groups[row] = g;
        t->rows[row] = k > 1 ? s.n_rows - 1 - row : row;
    }
    t->design = (hr_design){.bias = s.bias,
                            .n_features = s.n_cols + (s.bias != 0),
                            .n_groups = k,
                            .group_starts = starts};
    t->plan = (hr_linear_plan){.design = &t->design,
                               .loss = {.family = s.family, .span = s.span ? s.span : 1},
                               .sheets = 1U << HR_COSTS | 1U << HR_SCORES | 1U << HR_SHIFTS |
                                         1U << HR_CURVATURES | 1U << HR_WEIGHTS | 1U << HR_IMAGE};
    if (s.family == HR_QUADRATIC)
        t->plan.loss = (hr_linear_loss){.span = 1, .margin = 1, .kappa = 0.5, .high = INFINITY};
    const hr_linear_setup setup = {
        .ctx = t->ctx, .scheme = k > 1 ? HR_OVO : HR_OVR, .loss = t->plan.loss, .n_classes = k};
    const hr_problems problems = {.setup = &setup,
                                  .n_tasks = k > 1 ? k * (k - 1) / 2 : 1,
                                  .n_copies = s.width / (k > 1 ? k - 1 : t->plan.loss.span)};
    assert_ok(t->ctx, hr_problems_lay_out(&problems, &t->plan));
    assert_int_equal(t->plan.width, s.width);
}

/* Whether a lane's problem takes part in curved passes. */
static bool is_awake(const trial *t, int64_t lane) { return lane / t->plan.loss.span % 4 != 2; }

/* Odd shapes have little curvature, for which a back end may have another way. */
static void draw_sheets(trial *t) {
    const int64_t n_rows = t->shape.n_rows, width = t->plan.width, span = t->plan.loss.span;
    const double reach = 4 / sqrt(1 + (double)t->shape.n_cols * (1 - t->shape.zeros));
    t->weights = draw_sheet(t, t->design.n_features, t->plan.n_lanes, -reach, reach);
    t->shifts = draw_sheet(t, n_rows, width, -1, 1);
    t->bends = draw_sheet(t, n_rows, width, 0.1, 2);
    t->costs = new_wanted(n_rows, width);
    for (int64_t at = 0; at < n_rows * width; at += span) {
        const double cost = draw(t, 0, 1) < 0.1 ? 0 : draw(t, 0.5, 2);
        const int64_t positive = random_below(&t->seed, hr_max(2, span));
        const bool is_flat = draw(t, 0, 1) < (n_rows % 2 ? 0.95 : 0.3);
        for (int64_t c = 0; c < span; c++) {
            t->costs.values[at + c] = c == positive ? cost : -cost;
            if (is_flat) t->bends.values[at + c] = t->bends.sizes[at + c] = 0;
        }
    }
    t->knobs = SCRATCH(hr_knobs, t->design.n_groups * width);
    t->sums = SCRATCH(hr_lane_sums, t->design.n_groups * width);
    for (int64_t at = 0; at < t->design.n_groups * width; at += span)
        t->knobs[at / span].a = is_awake(t, hr_lane_at(&t->plan, at / width, at % width));
}

/* ---- What should come of it ---- */

static double x_at(const trial *t, int64_t row, int64_t feature) {
    return feature < t->shape.n_cols ? sample_row(&t->sample, t->rows[row])[feature]
                                     : t->shape.bias;
}

typedef enum product { BY_X, BY_TRANSPOSE, BY_SQUARES } product;

static wanted multiply(const trial *t, product kind, wanted in) {
    const hr_linear_plan *plan = &t->plan;
    const wanted out = kind == BY_X ? new_wanted(t->shape.n_rows, plan->width)
                                    : new_wanted(t->design.n_features, plan->n_lanes);
    for (int64_t row = 0; row < t->shape.n_rows; row++) {
        for (int64_t j = 0; j < t->design.n_features; j++) {
            const double x = x_at(t, row, j) * (kind == BY_SQUARES ? x_at(t, row, j) : 1);
            for (int64_t i = 0; x != 0 && i < plan->width; i++) {
                const int64_t cell = row * plan->width + i;
                const int64_t weight = j * plan->n_lanes + hr_lane_at(plan, t->groups[row], i);
                const int64_t from = kind == BY_X ? weight : cell, to = cell + weight - from;
                out.values[to] += x * in.values[from];
                out.sizes[to] += fabs(x) * in.sizes[from];
            }
        }
    }
    return out;
}

static wanted for_the_awake(const trial *t, wanted image) {
    for (int64_t at = 0; at < image.n_lines * image.width; at++)
        if (!is_awake(t, at % image.width)) image.sizes[at] = INFINITY;
    return image;
}

/* Sets the slopes and the curvatures of the slot that starts at a cell, and returns its loss. */
static double judge(const trial *t, int64_t at) {
    const double *z = t->scores.values + at, *costs = t->costs.values + at;
    double *slopes = t->slopes.values + at, *curvatures = t->curvatures.values + at;
    const double cost = fabs(*costs), margin = *costs < 0 ? -*z : *z;
    if (t->shape.family == HR_QUADRATIC) {
        *slopes = -2 * *costs * fmax(1 - margin, 0);
        *curvatures = margin < 1 ? 2 * cost : 0;
        return cost * pow(fmax(1 - margin, 0), 2);
    }
    if (t->shape.family == HR_LOGISTIC) {
        *slopes = -*costs / (1 + exp(margin));
        *curvatures = cost / (2 + 2 * cosh(margin));
        return cost * log1p(exp(-margin));
    }
    double total = 0, truth = 0;
    for (int32_t c = 0; c < t->shape.span; c++) total += exp(z[c]);
    for (int32_t c = 0; c < t->shape.span; c++) {
        curvatures[c] = cost * exp(z[c]) / total;
        slopes[c] = curvatures[c] - fmax(costs[c], 0);
        truth += costs[c] > 0 ? z[c] : 0;
    }
    return cost * (log(total) - truth);
}

/* Slopes and curvatures move by at most twice the cost times the scores' error, except that the
 * squared hinge's curvature jumps. */
static void expect_steps(trial *t, wanted bent) {
    const int64_t width = t->plan.width, span = t->plan.loss.span;
    const double *z = t->scores.values, *bends = t->bends.values;
    for (int64_t at = 0; at < t->shape.n_rows * width; at += span) {
        double size = 0, total = 0, moment = 0;
        for (int64_t c = at; c < at + span; c++) {
            size = fmax(size, t->scores.sizes[c]);
            total += bends[c];
            moment += bends[c] * z[c];
        }
        const int64_t slot = (t->groups[at / width] * width + at % width) / span;
        const double swing = 2 * fabs(t->costs.values[at]) * (1 + size);
        t->losses.values[slot] += judge(t, at);
        t->losses.sizes[slot] += swing * (1 + fabs(z[at]));
        for (int64_t c = at; c < at + span; c++) {
            t->slopes.sizes[c] = swing;
            t->curvatures.sizes[c] = near(fabs(z[c]), 1, 1e-4) ? INFINITY : swing;
            bent.values[c] = bends[c] * (z[c] - (span > 1 && total > 0 ? moment / total : 0));
            bent.sizes[c] = 2 * bends[c] * size;
        }
    }
}

static void expect(trial *t) {
    const int64_t n_rows = t->shape.n_rows, width = t->plan.width;
    const wanted bent = new_wanted(n_rows, width);
    t->slopes = new_wanted(n_rows, width);
    t->curvatures = new_wanted(n_rows, width);
    t->losses = new_wanted(t->design.n_groups, width / t->plan.loss.span);
    t->scores = multiply(t, BY_X, t->weights);
    expect_steps(t, bent);
    t->image = multiply(t, BY_TRANSPOSE, t->shifts);
    t->squares = multiply(t, BY_SQUARES, t->shifts);
    t->gradient = multiply(t, BY_TRANSPOSE, t->slopes);
    t->bent_image = for_the_awake(t, multiply(t, BY_TRANSPOSE, bent));
    t->weighed_image = for_the_awake(t, multiply(t, BY_TRANSPOSE, t->bends));
    t->weighed_squares = for_the_awake(t, multiply(t, BY_SQUARES, t->bends));
}

/* ---- What does ---- */

/* The roundings of a sum of n terms add up like a random walk, to under sqrt(n) epsilons. */
static void compare(const trial *t, const char *what, const double *got, wanted want) {
    const double share = (t->dtype == HR_F32 ? FLT_EPSILON : DBL_EPSILON) *
                         (8 + sqrt((double)(t->shape.n_rows + t->shape.n_cols)));
    for (int64_t i = 0; i < want.n_lines * want.width; i++)
        if (!near(got[i], want.values[i], share * want.sizes[i]))
            fail_msg("%s: %s, line %" PRId64 ", cell %" PRId64
                     ": %.17g is not within %.3g of %.17g",
                     t->name, what, i / want.width, i % want.width, got[i], share * want.sizes[i],
                     want.values[i]);
}

static void succeed(const trial *t, const char *what, hr_status status) {
    if (status != HR_OK) fail_msg("%s: %s: %s", t->name, what, hr_context_message(t->ctx));
}

static void put(const trial *t, hr_sheet sheet, wanted values) {
    succeed(t, "writing", t->rooms->write(t->room, sheet, values.values));
}

static const double *check(const trial *t, const char *what, hr_sheet sheet, wanted want) {
    double *got = scratch(want.n_lines * want.width, sizeof *got);
    succeed(t, what, t->rooms->read(t->room, sheet, got));
    compare(t, what, got, want);
    return got;
}

/* Runs a pass twice, since it must also give the same bits. */
static void check_pass(const trial *t, const char *what, hr_pass pass, wanted want) {
    const size_t size = t->losses.n_lines * t->losses.width * sizeof *t->sums;
    const hr_sheet result = pass.to ? pass.to : pass.scores;
    succeed(t, what, t->rooms->run(t->room, &pass, t->knobs, t->sums));
    const double *first = check(t, what, result, want);
    const void *sums = memcpy(scratch(1, size), t->sums, size);
    succeed(t, what, t->rooms->run(t->room, &pass, t->knobs, t->sums));
    if (memcmp(first, check(t, what, result, want), want.n_lines * want.width * sizeof *first) != 0)
        fail_msg("%s: %s: a rerun gives other bits", t->name, what);
    for (size_t slot = 0; pass.step == HR_SLOPES && slot < size / sizeof *t->sums; slot++)
        if (((const hr_lane_sums *)sums)[slot].of[0] != t->sums[slot].of[0])
            fail_msg("%s: %s: a rerun gives other sums", t->name, what);
}

static void check_products(const trial *t) {
    put(t, HR_WEIGHTS, t->weights);
    put(t, HR_SHIFTS, t->shifts);
    check(t, "the weights as written", HR_WEIGHTS, t->weights);
    check(t, "the shifts as written", HR_SHIFTS, t->shifts);
    check_pass(t, "X' shifts", (hr_pass){.to = HR_IMAGE}, t->image);
    check_pass(t, "the squares", (hr_pass){.to = HR_IMAGE, .squares = true}, t->squares);
    check_pass(t, "X from", (hr_pass){.from = HR_WEIGHTS, .scores = HR_SHIFTS}, t->scores);
}

static void check_slopes(const trial *t) {
    const hr_pass pass = {
        .from = HR_WEIGHTS, .scores = HR_SCORES, .step = HR_SLOPES, .to = HR_IMAGE};
    put(t, HR_COSTS, t->costs);
    check_pass(t, "the image of HR_SLOPES", pass, t->gradient);
    check(t, "the scores of HR_SLOPES", HR_SCORES, t->scores);
    check(t, "the shifts of HR_SLOPES", HR_SHIFTS, t->slopes);
    check(t, "the curvatures of HR_SLOPES", HR_CURVATURES, t->curvatures);
    const wanted got = new_wanted(t->losses.n_lines, t->losses.width);
    for (int64_t slot = 0; slot < got.n_lines * got.width; slot++)
        got.values[slot] = t->sums[slot].of[0] + fabs(t->sums[slot].of[1]); /* The gap is 0. */
    compare(t, "the sums of HR_SLOPES", got.values, t->losses);
}

static void check_curved_passes(const trial *t) {
    const hr_pass bend = {.from = HR_WEIGHTS,
                          .scores = HR_SHIFTS,
                          .step = HR_BEND,
                          .to = HR_IMAGE,
                          .is_curved = true};
    put(t, HR_CURVATURES, t->bends);
    check_pass(t, "HR_BEND", bend, t->bent_image);
    if (t->plan.loss.span > 1) return;
    check_pass(t, "HR_WEIGH", (hr_pass){.step = HR_WEIGH, .to = HR_IMAGE, .is_curved = true},
               t->weighed_image);
    check_pass(t, "the squares after HR_WEIGH",
               (hr_pass){.to = HR_IMAGE, .squares = true, .is_curved = true}, t->weighed_squares);
    check_pass(t, "HR_BEND after HR_WEIGH", bend, t->bent_image);
}

/* A back end may keep what it made of the curvatures: a few of them change, and then all. */
static void check_new_curvatures(trial *t) {
    for (int64_t step = 29; step > 0; step -= 28) {
        for (int64_t at = 0; at < t->shape.n_rows * t->plan.width; at += step)
            t->bends.values[at] = t->bends.sizes[at] = at % 3 ? draw(t, 0.1, 2) : 0;
        expect(t);
        check_curved_passes(t);
    }
}

static void check_room(trial *t, int layout, const char *source, const hr_data *data) {
    const shape s = t->shape;
    int64_t *starts = SCRATCH(int64_t, s.n_rows + 1);
    for (int64_t row = 0; row < s.n_rows; row++) {
        starts[row + 1] = starts[row];
        for (int64_t j = 0; j < t->design.n_features; j++) starts[row + 1] += x_at(t, row, j) != 0;
    }
    t->design.matrix = data->matrix;
    t->design.matrix.rows = s.n_groups ? t->rows : NULL;
    t->design.entry_starts = layout == DENSE ? NULL : starts;
    t->design.layout = (hr_sparse_layout)hr_max(0, layout);
    t->name = scratch_text("%" PRId64 " x %" PRId64 ", width %" PRId64 ", bias %g, %" PRId64
                           " groups, family %d of span %d, %s in %s, from %s",
                           s.n_rows, s.n_cols, s.width, s.bias, t->design.n_groups, s.family,
                           t->plan.loss.span,
                           layout == DENSE ? "dense" : hr_sparse_layout_name(t->design.layout),
                           t->dtype == HR_F32 ? "float" : "double", source);
    hr_worker worker;
    hr_enter(t->ctx);
    succeed(t, "the worker", hr_worker_choose(t->ctx, data->matrix.gpu, (hr_cost){0}, &worker));
    t->rooms = worker.backend->linear->rooms[t->dtype == HR_F64];
    succeed(t, "opening", t->rooms->open(&worker, &t->plan, &t->room));
    check_products(t);
    check_slopes(t);
    check_curved_passes(t);
    if (layout == DENSE && s.width == 1) check_new_curvatures(t);
    t->rooms->close(t->room);
    hr_leave(t->ctx, HR_OK);
}

static void check_shape(hr_context *ctx, shape s, hr_dtype dtype) {
    trial t = {.ctx = ctx, .shape = s, .dtype = dtype, .seed = s.n_rows};
    /* Threads change no bit, as test_optimality.c shows. */
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    draw_rows(&t);
    lay_out(&t);
    draw_sheets(&t);
    expect(&t);
    const hr_data *dense = (dtype == HR_F32 ? sample_floats : sample_dense)(ctx, &t.sample);
    const hr_data *csr = sample_csr(ctx, &t.sample);
    check_room(&t, DENSE, "an array", dense);
    if (s.zeros > 0) check_room(&t, DENSE, "CSR", csr);
    if (testing_gpu()) check_room(&t, DENSE, "GPU memory", rows_on_gpu(ctx, &t.sample));
    check_room(&t, HR_SPARSE_CSR, "CSR", csr);
    check_room(&t, HR_SPARSE_ELLPACK_R, "CSR", csr);
    check_room(&t, HR_SPARSE_ERTILP, "an array", dense);
    check_room(&t, HR_SPARSE_SERTILP, "CSR", csr);
    hr_free(ctx, (void *)t.plan.lanes);
    release_kept();
}

static void check_shapes(hr_context *ctx, const shape *shapes, int64_t n_shapes) {
    for (int64_t i = 0; i < 2 * n_shapes; i++)
        check_shape(ctx, shapes[i / 2], i % 2 ? HR_F64 : HR_F32);
}

#define CHECK_SHAPES(ctx, ...)                                                                     \
    const shape shapes[] = {__VA_ARGS__};                                                          \
    check_shapes(ctx, shapes, HR_COUNT_OF(shapes))

static void a_few_rows_with_one_lane(void **state) { CHECK_SHAPES(*state, {70, 37, 1, .bias = 1}); }

static void a_few_rows_with_many_lanes(void **state) {
    CHECK_SHAPES(*state, {45, 37, 10, .zeros = 0.5, .family = HR_SOFTMAX, .span = 5});
}

static void a_few_rows_in_groups(void **state) {
    CHECK_SHAPES(*state, {40, 5, 3, .bias = 1, .zeros = 0.3, .n_groups = 4});
}

static void one_row_or_column_or_no_entry(void **state) {
    CHECK_SHAPES(*state, {1, 1, 1, .bias = 0}, {1, 1, 3, .bias = 2}, {1, 785, 17, .bias = 0},
                 {1, 54, 2, .n_groups = 3}, {3002, 1, 1, .bias = 0}, {515, 1, 10, .bias = 1},
                 {34, 5, 1, .zeros = 1}, {34, 5, 3, .bias = 1, .zeros = 1});
}

static void every_width_meets_every_length_of_row(void **state) {
    static const int64_t widths[] = {1, 2, 3, 10, 17, 70, 140}, lengths[] = {5, 54, 130, 785, 2100};
    for (int64_t i = 0; i < HR_COUNT_OF(widths) * HR_COUNT_OF(lengths); i++) {
        const int64_t width = widths[i / HR_COUNT_OF(lengths)];
        const int64_t n_cols = lengths[i % HR_COUNT_OF(lengths)];
        const shape s = {19 + i + 30000 / (n_cols + 20) / (width + 3),
                         n_cols,
                         width,
                         .bias = i % 3 ? 1.5 : 0,
                         .zeros = n_cols * width > 2000 ? 0.9 : 0,
                         .family = i % 4 == 3 ? HR_LOGISTIC : HR_QUADRATIC};
        check_shape(*state, s, HR_F32);
        check_shape(*state, s, HR_F64);
    }
}

static void thousands_of_rows(void **state) {
    CHECK_SHAPES(*state, {4100, 54, 1, .bias = 1}, {3000, 29, 1, .bias = 1},
                 {3001, 130, 10, .zeros = 0.9}, {2050, 5, 17, .bias = 1, .family = HR_LOGISTIC});
}

static void groups_meet_their_own_lanes(void **state) {
    CHECK_SHAPES(*state, {3000, 5, 2, .bias = 1, .n_groups = 3}, {301, 130, 3, .n_groups = 4},
                 {90, 2100, 2, .bias = 1, .zeros = 0.9, .n_groups = 3},
                 {200, 785, 10, .bias = 1, .zeros = 0.95, .n_groups = 6},
                 {403, 54, 17, .zeros = 0.6, .n_groups = 18, .family = HR_LOGISTIC},
                 {150, 54, 70, .bias = 1, .zeros = 0.6, .n_groups = 8},
                 {131, 5, 140, .bias = 1, .n_groups = 3});
}

static void classes_share_a_slot(void **state) {
    CHECK_SHAPES(*state, {2000, 5, 3, .bias = 1, .family = HR_SOFTMAX, .span = 3},
                 {101, 785, 10, .bias = 1, .zeros = 0.8, .family = HR_SOFTMAX, .span = 10},
                 {200, 54, 17, .family = HR_SOFTMAX, .span = 17},
                 {70, 130, 140, .zeros = 0.8, .family = HR_SOFTMAX, .span = 140});
}

static void long_lines_are_cut_into_pieces(void **state) {
    CHECK_SHAPES(*state, {9000, 20, 1, .zeros = 0.98, .is_skewed = true},
                 {20, 9000, 1, .bias = 1, .zeros = 0.98, .is_skewed = true},
                 {5301, 20, 10, .bias = 1, .zeros = 0.98, .is_skewed = true},
                 {21, 5300, 10, .zeros = 0.98, .is_skewed = true},
                 {10500, 9, 2, .bias = 1, .zeros = 0.98, .is_skewed = true, .n_groups = 3});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_few_rows_with_one_lane),
        TEST(a_few_rows_with_many_lanes),
        TEST(a_few_rows_in_groups),
        TEST(one_row_or_column_or_no_entry),
        TEST(every_width_meets_every_length_of_row),
        TEST(thousands_of_rows),
        TEST(groups_meet_their_own_lanes),
        TEST(classes_share_a_slot),
        TEST(long_lines_are_cut_into_pieces),
    };
    return RUN_DEVICE_TESTS(tests);
}
