/* Making, altering and reading picture files. A file is a byte_buffer, which the test frees. */
#ifndef SVDIMG_TESTS_PICTURE_FILES_H
#define SVDIMG_TESTS_PICTURE_FILES_H

#include "support.h"

#include "base/sizes.h"
#include "formats/common/bytes.h"
#include "image/image.h"

/* Each of these fails the test unless it succeeds with exactly those notices. */
byte_buffer write_picture(const svdimg_image *image, svdimg_format format, unsigned notices);
svdimg_image read_picture(const byte_buffer *file, unsigned notices);
/* Frees the file. */
svdimg_image read_and_free(byte_buffer *file, unsigned notices);
svdimg_image through_format(const svdimg_image *image, svdimg_format format, unsigned notices);

void assert_reads_as(const byte_buffer *file, const svdimg_image *wanted, unsigned notices);
void assert_not_read(const void *data, size_t size, svdimg_status status, const char *words);

/* A small scene of 8 bits, with no metadata. */
byte_buffer plain_file(svdimg_format format, int channels);

byte_buffer bytes_of(const void *data, size_t size);
void insert_bytes(byte_buffer *file, size_t at, const void *data, size_t size);
size_t offset_of(const byte_buffer *file, const void *part, size_t size);

/* These put the chunk right after IHDR, and the segment right after the opening marker. */
void add_chunk(byte_buffer *png, const char *type, const void *body, size_t size);
void add_segment(byte_buffer *jpeg, int marker, const void *name, size_t name_size,
                 const void *body, size_t size);

void append_zlib(byte_buffer *out, const void *data, size_t size);

/* With an orientation, dimensions of 40 x 30, a latitude, and last a thumbnail that holds "tiny".
 */
byte_buffer make_exif(bool big_endian, unsigned orientation, bool located);
byte_buffer make_xmp(const char *attributes, const char *elements);
/* A header for that colour model, and noise. */
byte_buffer make_profile(const char *model, size_t size);

/* Frees the bytes. */
void attach_item(svdimg_image *image, svdimg_metadata_kind kind, byte_buffer bytes);
void assert_item(const svdimg_image *image, svdimg_metadata_kind kind, const void *data,
                 size_t size);
bool item_holds(const svdimg_image *image, svdimg_metadata_kind kind, const char *text);

#endif
