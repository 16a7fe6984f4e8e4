/* Reading an input whole: a file, a pipe, or "-" for standard input. Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_INPUT_H
#define SVDIMG_CLI_FILES_INPUT_H

#include "cli/files/origin.h"
#include "cli/options.h"

/* What a command can use, as bits. A large or endless input is refused from its first bytes unless
 * they could begin one of these. Telling the kinds of a small one apart is left to the library. */
enum { INPUT_PICTURE = 1, INPUT_CONTAINER = 2, INPUT_TABLE = 4, INPUT_MODEL = 8 };

enum { SIGNATURE_BYTES = 64 }; /* enough for input_probe() */

typedef struct {
    const char *path;
    uint8_t *data;
    size_t size;
    unsigned kinds;
    file_origin origin;
} input_file;

/* On failure there is nothing to free. */
bool input_read(svdimg_context *context, const cli_options *options, const char *path,
                unsigned kinds, input_file *input);

/* Frees the bytes. The size and the origin stay. */
void input_free(input_file *input);

/* Of a picture's file or a container. Prints nothing. */
svdimg_status picture_decode(svdimg_context *context, const void *data, size_t size,
                             svdimg_image *image, unsigned *notices);

/* Decodes a picture or a container, prints its notices, applies --gray, and frees the bytes. */
bool input_decode(svdimg_context *context, const cli_options *options, input_file *input,
                  svdimg_image *image);

/* Both steps. `kinds` is INPUT_PICTURE, with INPUT_CONTAINER if one may stand for its picture.
 * `input` may be NULL. */
bool input_read_picture(svdimg_context *context, const cli_options *options, const char *path,
                        unsigned kinds, input_file *input, svdimg_image *image);

/* What the first bytes of a file say, if a picture or a container is wanted: SVDIMG_OK if they may
 * begin one, or else the status that reading all of it would give. Prints nothing. */
svdimg_status input_probe(svdimg_context *context, const void *head, size_t size, unsigned kinds);

/* The same for a regular file. One that can't be read may be a picture, and is SVDIMG_DAMAGED. */
svdimg_status input_probe_file(const cli_options *options, const char *path, unsigned kinds);

/* As svdimg_file_content(), and a container's stack is one too, where containers are wanted. */
svdimg_content input_content(svdimg_context *context, const input_file *input);

/* TIFF or NPY if it is one, or else PNG: the format that keeps all of it. */
svdimg_format input_format(svdimg_context *context, const input_file *input);

/* Whether a table is wanted, and the bytes are a matrix or begin like nothing else. */
bool input_is_table(svdimg_context *context, const input_file *input);

/* stat(), for which "-" is standard input. */
bool input_status(const char *path, struct stat *status);

/* Whether both can be read, and hold the same bytes. Prints nothing. */
bool files_are_equal(const char *a, const char *b);

#endif
