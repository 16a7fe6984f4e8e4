/* Choosing 256 colours for a picture. */
#ifndef SVDIMG_FORMATS_GIF_PALETTE_H
#define SVDIMG_FORMATS_GIF_PALETTE_H

#include "svdimg.h"

enum { PALETTE_COLOURS = 256 };

typedef struct {
    uint8_t colours[PALETTE_COLOURS][3];
} palette;

/* For an 8-bit picture; gives the index of each pixel. Grey is kept exactly. False if memory ran
 * out. */
bool choose_palette(const svdimg_image *picture, palette *chosen, uint8_t *indices);

#endif
