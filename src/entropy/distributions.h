/* The entropy coder's alphabet, and its distributions: one for each context, each picked from a
 * family by two numbers. docs/format.md, "Distributions". */
#ifndef SVDIMG_ENTROPY_DISTRIBUTIONS_H
#define SVDIMG_ENTROPY_DISTRIBUTIONS_H

#include "entropy/bits.h"

enum {
    SYMBOLS = 32,
    PLAIN_SYMBOLS = 8, /* stand for their own magnitude; then come two to an octave */
    ESCAPE_SYMBOL = SYMBOLS - 1,
    ESCAPE_BITS = 29,
    PRECISION = 15, /* frequencies add up to 2 to this power */
    LOOKUP_BITS = 8,
};

/* A context is a family and a level of expected magnitude. */
enum { FAMILY_EVEN, FAMILY_ODD, FAMILY_QUIET, FAMILIES };
enum { LEVELS = 40, CONTEXTS = FAMILIES * LEVELS };

typedef uint64_t symbol_counts[CONTEXTS][SYMBOLS];

typedef struct {
    uint16_t starts[SYMBOLS + 2];     /* running sums of the frequencies */
    uint8_t lookup[1 << LOOKUP_BITS]; /* the first symbol that a slot with these top bits can be */
} distribution;

/* The least magnitude that a symbol stands for, and the plain bits that tell the rest. */
static inline uint32_t symbol_base(unsigned symbol)
{
    static const uint16_t BASES[SYMBOLS] = {
        0,   1,   2,   3,   4,   5,   6,    7,    8,    12,   16,   24,   32,   48,    64,    96,
        128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384, 0};
    return BASES[symbol];
}

static inline unsigned symbol_extra_bits(unsigned symbol)
{
    unsigned bits = (symbol / 2 - 2) & -(unsigned)(symbol >= PLAIN_SYMBOLS);
    return symbol == ESCAPE_SYMBOL ? ESCAPE_BITS : bits;
}

/* Chooses the distributions that code these counts in the fewest bits, their own included. */
void distributions_write(bit_writer *writer, symbol_counts counts,
                         distribution distributions[CONTEXTS]);

void distributions_read(bit_reader *reader, distribution distributions[CONTEXTS]);

#endif
