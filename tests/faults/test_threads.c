/* Eight threads share one model, while two more train on the data set that they predict. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "faults/job.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_CALLERS = 10, N_TRAINERS = 2, N_TURNS = 4 };

typedef struct caller {
    pthread_t thread;
    pthread_barrier_t *barrier;
    hr_context *ctx;
    const job *job;
    const hr_model *model; /* NULL if it trains. */
    int64_t bad_row;
    struct turn {
        hr_status failure, status;
        char message[256];
        uint64_t digest;
    } turns[N_TURNS];
} caller;

/* cmocka's assertions work only on the main thread, so this just reports. */
static void *call(void *argument) {
    caller *c = argument;
    for (struct turn *t = c->turns; t < c->turns + N_TURNS; t++) {
        t->failure = job_fit_spoilt(c->ctx, c->job, c->bad_row);
        pthread_barrier_wait(c->barrier); /* Now all have failed, each in its own way. */
        snprintf(t->message, sizeof t->message, "%s", hr_context_message(c->ctx));
        t->status = c->model ? job_answer(c->ctx, c->job, c->model, &t->digest)
                             : job_fit(c->ctx, c->job, &t->digest);
    }
    return NULL;
}

static void assert_as_if_alone(hr_context *ctx, const caller *c) {
    uint64_t digest = 0;
    assert_ok(ctx, c->model ? job_answer(ctx, c->job, c->job->model, &digest)
                            : job_fit(ctx, c->job, &digest));
    assert_fails(ctx, job_fit_spoilt(ctx, c->job, c->bad_row), HR_ERR_DATA,
                 scratch_text("row %" PRId64, c->bad_row));
    for (const struct turn *t = c->turns; t < c->turns + N_TURNS; t++) {
        assert_int_equal(t->failure, HR_ERR_DATA);
        assert_string_equal(t->message, hr_context_message(ctx));
        assert_ok(c->ctx, t->status);
        assert_int_equal(t->digest, digest);
    }
}

static void run_callers(hr_context *ctx, hr_context *const *contexts, const job *j) {
    const hr_model *model = reload(ctx, j->model); /* So that they race to its first use. */
    caller callers[N_CALLERS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, N_CALLERS);
    for (int i = 0; i < N_CALLERS; i++) {
        callers[i] = (caller){.barrier = &barrier,
                              .ctx = contexts[i],
                              .job = j,
                              .model = i < N_TRAINERS ? NULL : model,
                              .bad_row = i};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, call, &callers[i]), 0);
    }
    for (int i = 0; i < N_CALLERS; i++) pthread_join(callers[i].thread, NULL);
    pthread_barrier_destroy(&barrier);
    for (int i = 0; i < N_CALLERS; i++) assert_as_if_alone(ctx, &callers[i]);
}

static void gives_the_serial_results(hr_context *ctx, const char *learner) {
    hr_context *contexts[N_CALLERS];
    for (int i = 0; i < N_CALLERS; i++) {
        contexts[i] = device_context();
        assert_ok(ctx, hr_context_set(keep_context(contexts[i]), "threads", i % 2 ? "2" : "1"));
    }
    job j;
    for (int64_t i = 0; job_at(ctx, learner, i, &j); i++) run_callers(ctx, contexts, &j);
}

FOR_EACH_LEARNER(gives_the_serial_results)

int main(void) {
    const struct CMUnitTest tests[] = {LEARNER_TESTS(gives_the_serial_results)};
    return RUN_DEVICE_TESTS(tests);
}
