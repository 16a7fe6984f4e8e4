#include "base/limits.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A group's limit also covers the program's code and stacks, and passing it ends the process. */
static const double UNCOUNTED_BYTES = 32e6;

/* Reads up to two numbers. Anything else, such as "max" or -1, sets no limit: it is infinite. */
static double read_limit(const char *folder, const char *name, double *second)
{
    char path[PATH_MAX + 32], line[64], *rest = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    long long first = fgets(line, sizeof line, file) ? strtoll(line, &rest, 10) : 0;
    fclose(file);
    if (first > 0 && second)
        *second = (double)strtoll(rest, NULL, 10);
    return first > 0 ? (double)first : INFINITY;
}

/* A group has the files of version 2 or of version 1. */
static void heed_group(const char *folder, group_limits *limits)
{
    double period = 1, quota = read_limit(folder, "cpu.max", &period);
    limits->cores = fmin(limits->cores, quota / period);
    quota = read_limit(folder, "cpu.cfs_quota_us", NULL);
    if (isfinite(quota))
        limits->cores = fmin(limits->cores, quota / read_limit(folder, "cpu.cfs_period_us", NULL));
    limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.max", NULL));
    limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.limit_in_bytes", NULL));
}

group_limits read_group_limits(const char *membership, const char *mount)
{
    group_limits limits = {INFINITY, INFINITY};
    FILE *list = fopen(membership, "re");
    if (!list)
        return limits;
    /* Each line is "ID:CONTROLLERS:PATH", and version 2 names no controllers. */
    for (char line[PATH_MAX / 2], folder[PATH_MAX]; fgets(line, sizeof line, list);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (!path ||
            (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
            continue;
        /* The groups above bind too, and a container may see only its own, at the top. */
        int top = snprintf(folder, sizeof folder, "%s/%s", mount, controllers);
        snprintf(folder + top, sizeof folder - (size_t)top, "%s/", path);
        for (char *end; (end = strrchr(folder + top, '/'));) {
            *end = '\0';
            heed_group(folder, &limits);
        }
    }
    fclose(list);
    return limits;
}

process_limits usable_resources(void)
{
    group_limits group = read_group_limits("/proc/self/cgroup", "/sys/fs/cgroup");
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(bytes, fmax(group.bytes - UNCOUNTED_BYTES, group.bytes / 2));
    return (process_limits){(int)fmin(cores, fmax(ceil(group.cores), 1)),
                            (uint64_t)fmin(bytes, (double)address_space_limit())};
}
