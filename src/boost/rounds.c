/* Gradient boosting: each round gives every lane a tree of Newton steps, times the step size. */
#include "boost/rounds.h"

#include "boost/boost.h"
#include "boost/classes.h"
#include "boost/given.h"
#include "boost/record.h"
#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "tree/ask.h"
#include "tree/checkpoint.h"

/* Numbers of rounds, as the whole steps that they make: the most, those of a fit that has nothing
 * to judge it, and those of a usual one. */
static const double MOST_STEPS = 500.0, BLIND_STEPS = 10.0, USUAL_STEPS = 25.0;

/* Until the trees take this much, only a cap is worth asking about. */
enum { SMALL_STOCK_BYTES = 32 << 20 };

typedef struct run {
    hr_context *ctx;
    const hr_boost_setup *setup;
    hr_waves waves;
    hr_boosting *result;

    int32_t n_lanes;
    hr_boost_lane *lanes; /* Those of the waves. */
    hr_yield *yields;
    double *losses; /* Of each output. */
    hr_tuner tuner;
    hr_given given;
    hr_journal journal;
} run;

static int64_t count_max_rounds(const hr_boost_setup *setup) {
    const hr_option_value *option = &setup->values[HR_BOOST_MAX_ITER];
    const bool is_judged =
        setup->n_held > 0 && setup->values[HR_BOOST_EARLY_STOPPING].number != 0.0;
    const double n = option->word == HR_NO_WORD
                         ? option->number
                         : round((is_judged ? MOST_STEPS : BLIND_STEPS) / setup->plan.step);
    const int64_t n_storable =
        (INT32_MAX - setup->booster.trees.n_trees) / hr_count_lanes(&setup->plan);
    return hr_min((int64_t)n, n_storable);
}

hr_cost hr_boost_cost(const hr_boost_setup *setup) {
    /* Seconds in a round for a row of a lane, for one of its values and for a bin of its nodes; a
     * GPU's gain over one thread, and its time for the waves of the smallest round. */
    const double row = 2e-8, value = 1e-9, bin = 6e-8, gpu_gain = 150.0, gpu_least = 2.5e-4;
    const double serial = 2e-3;
    const hr_boost_plan *plan = &setup->plan;
    const double n_rounds = fmin(USUAL_STEPS / plan->step, (double)count_max_rounds(setup));
    const double lane = (double)plan->n_rows * (row + value * plan->n_features) +
                        bin * plan->n_cells * fmin(1.0, (double)plan->n_rows / 4500.0);
    const double seconds = n_rounds * hr_count_lanes(plan) * lane;
    return (hr_cost){seconds, n_rounds * gpu_least + seconds / gpu_gain, n_rounds * serial};
}

static hr_status tally(run *r) {
    for (int32_t l = 0; l < r->n_lanes; l++) hr_tune_tally(&r->lanes[l]);
    HR_CHECK(hr_waves_measure(&r->waves, r->given.slopes));
    for (const hr_boost_lane *lane = r->lanes; lane < r->lanes + r->n_lanes; lane++)
        if (hr_max(lane->tally.most_g, lane->tally.most_h) > hr_float_bits(FLT_MAX))
            return hr_fail(r->ctx, HR_ERR_NUMERIC,
                           "the gradients overflowed; look for extreme targets or weights");
    return HR_OK;
}

/* Finds the slopes and the held-out loss. A tally takes its scale from the last, so the first
 * round needs two. */
static hr_status measure(run *r, bool is_first) {
    const hr_boost_plan *plan = &r->setup->plan;
    memset(r->losses, 0, plan->n_outputs * sizeof *r->losses);
    if (hr_loss_is_given(plan->loss)) {
        HR_CHECK(r->waves.backend->read_scores(r->waves.grower, r->given.scores));
        HR_CHECK(hr_given_measure(r->ctx, r->setup, &r->given, r->losses));
    }
    if (is_first) HR_CHECK(tally(r));
    HR_CHECK(tally(r));
    for (int32_t l = 0; l < r->n_lanes; l++)
        r->losses[hr_output_of(plan, l % plan->n_scores)] += hr_total_value(r->lanes[l].held_loss);
    return r->setup->n_held ? hr_watch_note(r->ctx, &r->result->watch, r->losses) : HR_OK;
}

/* Takes in a round that has been harvested. */
static hr_status keep_round(run *r) {
    const double n_rows = r->tuner.n_rows * r->setup->plan.n_members;
    HR_CHECK(
        hr_stock_add(r->ctx, r->setup, &r->waves.thicket, n_rows, &r->result->stock, r->yields));
    hr_tuner_review(&r->tuner, r->lanes, r->yields);
    return HR_OK;
}

static hr_status grow_round(run *r) {
    const hr_boost_setup *setup = r->setup;
    const uint64_t key = hr_random(setup->seed, HR_STREAM_TREES);
    const int64_t first_tree = setup->booster.trees.n_trees + r->result->stock.n_trees;
    for (int32_t l = 0; l < r->n_lanes; l++)
        hr_tune_draw(&r->tuner, hr_random(key, first_tree + l), &r->lanes[l]);
    hr_boost_divide_classes(&r->waves);
    HR_CHECK(hr_waves_draw(&r->waves));
    for (int32_t l = 0; l < r->n_lanes; l++) hr_tune_rule(&r->tuner, l, &r->lanes[l]);
    HR_CHECK(hr_waves_grow(&r->waves));
    HR_CHECK(hr_boost_join_classes(&r->waves));
    if (hr_journal_is_open(&r->journal))
        HR_CHECK(hr_record_round(r->ctx, &setup->plan, &r->waves.thicket, r->losses, &r->journal));
    return keep_round(r);
}

/* Training ends by holding the trees twice, and the next round may be larger than the last. */
static bool is_out_of_memory(const run *r, int64_t round_bytes) {
    const int64_t needed = r->result->stock.n_bytes + 8 * round_bytes;
    return (hr_memory_cap(r->ctx) > 0 || needed > SMALL_STOCK_BYTES) &&
           hr_memory_left(r->ctx) < needed;
}

static hr_boost_stop reason_to_stop(const run *r, int64_t n_rounds) {
    const hr_boost_setup *setup = r->setup;
    const bool stops_early = setup->values[HR_BOOST_EARLY_STOPPING].number != 0.0;
    const bool is_blind = stops_early && setup->n_held == 0;
    if (stops_early && !is_blind && hr_watch_is_over(&r->result->watch)) return HR_STOP_CONVERGED;
    if (n_rounds >= count_max_rounds(setup))
        return is_blind && setup->values[HR_BOOST_MAX_ITER].word != HR_NO_WORD ? HR_STOP_FEW_ROWS
                                                                               : HR_STOP_MAX_ITER;
    return HR_STOP_NOT_YET;
}

/* A limit that one rank meets stops them all. */
static hr_status decide_to_stop(const run *r, int64_t n_rounds, int64_t round_bytes) {
    hr_boost_stop *stop = &r->result->stop;
    *stop = reason_to_stop(r, n_rounds);
    if (*stop != HR_STOP_NOT_YET) return HR_OK;
    int64_t is_met[] = {hr_now() > hr_deadline(r->ctx), is_out_of_memory(r, round_bytes)};
    const hr_sharing former = hr_confer(r->ctx);
    const hr_status status = hr_ranks_most(r->ctx, is_met, HR_COUNT_OF(is_met));
    hr_share(r->ctx, former);
    *stop = is_met[0] ? HR_STOP_TIME_LIMIT : is_met[1] ? HR_STOP_MAX_MEMORY : HR_STOP_NOT_YET;
    return status;
}

/* Nobody knows the last round in advance, unless it is max_iter. */
static double progress_of(const run *r, int64_t n_rounds) {
    const double steps = (double)n_rounds * r->setup->plan.step;
    const double of_limit = (double)n_rounds / (double)hr_max(1, count_max_rounds(r->setup));
    return fmax(of_limit, steps / (steps + USUAL_STEPS / 2));
}

/* Goes through the rounds of a checkpoint again, at the cost of their harvests alone. */
static hr_status replay(run *r, const hr_bytes *entries, int64_t *n_rounds) {
    for (int64_t at = 0; at < entries->size; ++*n_rounds) {
        hr_set_progress(r->ctx, "training", progress_of(r, *n_rounds));
        HR_CHECK(hr_poll(r->ctx));
        if (!hr_recall_round(&r->setup->plan, entries, &at, &r->waves.thicket, r->losses))
            return hr_checkpoint_refuse(r->ctx, r->setup->training);
        if (*n_rounds > 0 && r->setup->n_held)
            HR_CHECK(hr_watch_note(r->ctx, &r->result->watch, r->losses));
        HR_CHECK(hr_waves_adopt(&r->waves));
        HR_CHECK(keep_round(r));
    }
    HR_CHECK(measure(r, false));
    return decide_to_stop(r, *n_rounds, 0);
}

static hr_status resume(run *r, int64_t *n_rounds) {
    hr_bytes entries = {0};
    hr_status status = hr_checkpoint_open(r->ctx, r->setup->training, false, &r->journal, &entries);
    if (status == HR_OK && entries.size > 0) status = replay(r, &entries, n_rounds);
    hr_free(r->ctx, entries.data);
    return status;
}

static hr_status boost(run *r) {
    hr_boosting *result = r->result;
    int64_t n_resumed = 0;
    HR_CHECK(measure(r, true));
    HR_CHECK(resume(r, &n_resumed));
    for (int64_t n_rounds = n_resumed + 1; result->stop == HR_STOP_NOT_YET; n_rounds++) {
        const int64_t n_bytes = result->stock.n_bytes;
        hr_set_progress(r->ctx, "training", progress_of(r, n_rounds - 1));
        HR_CHECK(hr_poll(r->ctx));
        HR_CHECK(grow_round(r));
        HR_CHECK(measure(r, false));
        HR_CHECK(decide_to_stop(r, n_rounds, result->stock.n_bytes - n_bytes));
    }
    result->caution = r->tuner.caution;
    return HR_OK;
}

static hr_status open_grower(const hr_worker *worker, run *r) {
    const hr_training *training = r->setup->training;
    const hr_status status = hr_waves_open(worker, &r->setup->plan, &r->waves);
    r->lanes = r->waves.thicket.lanes;
    if (status != HR_ERR_NUMERIC) return status;
    const hr_status explained = hr_trees_explain(r->ctx, training->data, status);
    if (explained != HR_ERR_NUMERIC || !training->valid) return explained;
    return hr_boost_blame(r->ctx, r->setup, training->valid,
                          hr_trees_explain(r->ctx, training->valid->data, status));
}

hr_status hr_boost_run(const hr_worker *worker, const hr_boost_setup *setup,
                       hr_boosting *boosting) {
    hr_context *ctx = worker->ctx;
    hr_status status = HR_OK;
    run r = {
        .ctx = ctx, .setup = setup, .result = boosting, .n_lanes = hr_count_lanes(&setup->plan)};
    HR_TRY(HR_ALLOC(ctx, &r.yields, r.n_lanes));
    HR_TRY(HR_ALLOC(ctx, &r.losses, setup->plan.n_outputs));
    HR_TRY(hr_tuner_new(ctx, setup, &r.tuner));
    HR_TRY(hr_watch_new(ctx, setup, &boosting->watch));
    if (hr_loss_is_given(setup->plan.loss)) HR_TRY(hr_given_new(ctx, setup, &r.given));
    HR_TRY(open_grower(worker, &r));
    status = boost(&r);
done:
    status = hr_journal_close(ctx, &r.journal, status);
    hr_waves_close(&r.waves);
    hr_given_clear(ctx, &r.given);
    hr_free(ctx, r.tuner.price_share);
    hr_free(ctx, r.losses);
    hr_free(ctx, r.yields);
    return status;
}
