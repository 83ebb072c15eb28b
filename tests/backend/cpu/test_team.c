/* The team of threads: who does the work, how it stops, and what it leaves behind. */
#include <float.h>
#include <stdatomic.h>

#include "backend/cpu/team.h"
#include "core/context.h"
#include "support/harness.h"

enum { N_TASKS = 23, N_PIECES = 57, N_ROUNDS = 20 };

/* For what must come at once, so that a fault fails the test instead of hanging it. */
static const double PATIENCE_SECONDS = 60;

static hr_status run(hr_context *ctx, hr_plan plan) {
    plan.stage = "training";
    hr_enter(ctx);
    return hr_leave(ctx, hr_team_run(ctx, &plan));
}

static void count_piece(hr_member *self, void *counts, int64_t index) {
    (void)self;
    ((int *)counts)[index]++;
}

static void share_rounds(hr_member *self, void *counts, int64_t index) {
    for (int round = 0; round < N_ROUNDS; round++)
        hr_team_share(self, N_PIECES, count_piece, (int *)counts + index * N_PIECES);
}

static void every_piece_is_done_once(void **state) {
    const int shapes[][2] = {{1, 1}, {2, 1}, {3, 3}, {7, 2}};
    for (int64_t s = 0; s < HR_COUNT_OF(shapes); s++) {
        int counts[N_TASKS * N_PIECES] = {0};
        const hr_plan plan = {NULL, shapes[s][0], shapes[s][1], N_TASKS, share_rounds, counts};
        assert_ok(*state, run(*state, plan));
        for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) assert_int_equal(counts[i], N_ROUNDS);
    }
}

static void meet(hr_member *self, void *job, int64_t index) {
    (void)index;
    atomic_int *n_arrived = job;
    ++*n_arrived;
    const double end = hr_now() + PATIENCE_SECONDS;
    while (*n_arrived < 2 && hr_now() < end) {
    }
    if (*n_arrived < 2) hr_team_fail(self, HR_ERR_UNSUPPORTED);
}

static void share_a_meeting(hr_member *self, void *job, int64_t index) {
    (void)index;
    hr_team_share(self, 2, meet, job);
}

static void an_idle_thread_helps(void **state) {
    atomic_int n_arrived = 0;
    assert_ok(*state, run(*state, (hr_plan){NULL, 2, 1, 1, share_a_meeting, &n_arrived}));
}

/* Each thread gets one task, and the calling thread's ends first. */
static void outlast_the_caller(hr_member *self, void *job, int64_t index) {
    meet(self, job, index);
    const double end = hr_now() + PATIENCE_SECONDS;
    while (hr_member_index(self) > 0 && !hr_team_stopped(self))
        if (hr_now() > end) hr_team_fail(self, HR_ERR_UNSUPPORTED);
}

static bool keeps_denormals(void) {
    volatile float smallest_normal = FLT_MIN;
    return smallest_normal / 4 > 0.0F;
}

static int cancel(void *kept_denormals, const hr_progress *progress) {
    (void)progress;
    *(bool *)kept_denormals = keeps_denormals();
    return 1;
}

static void an_idle_caller_still_runs_callbacks_in_its_own_float_mode(void **state) {
    bool kept_denormals = false;
    atomic_int n_arrived = 0;
    hr_context_on_progress(*state, cancel, &kept_denormals);
    const hr_plan plan = {NULL, 2, 2, 2, outlast_the_caller, &n_arrived};
    assert_int_equal(run(*state, plan), HR_INTERRUPTED);
    assert_true(kept_denormals);
    assert_true(keeps_denormals());
}

static void fail_the_third(hr_member *self, void *n_started, int64_t index) {
    ++*(int *)n_started;
    if (index == 2) hr_team_fail(self, HR_ERR_NUMERIC);
}

static void a_failure_skips_the_remaining_tasks(void **state) {
    int n_started = 0;
    const hr_plan plan = {NULL, 2, 1, N_TASKS, fail_the_third, &n_started};
    assert_int_equal(run(*state, plan), HR_ERR_NUMERIC);
    assert_int_equal(n_started, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_piece_is_done_once),
        TEST(an_idle_thread_helps),
        TEST(an_idle_caller_still_runs_callbacks_in_its_own_float_mode),
        TEST(a_failure_skips_the_remaining_tasks),
    };
    return RUN_TESTS(tests);
}
