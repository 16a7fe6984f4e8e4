/* What the system lets this process use. */
#ifndef SVDIMG_BASE_LIMITS_H
#define SVDIMG_BASE_LIMITS_H

#include <stdint.h>
#include <sys/resource.h>

typedef struct {
    int cores;
    uint64_t memory;
} process_limits;

process_limits usable_resources(void);

/* Infinite where there is none. */
typedef struct {
    double cores, bytes;
} group_limits;

/* The limits of a container's control groups, of version 1 or 2, given the file that lists the
 * process's groups and the folder where they are mounted. */
group_limits read_group_limits(const char *membership, const char *mount);

/* What the process may map, or UINT64_MAX. It is inline so that the command line can share it. */
static inline uint64_t address_space_limit(void)
{
    struct rlimit mapped = {RLIM_INFINITY, RLIM_INFINITY}, written = mapped;
    getrlimit(RLIMIT_AS, &mapped);
    getrlimit(RLIMIT_DATA, &written);
    return mapped.rlim_cur < written.rlim_cur ? mapped.rlim_cur : written.rlim_cur;
}

#endif
