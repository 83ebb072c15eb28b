/* Starting and ending the threads of a gang. */
#include "core/gang.h"

#include <string.h>

#include "core/context_state.h"
#include "core/memory.h"

typedef struct job {
    hr_gang_work *work;
    void *user;
    pthread_mutex_t gate; /* Held until it is known whether every thread could start. */
    bool has_all_threads;
} job;

typedef struct member {
    job *job;
    hr_context *ctx;
    pthread_t thread;
} member;

/* Lists at most `most`. Only a list without any GPU gives the CPU. */
static hr_device_list list_members(hr_context *ctx, int64_t most) {
    const hr_device_list *asked = &ctx->asked;
    const bool has_gpu = hr_device_list_gpu(asked) != HR_DEVICE_CPU;
    const hr_device *found = NULL;
    hr_device_list list = {.kind = HR_DEVICES_NAMED};
    if (asked->kind == HR_DEVICES_ALL)
        for (; list.n < most && hr_context_describe(ctx, list.n + 1, &found) == HR_OK; list.n++)
            list.devices[list.n] = list.n;
    for (int i = 0; asked->kind == HR_DEVICES_NAMED && i < asked->n && list.n < most; i++)
        if (asked->devices[i] != HR_DEVICE_CPU || !has_gpu)
            list.devices[list.n++] = asked->devices[i];
    return list;
}

int hr_gang_size(hr_context *ctx, int data_gpu, int64_t n_shares) {
    if (n_shares < 2 || data_gpu != HR_ON_HOST || ctx->joint.channel || ctx->parent) return 1;
    return (int)hr_max(1, list_members(ctx, hr_min(n_shares, HR_MAX_WORKERS)).n);
}

static hr_status prepare_mate(hr_context *ctx, hr_context **mate) {
    if (!*mate && hr_context_new(mate) != HR_OK)
        return hr_fail(ctx, HR_ERR_MEMORY, "not enough host memory for a worker");
    hr_options *settings = NULL;
    HR_CHECK(hr_options_copy(ctx, ctx->settings, &settings));
    hr_options_free((*mate)->settings);
    (*mate)->settings = settings;
    return HR_OK;
}

/* Puts a mate into the running call of `lead`. */
static void induct(const hr_context *lead, hr_context *mate) {
    hr_enter(mate);
    mate->started = lead->started;
    mate->phase = lead->phase;
    mate->many_fits = lead->many_fits;
    mate->n_warned = lead->n_warned;
    memcpy((void *)mate->warned, (const void *)lead->warned, sizeof mate->warned);
}

static hr_status take_part(const member *self) {
    hr_context *ctx = self->ctx;
    ctx->caller = pthread_self();
    const hr_sharing outer = hr_joint_begin(ctx, HR_BY_TASKS);
    return hr_joint_end(ctx, outer, self->job->work(ctx, self->job->user));
}

/* All ranks end with one status, which rank 0 returns. */
static void *follow(void *argument) {
    const member *self = argument;
    pthread_mutex_lock(&self->job->gate);
    pthread_mutex_unlock(&self->job->gate);
    if (self->job->has_all_threads) (void)take_part(self);
    return NULL;
}

static hr_status run_members(job *shared, member *members, int size) {
    int n_started = 1;
    pthread_mutex_lock(&shared->gate);
    while (n_started < size &&
           pthread_create(&members[n_started].thread, NULL, follow, &members[n_started]) == 0)
        n_started++;
    shared->has_all_threads = n_started == size;
    pthread_mutex_unlock(&shared->gate);
    const hr_status status = shared->has_all_threads ? take_part(members)
                                                     : hr_fail(members->ctx, HR_ERR_MEMORY,
                                                               "the system refused a thread");
    for (int i = 1; i < n_started; i++) pthread_join(members[i].thread, NULL);
    return status;
}

static void list_devices(hr_context *ctx, int n_mates) {
    char *end = ctx->used_device + strlen(ctx->used_device);
    for (int i = 0; i < n_mates; i++) {
        if (!*ctx->mates[i]->used_device) continue;
        if (end != ctx->used_device) *end++ = ',';
        end = stpcpy(end, ctx->mates[i]->used_device);
        memcpy(ctx->used_because, ctx->mates[i]->used_because, sizeof ctx->used_because);
    }
}

hr_status hr_gang_run(hr_context *ctx, int size, hr_gang_work *work, void *user) {
    job shared = {.work = work, .user = user, .gate = PTHREAD_MUTEX_INITIALIZER};
    member members[HR_MAX_WORKERS] = {{.job = &shared, .ctx = ctx}};
    hr_channel *channels[HR_MAX_WORKERS];
    for (int i = 1; i < size; i++) HR_CHECK(prepare_mate(ctx, &ctx->mates[i - 1]));
    HR_CHECK(hr_thread_channels_new(ctx, size, channels));

    const hr_device_list asked = ctx->asked;
    const hr_device_list devices = list_members(ctx, size);
    const hr_joint outer = ctx->joint;
    const int n_threads = (int)hr_max(1, hr_threads(ctx) / size);
    const int64_t n_bytes = hr_max(1, hr_memory_left(ctx) / size);
    const int64_t allowed = ctx->bytes_allowed;
    for (int i = 0; i < size; i++) {
        hr_context *own = i == 0 ? ctx : ctx->mates[i - 1];
        members[i] = (member){.job = &shared, .ctx = own};
        if (i > 0) induct(ctx, own);
        hr_context_channel(own, channels[i]);
        own->joint.is_gang = true;
        own->asked = (hr_device_list){HR_DEVICES_NAMED, 1, {devices.devices[i]}};
        own->n_threads = n_threads;
        own->bytes_allowed = own->bytes_held + n_bytes;
        own->used_device[0] = '\0';
    }
    const hr_status status = run_members(&shared, members, size);
    for (int i = 0; i < size; i++) hr_context_leave(members[i].ctx);
    for (int i = 1; i < size; i++) (void)hr_leave(members[i].ctx, status);
    ctx->asked = asked;
    ctx->joint = outer;
    ctx->bytes_allowed = allowed;
    list_devices(ctx, size - 1);
    return status;
}
