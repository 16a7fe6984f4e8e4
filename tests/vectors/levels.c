/* Prints the vector levels that this processor runs, as SVDIMG_VECTORS names them. */
#include "base/simd.h"

#include <stdio.h>

int main(void)
{
    for (simd_level level = SIMD_BASELINE; level <= simd_current_level(); level++)
        puts(simd_level_name(level));
    return 0;
}
