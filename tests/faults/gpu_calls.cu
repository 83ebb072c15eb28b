/* What a copy of the CUDA module calls in place of the runtime, wherever it acquires something or
 * gives it back. The linker's --wrap puts these in between. */
#include <cuda_runtime.h>

#include "faults/ledger.h"

extern "C" {
HR_API ledger gpu_ledger;
}

/* The runtime keeps a failure until cudaGetLastError() reads it, and so must a pretended one. */
static thread_local cudaError_t unread = cudaSuccess;

#define WRAP(name, ...)                                                                            \
    extern "C" cudaError_t __real_##name(__VA_ARGS__);                                             \
    extern "C" cudaError_t __wrap_##name(__VA_ARGS__)

#define ACQUIRE(made, n_bytes, call)                                                               \
    if (!ledger_grants(&gpu_ledger, __builtin_return_address(0)))                                  \
        return unread = cudaErrorMemoryAllocation;                                                 \
    const cudaError_t error = __real_##call;                                                       \
    if (error == cudaSuccess) ledger_enter(&gpu_ledger, *made, (int64_t)n_bytes);                  \
    return error

#define RELEASE(block, call)                                                                       \
    ledger_strike(&gpu_ledger, block);                                                             \
    return __real_##call

WRAP(cudaGetLastError) {
    const cudaError_t real = __real_cudaGetLastError();
    const cudaError_t pretended = unread;
    unread = cudaSuccess;
    return real != cudaSuccess ? real : pretended;
}

WRAP(cudaMallocFromPoolAsync, void **block, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    ACQUIRE(block, size, cudaMallocFromPoolAsync(block, size, pool, stream));
}

WRAP(cudaMallocHost, void **block, size_t size) {
    ACQUIRE(block, size, cudaMallocHost(block, size));
}

/* What cudaMallocHost() of a typed pointer calls. */
WRAP(cudaHostAlloc, void **block, size_t size, unsigned flags) {
    ACQUIRE(block, size, cudaHostAlloc(block, size, flags));
}

WRAP(cudaMemPoolCreate, cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    ACQUIRE(pool, 0, cudaMemPoolCreate(pool, properties));
}

WRAP(cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags) {
    ACQUIRE(stream, 0, cudaStreamCreateWithFlags(stream, flags));
}

WRAP(cudaStreamCreateWithPriority, cudaStream_t *stream, unsigned flags, int priority) {
    ACQUIRE(stream, 0, cudaStreamCreateWithPriority(stream, flags, priority));
}

WRAP(cudaEventCreateWithFlags, cudaEvent_t *event, unsigned flags) {
    ACQUIRE(event, 0, cudaEventCreateWithFlags(event, flags));
}

WRAP(cudaFreeAsync, void *block, cudaStream_t stream) {
    RELEASE(block, cudaFreeAsync(block, stream));
}

WRAP(cudaFree, void *block) { RELEASE(block, cudaFree(block)); }
WRAP(cudaFreeHost, void *block) { RELEASE(block, cudaFreeHost(block)); }
WRAP(cudaMemPoolDestroy, cudaMemPool_t pool) { RELEASE(pool, cudaMemPoolDestroy(pool)); }
WRAP(cudaStreamDestroy, cudaStream_t stream) { RELEASE(stream, cudaStreamDestroy(stream)); }
WRAP(cudaEventDestroy, cudaEvent_t event) { RELEASE(event, cudaEventDestroy(event)); }
