#include "image/image.h"

#include "base/context.h"
#include "base/memory.h"
#include "image/rows.h"

#include <inttypes.h>

svdimg_status image_check_size(svdimg_context *context, uint64_t width, uint64_t height)
{
    if (width == 0 || height == 0)
        return FAIL(context, SVDIMG_DAMAGED, "the picture has no pixels");
    if (width > SVDIMG_MAX_SIDE || height > SVDIMG_MAX_SIDE || width * height > SVDIMG_MAX_PIXELS)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "%" PRIu64 " x %" PRIu64 " pixels is past the limit of %d a side and %u in "
                    "all; shrink the picture or cut it up",
                    width, height, SVDIMG_MAX_SIDE, SVDIMG_MAX_PIXELS);
    if (!context->first_picture.width)
        context->first_picture =
            (svdimg_shortage){.width = (size_t)width, .height = (size_t)height};
    return SVDIMG_OK;
}

void image_note_samples(svdimg_context *context, int channels, int depth)
{
    svdimg_shortage *seen = &context->first_picture;
    seen->channels = channels > seen->channels ? channels : seen->channels;
    seen->depth = depth > seen->depth ? depth : seen->depth;
}

static svdimg_status check_shape(svdimg_context *context, const svdimg_image *image)
{
    if ((image->channels != 1 && image->channels != 3) || (image->depth != 8 && image->depth != 16))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a picture has 1 or 3 channels of 8 or 16 bits");
    return image_check_size(context, image->width, image->height);
}

svdimg_status image_check(svdimg_context *context, const svdimg_image *image)
{
    TRY(check_shape(context, image));
    for (int c = 0; c < image->channels; c++)
        if (!image->planes[c])
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "the picture lacks a plane");
    return SVDIMG_OK;
}

svdimg_status svdimg_image_create(svdimg_context *context, size_t width, size_t height,
                                  int channels, int depth, bool alpha, svdimg_image *image)
{
    CALL(context);
    SCOPED(svdimg_image_free) svdimg_image made = {width, height, channels, .depth = depth};
    *image = (svdimg_image){0};
    TRY(check_shape(context, &made));
    image_note_samples(context, channels + alpha, depth);
    size_t bytes = plane_bytes(&made);
    TRY(context_admit(context, (double)bytes * (channels + alpha)));
    for (int c = 0; c < channels + alpha; c++)
        if (!(*(c < channels ? &made.planes[c] : &made.alpha) = allocate(bytes, 1)))
            return FAIL_MEMORY(context);
    *image = TAKE(made);
    return SVDIMG_OK;
}

svdimg_status image_create_like(svdimg_context *context, const svdimg_image *image,
                                svdimg_image *made)
{
    TRY(svdimg_image_create(context, image->width, image->height, image->channels, image->depth,
                            image->alpha != NULL, made));
    if (image->alpha)
        memcpy(made->alpha, image->alpha, plane_bytes(image));
    return metadata_copy(context, &image->metadata, &made->metadata);
}

void svdimg_image_free(svdimg_image *image)
{
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        release(image->planes[c]);
    release(image->alpha);
    svdimg_metadata_free(&image->metadata);
    *image = (svdimg_image){0};
}

/* Returns how many there are. */
static int rows_at(const svdimg_image *image, size_t y, void *rows[SVDIMG_MAX_CHANNELS + 1])
{
    int count = 0;
    for (; count < image->channels; count++)
        rows[count] = plane_row(image, image->planes[count], y);
    if (image->alpha)
        rows[count++] = plane_row(image, image->alpha, y);
    return count;
}

void svdimg_image_set_row(svdimg_image *image, size_t y, const void *interleaved)
{
    void *rows[SVDIMG_MAX_CHANNELS + 1];
    int count = rows_at(image, y, rows);
    SIMD_CALL(split_row)(interleaved, image->width, image->depth, count, rows);
}

void svdimg_image_get_row(const svdimg_image *image, size_t y, void *interleaved)
{
    void *rows[SVDIMG_MAX_CHANNELS + 1];
    int count = rows_at(image, y, rows);
    SIMD_CALL(merge_row)(rows, image->width, image->depth, count, interleaved);
}

void svdimg_image_to_gray(svdimg_image *image)
{
    if (image->channels == 1)
        return;
    SIMD_CALL(mix_to_gray)(image->planes, image->width * image->height, image->depth);
    for (int c = 1; c < image->channels; c++) {
        release(image->planes[c]);
        image->planes[c] = NULL;
    }
    image->channels = 1;
    metadata_remove(&image->metadata, SVDIMG_META_ICC);
}

bool image_is_grey_as_colour(const svdimg_image *image)
{
    return image->channels == 3 &&
           memcmp(image->planes[0], image->planes[1], plane_bytes(image)) == 0 &&
           memcmp(image->planes[0], image->planes[2], plane_bytes(image)) == 0;
}

svdimg_status image_to_colour(svdimg_context *context, svdimg_image *image)
{
    for (; image->channels < 3; image->channels++) {
        if (!(image->planes[image->channels] = allocate(plane_bytes(image), 1)))
            return FAIL_MEMORY(context);
        memcpy(image->planes[image->channels], image->planes[0], plane_bytes(image));
    }
    return SVDIMG_OK;
}

size_t visible_pixels(const svdimg_image *a, const svdimg_image *b)
{
    size_t total = 0;
    for (size_t at = 0, count; (count = visible_run(a, b, &at, a->width * a->height)); at += count)
        total += count;
    return total;
}

bool image_is_opaque(const svdimg_image *image)
{
    if (!image->alpha)
        return true;
    /* Opaque is all ones at either depth, and a run that equals itself one byte on is constant. */
    const uint8_t *bytes = image->alpha;
    return bytes[0] == 0xff && memcmp(bytes, bytes + 1, plane_bytes(image) - 1) == 0;
}
