/* A back end's rounds, under draws and rules of the tests' own, against the definitions. */
#include "boost/stock.h"
#include "boost/waves.h"
#include "data/outputs.h"
#include "support/harness.h"
#include "support/plain_boost.h"
#include "support/plain_loss.h"
#include "support/scratch.h"
#include "tree/backend.h"
#include "tree/ensemble.h"

enum { N_ROUNDS = 2, MOST_CLASSES = 40 }; /* The second round starts from scores that differ. */

/* In place of the tuner. */
typedef struct policy {
    double price;     /* In dispersions. */
    double drawn;     /* About the share of the rows, or 0 for all. */
    double most_step; /* A bound on a leaf's value, or 0. */
    bool checks;
    int32_t max_leaves; /* 0 leaves the plan's. */
} policy;

typedef struct trial {
    hr_context *ctx;
    boost_case c;
    policy policy;
    hr_labels labels[2]; /* Of the training rows and of eval_set. */
    hr_training rows[2];
    hr_boost_setup setup;
    const hr_boost_plan *plan;
    int32_t n_lanes;
    const uint8_t *bins;
    tree_census census;
} trial;

/* One back end's way through a trial. */
typedef struct run {
    trial *trial;
    hr_waves waves;
    hr_boost_lane *lanes;
    float *before, *after; /* The scores of the last round. */
    float *slopes;         /* All g, and then all h. */
    hr_stock stock;
} run;

/* ---- Setting up ---- */

static void release_trial(void *object) {
    trial *t = object;
    hr_boost_setup_clear(t->ctx, &t->setup);
    for (int i = 0; i < 2; i++) hr_labels_clear(t->ctx, &t->labels[i]);
}

static void describe(trial *t, int i, const hr_data *data) {
    const boost_spec *spec = &t->c.spec;
    uint8_t *categorical = SCRATCH(uint8_t, spec->n_cols);
    for (int64_t c = 0; c < spec->n_cols; c++) categorical[c] = boost_is_categorical(spec, c);
    if (spec->n_classes)
        assert_ok(t->ctx, hr_labels_find(t->ctx, data, spec->n_outputs, &t->labels[i]));
    t->rows[i] = (hr_training){.options = t->c.options,
                               .data = data,
                               .n_outputs = spec->n_outputs,
                               .classes = spec->n_classes ? &t->labels[i].classes : NULL,
                               .class_starts = t->labels[i].class_starts,
                               .row_class = t->labels[i].row_class,
                               .targets = spec->n_classes ? NULL : data->target.numbers,
                               .categorical = categorical,
                               .task = spec->n_classes ? HR_TASK_CLASSIFY : HR_TASK_REGRESS,
                               .valid = i == 0 && t->c.valid ? &t->rows[1] : NULL};
}

static trial *new_trial(hr_context *ctx, boost_case c, policy p) {
    trial *t = keep(SCRATCH(trial, 1), release_trial);
    *t = (trial){.ctx = ctx, .c = c, .policy = p, .plan = &t->setup.plan};
    describe(t, 0, c.data);
    if (c.valid) describe(t, 1, c.valid);
    assert_ok(ctx, hr_boost_set_up(ctx, &t->rows[0], NULL, &t->setup));
    if (p.max_leaves) t->setup.plan.max_leaves = p.max_leaves;
    t->n_lanes = hr_count_lanes(t->plan);
    t->bins = plain_bins(t->plan);
    return t;
}

static void release_run(void *object) {
    run *r = object;
    hr_waves_close(&r->waves);
    hr_stock_clear(r->trial->ctx, &r->stock);
}

static run *new_run(trial *t, hr_worker worker, const char *threads) {
    const int64_t n_values = t->n_lanes * t->plan->n_rows;
    run *r = SCRATCH(run, 1);
    *r = (run){.trial = t,
               .before = SCRATCH(float, n_values),
               .after = SCRATCH(float, n_values),
               .slopes = SCRATCH(float, 2 * n_values)};
    hr_worker *lasting = SCRATCH(hr_worker, 1);
    *lasting = worker;
    keep(r, release_run);
    assert_ok(t->ctx, hr_context_set(t->ctx, "threads", threads));
    assert_ok(t->ctx, hr_waves_open(lasting, t->plan, &r->waves));
    r->lanes = r->waves.thicket.lanes;
    return r;
}

/* ---- A round ---- */

static double weight_of(const hr_boost_plan *plan, int64_t row) {
    return plan->weights ? plan->weights[row] : 1.0;
}

static bool is_held(const hr_boost_plan *plan, int32_t lane, int64_t row) {
    return plan->holders[row] == lane / plan->n_scores;
}

static bool trains(const hr_boost_plan *plan, int32_t lane, int64_t row) {
    return row < plan->n_training_rows && !is_held(plan, lane, row);
}

/* A row of a lane, with the scores of the whole of its output. */
typedef struct example {
    hr_output output;
    int32_t k;
    float y;
    const float *scores;
} example;

static example example_of(const run *r, int32_t lane, int64_t row) {
    const hr_boost_plan *plan = r->trial->plan;
    const int32_t o = hr_output_of(plan, lane % plan->n_scores);
    const int32_t k = lane % plan->n_scores - plan->outputs[o].first_score;
    return (example){plan->outputs[o], k, plan->targets[o * plan->n_rows + row],
                     r->before + (lane - k) * plan->n_rows + row};
}

/* A draw depends on every bit of these, so they are the library's, which check_slopes() checks. */
static hr_slopes unweighted_slopes(const hr_boost_plan *plan, example e) {
    if (hr_loss_is_given(plan->loss)) return (hr_slopes){sinf(*e.scores - e.y), 1.0F + fabsf(e.y)};
    if (!hr_output_is_softmax(e.output))
        return hr_row_slopes(plan->loss, hr_loss_parameter(plan, e.output), e.y, *e.scores);
    return hr_softmax_slopes(hr_softmax_of(e.scores, plan->n_rows, e.output.n_classes),
                             e.scores[e.k * plan->n_rows], e.y == (float)e.k);
}

static hr_slopes slopes_at(const run *r, int32_t lane, int64_t row) {
    const int64_t n = r->trial->plan->n_rows;
    return (hr_slopes){r->slopes[lane * n + row], r->slopes[(r->trial->n_lanes + lane) * n + row]};
}

static void measure(run *r) {
    const trial *t = r->trial;
    const int64_t n = t->plan->n_rows;
    assert_ok(t->ctx, r->waves.backend->read_scores(r->waves.grower, r->before));
    for (int32_t l = 0; l < t->n_lanes; l++) {
        r->lanes[l] = (hr_boost_lane){.tally_scale = {0x1p26F, 0x1p20F}}; /* Some g overflow it. */
        for (int64_t row = 0; row < n; row++) {
            const hr_slopes slopes = unweighted_slopes(t->plan, example_of(r, l, row));
            r->slopes[l * n + row] = slopes.g * (float)weight_of(t->plan, row);
            r->slopes[(t->n_lanes + l) * n + row] = slopes.h * (float)weight_of(t->plan, row);
        }
    }
    const float *given = hr_loss_is_given(t->plan->loss) ? r->slopes : NULL;
    assert_ok(t->ctx, hr_waves_measure(&r->waves, given));
}

static void set_draw(const trial *t, uint64_t key, hr_boost_lane *lane) {
    const double n_wanted = (t->policy.drawn > 0 ? t->policy.drawn : 1e6) * (double)t->plan->n_rows;
    const double per_g = n_wanted / 2 * lane->tally_scale.g / (double)(1 + lane->tally.sum_g);
    const double per_h = n_wanted / 2 * lane->tally_scale.h / (double)(1 + lane->tally.sum_h);
    const double room = 1 << HR_SLOPE_BITS;
    lane->draw = (hr_draw){key,
                           {(float)per_g, (float)per_h},
                           {(float)(room / fmax(hr_bits_float(lane->tally.most_g), 1 / per_g)),
                            (float)(room / fmax(hr_bits_float(lane->tally.most_h), 1 / per_h))}};
}

static void set_rule(const trial *t, hr_boost_lane *lane) {
    const double h = (double)hr_max(1, lane->drawn.h);
    const double dispersion = (double)lane->drawn.squares * pow(HR_SQUARE_DIVISOR, 2) / h;
    const double unit = (double)t->plan->step * lane->draw.scale.h / lane->draw.scale.g;
    lane->rule = (hr_tree_rule){.ridge = 0.25 * h / (double)hr_max(1, lane->drawn.n_rows),
                                .dispersion = dispersion / 4,
                                .price = t->policy.price * dispersion,
                                .value_unit = unit,
                                .most_ratio =
                                    t->policy.most_step > 0 ? t->policy.most_step / unit : INFINITY,
                                .checks = t->policy.checks};
}

static void grow_round(run *r) {
    const trial *t = r->trial;
    measure(r);
    for (int32_t l = 0; l < t->n_lanes; l++)
        set_draw(t, hr_random(t->c.spec.seed, r->stock.n_trees + l), &r->lanes[l]);
    assert_ok(t->ctx, hr_waves_draw(&r->waves));
    for (int32_t l = 0; l < t->n_lanes; l++) set_rule(t, &r->lanes[l]);
    assert_ok(t->ctx, hr_waves_grow(&r->waves));
    assert_ok(t->ctx, r->waves.backend->read_scores(r->waves.grower, r->after));
}

static void store_round(run *r) {
    const trial *t = r->trial;
    assert_ok(t->ctx, hr_stock_add(t->ctx, &t->setup, &r->waves.thicket, 1.0, &r->stock,
                                   SCRATCH(hr_yield, t->n_lanes)));
}

/* ---- Checks of a lane's round ---- */

static void check_slopes(const run *r, int32_t lane) {
    const hr_boost_plan *plan = r->trial->plan;
    double held_loss = 0.0;
    for (int64_t row = 0; row < plan->n_rows && !hr_loss_is_given(plan->loss); row++) {
        const example e = example_of(r, lane, row);
        const hr_slopes slopes = unweighted_slopes(plan, e);
        double scores[MOST_CLASSES];
        for (int64_t k = 0; k < hr_count_scores(e.output.n_classes); k++)
            scores[k] = e.scores[k * plan->n_rows];
        assert_slopes(plan, e.output, e.y, scores, e.k, slopes.g, slopes.h);
        /* The working loss is the whole square, and Huber's has a slope of at least 1 far out. */
        const double unit = plan->loss == HR_LOSS_SQUARED ? 0.5
                            : plan->loss == HR_LOSS_HUBER ? fminf(e.output.delta, 1.0F)
                                                          : 1.0;
        if (is_held(plan, lane, row) && e.k == 0)
            held_loss += weight_of(plan, row) * plain_loss(plan, e.output, e.y, scores) / unit;
    }
    assert_near(hr_total_value(r->lanes[lane].held_loss), held_loss, 1e-5 * held_loss);
}

static void check_tally(const run *r, int32_t number) {
    const hr_boost_plan *plan = r->trial->plan;
    const hr_boost_lane *lane = &r->lanes[number];
    hr_slopes most = {0};
    int64_t sum_g = 0;
    int64_t sum_h = 0;
    for (int64_t row = 0; row < plan->n_rows; row++) {
        if (!trains(plan, number, row)) continue;
        const hr_slopes slopes = slopes_at(r, number, row);
        most = (hr_slopes){fmaxf(most.g, fabsf(slopes.g)), fmaxf(most.h, slopes.h)};
        sum_g += hr_min((int64_t)(fabsf(slopes.g) * lane->tally_scale.g), 1 << HR_TALLY_BITS);
        sum_h += hr_min((int64_t)(slopes.h * lane->tally_scale.h), 1 << HR_TALLY_BITS);
    }
    assert_near(hr_bits_float(lane->tally.most_g), most.g, 0);
    assert_near(hr_bits_float(lane->tally.most_h), most.h, 0);
    assert_int_equal(lane->tally.sum_g, sum_g);
    assert_int_equal(lane->tally.sum_h, sum_h);
}

static plain_row row_of(const run *r, int32_t lane, int64_t row) {
    const hr_boost_plan *plan = r->trial->plan;
    const example e = example_of(r, lane, row);
    const hr_draw draw = r->lanes[lane].draw;
    const hr_slopes slopes = slopes_at(r, lane, row);
    const float chance = hr_draw_chance(draw, slopes);
    plain_row plain = {.row = row,
                       .residual = e.y - *e.scores,
                       .held_g = is_held(plan, lane, row) ? slopes.g : 0.0};
    if (!trains(plan, lane, row) || !hr_is_drawn(draw, (uint32_t)(plan->first_row + row), chance))
        return plain;
    const hr_drawn drawn = hr_draw_row(draw, (int32_t)row, 0, slopes, chance);
    plain.g = drawn.g;
    plain.h = hr_drawn_h(drawn);
    /* Floats of up to 2^22 are good to a half, before they are rounded. */
    assert_near(plain.g, (double)slopes.g / chance * draw.scale.g, 1.5);
    assert_near(plain.h, (double)slopes.h / chance * draw.scale.h, 1.5);
    return plain;
}

static void check_tree(const run *r, int32_t number) {
    trial *t = r->trial;
    const hr_boost_lane *lane = &r->lanes[number];
    plain_row *rows = SCRATCH(plain_row, t->plan->n_rows);
    hr_drawn_sums want = {0};
    for (int64_t row = 0; row < t->plan->n_rows; row++) {
        rows[row] = row_of(r, number, row);
        const int64_t coarse = (int64_t)rows[row].g / HR_SQUARE_DIVISOR;
        want = (hr_drawn_sums){want.n_rows + (rows[row].h > 0.0), want.g + (int64_t)rows[row].g,
                               want.h + (int64_t)rows[row].h, want.squares + coarse * coarse};
    }
    assert_int_equal(lane->drawn.n_rows, want.n_rows);
    assert_memory_equal(&lane->drawn, &want, sizeof want);
    const plain_lane plain = {&t->c.spec, t->plan, t->bins, lane, r->waves.thicket.nodes.twigs};
    assert_tree_is_as_defined(&plain, number, rows, &t->census);
}

/* The unit of a score is a power of two, so a stored value gives back the float. */
static void check_scores(const run *r, int32_t lane) {
    const trial *t = r->trial;
    const hr_tree *tree = &r->stock.trees[r->stock.n_trees - t->n_lanes + lane];
    const double unit = t->setup.units[hr_output_of(t->plan, lane % t->plan->n_scores)].score;
    for (int64_t row = 0; row < t->plan->n_rows; row++) {
        int64_t own = row;
        const hr_training *source = hr_boost_source(&t->setup, &own);
        const hr_link leaf = hr_tree_walk(tree, source->categorical, &source->data->matrix, own);
        const int64_t at = lane * t->plan->n_rows + row;
        assert_near(r->after[at], r->before[at] + (float)(tree->values[~leaf] / unit), 0);
    }
}

/* The definition leaves ties open to rounding. Back ends must still settle them alike. */
static void assert_same_stock(const hr_stock *got, const hr_stock *want) {
    for (int64_t i = 0; i < want->n_trees; i++) {
        const hr_tree *a = &got->trees[i];
        const hr_tree *b = &want->trees[i];
        assert_int_equal(a->n_splits, b->n_splits);
        assert_memory_equal(a->splits, b->splits, b->n_splits * sizeof *b->splits);
        assert_memory_equal(a->gains, b->gains, b->n_splits * sizeof *b->gains);
        assert_all_near(a->values, b->values, b->n_values, 0);
    }
}

#define ROUNDS(p, ...) assert_rounds(*state, BOOST_CASE(*state, __VA_ARGS__), p)
static tree_census assert_rounds(hr_context *ctx, boost_case c, policy p) {
    trial *t = new_trial(ctx, c, p);
    const hr_worker cpu = {ctx, &hr_cpu_backend, NULL};
    const bool is_sparse = hr_matrix_is_sparse(&c.data->matrix, c.spec.n_cols);
    run *alone = new_run(t, cpu, "1");
    run *r = new_run(t, is_sparse ? cpu : test_worker(ctx), "7");
    for (int round = 0; round < N_ROUNDS; round++) {
        grow_round(r);
        for (int32_t l = 0; l < t->n_lanes; l++) {
            check_slopes(r, l);
            check_tally(r, l);
            check_tree(r, l);
        }
        store_round(r);
        for (int32_t l = 0; l < t->n_lanes; l++) check_scores(r, l);
        grow_round(alone);
        store_round(alone);
        assert_same_stock(&r->stock, &alone->stock);
    }
    hr_waves_close(&r->waves); /* A worker has one job at a time. */
    return t->census;
}

/* ---- The cases ---- */

#define ONE_MEMBER "budget=0.3 early_stopping=false "

static const policy USUAL = {.price = 2.0, .drawn = 0.6, .checks = true};
static const policy GREEDY = {.price = 0.0};

static void every_loss(void **state) {
    static const hr_loss_kind losses[] = {HR_LOSS_LOG,      HR_LOSS_SQUARED, HR_LOSS_ABSOLUTE,
                                          HR_LOSS_QUANTILE, HR_LOSS_HUBER,   HR_LOSS_POISSON,
                                          HR_LOSS_GAMMA,    HR_LOSS_TWEEDIE, HR_LOSS_CUSTOM};
    const policy cheap = {.price = 0.5, .drawn = 0.8};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(losses); i++)
        assert_true(ROUNDS(cheap, "budget=0.3 quantile=0.8 delta=0.4 power=1.3", losses[i / 2],
                           .n_classes = i < 2 ? 2 : 0, .n_rows = 600, .n_cols = 5, .n_valid = 90,
                           .weighted = i % 2, .seed = i)
                        .n_splits > 5 * N_ROUNDS);
}

static void members_classes_and_outputs(void **state) {
    ROUNDS(USUAL, .n_rows = 500, .n_cols = 4, .n_classes = 2, .n_outputs = 3, .grouped = true);
    ROUNDS(USUAL, ONE_MEMBER, .n_rows = 400, .n_cols = 3, .n_classes = MOST_CLASSES);
    ROUNDS(USUAL, "quantile=0.1", HR_LOSS_QUANTILE, .n_rows = 500, .n_cols = 4, .n_outputs = 2);
    ROUNDS(USUAL, "delta=2", HR_LOSS_HUBER, .n_rows = 500, .n_cols = 4, .n_outputs = 3);
}

static void every_kind_of_column_in_every_layout(void **state) {
    for (case_layout layout = 0; layout < N_CASE_LAYOUTS; layout++)
        assert_true(ROUNDS(USUAL, "budget=0.3", .n_rows = 1200, .n_cols = 17, .layout = layout,
                           .zeros = 0.15 * (int)layout, .missing = layout % 2 ? 0.4 : 0.05,
                           .n_valid = 300, .valid_layout = (layout + 1) % N_CASE_LAYOUTS,
                           .seed = layout)
                        .n_refused > 0);
}

static void categories(void **state) {
    static const int64_t counts[] = {3, 30, 255, 700};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++)
        assert_true(ROUNDS(USUAL, "budget=0.3", .n_rows = 800 + 8 * counts[i], .n_cols = 5,
                           .n_categories = counts[i], .missing = 0.1, .zeros = i == 1 ? 0.5 : 0.0,
                           .n_valid = 300)
                        .n_sets > N_ROUNDS);
}

static void mostly_zeros(void **state) {
    ROUNDS(USUAL, ONE_MEMBER, .n_rows = 2000, .n_cols = 40, .zeros = 0.9, .missing = 0.01);
    assert_true(ROUNDS(USUAL, "budget=0.3", .n_rows = 3000, .n_cols = 70, .zeros = 0.985,
                       .n_categories = 5, .layout = CASE_CSR, .n_valid = 200)
                    .n_splits > 5 * N_ROUNDS);
}

static void monotone_constraints(void **state) {
    static const hr_loss_kind losses[] = {HR_LOSS_SQUARED, HR_LOSS_ABSOLUTE, HR_LOSS_POISSON};
    for (int64_t i = 0; i < HR_COUNT_OF(losses); i++)
        assert_true(ROUNDS(i ? USUAL : GREEDY, ONE_MEMBER, losses[i], .n_rows = 1500, .n_cols = 7,
                           .missing = 0.1, .n_categories = 12 * i, .monotone = true)
                        .n_bounded > 0);
}

static void a_bound_on_the_step(void **state) {
    policy bounded = USUAL;
    bounded.most_step = 0.4;
    for (int monotone = 0; monotone < 2; monotone++)
        assert_true(ROUNDS(bounded, ONE_MEMBER, .n_rows = 1500, .n_cols = 5, .n_classes = 2,
                           .monotone = monotone)
                        .n_bounded > 0);
}

static void interaction_constraints(void **state) {
    for (int64_t n_groups = 3; n_groups < 140; n_groups += 63)
        assert_true(ROUNDS(USUAL, ONE_MEMBER, .n_rows = 3000, .n_cols = 9,
                           .n_categories = n_groups == 3 ? 400 : 0,
                           .n_interaction_groups = n_groups)
                        .depth > 3);
}

/* Small nodes have many cuts of equal gain. */
static void trees_with_tiny_leaves(void **state) {
    assert_true(ROUNDS(GREEDY, ONE_MEMBER, .n_rows = 700, .n_cols = 9, .missing = 0.1).n_splits >
                150 * N_ROUNDS);
    ROUNDS(GREEDY, ONE_MEMBER, HR_LOSS_ABSOLUTE, .n_rows = 700, .n_cols = 9, .n_categories = 7);
}

static void limits_on_leaves(void **state) {
    for (int32_t max_leaves = 1; max_leaves < 100; max_leaves *= 3) {
        const policy few = {.max_leaves = max_leaves};
        const int64_t n_splits = ROUNDS(few, ONE_MEMBER, .n_rows = 900, .n_cols = 4).n_splits;
        assert_in_range(n_splits, max_leaves / 2 * N_ROUNDS, (max_leaves - 1) * N_ROUNDS);
    }
}

/* Targets that alternate along the one column are best cut off one at a time. */
static void the_limit_on_depth(void **state) {
    enum { N_ROWS = 200 };
    const boost_case c = BOOST_CASE(*state, ONE_MEMBER, .n_rows = N_ROWS, .n_cols = 1);
    const float *x = c.data->matrix.values;
    for (int row = 0; row < N_ROWS; row++) {
        int rank = 0;
        for (int other = 0; other < N_ROWS; other++) rank += x[other] < x[row];
        c.data->target.numbers[row] = rank % 2;
    }
    assert_int_equal(assert_rounds(*state, c, GREEDY).depth, HR_MAX_DEPTH);
}

static void only_the_root_splits_below_the_price(void **state) {
    const policy dear = {.price = 1e9, .checks = true};
    assert_int_equal(ROUNDS(dear, ONE_MEMBER, .n_rows = 500, .n_cols = 3).n_splits, N_ROUNDS);
}

static void hardly_any_rows_are_drawn(void **state) {
    const policy stingy = {.drawn = 0.01, .checks = true};
    ROUNDS(stingy, .n_rows = 100, .n_cols = 3, .n_classes = 5);
    ROUNDS(stingy, "budget=1", HR_LOSS_QUANTILE, .n_rows = 100, .n_cols = 3, .n_outputs = 3);
    assert_int_equal(ROUNDS(GREEDY, .n_rows = 1, .n_cols = 2).n_splits, 0);
    assert_int_equal(ROUNDS(GREEDY, .n_rows = 2, .n_cols = 2).n_splits, N_ROUNDS);
}

static void large_nodes(void **state) {
    const policy coarse = {.price = 12.0, .drawn = 0.7, .checks = true};
    const boost_case c = BOOST_CASE(*state, "budget=0.3", .n_rows = 70000, .n_cols = 5,
                                    .n_categories = 20, .missing = 0.05, .weighted = true);
    assert_ok(*state, hr_data_set_first_row(*state, c.data, INT64_C(5000000000)));
    assert_true(assert_rounds(*state, c, coarse).n_splits > 50 * N_ROUNDS);
    ROUNDS(coarse, ONE_MEMBER, HR_LOSS_QUANTILE, .n_rows = 20000, .n_cols = 3, .n_outputs = 2,
           .monotone = true);
}

static void more_cells_than_16_bits_count(void **state) {
    const policy few = {.max_leaves = 12};
    const boost_case c = BOOST_CASE(*state, ONE_MEMBER, .n_rows = 300, .n_cols = 520);
    assert_true(new_trial(*state, c, few)->plan->n_cells > UINT16_MAX);
    assert_true(assert_rounds(*state, c, few).n_splits > 5 * N_ROUNDS);
}

static void a_few_nodes_of_numbers_and_categories(void **state) {
    assert_true(ROUNDS(USUAL, "budget=0.3", .n_rows = 400, .n_cols = 3, .n_categories = 40,
                       .missing = 0.1, .n_classes = 3, .n_valid = 40)
                    .n_sets > 0);
}

static void a_few_nodes_of_quantiles_under_constraints(void **state) {
    assert_true(ROUNDS(USUAL, ONE_MEMBER, HR_LOSS_ABSOLUTE, .n_rows = 400, .n_cols = 4,
                       .zeros = 0.4, .weighted = true, .monotone = true, .n_interaction_groups = 3)
                    .depth > 1);
}

static void a_few_nodes_of_many_rows(void **state) {
    const policy few = {.max_leaves = 5, .checks = true};
    assert_true(ROUNDS(few, ONE_MEMBER, .n_rows = 9000, .n_cols = 2).depth > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_few_nodes_of_numbers_and_categories),
        TEST(a_few_nodes_of_quantiles_under_constraints),
        TEST(a_few_nodes_of_many_rows),
        TEST(every_loss),
        TEST(members_classes_and_outputs),
        TEST(every_kind_of_column_in_every_layout),
        TEST(categories),
        TEST(mostly_zeros),
        TEST(monotone_constraints),
        TEST(a_bound_on_the_step),
        TEST(interaction_constraints),
        TEST(trees_with_tiny_leaves),
        TEST(limits_on_leaves),
        TEST(the_limit_on_depth),
        TEST(only_the_root_splits_below_the_price),
        TEST(hardly_any_rows_are_drawn),
        TEST(large_nodes),
        TEST(more_cells_than_16_bits_count),
    };
    return RUN_DEVICE_TESTS(tests);
}
