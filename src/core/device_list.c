/* The text of the `device` setting. */
#include <stdio.h>
#include <string.h>

#include "core/context_state.h"
#include "core/number.h"

void hr_name_device(char name[HR_DEVICE_NAME_BYTES], int device) {
    if (device == HR_DEVICE_CPU) (void)snprintf(name, HR_DEVICE_NAME_BYTES, "cpu");
    else (void)snprintf(name, HR_DEVICE_NAME_BYTES, "cuda:%u", (unsigned)device);
}

static bool spells(const char *text, const char *end, const char *word) {
    return (size_t)(end - text) == strlen(word) && strncmp(text, word, end - text) == 0;
}

static bool parse_device(const char *text, const char *end, int *device) {
    static const char prefix[] = "cuda:";
    *device = spells(text, end, "cpu") ? HR_DEVICE_CPU : 0;
    if (*device == HR_DEVICE_CPU || spells(text, end, "cuda")) return true;
    int64_t number = 0;
    if (strncmp(text, prefix, strlen(prefix)) != 0 ||
        hr_scan_int(text + strlen(prefix), end, &number) != end || number < 0 || number > INT32_MAX)
        return false;
    *device = (int)number;
    return true;
}

hr_status hr_device_list_parse(hr_context *ctx, const char *text, hr_device_list *list) {
    const bool all = strcmp(text, "all") == 0;
    *list = (hr_device_list){all ? HR_DEVICES_ALL : HR_DEVICES_AUTO, 2, {HR_DEVICE_CPU, 0}};
    if (all || strcmp(text, "auto") == 0) return HR_OK;

    *list = (hr_device_list){.kind = HR_DEVICES_NAMED};
    for (const char *at = text; at;) {
        const char *end = strchrnul(at, ',');
        int device = 0;
        if (!parse_device(at, end, &device))
            return hr_fail(ctx, HR_ERR_OPTION,
                           "device must be auto, cpu, cuda, cuda:N, all, or a list such as "
                           "cpu,cuda:0, not '%s'",
                           text);
        if (device == HR_DEVICE_CPU && hr_device_list_has(list, device))
            return hr_fail(ctx, HR_ERR_OPTION,
                           "device '%s' names cpu twice; threads sets how many cores work", text);
        if (list->n == HR_MAX_WORKERS)
            return hr_fail(ctx, HR_ERR_OPTION, "device may list at most %d", HR_MAX_WORKERS);
        list->devices[list->n++] = device;
        at = *end ? end + 1 : NULL;
    }
    return HR_OK;
}

bool hr_device_list_has(const hr_device_list *list, int device) {
    for (int i = 0; i < list->n; i++)
        if (list->devices[i] == device) return true;
    return false;
}

int hr_device_list_gpu(const hr_device_list *list) {
    for (int i = 0; i < list->n; i++)
        if (list->devices[i] != HR_DEVICE_CPU) return list->devices[i];
    return HR_DEVICE_CPU;
}
