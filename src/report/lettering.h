/* Captions in pictures, drawn with a round pen. There are digits, '.', '%', and the letters of
 * "rank", "error", "storage" and "original". Any other character is a space. */
#ifndef SVDIMG_REPORT_LETTERING_H
#define SVDIMG_REPORT_LETTERING_H

#include "svdimg.h"

/* In units of the pen's grid: the height of a digit, and of a line with the space under it. */
enum { LETTER_HEIGHT = 9, LINE_HEIGHT = 15 };

typedef struct {
    double left, top; /* in pixels */
    double unit;      /* pixels for one unit */
    double thickness; /* in units */
} lettering;

/* Darkens an 8-bit picture. What falls outside it is left out. */
void write_letters(const svdimg_image *picture, lettering pen, const char *text);

#endif
