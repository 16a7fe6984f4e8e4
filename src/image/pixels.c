/* Whole pictures from and into interleaved pixels. */
#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "image/rows.h"

#include <string.h>

enum { STRIP_ROWS = 64, MOST_CHANNELS = SVDIMG_MAX_CHANNELS + 1 };

static int colour_count(const svdimg_pixels *pixels)
{
    return pixels->channels > 2 ? 3 : 1;
}

static bool has_alpha(const svdimg_pixels *pixels)
{
    return pixels->channels % 2 == 0;
}

/* Fills in the defaults, and refuses fields that make no sense. */
static svdimg_status complete(svdimg_context *context, svdimg_pixels *pixels)
{
    pixels->channels = pixels->channels ? pixels->channels : MOST_CHANNELS;
    pixels->depth = pixels->depth ? pixels->depth : 8;
    if (pixels->channels < 0 || pixels->channels > MOST_CHANNELS ||
        (pixels->depth != 8 && pixels->depth != 16))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "pixels have 1 to 4 channels of 8 or 16 bits");
    TRY(image_check_size(context, pixels->width, pixels->height));
    size_t each = sample_bytes(pixels->depth),
           row = pixels->width * (size_t)pixels->channels * each;
    pixels->stride = pixels->stride ? pixels->stride : row;
    if (pixels->stride < row)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a row takes %zu bytes, and the stride is %zu",
                    row, pixels->stride);
    if (pixels->stride % each || (uintptr_t)pixels->data % each)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "16-bit rows must start at even addresses");
    return SVDIMG_OK;
}

static void *pixel_row(const svdimg_pixels *pixels, size_t y)
{
    return (char *)pixels->data + y * pixels->stride;
}

svdimg_status svdimg_image_from_pixels(svdimg_context *context, const svdimg_pixels *pixels,
                                       svdimg_image *image)
{
    CALL(context);
    *image = (svdimg_image){0};
    svdimg_pixels from = *pixels;
    if (!from.data)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the pixels have no data");
    TRY(complete(context, &from));
    TRY(svdimg_image_create(context, from.width, from.height, colour_count(&from), from.depth,
                            has_alpha(&from), image));
    for (size_t y = 0; y < from.height; y++)
        svdimg_image_set_row(image, y, pixel_row(&from, y));
    return SVDIMG_OK;
}

typedef struct {
    const svdimg_image *image;
    svdimg_pixels pixels;
} copy_job;

void *converted_row(const svdimg_image *image, const svdimg_pixels *pixels, int c, size_t y,
                    void *converted)
{
    int depth = image->depth, wanted = pixels->depth;
    bool is_alpha = c == colour_count(pixels);
    void *plane = is_alpha ? image->alpha : image->planes[c % image->channels];
    if (!plane)
        return memset(converted, 0xff, image->width * sample_bytes(wanted));
    bool mixed = !is_alpha && image->channels > colour_count(pixels);
    bool flattened = image->alpha && !has_alpha(pixels);
    if (!mixed && !flattened && depth == wanted)
        return plane_row(image, plane, y);
    double peak = sample_peak(depth), scale = sample_peak(wanted) / peak;
    for (size_t x = 0, at = y * image->width; x < image->width; x++, at++) {
        double value =
            mixed ? luma_at(image->planes, depth, at) / 1000.0 : sample_at(plane, depth, at);
        if (flattened)
            value = peak + (value - peak) * sample_at(image->alpha, depth, at) / peak;
        sample_set(converted, wanted, x, (int)(value * scale + 0.5));
    }
    return converted;
}

static svdimg_status copy_strip(void *argument, size_t index, void *scratch)
{
    const copy_job *job = argument;
    const svdimg_pixels *pixels = &job->pixels;
    void *rows[MOST_CHANNELS];
    for (size_t y = index * STRIP_ROWS; y < min_size((index + 1) * STRIP_ROWS, pixels->height);
         y++) {
        for (int c = 0; c < pixels->channels; c++)
            rows[c] = converted_row(job->image, pixels, c, y,
                                    (uint16_t *)scratch + (size_t)c * pixels->width);
        SIMD_CALL(merge_row)
        (rows, pixels->width, pixels->depth, pixels->channels, pixel_row(pixels, y));
    }
    return SVDIMG_OK;
}

svdimg_status svdimg_image_to_pixels(svdimg_context *context, const svdimg_image *image,
                                     svdimg_pixels *pixels)
{
    CALL(context);
    TRY(image_check(context, image));
    if (pixels->data && (pixels->width != image->width || pixels->height != image->height))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the picture is %zu x %zu, and the buffer %zu x %zu", image->width,
                    image->height, pixels->width, pixels->height);
    copy_job job = {image,
                    {pixels->data, image->width, image->height, pixels->data ? pixels->stride : 0,
                     pixels->channels, pixels->depth}};
    TRY(complete(context, &job.pixels));
    if (!pixels->data && !(job.pixels.data = allocate(image->height, job.pixels.stride)))
        return FAIL_MEMORY(context);
    svdimg_status status =
        parallel_for(context, divide_up(image->height, STRIP_ROWS),
                     MOST_CHANNELS * image->width * sizeof(uint16_t), copy_strip, &job);
    if (status == SVDIMG_OK)
        *pixels = job.pixels;
    else if (!pixels->data)
        release(job.pixels.data);
    return status;
}

void svdimg_pixels_free(svdimg_pixels *pixels)
{
    release(pixels->data);
    *pixels = (svdimg_pixels){0};
}
