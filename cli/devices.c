/* hedgerow devices: what `--device` can name. */
#include <inttypes.h>
#include <stdio.h>

#include "report.h"
#include "session.h"

static json_object *report_of(const hr_device *device) {
    json_object *report = report_object();
    report_set(report, "name", report_text(device->name));
    report_set(report, "description", report_text(device->description));
    report_set(report, "n_cores", report_integer(device->n_cores));
    report_set(report, "memory_bytes", report_integer(device->memory_bytes));
    return report;
}

static void print_device(const hr_device *device) {
    printf("%-8s %5" PRId64 " %7.1f GiB  %s\n", device->name, device->n_cores,
           (double)device->memory_bytes / (1 << 30), device->description);
}

static void devices(const arguments *args) {
    const session s = session_start(args);
    json_object *list = report_list();
    const hr_device *device = NULL;
    hr_status status = HR_OK;
    int64_t n_devices = 0;

    if (!args->json) printf("%-8s %5s %11s  %s\n", "device", "cores", "memory", "description");
    while ((status = hr_context_describe(s.ctx, n_devices, &device)) == HR_OK) {
        if (args->json) report_append(list, report_of(device));
        else print_device(device);
        n_devices++;
    }
    if (status != HR_ERR_DEVICE) check(&s, status);

    const char *no_gpu_reason = n_devices == 1 ? hr_context_message(s.ctx) : NULL;
    if (args->json) {
        json_object *report = report_object();
        report_set(report, "devices", list);
        report_set(report, "no_gpu_reason", no_gpu_reason ? report_text(no_gpu_reason) : NULL);
        report_print_json(report);
    } else if (no_gpu_reason) {
        printf("\nNo GPU: %s\n", no_gpu_reason);
    }
}

const command devices_command = {
    .name = "devices",
    .summary = "List the CPU and the GPUs, or say why there is no GPU",
    .details = "Examples:\n"
               "  hedgerow devices\n"
               "  hedgerow devices --json\n",
    .takes = TAKES_JSON,
    .run = devices,
};
