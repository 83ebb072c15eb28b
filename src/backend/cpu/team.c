/* Threads that take tasks from one list and pieces from each other. */
#include "backend/cpu/team.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "backend/cpu/float_mode.h"
#include "core/context.h"
#include "core/memory.h"

/* Waking a thread takes some tens of microseconds. */
static const double MIN_SECONDS_PER_THREAD = 2e-4;

/* Progress is counted in integers, which can be added atomically. */
static const double WHOLE = 0x1p50;

enum { CACHE_LINE = 64, SPINS = 256, YIELDS = 4096, NAP_NANOSECONDS = 100000 };

typedef struct team {
    hr_context *ctx;
    const hr_plan *plan;
    unsigned float_mode;
    hr_member *members;
    _Atomic hr_status status;
    _Atomic int64_t next_task, n_finished, progress;
} team;

struct hr_member {
    /* The pieces on offer. Whoever lowers n_unclaimed may read the fields after it, since they
     * cannot change until that piece is done. */
    _Alignas(CACHE_LINE) _Atomic int64_t n_unclaimed;
    _Atomic int64_t n_done;
    int64_t n_pieces;
    hr_task *piece;
    void *job;

    _Alignas(CACHE_LINE) team *team;
    int index;
    unsigned outer_float_mode;
};

#ifdef __x86_64__
static void spin(void) { _mm_pause(); }
#else
static void spin(void) {}
#endif

int hr_team_size(const hr_context *ctx, double seconds) {
    const double worthwhile = seconds / MIN_SECONDS_PER_THREAD;
    if (worthwhile < 2.0) return 1;
    const int n_threads = hr_threads(ctx);
    return worthwhile < n_threads ? (int)worthwhile : n_threads;
}

int64_t hr_team_memory(hr_context *ctx, int n_threads) {
    const int64_t rounding = 16 << 10; /* The allocator counts large blocks in whole pages. */
    return hr_max(0, hr_memory_left(ctx) - n_threads * (int64_t)sizeof(hr_member) - rounding);
}

bool hr_team_affords(hr_context *ctx, int n_threads, int64_t n_bytes) {
    const int64_t small = 16 << 20;
    if (n_bytes <= small && hr_memory_cap(ctx) == 0) return true;
    return n_bytes <= hr_team_memory(ctx, n_threads);
}

int hr_team_count(const hr_member *self) { return self->team->plan->n_threads; }

int hr_member_index(const hr_member *self) { return self->index; }

void hr_team_fail(hr_member *self, hr_status status) {
    hr_status none = HR_OK;
    atomic_compare_exchange_strong(&self->team->status, &none, status);
}

void hr_team_advance(hr_member *self, double share) {
    self->team->progress += (int64_t)(share * WHOLE);
}

bool hr_team_stopped(hr_member *self) {
    team *all = self->team;
    if (self->index == 0) {
        hr_swap_float_mode(self->outer_float_mode);
        if (all->plan->stage)
            hr_set_progress(all->ctx, all->plan->stage, (double)all->progress / WHOLE);
        const hr_status status = hr_poll(all->ctx);
        hr_swap_float_mode(all->float_mode);
        if (status != HR_OK) hr_team_fail(self, status);
    }
    return all->status != HR_OK;
}

/* Work usually comes within microseconds; if it does not, the core may be needed elsewhere. */
void hr_team_wait(hr_member *self, int64_t n_waits) {
    if (n_waits >= SPINS) hr_team_stopped(self);
    if (n_waits < SPINS) spin();
    else if (n_waits < SPINS + YIELDS) sched_yield();
    else nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

/* Does one of the pieces that `owner` offers, if any is left. */
static bool take_piece(hr_member *self, hr_member *owner) {
    int64_t left = owner->n_unclaimed;
    do {
        if (left == 0) return false;
    } while (!atomic_compare_exchange_weak(&owner->n_unclaimed, &left, left - 1));
    if (!hr_team_stopped(self)) owner->piece(self, owner->job, owner->n_pieces - left);
    owner->n_done++;
    return true;
}

void hr_team_share(hr_member *self, int64_t n_pieces, hr_task *piece, void *job) {
    if (n_pieces == 1) {
        if (!hr_team_stopped(self)) piece(self, job, 0);
        return;
    }
    self->n_pieces = n_pieces;
    self->piece = piece;
    self->job = job;
    self->n_done = 0;
    self->n_unclaimed = n_pieces;
    while (take_piece(self, self)) {
    }
    for (int64_t n_waits = 0; self->n_done < n_pieces; n_waits++) hr_team_wait(self, n_waits);
}

static void lead(hr_member *self) {
    team *all = self->team;
    const hr_plan *plan = all->plan;
    for (int64_t task = all->next_task++; task < plan->n_tasks; task = all->next_task++) {
        if (!hr_team_stopped(self)) plan->task(self, plan->job, task);
        all->n_finished++;
    }
}

static void help(hr_member *self) {
    team *all = self->team;
    const int n_leaders = all->plan->n_leaders;
    for (int64_t n_waits = 0; all->n_finished < all->plan->n_tasks; n_waits++) {
        /* Starting from different leaders spreads the helpers out. */
        for (int step = 0; step < n_leaders; step++)
            while (take_piece(self, &all->members[(self->index + step) % n_leaders])) n_waits = 0;
        hr_team_wait(self, n_waits);
    }
}

static void serve(hr_member *self) {
    self->outer_float_mode = hr_swap_float_mode(self->team->float_mode);
    if (self->index < self->team->plan->n_leaders) lead(self);
    help(self);
    hr_swap_float_mode(self->outer_float_mode);
}

static hr_status run(hr_context *ctx, const hr_plan *plan, unsigned float_mode) {
    team all = {.ctx = ctx, .plan = plan, .float_mode = float_mode};
    if (plan->n_threads == 1) {
        hr_member alone = {.team = &all};
        all.members = &alone;
        serve(&alone);
        return all.status;
    }
    HR_CHECK(HR_ALLOC_ZERO(ctx, &all.members, plan->n_threads));
    for (int i = 0; i < plan->n_threads; i++) {
        all.members[i].team = &all;
        all.members[i].index = i;
    }
#pragma omp parallel num_threads(plan->n_threads)
    serve(&all.members[omp_get_thread_num()]);
    hr_free(ctx, all.members);
    return all.status;
}

/* Kernel values decay through the denormal range, where x86 takes a hundred cycles an operation. */
hr_status hr_team_run(hr_context *ctx, const hr_plan *plan) {
    return run(ctx, plan, HR_FLUSHING_MODE);
}

hr_status hr_team_run_exact(hr_context *ctx, const hr_plan *plan) {
    return run(ctx, plan, HR_EXACT_MODE);
}
