#include "formats/png/png.h"

/* Whichever neighbour is nearest to left + above - corner. That is the corner while
 * 3 corner - left - above lies strictly between the other two, and else the one farther from it. */
SIMD_INLINE int16_t paeth(int16_t left, int16_t above, int16_t corner)
{
    int16_t low = left < above ? left : above, high = left < above ? above : left;
    int16_t pivot = (int16_t)(3 * corner - above - left);
    int16_t nearest = pivot >= high ? low : corner;
    return pivot <= low ? high : nearest;
}

void SIMD_NAME(filter_row)(const uint8_t *row, const uint8_t *above, size_t size, size_t step,
                           uint8_t *restrict filtered)
{
    for (size_t i = 0; i < step; i++)
        filtered[i] = (uint8_t)(row[i] - above[i]);
    for (size_t i = step; i < size; i++)
        filtered[i] = (uint8_t)(row[i] - paeth(row[i - step], above[i], above[i - step]));
}
