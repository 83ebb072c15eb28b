/* Limits of the process, read from /proc and from its control group (version 2, else 1). */
#include "core/system.h"

#include <fcntl.h>
#include <omp.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base.h"
#include "core/number.h"

#define CGROUP "/sys/fs/cgroup/"

enum { ABSENT = -1 };

/* The whole number after the first `key` in a small file; ABSENT if there is none, as for "max". */
static int64_t read_number(const char *path, const char *key) {
    char text[4096];
    /* Not fopen(), whose lack of memory would pass for the lack of a limit. */
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return ABSENT;
    const int64_t length = hr_max(0, read(file, text, sizeof text - 1));
    close(file);
    text[length] = '\0';

    const char *at = strstr(text, key);
    if (!at) return ABSENT;
    at += strlen(key);
    int64_t value = 0;
    return hr_scan_int(at + strspn(at, " \t"), text + length, &value) ? value : ABSENT;
}

static int64_t cores_in_quota(int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? hr_ceil_div(quota, period) : INT64_MAX;
}

int hr_system_cores(void) {
    const int64_t v2 =
        cores_in_quota(read_number(CGROUP "cpu.max", ""), read_number(CGROUP "cpu.max", " "));
    const int64_t v1 = cores_in_quota(read_number(CGROUP "cpu/cpu.cfs_quota_us", ""),
                                      read_number(CGROUP "cpu/cpu.cfs_period_us", ""));
    return (int)hr_min(hr_min(omp_get_max_threads(), omp_get_num_procs()), hr_min(v1, v2));
}

int64_t hr_system_memory(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

/* A group's own usage counts the page cache, which gives way; its anonymous memory does not. */
static int64_t left_in_group(const char *limit_path, const char *stat_path, const char *used_key) {
    const int64_t limit = read_number(limit_path, "");
    return limit == ABSENT ? INT64_MAX : limit - hr_max(0, read_number(stat_path, used_key));
}

/* Under `ulimit -v` or `ulimit -d`. The key is that of the kibibytes which count against it. */
static int64_t left_in_process(int resource, const char *used_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur > INT64_MAX) return INT64_MAX;
    return (int64_t)limit.rlim_cur - 1024 * hr_max(0, read_number("/proc/self/status", used_key));
}

int64_t hr_system_free_memory(void) {
    const int64_t kib = read_number("/proc/meminfo", "MemAvailable:");
    const int64_t v2 = left_in_group(CGROUP "memory.max", CGROUP "memory.stat", "anon ");
    const int64_t v1 = left_in_group(CGROUP "memory/memory.limit_in_bytes",
                                     CGROUP "memory/memory.stat", "total_rss ");
    const int64_t own =
        hr_min(left_in_process(RLIMIT_AS, "VmSize:"), left_in_process(RLIMIT_DATA, "VmData:"));
    const int64_t machine = kib == ABSENT ? hr_system_memory() : kib * 1024;
    return hr_max(0, hr_min(hr_min(machine, own), hr_min(v1, v2)));
}
