/* Arrays in the memory of GPU 0. */
#include "support/gpu_array.h"

#include <dlfcn.h>

#include "support/harness.h"
#include "support/scratch.h"

/* The few calls of NVIDIA's driver that stand in for a GPU array library. They are looked up at
 * run time so that the tests build without the CUDA toolkit. Each returns 0 on success. */
static void *driver_function(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    assert_non_null(function);
    return function;
}

#define DRIVER(name, parameters, ...)                                                              \
    assert_int_equal(((int(*) parameters)driver_function(name))(__VA_ARGS__), 0)

static void release_gpu_memory(void *memory) { DRIVER("cuMemFree_v2", (void *), memory); }

void *gpu_copy(const void *values, size_t size) {
    void *context = NULL, *memory = NULL;
    DRIVER("cuInit", (unsigned), 0);
    DRIVER("cuDevicePrimaryCtxRetain", (void **, int), &context, 0);
    DRIVER("cuCtxSetCurrent", (void *), context);
    DRIVER("cuMemAlloc_v2", (void **, size_t), &memory, size);
    DRIVER("cuMemcpyHtoD_v2", (void *, const void *, size_t), memory, values, size);
    return keep(memory, release_gpu_memory);
}

void gpu_read(void *to, const void *from, size_t size) {
    DRIVER("cuMemcpyDtoH_v2", (void *, const void *, size_t), to, from, size);
}

hr_data *rows_on_gpu(hr_context *ctx, const sample *s) {
    const void *values = gpu_copy(s->x, s->n_rows * s->n_cols * sizeof(double));
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_cuda(ctx, values, HR_F64, s->n_rows, s->n_cols, s->n_cols, 1, 0,
                                     NULL, &data));
    return sample_label(ctx, s, data);
}
