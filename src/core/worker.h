/* Workers: a device with the back end that drives it. This is also the interface of the CUDA
 * module, which links to nothing of ours and reaches the library through hr_host. */
#pragma once

#include "core/base.h"

typedef struct hr_matrix hr_matrix;
typedef struct hr_worker hr_worker;

/* A back end fills in one table for each learner, declared in that learner's backend.h. */
typedef struct hr_backend {
    const struct hr_svm_backend *svm;
    const struct hr_matrix_backend *matrix; /* For data in a GPU's memory; NULL on the CPU. */
    const struct hr_tree_backend *tree;
    const struct hr_forest_backend *forest;
    const struct hr_boost_backend *boost;
    const struct hr_linear_backend *linear;
} hr_backend;

struct hr_worker {
    hr_context *ctx;
    const hr_backend *backend;
    void *state; /* The back end's own: streams and memory pools. */
};

/* Library functions that the module calls; each is the hr_ function of the same name. */
typedef struct hr_host {
    void (*explain)(hr_context *ctx, const char *format, ...) HR_PRINTF(2);
    void (*set_progress)(hr_context *ctx, const char *stage, double fraction);
    hr_status (*poll)(hr_context *ctx);
    int (*threads)(const hr_context *ctx);
    double (*now)(void);
    int64_t (*memory_cap)(const hr_context *ctx);
    hr_status (*alloc)(hr_context *ctx, int64_t count, int64_t size, bool zero, void *pointer);
    void (*free)(hr_context *ctx, void *memory);
} hr_host;

typedef struct hr_gpu_description {
    char text[320];
    int64_t memory_bytes, n_cores;
} hr_gpu_description;

/* Raised whenever a struct that crosses into a module changes. */
enum { HR_MODULE_ABI = 8 };

typedef struct hr_module_id {
    int abi;
    const char *version;
} hr_module_id;

/* What the module's one symbol, `hr_cuda_module`, holds. */
typedef struct hr_module {
    hr_module_id id;
    hr_backend backend;
    hr_status (*describe)(const hr_host *host, hr_context *ctx, int gpu, hr_gpu_description *out);
    hr_status (*open)(const hr_host *host, hr_context *ctx, int gpu, void **state);
    void (*close)(void *state);
} hr_module;

/* Rough seconds that a job would take on one CPU thread, and on a GPU that is already started. */
typedef struct hr_cost {
    double cpu_seconds, gpu_seconds;
    double serial_seconds; /* Up to so much of the CPU's time, more threads do not shorten. */
} hr_cost;

/* The seconds that the job would take on all the threads of the context. */
double hr_cpu_seconds(const hr_context *ctx, hr_cost cost);

enum { HR_ON_HOST = -1 };

/* The worker for a job, by the `device` setting. Data in the memory of `data_gpu` is worked on
 * there; otherwise "auto" takes a GPU only where that beats the CPU, start-up included. Of a
 * list it takes the first GPU or, if that is listed and faster, the CPU. */
hr_status hr_worker_choose(hr_context *ctx, int data_gpu, hr_cost cost, hr_worker *worker);

/* The CPU, whatever the setting, for a job that only it can do. `reason` is reported. */
hr_worker hr_worker_on_cpu(hr_context *ctx, const char *reason);

/* The worker of one GPU, started on first use and kept until the context is freed. */
hr_status hr_worker_on_gpu(hr_context *ctx, int gpu, hr_worker *worker);

/* Supplied by src/backend/cpu: its tables, and the vector instructions it chose ("AVX2"). */
extern const hr_backend hr_cpu_backend;
const char *hr_cpu_vector_name(void);
