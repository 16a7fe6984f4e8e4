/* Vector code, written once and chosen at run time.
 *
 * A file named *.simd.c is compiled once for each level below. It defines its functions as
 * SIMD_NAME(name), in plain loops or the compiler's vector types. A header declares them with
 * SIMD_DECLARE, and callers write SIMD_CALL(name)(arguments).
 *
 * No level fuses a multiplication with an addition, so all give the same bits, unless the Makefile
 * says otherwise for a file. */
#ifndef SVDIMG_BASE_SIMD_H
#define SVDIMG_BASE_SIMD_H

#include <stdint.h>
#include <string.h>

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } simd_level;

/* The widest level that this processor runs, and that SVDIMG_VECTORS in the environment allows. */
simd_level simd_current_level(void);

const char *simd_level_name(simd_level level);

/* For tests, which run every level against the baseline. It never lifts SVDIMG_VECTORS. */
void simd_set_ceiling(simd_level ceiling);

#ifdef __x86_64__
#define SIMD_DECLARE(type, name, parameters)                                                       \
    type name##_baseline parameters;                                                               \
    type name##_avx2 parameters;                                                                   \
    type name##_avx512 parameters
#define SIMD_CALL(name)                                                                            \
    (simd_current_level() == SIMD_AVX512 ? name##_avx512                                           \
     : simd_current_level() == SIMD_AVX2 ? name##_avx2                                             \
                                         : name##_baseline)
#else
#define SIMD_DECLARE(type, name, parameters) type name##_baseline parameters
#define SIMD_CALL(name) name##_baseline
#endif

#if defined(SIMD_BUILD_avx512)
#define SIMD_NAME(name) name##_avx512
#define SIMD_LANES 16
#elif defined(SIMD_BUILD_avx2)
#define SIMD_NAME(name) name##_avx2
#define SIMD_LANES 8
#else
#define SIMD_NAME(name) name##_baseline
#define SIMD_LANES 4
#endif

/* Pad arrays to this many entries, and every level can take them in whole vectors. */
enum { SIMD_MAX_LANES = 16 };

#define SIMD_INLINE static inline __attribute__((always_inline))

/* A loop of at most 32 turns, whose count is a constant once it is inlined. Given a number,
 * clang unrolls before it inlines, and what it leaves is a loop over memory. */
#ifdef __clang__
#define UNROLLED_FOR _Pragma("clang loop unroll(full)") for
#else
#define UNROLLED_FOR _Pragma("GCC unroll 32") for
#endif

typedef float float_vector __attribute__((vector_size(4 * SIMD_LANES)));
typedef int32_t int_vector __attribute__((vector_size(4 * SIMD_LANES)));

SIMD_INLINE float_vector load_floats(const float *from)
{
    float_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

SIMD_INLINE void store_floats(float *to, float_vector vector)
{
    memcpy(to, &vector, sizeof vector);
}

#endif
