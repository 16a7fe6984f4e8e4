/* What the system lets this process use. */
#ifndef SVDIMG_BASE_LIMITS_H
#define SVDIMG_BASE_LIMITS_H

#include <stdint.h>

int usable_cores(void);
uint64_t usable_memory(void);

/* What the process may map, or UINT64_MAX. */
uint64_t address_space_limit(void);

#endif
