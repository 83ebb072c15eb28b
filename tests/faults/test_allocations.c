/* Each allocation of a job is refused in turn. The call must then report a lack of memory and leak
 * nothing, and its context must do the job again with the same result. */
#include <dirent.h>
#include <dlfcn.h>

#include "faults/accounts.h"
#include "faults/job.h"
#include "io/packing.h"
#include "support/fit.h"

enum { N_WARM_UPS = 3 }; /* A GPU's worker fills a ring of three buffers, which it then keeps. */

/* Under sanitizers, which are slow, only the last turn of a sweep does the whole job. */
#ifdef SANITIZED
static const bool redoes_each_turn = false;
#else
static const bool redoes_each_turn = true;
#endif

typedef struct sweep {
    const job *job;
    job_step *step;
    const char *name;
    ledger *book;
    int64_t n_refused; /* At each turn: 1, or INT64_MAX for a shortage that lasts. */
    bool is_cold;      /* Each turn has a new context. */
} sweep;

/* A linear model that lacks memory trains its classes against the rest in smaller batches. Those
 * round otherwise, so their result has a test of its own below. */
static bool tries_smaller_batches(const sweep *s) {
    const job_spec *spec = &s->job->spec;
    return s->step == job_fit && strcmp(spec->learner, "linear") == 0 && spec->n_classes > 2 &&
           !strstr(spec->settings, "multi_class");
}

/* The other refusals that need no error, and must not change the result: a linear search goes on
 * with one fit at a time, and the C library has ways round some of its own, as qsort() has. */
static bool has_way_round(const sweep *s, const void *caller) {
    Dl_info place;
    if (s->step == job_tune && strcmp(s->job->spec.learner, "linear") == 0) return true;
    return dladdr(caller, &place) && strstr(place.dli_fname, "/libc.");
}

/* Returns false if the step has no allocation of that number. */
static bool refuse_one(hr_context *ctx, const sweep *s, int64_t number, uint64_t want,
                       const char *occasion) {
    uint64_t got = 0;
    ledger_ration(s->book, number, s->n_refused);
    const hr_status status = s->step(ctx, s->job, &got);
    const void *caller = ledger_relent(s->book);
    const char *message = hr_context_message(ctx);

    if (status == HR_OK && !(caller && tries_smaller_batches(s))) {
        if (caller && !has_way_round(s, caller))
            fail_msg("%s: the refusal went unreported", occasion);
        if (got != want) fail_msg("%s: a wrong result", occasion);
    }
    if (status != HR_OK && (!caller || status != HR_ERR_MEMORY || !strstr(message, "memory")))
        fail_msg("%s: status %d, %s", occasion, status, message);
    if (redoes_each_turn && job_digest(ctx, s->job, s->step) != want)
        fail_msg("%s: a wrong result after it", occasion);
    return caller != NULL;
}

/* Returns the number of allocations. */
static int64_t refuse_each(hr_context *ctx, sweep s) {
    uint64_t want = 0;
    for (int i = 0; i < N_WARM_UPS; i++) want = job_digest(ctx, s.job, s.step);
    const balance before = accounts_balance();
    for (int64_t number = 0;; number++) {
        char occasion[256];
        snprintf(occasion, sizeof occasion, "%s, %s, allocation %" PRId64 " on the %s", s.job->name,
                 s.name, number, s.book == host_ledger ? "host" : "GPU");
        hr_context *own = s.is_cold ? device_context() : NULL;
        /* So that the message of the last turn cannot pass for this one's. */
        assert_int_equal(hr_context_set(ctx, "threads", "?"), HR_ERR_OPTION);
        const bool was_refused = refuse_one(own ? own : ctx, &s, number, want, occasion);
        hr_context_free(own);
        assert_balance(before, occasion);
        if (!was_refused) return number;
    }
}

#define SWEEP(j, step, book, ...) ((sweep){j, step, #step, book, __VA_ARGS__})

static int count_descriptors(void) {
    DIR *listing = opendir("/proc/self/fd");
    assert_non_null(listing);
    int n = 0;
    while (readdir(listing)) n++;
    closedir(listing);
    return n;
}

/* The steps in which no device has a part. */
static void refuse_around_files(hr_context *ctx, const job *j, int64_t n_refused) {
    const int n_descriptors = count_descriptors();
    assert_true(refuse_each(ctx, SWEEP(j, job_read, host_ledger, n_refused, false)) > 0);
    assert_true(refuse_each(ctx, SWEEP(j, job_save, host_ledger, n_refused, false)) > 0);
    if (j->spec.format)
        assert_true(refuse_each(ctx, SWEEP(j, job_export, host_ledger, n_refused, false)) > 0);
    assert_int_equal(count_descriptors(), n_descriptors);
}

static int64_t refuse_in_work(hr_context *ctx, const job *j, ledger *book, int64_t n_refused) {
    return refuse_each(ctx, SWEEP(j, job_fit, book, n_refused, false)) +
           refuse_each(ctx, SWEEP(j, job_serve, book, n_refused, false));
}

static void on_one_thread(hr_context *ctx, const char *learner) {
    job j;
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    for (int64_t i = 0; job_at(ctx, learner, i, &j); i++) {
        assert_true(refuse_in_work(ctx, &j, host_ledger, 1) > 0);
        refuse_around_files(ctx, &j, 1);
    }
}

static void on_two_threads(hr_context *ctx, const char *learner) {
    job j;
    assert_ok(ctx, hr_context_set(ctx, "threads", "2"));
    for (int64_t i = 0; i <= JOB_SPARSE && job_at(ctx, learner, i, &j); i++)
        assert_true(refuse_in_work(ctx, &j, host_ledger, 1) > 0);
}

/* Cleaning up must need no memory. */
static void in_a_lasting_shortage(hr_context *ctx, const char *learner) {
    job j;
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    for (int64_t i = 0; job_at(ctx, learner, i, &j); i++) {
        assert_true(refuse_in_work(ctx, &j, host_ledger, INT64_MAX) > 0);
        refuse_around_files(ctx, &j, INT64_MAX);
    }
}

static void in_scoring_and_explaining(hr_context *ctx, const char *learner) {
    job j;
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_true(job_at(ctx, learner, JOB_TABLE, &j));
    assert_true(refuse_each(ctx, SWEEP(&j, job_examine, host_ledger, 1, false)) > 0);
}

static void in_a_search(hr_context *ctx, const char *learner) {
    job j;
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_true(job_at(ctx, learner, JOB_DENSE, &j));
    assert_true(refuse_each(ctx, SWEEP(&j, job_tune, host_ledger, 1, false)) > 0);
}

static void on_the_device(hr_context *ctx, const char *learner) {
    job j;
    int64_t n_allocations = 0;
    for (int64_t i = 0; job_at(ctx, learner, i, &j); i++)
        n_allocations += refuse_in_work(ctx, &j, device_ledger, 1);
    assert_true(n_allocations > 0);
}

FOR_EACH_LEARNER(on_one_thread)
FOR_EACH_LEARNER(on_two_threads)
FOR_EACH_LEARNER(in_a_lasting_shortage)
FOR_EACH_LEARNER(in_scoring_and_explaining)
FOR_EACH_LEARNER(on_the_device)
LEARNER_TEST(in_a_search, svm)
LEARNER_TEST(in_a_search, linear)
LEARNER_TEST(in_a_search, forest) /* Boosting searches by the same code. */

static void smaller_batches_reach_the_same_optimum(void **state) {
    hr_context *ctx = *state;
    ledger *book = testing_gpu() ? device_ledger : host_ledger;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 4, .n_classes = 3);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_options *options = learner_options(ctx, "linear", "tol=1e-10 precision=double");
    const hr_model *whole = fit_options(ctx, data, options);
    int n_absorbed = 0;
    for (int64_t number = 0;; number++) {
        hr_model *model = NULL;
        ledger_ration(book, number, 1);
        const hr_status status = hr_train(ctx, options, data, &model);
        const bool was_refused = ledger_relent(book);
        keep_model(model);
        if (!was_refused) break;
        /* The weights are within the root of twice the gap, and an objective is below 100. */
        if (status == HR_OK) assert_same_decisions(ctx, model, whole, data, 1e-3);
        n_absorbed += status == HR_OK;
    }
    assert_true(n_absorbed > 0);
}

/* A new context makes its streams, events, pool and pinned buffers in its first job. */
static void in_starting_the_device(void **state) {
    job j;
    assert_true(job_at(*state, "svm", JOB_DENSE, &j));
    assert_true(refuse_each(*state, SWEEP(&j, job_serve, device_ledger, 1, true)) >
                refuse_each(*state, SWEEP(&j, job_serve, device_ledger, 1, false)));
}

static void in_each_codec(void **state) {
    job j;
    assert_true(job_at(*state, "svm", JOB_SPARSE, &j));
    const blob text = read_blob(j.data_path);
    const int64_t n_plain = refuse_each(*state, SWEEP(&j, job_read, host_ledger, 1, false));
    FOR_EACH_CODEC(codec) {
        j.name = codec->name;
        j.data_path = named_file(codec->file_name, codec->pack(text));
        assert_true(refuse_each(*state, SWEEP(&j, job_read, host_ledger, 1, false)) > n_plain);
    }
}

static void in_making_a_context(void **state) {
    (void)state;
    const balance before = accounts_balance();
    hr_status status = HR_ERR_MEMORY;
    int64_t number = 0;
    for (; status != HR_OK; number++) {
        hr_context *ctx = NULL;
        ledger_ration(host_ledger, number, 1);
        status = hr_context_new(&ctx);
        assert_int_equal(status, ledger_relent(host_ledger) ? HR_ERR_MEMORY : HR_OK);
        assert_int_equal(ctx != NULL, status == HR_OK);
        hr_context_free(ctx);
        assert_balance(before, "a new context");
    }
    assert_true(number > 1);
}

int main(void) {
    const struct CMUnitTest on_cpu[] = {
        LEARNER_TESTS(on_one_thread),
        LEARNER_TESTS(on_two_threads),
        LEARNER_TESTS(in_a_lasting_shortage),
        TEST(smaller_batches_reach_the_same_optimum),
        LEARNER_TESTS(in_scoring_and_explaining),
        TEST(svm_in_a_search),
        TEST(linear_in_a_search),
        TEST(forest_in_a_search),
        TEST(in_each_codec),
        TEST(in_making_a_context),
    };
    const struct CMUnitTest on_gpu[] = {
        LEARNER_TESTS(on_the_device),
        TEST(smaller_batches_reach_the_same_optimum),
        TEST(in_starting_the_device),
        LEARNER_TESTS(on_two_threads),
    };
    accounts_open();
    return testing_gpu() ? RUN_DEVICE_TESTS(on_gpu) : RUN_TESTS(on_cpu);
}
