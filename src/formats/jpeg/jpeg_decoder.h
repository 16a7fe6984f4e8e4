/* libjpeg's decompressor, made to stop where pixels are lost: on its own it warns, and goes on with
 * grey. It keeps its failure to itself until asked, so it can run in a parallel loop. */
#ifndef SVDIMG_FORMATS_JPEG_JPEG_DECODER_H
#define SVDIMG_FORMATS_JPEG_JPEG_DECODER_H

#include "formats/jpeg/jpeg.h"

typedef struct {
    struct jpeg_decompress_struct jpeg;
    jpeg_trap trap;
    struct jpeg_progress_mgr progress;
    byte_reader file;
    bool several_scans, ran_out, failed;
} jpeg_decoder;

/* Reads the header. The decoder must be closed even if this fails. */
bool jpeg_open(jpeg_decoder *decoder, byte_reader file);

/* Fills the rows from `top` up to `end`. After the last row it reads on to the end of the file. */
void jpeg_decode_rows(jpeg_decoder *decoder, size_t top, size_t end, svdimg_image *image);

/* The decoder's failure, if any, with its message. */
svdimg_status jpeg_outcome(svdimg_context *context, jpeg_decoder *decoder);

/* Accepts a zeroed decoder. */
void jpeg_close(jpeg_decoder *decoder);

#endif
