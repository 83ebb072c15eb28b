/* The queue of trees, with pretended workers that stall or fail. Workers wait for each other's
 * steps, never for a time, so each case has one outcome; a queue that waits for ever times out. */
#include <stdatomic.h>
#include <unistd.h>

#include "core/context.h"
#include "core/memory.h"
#include "forest/queue.h"
#include "support/fit.h"
#include "support/forest_case.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/scratch.h"

enum { FIRST = 5, MOST_TREES = 1200, NAP_MICROSECONDS = 200 };

/* In which nobody becomes overdue; in which a GPU soon does; and in which the CPU leads. */
static const hr_cost patient = {1e9, 1e6, 0}, impatient = {1e9, 1e-3, 0}, tiny = {1e-6, 1e6, 0};

typedef enum mishap { NONE, STALLS, FAILS_AT_ONCE, FAILS_GROWING, FAILS_DELIVERING } mishap;

typedef struct actor {
    int64_t batch, n_before;
    const struct actor *awaited; /* It takes nothing until that one has come to its mishap, */
    const struct actor *partner; /* or no second batch until that one has delivered. */
    mishap mishap;               /* Once it has delivered `n_before` trees. */
    int fewest_threads;          /* With fewer, it stalls at once. */
    bool is_cpu, standby;

    atomic_bool struck;
    atomic_int n_calls, n_delivered;
    int64_t first_batch;
} actor;

/* A busy worker keeps polling, and keeps asking what is wanted. */
static hr_status nap(hr_context *ctx, const hr_tree_queue *queue) {
    usleep(NAP_MICROSECONDS);
    (void)queue->wanted(queue, FIRST);
    return hr_poll(ctx);
}

static hr_status suffer(hr_context *ctx, actor *a, hr_tree_queue *queue, int64_t number) {
    hr_tree tree = {.root = hr_class_link(0)};
    if (a->mishap == FAILS_DELIVERING) HR_CHECK(queue->reserve(queue, number, &tree));
    a->struck = true;
    while (a->mishap == STALLS) HR_CHECK(nap(ctx, queue));
    return hr_fail(ctx, HR_ERR_MEMORY, "the card is full");
}

static hr_status act(const hr_worker *worker, const hr_forest_plan *plan, hr_tree_queue *queue) {
    actor *a = worker->state;
    a->n_calls++;
    if (a->mishap == FAILS_AT_ONCE) return suffer(worker->ctx, a, queue, 0);
    while (hr_threads(worker->ctx) < a->fewest_threads) {
        a->struck = true;
        HR_CHECK(nap(worker->ctx, queue));
    }
    while (a->awaited && !a->awaited->struck) HR_CHECK(nap(worker->ctx, queue));
    int64_t numbers[MOST_TREES];
    for (int64_t n = 0; (n = queue->take(queue, a->batch, numbers)) > 0;) {
        if (!a->first_batch) a->first_batch = n;
        for (int64_t i = 0; i < n; i++) {
            if (a->mishap && a->n_delivered == a->n_before)
                return suffer(worker->ctx, a, queue, numbers[i]);
            HR_CHECK(hr_poll(worker->ctx));
            if (!queue->wanted(queue, numbers[i])) continue;
            HR_CHECK(plain_deliver(plan, queue, numbers[i]));
            a->n_delivered++;
        }
        while (a->partner && !a->partner->n_delivered) HR_CHECK(nap(worker->ctx, queue));
    }
    return HR_OK;
}

static void assert_plain_trees(const hr_growth *growth, const hr_grove *grove) {
    for (int64_t t = 0; t < growth->n_grown; t++) {
        hr_tree want = plain_tree(growth->plan, FIRST + t);
        const hr_tree *got = &grove->trees[t];
        const bool same = got->n_splits == want.n_splits &&
                          memcmp(got->splits, want.splits, want.n_splits * sizeof(hr_split)) == 0;
        plain_tree_free(&want);
        assert_true(same);
    }
}

/* Grows a forest, and checks the trees and their count if that succeeds. */
static hr_status perform(hr_context *ctx, actor *actors, int n_actors, int64_t n_trees,
                         hr_cost cost, hr_growth *growth) {
    static const hr_forest_backend forest = {act};
    static const hr_backend backend = {.forest = &forest};
    const hr_forest_plan plan = FOREST_CASE(.n_rows = 16, .n_cols = 3);
    hr_crew crew = {.n = n_actors};
    for (int i = 0; i < n_actors; i++)
        crew.hands[i] = (hr_hand){
            {ctx, &backend, &actors[i]}, actors[i].is_cpu ? HR_DEVICE_CPU : i, actors[i].standby};
    *growth = (hr_growth){.plan = &plan, .first = FIRST, .cost = cost};
    hr_grove grove;
    hr_enter(ctx);
    assert_ok(ctx, hr_grove_new(ctx, n_trees, true, &grove));
    const hr_status status = hr_forest_grow(ctx, &crew, growth, &grove);
    if (status == HR_OK) assert_plain_trees(growth, &grove);
    hr_grove_clear(ctx, &grove);
    int64_t n_counted = 0;
    for (int i = 0; i < n_actors; i++) n_counted += growth->per_worker[i];
    assert_int_equal(n_counted, growth->n_grown);
    return hr_leave(ctx, status);
}

static hr_growth complete(hr_context *ctx, actor *actors, int n, int64_t n_trees, hr_cost cost) {
    hr_growth growth;
    assert_ok(ctx, perform(ctx, actors, n, n_trees, cost, &growth));
    assert_int_equal(growth.n_grown, n_trees);
    return growth;
}

static void any_crew_delivers_each_tree_once(void **state) {
    const hr_cost costs[] = {patient, impatient, {1e9, 1e-9, 0}, tiny};
    for (int round = 0; round < 120; round++) {
        actor crew[] = {{.batch = 1 + round % 7},
                        {.is_cpu = true, .batch = 1},
                        {.batch = 50, .mishap = FAILS_DELIVERING, .n_before = round % 4},
                        {.batch = 3}};
        complete(*state, crew, 2 + round % 3, 1 + round / 2, costs[round % 4]);
    }
}

static void the_cpu_leaves_a_short_job_to_a_gpu_that_is_on_time(void **state) {
    actor crew[] = {{.is_cpu = true, .batch = 1}, {.batch = MOST_TREES}};
    assert_int_equal(complete(*state, crew, 2, 100, patient).per_worker[1], 100);
    assert_int_equal(crew[0].n_calls, 0);
}

static void a_gpu_leaves_the_cpu_part_of_a_long_job(void **state) {
    actor crew[] = {{.is_cpu = true, .batch = 1}, {.batch = MOST_TREES, .partner = crew}};
    const hr_growth growth = complete(*state, crew, 2, MOST_TREES, patient);
    assert_true(growth.per_worker[0] > 0);
    assert_true(growth.per_worker[1] >= MOST_TREES / 2);
}

static void gpus_take_equal_parts(void **state) {
    actor crew[] = {{.batch = 40, .mishap = STALLS}, {.batch = 40, .awaited = crew}};
    complete(*state, crew, 2, 40, impatient);
    assert_int_equal(crew[0].first_batch, 20);
}

static void a_stalled_worker_does_not_hold_up_the_end(void **state) {
    const warning_log *log = log_warnings(*state);
    const struct {
        bool cpu_stalls, cpu_helps;
        hr_cost cost;
    } cases[] = {{false, true, impatient},
                 {false, true, tiny},
                 {false, false, impatient},
                 {true, false, tiny}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        actor crew[] = {
            {.is_cpu = cases[i].cpu_stalls, .batch = 8, .mishap = STALLS, .n_before = 3},
            {.is_cpu = cases[i].cpu_helps, .batch = 2, .awaited = crew}};
        const hr_growth growth = complete(*state, crew, 2, 30, cases[i].cost);
        assert_int_equal(growth.per_worker[0], 3);
    }
    assert_int_equal(log->count[HR_WARN_DEVICE], 0);
}

static void others_finish_the_trees_of_a_failed_gpu(void **state) {
    for (int kind = FAILS_AT_ONCE; kind <= FAILS_DELIVERING; kind++) {
        for (int helper = 0; helper < 3; helper++) {
            const warning_log *log = log_warnings(*state);
            actor crew[] = {
                {.batch = 8, .mishap = kind, .n_before = 3},
                {.is_cpu = helper > 0, .standby = helper == 2, .batch = 2, .awaited = crew}};
            const hr_growth growth = complete(*state, crew, 2, 30, patient);
            assert_int_equal(growth.per_worker[0], kind == FAILS_AT_ONCE ? 0 : 3);
            assert_int_equal(log->count[HR_WARN_DEVICE], 1);
            assert_contains(log->last[HR_WARN_DEVICE], "cuda:0 failed");
            assert_contains(log->last[HR_WARN_DEVICE], "the card is full");
        }
    }
}

/* The GPU is overdue at once, which lets the CPU start, and then it fails. */
static void the_cpu_takes_over_the_threads_of_a_failed_gpu(void **state) {
    assert_ok(*state, hr_context_set(*state, "threads", "4"));
    actor crew[] = {{.is_cpu = true, .batch = 1, .fewest_threads = 4},
                    {.batch = 8, .mishap = FAILS_GROWING, .awaited = crew}};
    assert_int_equal(complete(*state, crew, 2, 30, (hr_cost){1e9, 1e-9, 0}).per_worker[0], 30);
    assert_int_equal(crew[0].n_calls, 2);
}

static void a_worker_on_standby_does_nothing_unless_needed(void **state) {
    actor crew[] = {{.batch = 1}, {.is_cpu = true, .standby = true, .batch = 1}};
    complete(*state, crew, 2, 300, (hr_cost){1e9, 1e-9, 0});
    assert_int_equal(crew[1].n_calls, 0);
}

static hr_status note_seat(void *seats, hr_seat *seat) {
    *(uint64_t *)seats |= hr_seat_bit(seat);
    return HR_OK;
}

/* Whether the CPU is given a thread by the time a GPU has taken so many of 100 trees. */
static bool cpu_gets_a_thread(hr_context *ctx, bool standby, double gpu_seconds, int64_t batch) {
    enum { N_TREES = 100 };
    const hr_crew crew = {.n = 2,
                          .hands = {{.device = HR_DEVICE_CPU, .standby = standby}, {.device = 0}}};
    const hr_growth growth = {.cost = {1e9, gpu_seconds, 0}};
    hr_tree trees[N_TREES] = {0};
    hr_grove grove = {.trees = trees, .n_trees = N_TREES};
    hr_queue queue;
    uint64_t seats = 0;
    int64_t numbers[N_TREES];
    assert_ok(ctx, hr_queue_new(ctx, &crew, &growth, &grove, &queue));
    queue.usher = (hr_usher){note_seat, &seats};
    queue.seats[0].round_seconds = INFINITY; /* The GPU is never overdue. */
    hr_seat *gpu = &queue.seats[1];
    const int64_t n_taken = hr_queue_await(gpu) ? gpu->end.take(&gpu->end, batch, numbers) : 0;
    hr_queue_clear(&queue);
    assert_int_equal(n_taken, batch);
    return seats != 0;
}

static void in_a_brief_job_the_cpu_gets_a_thread_only_if_trees_are_left(void **state) {
    assert_false(cpu_gets_a_thread(*state, false, 1e-2, 100));
    assert_true(cpu_gets_a_thread(*state, false, 1e-2, 99));
    assert_true(cpu_gets_a_thread(*state, false, 1e2, 100));
    assert_false(cpu_gets_a_thread(*state, true, 1e2, 99));
}

static void it_is_an_error_if_all_fail(void **state) {
    actor crew[] = {{.batch = 4, .mishap = FAILS_GROWING, .n_before = 2},
                    {.batch = 4, .mishap = FAILS_DELIVERING}};
    hr_growth growth;
    assert_fails(*state, perform(*state, crew, 2, 30, patient, &growth), HR_ERR_MEMORY,
                 "the card is full");
}

static int cancel_on_this_thread(void *caller, const hr_progress *progress) {
    assert_true(pthread_equal(pthread_self(), *(pthread_t *)caller));
    assert_string_equal(progress->stage, "training");
    return progress->fraction > 0.0;
}

/* The calling thread's own worker has failed by then, so it is only waiting. */
static void the_callback_runs_on_the_calling_thread_and_stops_everyone(void **state) {
    pthread_t caller = pthread_self();
    hr_context_on_progress(*state, cancel_on_this_thread, &caller);
    actor crew[] = {{.mishap = FAILS_AT_ONCE},
                    {.batch = 4, .mishap = STALLS, .n_before = 2},
                    {.is_cpu = true, .batch = 1, .mishap = STALLS}};
    hr_growth growth;
    assert_fails(*state, perform(*state, crew, 3, 30, patient, &growth), HR_INTERRUPTED,
                 "interrupted");
}

static void past_the_deadline_only_the_first_tree_is_grown(void **state) {
    assert_ok(*state, hr_context_set(*state, "time_limit", "1e-9"));
    actor crew[] = {{.batch = 8, .mishap = FAILS_GROWING}, {.is_cpu = true, .batch = 1}};
    hr_growth growth;
    assert_ok(*state, perform(*state, crew, 2, 30, patient, &growth));
    assert_int_equal(growth.n_grown, 1);
}

/* A worker's end of the queue, on which finishing does nothing. */
typedef struct unfinishing {
    hr_tree_queue end, *real;
} unfinishing;

static hr_status reserve_really(hr_tree_queue *end, int64_t number, hr_tree *tree) {
    hr_tree_queue *real = ((unfinishing *)end)->real;
    return real->reserve(real, number, tree);
}

static void do_not_finish(hr_tree_queue *end, int64_t number) { (void)end, (void)number; }

/* Reserves a whole batch before it finishes any of it. A mishap comes half-way through that. */
static hr_status act_in_batches(const hr_worker *worker, const hr_forest_plan *plan,
                                hr_tree_queue *queue) {
    const actor *a = worker->state;
    unfinishing proxy = {{.reserve = reserve_really, .finish = do_not_finish}, queue};
    int64_t numbers[MOST_TREES];
    for (int64_t n = 0; (n = queue->take(queue, a->batch, numbers)) > 0;) {
        for (int64_t i = 0; i < n; i++) HR_CHECK(plain_deliver(plan, &proxy.end, numbers[i]));
#pragma omp parallel for num_threads(2)
        for (int64_t i = 0; i < (a->mishap ? n / 2 : n); i++) queue->finish(queue, numbers[i]);
        if (a->mishap) return hr_fail(worker->ctx, HR_ERR_MEMORY, "the card is full");
    }
    return HR_OK;
}

/* One GPU fails with a batch in hand, and another takes over. */
static void batches_are_pruned_and_nothing_else_is_kept(void **state) {
    enum { N_TREES = 30 };
    hr_context *ctx = *state;
    static const hr_forest_backend forest = {act_in_batches};
    static const hr_backend backend = {.forest = &forest};
    const hr_forest_setup setup = {.plan = FOREST_CASE(.n_rows = 200, .n_cols = 3),
                                   .pruning = {.max_leaves = 2}};
    actor actors[] = {{.batch = 8, .mishap = FAILS_DELIVERING}, {.batch = 7}};
    const hr_crew crew = {
        .n = 2,
        .hands = {{{ctx, &backend, &actors[0]}, 0, false}, {{ctx, &backend, &actors[1]}, 1, true}}};
    hr_growth growth = {.plan = &setup.plan, .trimming = &setup, .first = FIRST, .cost = patient};
    hr_grove grove;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "8M"));
    hr_enter(ctx);
    const int64_t n_free_bytes = hr_memory_left(ctx);
    assert_ok(ctx, hr_grove_new(ctx, N_TREES, true, &grove));
    assert_ok(ctx, hr_forest_grow(ctx, &crew, &growth, &grove));
    assert_int_equal(growth.per_worker[1], N_TREES);
    for (int64_t t = 0; t < N_TREES; t++) {
        hr_tree whole = plain_tree(&setup.plan, FIRST + t);
        const bool same_root = grove.trees[t].gains[0] == whole.gains[0];
        plain_tree_free(&whole);
        assert_true(same_root && grove.trees[t].n_splits == 1);
    }
    hr_grove_clear(ctx, &grove);
    assert_int_equal(hr_memory_left(ctx), n_free_bytes);
    hr_leave(ctx, HR_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_crew_delivers_each_tree_once),
        TEST(the_cpu_leaves_a_short_job_to_a_gpu_that_is_on_time),
        TEST(a_gpu_leaves_the_cpu_part_of_a_long_job),
        TEST(gpus_take_equal_parts),
        TEST(a_stalled_worker_does_not_hold_up_the_end),
        TEST(others_finish_the_trees_of_a_failed_gpu),
        TEST(the_cpu_takes_over_the_threads_of_a_failed_gpu),
        TEST(a_worker_on_standby_does_nothing_unless_needed),
        TEST(in_a_brief_job_the_cpu_gets_a_thread_only_if_trees_are_left),
        TEST(it_is_an_error_if_all_fail),
        TEST(the_callback_runs_on_the_calling_thread_and_stops_everyone),
        TEST(past_the_deadline_only_the_first_tree_is_grown),
        TEST(batches_are_pruned_and_nothing_else_is_kept),
    };
    return RUN_TESTS(tests);
}
