/* After each of 500 rounds of fit, predict and free, the same blocks and bytes are held. */
#include "faults/accounts.h"
#include "faults/job.h"
#include "support/harness.h"

enum { N_ROUNDS = 500, N_JOBS = 3, N_WARM_UPS = 3 };

static uint64_t good_round(hr_context *ctx, const job *j) {
    return job_digest(ctx, j, job_read) + job_digest(ctx, j, job_fit) +
           job_digest(ctx, j, job_serve);
}

/* Each of the ways in which a service's calls go wrong, in turn. */
static void bad_round(hr_context *ctx, job j, int64_t way) {
    uint64_t digest = 0;
    switch (way % 4) {
    case 0:
        hr_context_interrupt(ctx);
        assert_int_equal(job_fit(ctx, &j, &digest), HR_INTERRUPTED);
        break;
    case 1:
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "4K"));
        assert_fails(ctx, job_fit(ctx, &j, &digest), HR_ERR_MEMORY, "max_memory");
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        break;
    case 2:
        j.model_path = j.output_path;
        assert_fails(ctx, job_serve(ctx, &j, &digest), HR_ERR_MODEL, "empty");
        break;
    default: assert_fails(ctx, job_fit_spoilt(ctx, &j, 7), HR_ERR_DATA, "row 7");
    }
}

static void stays_flat(hr_context *ctx, const char *learner) {
    job jobs[N_JOBS];
    uint64_t digests[N_JOBS];
    balance balances[N_JOBS];
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    for (int i = 0; i < N_JOBS; i++) assert_true(job_at(ctx, learner, i, &jobs[i]));

    /* A GPU's worker keeps its buffers and the last model, so each job has its own balance. */
    for (int pass = 0; pass < N_WARM_UPS; pass++)
        for (int i = 0; i < N_JOBS; i++) {
            digests[i] = good_round(ctx, &jobs[i]);
            balances[i] = accounts_balance();
        }
    for (int round = 0; round < N_ROUNDS; round++) {
        const int i = round % N_JOBS;
        assert_ok(ctx, hr_context_set(ctx, "threads", round % 7 == 0 ? "2" : "1"));
        if (round % 5 == 0) bad_round(ctx, jobs[i], round / 5);
        assert_int_equal(good_round(ctx, &jobs[i]), digests[i]);
        assert_balance(balances[i], jobs[i].name);
    }
}

FOR_EACH_LEARNER(stays_flat)

static void a_context_takes_all_that_it_kept_with_it(void **state) {
    job j;
    for (int64_t i = 0; hr_learner_name(i); i++) {
        assert_true(job_at(*state, hr_learner_name(i), 0, &j));
        const balance before = accounts_balance();
        hr_context *own = device_context();
        good_round(own, &j);
        const balance during = accounts_balance();
        assert_true(during.host.n_blocks > before.host.n_blocks);
        assert_int_equal(during.device.n_blocks > before.device.n_blocks, testing_gpu());
        hr_context_free(own);
        assert_balance(before, j.name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LEARNER_TESTS(stays_flat),
        TEST(a_context_takes_all_that_it_kept_with_it),
    };
    accounts_open();
    return RUN_DEVICE_TESTS(tests);
}
