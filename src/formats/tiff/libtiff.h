/* libtiff, on files in memory. It is loaded on first use: it brings eight more libraries, which
 * would multiply the loader's work at every start of the program by nearly three. */
#ifndef SVDIMG_FORMATS_TIFF_LIBTIFF_H
#define SVDIMG_FORMATS_TIFF_LIBTIFF_H

#include "formats/common/bytes.h"

#include <tiffio.h>

#define LIBTIFF_FUNCTIONS(X)                                                                       \
    X(ClientOpenExt)                                                                               \
    X(Close)                                                                                       \
    X(GetField)                                                                                    \
    X(GetFieldDefaulted)                                                                           \
    X(GetStrileByteCount)                                                                          \
    X(GetStrileOffset)                                                                             \
    X(IsCODECConfigured)                                                                           \
    X(IsTiled)                                                                                     \
    X(OpenOptionsAlloc)                                                                            \
    X(OpenOptionsFree)                                                                             \
    X(OpenOptionsSetErrorHandlerExtR)                                                              \
    X(OpenOptionsSetMaxSingleMemAlloc)                                                             \
    X(OpenOptionsSetWarningHandlerExtR)                                                            \
    X(ReadEncodedStrip)                                                                            \
    X(ReadEncodedTile)                                                                             \
    X(ReadRGBAImageOriented)                                                                       \
    X(SetField)                                                                                    \
    X(SetSubDirectory)                                                                             \
    X(WriteDirectory)                                                                              \
    X(WriteRawStrip)

typedef struct {
#define AS_MEMBER(name) __typeof__(TIFF##name) *(name);
    LIBTIFF_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
} libtiff_functions;

/* libtiff.Close is TIFFClose, once libtiff_load() has succeeded. */
extern libtiff_functions libtiff;

svdimg_status libtiff_load(svdimg_context *context);

/* Set `in` or `out`, and zero the rest. It must stay where it is while it is open. */
typedef struct {
    byte_reader in;
    byte_buffer *out;
    TIFF *tiff;
    uint64_t position;
    bool ran_out;    /* a read went past the end */
    char cause[160]; /* libtiff's first error, or first warning of lost pixels */
} tiff_stream;

/* The mode is TIFFOpen()'s. Any thread may call this. */
bool tiff_open(const svdimg_context *context, tiff_stream *stream, const char *mode);
void tiff_close(tiff_stream *stream);

#endif
