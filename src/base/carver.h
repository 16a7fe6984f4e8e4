/* Cuts one block of scratch memory into arrays. A function that lays out a block with carve() also
 * states its size: given a carver with no memory, it gets NULL for each array and only counts. */
#ifndef SVDIMG_BASE_CARVER_H
#define SVDIMG_BASE_CARVER_H

#include "base/sizes.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    char *memory;
    size_t used;
} carver;

#define MOST_CARVED (SIZE_MAX / 4 + 1) /* more than allocate() gives */

/* A carver that only counts is no place to work in. The static analyser learns that here too. */
static inline char *real_memory(void *scratch)
{
    if (!scratch)
        __builtin_trap();
    return scratch;
}

#define CARVER(scratch) (&(carver){.memory = real_memory(scratch)})

/* The size of the block that lay_out(carver, ...) cuts up. */
#define CARVED_BYTES(lay_out, ...)                                                                 \
    __extension__({                                                                                \
        carver counter = {0};                                                                      \
        lay_out(&counter, __VA_ARGS__);                                                            \
        counter.used;                                                                              \
    })

/* Arrays follow each other, each padded to whole cache lines. A wide stack's scratch comes near
 * what 32 bits hold, so the count stops at a size that no allocation has, and never wraps. */
static inline void *carve(carver *block, size_t count, size_t size)
{
    void *array = block->memory ? block->memory + block->used : NULL;
    size_t bytes;
    bool wraps = __builtin_mul_overflow(count, size, &bytes) || bytes > MOST_CARVED;
    block->used = wraps ? MOST_CARVED : min_size(block->used + round_up(bytes, 64), MOST_CARVED);
    return array;
}

static inline void *carve_zeroed(carver *block, size_t count, size_t size)
{
    void *array = carve(block, count, size);
    return block->memory ? memset(array, 0, count * size) : NULL;
}

#endif
