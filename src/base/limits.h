/* What the system lets this process use. */
#ifndef SVDIMG_BASE_LIMITS_H
#define SVDIMG_BASE_LIMITS_H

#include <stdint.h>
#include <sys/resource.h>

int usable_cores(void);
uint64_t usable_memory(void);

/* What the process may map, or UINT64_MAX. It is inline so that the command line can share it. */
static inline uint64_t address_space_limit(void)
{
    struct rlimit mapped = {RLIM_INFINITY, RLIM_INFINITY}, written = mapped;
    getrlimit(RLIMIT_AS, &mapped);
    getrlimit(RLIMIT_DATA, &written);
    return mapped.rlim_cur < written.rlim_cur ? mapped.rlim_cur : written.rlim_cur;
}

#endif
