#include "faults/accounts.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "faults/heap.h"
#include "support/harness.h"

ledger *host_ledger, *device_ledger;

static ledger *open_gpu_ledger(void) {
    char program[PATH_MAX];
    char path[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", program));
    snprintf(path, sizeof path, "%s/libhedgerow_cuda_faults.so", dirname(program));
    assert_int_equal(setenv("HEDGEROW_CUDA_MODULE", path, true), 0);
    require_device();
    ledger *book = dlsym(dlopen(path, RTLD_NOW), "gpu_ledger");
    assert_non_null(book);
    return book;
}

/* OpenMP's runtime ends the process if it lacks memory, so it is not watched. Nor is the C library
 * beside a GPU, whose driver calls on it. */
void accounts_open(void) {
    static const char *const beside_gpu[] = {NULL};
    static const char *const alone[] = {"/libc.",   "/libz.",    "/liblzma.",
                                        "/libbz2.", "/libzstd.", NULL};
    static ledger empty;
    host_ledger = heap_watch(testing_gpu() ? beside_gpu : alone);
    device_ledger = testing_gpu() ? open_gpu_ledger() : &empty;
}

balance accounts_balance(void) {
    return (balance){ledger_held(host_ledger), ledger_held(device_ledger)};
}

static void assert_holding(holding now, holding before, const char *where, const char *occasion) {
    if (now.n_blocks != before.n_blocks || now.n_bytes != before.n_bytes)
        fail_msg("%s: the %s holds %+" PRId64 " blocks and %+" PRId64 " bytes", occasion, where,
                 now.n_blocks - before.n_blocks, now.n_bytes - before.n_bytes);
}

void assert_balance(balance before, const char *occasion) {
    const balance now = accounts_balance();
    assert_holding(now.host, before.host, "host", occasion);
    assert_holding(now.device, before.device, "GPU", occasion);
}
