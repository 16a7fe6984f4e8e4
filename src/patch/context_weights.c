#include "patch/context_weights.h"

#include "base/fitted.h"

/* For the first plane, and for the others. */
static const context_weights FORMAT_1[2][3] = {
    {{23, 6, 16, 29, -20, 14, 21, 26, 6, 4, 8, 10, 4, 0, 0, 13},
     {8, 8, 8, 21, -22, 22, 26, 21, 9, 4, 8, 12, 0, 0, 0, 15},
     {8, 6, 8, 10, -9, 18, 15, 13, 5, 2, 4, 11, 4, 0, 0, 11}},
    {{18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1},
     {6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1},
     {8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0}}};
FITTED context_weights SMALL_PATCHES[2][3] = {
    {{23, 6, 16, 29, -20, 14, 21, 26, 6, 4, 8, 10, 4, 0, 0, 13},
     {8, 8, 8, 21, -22, 22, 26, 21, 9, 4, 8, 12, 0, 0, 0, 15},
     {8, 6, 8, 10, -9, 18, 15, 13, 5, 2, 4, 11, 4, 0, 0, 11}},
    {{18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1},
     {6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1},
     {8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0}}};
FITTED context_weights LARGE_PATCHES[2][3] = {
    {{23, 6, 16, 29, -20, 14, 21, 26, 6, 4, 8, 10, 4, 0, 0, 13},
     {8, 8, 8, 21, -22, 22, 26, 21, 9, 4, 8, 12, 0, 0, 0, 15},
     {8, 6, 8, 10, -9, 18, 15, 13, 5, 2, 4, 11, 4, 0, 0, 11}},
    {{18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1},
     {6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1},
     {8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0}}};

/* From a stack's fourth plane on, the planes before are much like it. */
FITTED context_weights LATER_PLANES[3] = {{18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1},
                                          {6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1},
                                          {8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0}};

const context_weights *plane_weights(const patch_factors *factors, size_t plane)
{
    if (factors->version == 1)
        return FORMAT_1[plane > 0];
    if (plane >= SVDIMG_MAX_CHANNELS)
        return LATER_PLANES;
    return (factors->tiling.side == 8 ? SMALL_PATCHES : LARGE_PATCHES)[plane > 0];
}
