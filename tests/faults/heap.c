/* Compiled without sanitizers, since the loader allocates before they have started. */
#include "faults/heap.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 16 };

static ledger book;
static struct { uintptr_t first, last; } watched[MOST_RANGES];
static int n_watched;

static int watch_object(struct dl_phdr_info *object, size_t size, void *libraries) {
    (void)size;
    bool is_listed = !*object->dlpi_name; /* The program has no name. */
    for (const char *const *name = libraries; *name; name++)
        is_listed |= strstr(object->dlpi_name, *name) != NULL;
    for (int i = 0; is_listed && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        if (n_watched == MOST_RANGES) abort();
        watched[n_watched].first = object->dlpi_addr + segment->p_vaddr;
        watched[n_watched].last = watched[n_watched].first + segment->p_memsz;
        n_watched++;
    }
    return 0;
}

ledger *heap_watch(const char *const *libraries) {
    dl_iterate_phdr(watch_object, (void *)libraries);
    return &book;
}

static bool is_watched(const void *caller) {
    for (int i = 0; i < n_watched; i++)
        if ((uintptr_t)caller >= watched[i].first && (uintptr_t)caller < watched[i].last)
            return true;
    return false;
}

static bool is_refused(const void *caller) {
    if (!is_watched(caller) || ledger_grants(&book, caller)) return false;
    errno = ENOMEM;
    return true;
}

static void *entered(const void *caller, void *block, size_t size) {
    if (is_watched(caller)) ledger_enter(&book, block, (int64_t)size);
    return block;
}

static void strike(const void *block) {
    if (n_watched > 0) ledger_strike(&book, block);
}

/* The allocator behind is AddressSanitizer's if the program has one, and otherwise glibc's. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, readability-inconsistent-declaration-*) */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);
__attribute__((weak)) __typeof__(__libc_malloc) __interceptor_malloc;
__attribute__((weak)) __typeof__(__libc_calloc) __interceptor_calloc;
__attribute__((weak)) __typeof__(__libc_realloc) __interceptor_realloc;
__attribute__((weak)) __typeof__(__libc_memalign) __interceptor_memalign;
__attribute__((weak)) __typeof__(__libc_free) __interceptor_free;
#define BEHIND(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
#define CALLER __builtin_return_address(0)

HR_API void *malloc(size_t size) {
    return is_refused(CALLER) ? NULL : entered(CALLER, BEHIND(malloc)(size), size);
}

HR_API void *calloc(size_t n, size_t size) {
    return is_refused(CALLER) ? NULL : entered(CALLER, BEHIND(calloc)(n, size), n * size);
}

HR_API void *realloc(void *old, size_t size) {
    if (is_refused(CALLER)) return NULL;
    strike(old);
    return entered(CALLER, BEHIND(realloc)(old, size), size);
}

HR_API int posix_memalign(void **block, size_t unit, size_t size) {
    void *made = is_refused(CALLER) ? NULL : entered(CALLER, BEHIND(memalign)(unit, size), size);
    if (made) *block = made;
    return made ? 0 : ENOMEM;
}

HR_API void free(void *block) {
    strike(block);
    BEHIND(free)(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*, readability-inconsistent-declaration-*) */
