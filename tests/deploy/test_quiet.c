/* hr_row_predict() neither allocates, locks nor makes a system call, without which no thread starts
 * and no GPU is reached.
 *
 * It runs in a child process, which asks the kernel to end it at any system call but its exit. This
 * program also stands in front of the allocator and the locks, and counts who comes by. */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/context.h"
#include "support/harness.h"
#include "support/row_cases.h"
#include "support/scratch.h"

typedef enum verdict { QUIET, ALLOCATED, LOCKED, CALLED_KERNEL, WRONG, NOT_WATCHED } verdict;

static atomic_int n_allocations, n_locks;

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN __has_feature(address_sanitizer)
#else
#define HAS_ASAN __SANITIZE_ADDRESS__
#endif

#define VISIBLE __attribute__((visibility("default")))
#define COUNTED(counter, type, name, parameters, ...)                                              \
    VISIBLE type name parameters {                                                                 \
        static __typeof__(name) *_Atomic next;                                                     \
        if (!next) next = dlsym(RTLD_NEXT, #name);                                                 \
        (counter)++;                                                                               \
        return (next)(__VA_ARGS__);                                                                \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#if HAS_ASAN /* Then the allocator is the sanitizer's, which calls this. */
VISIBLE void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    n_allocations++;
}
#else
COUNTED(n_allocations, void *, malloc, (size_t size), size)
COUNTED(n_allocations, void *, calloc, (size_t n, size_t size), n, size)
COUNTED(n_allocations, void *, realloc, (void *old, size_t size), old, size)
COUNTED(n_allocations, void *, aligned_alloc, (size_t unit, size_t size), unit, size)
COUNTED(n_allocations, int, posix_memalign, (void **to, size_t unit, size_t size), to, unit, size)
#endif
COUNTED(n_locks, int, pthread_mutex_lock, (pthread_mutex_t * lock), lock)
COUNTED(n_locks, int, pthread_mutex_trylock, (pthread_mutex_t * lock), lock)
COUNTED(n_locks, int, pthread_once, (pthread_once_t * once, void (*run)(void)), once, run)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static bool forbid_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
    };
    const struct sock_fprog filter = {HR_COUNT_OF(rules), rules};
    (void)signal(SIGSYS, SIG_DFL); /* cmocka has a handler. */
    return prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static verdict watch(bool (*work)(void *job), void *job) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        verdict found = NOT_WATCHED;
        if (forbid_system_calls()) {
            n_allocations = n_locks = 0;
            found = work(job) ? QUIET : WRONG;
            if (n_locks > 0) found = LOCKED;
            if (n_allocations > 0) found = ALLOCATED;
        }
        syscall(SYS_exit_group, found); /* A sanitizer's _exit() makes other calls first. */
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGSYS ? CALLED_KERNEL : WRONG;
    if (WEXITSTATUS(status) == NOT_WATCHED) skip_because("this kernel has no seccomp filters");
    return WEXITSTATUS(status);
}

static bool allocate(void *job) { return asprintf(job, "from within the C library") > 0; }
static bool ask_kernel(void *job) { return !job && getppid() > 0; }
static bool lock(void *ctx) { return hr_fail(ctx, HR_ERR_DATA, "under a lock") != HR_OK; }

static void the_watch_notices_each_offence(void **state) {
    char *text = NULL;
    assert_int_equal(watch(lock, *state), LOCKED);
    assert_int_equal(watch(ask_kernel, NULL), CALLED_KERNEL);
    const verdict found = watch(allocate, (void *)&text); /* The heap may have to grow. */
    assert_true(found == ALLOCATED || found == CALLED_KERNEL);
}

typedef struct requests {
    row_case rows;
    hr_row_predictor *predictor;
    double *infinite, *answers;
} requests;

static bool serve(void *job) {
    const requests *r = job;
    const row_case *c = &r->rows;
    const int64_t n_cols = hr_model_n_cols(c->model);
    for (int64_t at = 0; at < hr_data_n_rows(c->data) * n_cols; at += n_cols)
        if (hr_row_predict(r->predictor, c->numbers + at, c->texts ? c->texts + at : NULL,
                           r->answers) != HR_OK)
            return false;
    return hr_row_predict(r->predictor, r->infinite, c->texts, r->answers) == HR_ERR_DATA;
}

static void every_model_is_quiet_from_its_first_row_and_in_failing(void **state) {
    requests r;
    for (int64_t i = 0; row_case_at(*state, i, &r.rows); i++) {
        const hr_model *model = r.rows.model;
        const int64_t widths[] = {hr_model_n_outputs(model), hr_model_n_decisions(model),
                                  hr_model_n_probabilities(model)};
        r.infinite = SCRATCH(double, hr_model_n_cols(model));
        r.infinite[0] = INFINITY;
        for (hr_answer answer = 0; answer < HR_COUNT_OF(widths); answer++) {
            if (widths[answer] == 0) continue;
            r.predictor = row_predictor(*state, model, answer);
            r.answers = SCRATCH(double, widths[answer]);
            const verdict found = watch(serve, &r);
            if (found != QUIET) fail_msg("%s, answer %d: verdict %d", r.rows.name, answer, found);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_watch_notices_each_offence),
        TEST(every_model_is_quiet_from_its_first_row_and_in_failing),
    };
    return RUN_TESTS(tests);
}
