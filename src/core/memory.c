/* Host memory, counted against the budget of the running call. */
#include "core/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/context_state.h"
#include "core/system.h"

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20,
    UNASKED_BYTES = 32 << 20 /* Without a cap, a call may hold this before the system is asked. */
};

int64_t hr_memory_cap(const hr_context *ctx) {
    if (!ctx->settings) return 0; /* The settings themselves are being made. */
    const hr_option_value *cap = &ctx->settings->values[HR_SET_MAX_MEMORY];
    return cap->word == HR_NO_WORD ? (int64_t)cap->number : 0;
}

/* The context that keeps the budget. */
static hr_context *payer(hr_context *ctx) {
    while (ctx->parent) ctx = ctx->parent;
    return ctx;
}

/* Negative if the allocator's rounding has taken the call past its budget. */
static int64_t balance(hr_context *ctx) {
    int64_t allowed = ctx->bytes_allowed;
    if (allowed == 0) allowed = hr_memory_cap(ctx);
    const int n_sharers = ctx->joint.channel ? ctx->joint.channel->n_neighbours : 1;
    if (allowed == 0) allowed = ctx->bytes_held + hr_system_free_memory() / 10 * 9 / n_sharers;
    if (ctx->depth > 0) ctx->bytes_allowed = allowed;
    return allowed - ctx->bytes_held;
}

int64_t hr_memory_left(hr_context *ctx) { return hr_max(0, balance(payer(ctx))); }

static hr_status check_budget(hr_context *ctx, int64_t bytes) {
    const int64_t held = payer(ctx)->bytes_held;
    /* The cap is on work. Outside it, even a tiny one must not stop the settings being changed. */
    const bool capped = ctx->depth > 0 && hr_memory_cap(ctx) > 0;
    if (!capped && bytes <= UNASKED_BYTES - held) return HR_OK;
    const int64_t left = balance(payer(ctx));
    /* A share of what is free is no hard limit, and blocks sized to fill it are rounded up. */
    if (bytes <= hr_max(0, left + (capped ? 0 : UNASKED_BYTES))) return HR_OK;
    return hr_fail(ctx, HR_ERR_MEMORY,
                   "not enough host memory: at least %" PRId64
                   " more bytes are needed beside the %" PRId64 " in use, and %" PRId64
                   " are available%s",
                   bytes, held, hr_max(0, left), hr_memory_cap(ctx) ? " under max_memory" : "");
}

static void count_bytes(hr_context *ctx, int64_t change) {
    if (ctx->depth == 0) return;
    _Atomic int64_t *held = &payer(ctx)->bytes_held;
    int64_t before = *held;
    while (!atomic_compare_exchange_weak(held, &before, hr_max(0, before + change))) {
    }
}

static hr_status refuse(hr_context *ctx, int64_t bytes) {
    return hr_fail(ctx, HR_ERR_MEMORY,
                   "not enough host memory: the system refused %" PRId64 " bytes", bytes);
}

hr_status hr_memory_charge(hr_context *ctx, int64_t bytes) {
    /* What is already allocated is no longer among the system's free memory. */
    if (hr_memory_cap(ctx) == 0) return HR_OK;
    HR_CHECK(check_budget(ctx, bytes));
    count_bytes(ctx, bytes);
    return HR_OK;
}

void hr_memory_refund(hr_context *ctx, int64_t bytes) {
    if (hr_memory_cap(ctx) > 0) count_bytes(ctx, -bytes);
}

hr_status hr_alloc(hr_context *ctx, int64_t count, int64_t size, bool zero, void *pointer) {
    const int64_t bytes = hr_max(1, hr_product(count, size));
    HR_CHECK(check_budget(ctx, bytes));
    /* Huge pages take 512 times fewer faults, which otherwise cost more than filling the array.
     * Aligning a block to one can add as much to its size, for which a cap leaves no room. */
    const bool huge = bytes >= HUGE_PAGE;
    const int64_t huge_alignment = hr_memory_cap(ctx) > 0 ? sysconf(_SC_PAGESIZE) : HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? huge_alignment : CACHE_LINE, bytes) != 0)
        return refuse(ctx, bytes);
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    if (zero) memset(memory, 0, bytes);
    count_bytes(ctx, (int64_t)malloc_usable_size(memory));
    memcpy(pointer, &memory, sizeof memory);
    return HR_OK;
}

hr_status hr_resize(hr_context *ctx, int64_t count, int64_t size, void *pointer) {
    void *memory = NULL;
    memcpy(&memory, pointer, sizeof memory);
    const int64_t old_bytes = (int64_t)malloc_usable_size(memory);
    const int64_t bytes = hr_max(1, hr_product(count, size));
    HR_CHECK(check_budget(ctx, bytes - old_bytes));
    memory = realloc(memory, bytes);
    if (!memory) return refuse(ctx, bytes);
    count_bytes(ctx, (int64_t)malloc_usable_size(memory) - old_bytes);
    memcpy(pointer, &memory, sizeof memory);
    return HR_OK;
}

void hr_free(hr_context *ctx, void *memory) {
    if (ctx) count_bytes(ctx, -(int64_t)malloc_usable_size(memory));
    free(memory);
}

hr_status hr_strdup(hr_context *ctx, const char *text, char **copy) {
    const int64_t n_bytes = (int64_t)strlen(text) + 1;
    HR_CHECK(HR_ALLOC(ctx, copy, n_bytes));
    memcpy(*copy, text, n_bytes);
    return HR_OK;
}
