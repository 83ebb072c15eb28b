/* Finding the workers that share a job. */
#include "core/crew.h"

#include <stdio.h>
#include <string.h>

#include "core/context_state.h"

static hr_status check_exists(hr_context *ctx, int device) {
    const hr_device *found = NULL;
    const hr_status status = hr_context_describe(ctx, (int64_t)device + 1, &found);
    if (status == HR_OK) return HR_OK;
    return hr_fail(ctx, status, "cannot use cuda:%d: %s", device, ctx->message);
}

static int count_copies(const hr_crew *crew, int device) {
    int n = 0;
    for (int i = 0; i < crew->n; i++) n += crew->hands[i].device == device;
    return n;
}

static hr_status enlist(hr_context *ctx, int device, hr_crew *crew) {
    hr_hand *hand = &crew->hands[crew->n];
    *hand = (hr_hand){.device = device};
    HR_CHECK(hr_worker_start(ctx, device, count_copies(crew, device), &hand->worker));
    crew->n++;
    return HR_OK;
}

/* Enlists what the setting lists. "all" goes on through the GPUs until there is none. */
static hr_status enlist_listed(hr_context *ctx, hr_crew *crew) {
    const hr_device_list *list = &ctx->asked;
    const bool all = list->kind == HR_DEVICES_ALL;
    const int n = all ? HR_MAX_WORKERS : list->n;
    for (int i = 0; i < n; i++) {
        const int device = all ? i - 1 : list->devices[i];
        const hr_status status = enlist(ctx, device, crew);
        if (status == HR_OK) continue;
        if (check_exists(ctx, device) != HR_OK) return all ? HR_OK : HR_ERR_DEVICE;
        if (crew->n == 0 && i == n - 1) return status;
        hr_warn(ctx, HR_WARN_DEVICE, "%s; going on without it", ctx->message);
    }
    return HR_OK;
}

hr_status hr_crew_choose(hr_context *ctx, int data_gpu, hr_cost cost, hr_crew *crew) {
    const hr_device_list *list = &ctx->asked;
    const bool takes_one =
        list->kind == HR_DEVICES_AUTO || ctx->joint.channel; /* As a rank does. */
    crew->n = 0;
    if (data_gpu == HR_ON_HOST && !takes_one) {
        HR_CHECK(enlist_listed(ctx, crew));
        (void)snprintf(ctx->used_because, sizeof ctx->used_because, "it was asked for");
        hr_crew_report(ctx, crew);
        return HR_OK;
    }
    hr_worker worker;
    HR_CHECK(hr_worker_choose(ctx, data_gpu, cost, &worker));
    if (data_gpu != HR_ON_HOST) return enlist(ctx, data_gpu, crew);
    if (worker.backend != &hr_cpu_backend) HR_CHECK(enlist(ctx, hr_own_gpu(ctx), crew));
    if (crew->n > 0 && list->kind != HR_DEVICES_AUTO) return HR_OK;
    HR_CHECK(enlist(ctx, HR_DEVICE_CPU, crew));
    crew->hands[crew->n - 1].standby = crew->n > 1;
    return HR_OK;
}

hr_status hr_crew_of_cpu(hr_context *ctx, const char *what, hr_crew *crew) {
    const hr_device_list *list = &ctx->asked;
    for (int i = 0; list->kind == HR_DEVICES_NAMED && i < list->n; i++)
        if (list->devices[i] != HR_DEVICE_CPU) HR_CHECK(check_exists(ctx, list->devices[i]));
    char reason[HR_MESSAGE_BYTES];
    (void)snprintf(reason, sizeof reason, "only the CPU handles %s", what);
    if (!hr_device_list_has(list, HR_DEVICE_CPU))
        hr_warn(ctx, HR_WARN_DEVICE, "%s; using the CPU", reason);
    crew->n = 1;
    crew->hands[0] = (hr_hand){.worker = hr_worker_on_cpu(ctx, reason), .device = HR_DEVICE_CPU};
    return HR_OK;
}

void hr_crew_report(hr_context *ctx, const hr_crew *crew) {
    char *end = ctx->used_device;
    for (int i = 0; i < crew->n; i++) {
        if (crew->hands[i].standby) continue;
        if (end != ctx->used_device) *end++ = ',';
        hr_name_device(end, crew->hands[i].device);
        end += strlen(end);
    }
}
