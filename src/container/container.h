/* The chunks of a .svdz file, and its header. docs/format.md, "The container". */
#ifndef SVDIMG_CONTAINER_CONTAINER_H
#define SVDIMG_CONTAINER_CONTAINER_H

#include "container/chunks.h"
#include "image/colour_axes.h"

static const file_kind CONTAINER = {"svdimg container", {0x89, 'S', 'V', 'Z'}, 2};

/* A stack's container starts with this chunk, and stack/file.h reads it. */
static const char STACK_TAG[] = "STAK";
bool holds_stack(const void *data, size_t size);

typedef struct {
    uint8_t version;
    svdimg_image shape; /* only its size, channels and depth count */
    svdimg_layout layout;
    size_t patch_size; /* 0 in the whole layout */
    size_t ranks[SVDIMG_MAX_CHANNELS];
    bool lossless;
    bool
        grey_as_colour; /* the shape is grey, and decodes to three equal channels; from version 2 */
    colour_axes colour;
} container_header;

/* The chunks after the header, in the order that they are written. */
typedef enum {
    PART_FACTORS,
    PART_RESIDUAL,
    PART_SAMPLES,
    PART_ALPHA,
    PART_METADATA,
    PARTS
} container_part;

typedef struct {
    container_header header;
    byte_reader parts[PARTS]; /* borrowed; an absent part has no bytes */
    byte_reader chunks; /* of a file that was read, after its header: writing copies unknown ones */
} container;

svdimg_status container_write(svdimg_context *context, const container *contents,
                              svdimg_bytes *file);

/* Checks the framing, the checksum and the header. */
svdimg_status container_read(svdimg_context *context, const void *data, size_t size,
                             container *contents);

bool container_has_alpha(const container *contents);

svdimg_info container_info(const container *contents, size_t file_size);

#endif
