/* Cuts one block of scratch memory into arrays. A function that lays out a block with carve() also
 * states its size: given a carver with no memory, it gets NULL for each array and only counts. */
#ifndef SVDIMG_BASE_CARVER_H
#define SVDIMG_BASE_CARVER_H

#include "base/sizes.h"

#include <string.h>

typedef struct {
    char *memory;
    size_t used;
} carver;

#define CARVER(scratch) (&(carver){.memory = (scratch)})

/* The size of the block that lay_out(carver, ...) cuts up. */
#define CARVED_BYTES(lay_out, ...)                                                                 \
    __extension__({                                                                                \
        carver counter = {0};                                                                      \
        lay_out(&counter, __VA_ARGS__);                                                            \
        counter.used;                                                                              \
    })

/* Arrays follow each other, each padded to whole cache lines. */
static inline void *carve(carver *block, size_t count, size_t size)
{
    void *array = block->memory ? block->memory + block->used : NULL;
    block->used += round_up(count * size, 64);
    return array;
}

static inline void *carve_zeroed(carver *block, size_t count, size_t size)
{
    void *array = carve(block, count, size);
    return array ? memset(array, 0, count * size) : NULL;
}

#endif
