/* Allocation of arrays. Every block of the library comes from here, and counts against the memory
 * limit of the call that the thread is working for. */
#ifndef SVDIMG_BASE_MEMORY_H
#define SVDIMG_BASE_MEMORY_H

#include "base/scoped.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes that one call holds. */
typedef struct {
    uint64_t limit;
    _Atomic int64_t held;
    _Atomic uint64_t refused; /* what `held` would have come to, had the limit allowed; or 0 */
} memory_ledger;

/* Makes this the ledger of the calling thread, and returns the one before. NULL counts nothing. */
memory_ledger *ledger_use(memory_ledger *ledger);

/* Counts memory that another library allocates, or with a negative amount frees. False, and nothing
 * is counted, if it would pass the limit. */
bool ledger_add(int64_t bytes);

/* Aligned for any vector. NULL on overflow or lack of memory, but never for a count of 0. */
__attribute__((malloc)) void *allocate(size_t count, size_t size);
__attribute__((malloc)) void *allocate_zeroed(size_t count, size_t size);

/* Like realloc(), which keeps no alignment. */
void *reallocate(void *memory, size_t count, size_t size);

void release(void *memory);

#endif
