/* Writing an animated GIF, which is the one kind of animation that every slide program plays. */
#ifndef SVDIMG_FORMATS_GIF_GIF_WRITE_H
#define SVDIMG_FORMATS_GIF_GIF_WRITE_H

#include "base/buffer.h"

/* An animation that repeats for ever. Its frames all have this size. */
void gif_begin(byte_buffer *file, size_t width, size_t height);

/* An 8-bit picture without alpha, in 256 colours of its own. It stays for so many hundredths of a
 * second. Lack of memory sets the file's `failed`. */
void gif_append_frame(byte_buffer *file, const svdimg_image *picture, unsigned hundredths);

void gif_end(byte_buffer *file);

#endif
