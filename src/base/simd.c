#include "base/simd.h"

#include <stdlib.h>

static const char *const NAMES[] = {"baseline", "avx2", "avx512"};

static simd_level highest_allowed = SIMD_AVX512, highest_by_environment = SIMD_AVX512;

__attribute__((constructor)) static void heed_environment(void)
{
    const char *name = getenv("SVDIMG_VECTORS");
    for (simd_level level = SIMD_BASELINE; name && level <= SIMD_AVX512; level++)
        if (strcmp(name, NAMES[level]) == 0)
            highest_allowed = highest_by_environment = level;
}

const char *simd_level_name(simd_level level)
{
    return NAMES[level];
}

static simd_level highest_supported(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return SIMD_BASELINE;
    /* VBMI leaves out the first AVX-512 processors, which slow their clocks for it. */
    return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")
               ? SIMD_AVX512
               : SIMD_AVX2;
#else
    return SIMD_BASELINE;
#endif
}

simd_level simd_current_level(void)
{
    simd_level supported = highest_supported();
    return supported < highest_allowed ? supported : highest_allowed;
}

void simd_set_ceiling(simd_level ceiling)
{
    highest_allowed = ceiling < highest_by_environment ? ceiling : highest_by_environment;
}
