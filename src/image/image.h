/* Pictures and their metadata, for the rest of the library. */
#ifndef SVDIMG_IMAGE_IMAGE_H
#define SVDIMG_IMAGE_IMAGE_H

#include "image/planes.h"
#include "image/sample.h"

/* The most that a picture's metadata may take, in a container or out of it. */
enum { METADATA_MAX_BYTES = 64 << 20, METADATA_MAX_ITEMS = 4096 };

/* With alpha. */
static inline int plane_count(const svdimg_image *image)
{
    return image->channels + (image->alpha != NULL);
}

static inline plane_shape plane_shape_of(const svdimg_image *image)
{
    return (plane_shape){image->width, image->height, (size_t)image->channels};
}

static inline size_t plane_bytes(const svdimg_image *image)
{
    return image->width * image->height * sample_bytes(image->depth);
}

/* Whether a pixel is fully transparent. */
static inline bool is_hidden(const svdimg_image *image, size_t index)
{
    return image->alpha && !sample_at(image->alpha, image->depth, index);
}

/* Moves *start past the pixels that both pictures hide, and returns the length of the run of other
 * pixels there. It stops at `end`, so 0 means that none is left. */
static inline size_t visible_run(const svdimg_image *a, const svdimg_image *b, size_t *start,
                                 size_t end)
{
    if (!a->alpha || !b->alpha)
        return end - *start;
    while (*start < end && is_hidden(a, *start) && is_hidden(b, *start))
        ++*start;
    size_t stop = *start;
    while (stop < end && !(is_hidden(a, stop) && is_hidden(b, stop)))
        stop++;
    return stop - *start;
}

/* Row y of one of the picture's planes, or of its alpha. */
static inline void *plane_row(const svdimg_image *image, void *plane, size_t y)
{
    return (char *)plane + y * image->width * sample_bytes(image->depth);
}

/* Refuses a size of zero, or past the limits. */
svdimg_status image_check_size(svdimg_context *context, uint64_t width, uint64_t height);

/* For svdimg_last_shortage(), which gets the size from the call above. */
void image_note_samples(svdimg_context *context, int channels, int depth);

/* Refuses a caller's picture whose fields make no sense. */
svdimg_status image_check(svdimg_context *context, const svdimg_image *image);

/* Whether the picture has three channels, and they are equal. */
bool image_is_grey_as_colour(const svdimg_image *image);

/* With a copy of the picture's alpha and metadata, and unset samples. Free it even after a failure.
 */
svdimg_status image_create_like(svdimg_context *context, const svdimg_image *image,
                                svdimg_image *made);

/* Gives a grey picture three equal channels. */
svdimg_status image_to_colour(svdimg_context *context, svdimg_image *image);

/* The pixels that are not hidden in both. */
size_t visible_pixels(const svdimg_image *a, const svdimg_image *b);

/* Whether there is no alpha, or none that hides anything. */
bool image_is_opaque(const svdimg_image *image);

/* Row y of channel c at the pixels' depth and channels: in `converted`, unless the picture's own
 * row will do. */
void *converted_row(const svdimg_image *image, const svdimg_pixels *pixels, int c, size_t y,
                    void *converted);

/* Appends a copy of every item. */
svdimg_status metadata_copy(svdimg_context *context, const svdimg_metadata *from,
                            svdimg_metadata *to);

/* Removes every item of that kind. */
void metadata_remove(svdimg_metadata *metadata, svdimg_metadata_kind kind);

#endif
