/* What the fuzz targets of TIFF and NPY share. */
#ifndef SVDIMG_TESTS_FUZZ_ARRAYS_H
#define SVDIMG_TESTS_FUZZ_ARRAYS_H

#include "fuzz.h"

/* Reads the bytes as a picture, a table and a stack. A stack must be writable in both formats, and
 * its TIFF must give the same samples. */
void fuzz_array_file(const uint8_t *data, size_t size);

#endif
