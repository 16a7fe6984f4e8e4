#include "image/shrink.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/reader.h"
#include "base/sizes.h"
#include "image/image.h"

#include <math.h>

void shrink_line(double *entries, size_t size, size_t pixels)
{
    /* Lengths count in units of which an entry has `pixels`, and a pixel has `size`. */
    double sum = 0;
    for (size_t entry = 0, pixel = 0, room = size; entry < size; entry++) {
        double value = entries[entry];
        if (room > pixels) {
            sum += value * (double)pixels;
            room -= pixels;
            continue;
        }
        entries[pixel++] = (sum + value * (double)room) / (double)size;
        sum = value * (double)(pixels - room);
        room = size - (pixels - room);
    }
}

typedef struct {
    const svdimg_image *image, *small;
} shrink_job;

/* Row y of the shrunken product of a plane and, unless NULL, the alpha. */
static void average_row(const shrink_job *job, void *plane, void *alpha, size_t y, double *means)
{
    const svdimg_image *image = job->image;
    memset(means, 0, image->width * sizeof *means);
    double share;
    for (size_t row = first_covered(image->height, y, job->small->height);
         (share = coverage(row, image->height, y, job->small->height)) > 0; row++) {
        SIMD_CALL(add_weighted_row)
        (plane_row(image, plane, row), alpha ? plane_row(image, alpha, row) : NULL, image->width,
         image->depth, share, means);
    }
    shrink_line(means, image->width, job->small->width);
}

/* The scratch holds two of the large picture's rows in doubles. */
static svdimg_status shrink_row(void *argument, size_t y, void *scratch)
{
    const shrink_job *job = argument;
    const svdimg_image *image = job->image, *small = job->small;
    double *means = scratch, *opacity = means + image->width;
    size_t start = y * small->width;
    if (image->alpha) {
        average_row(job, image->alpha, NULL, y, opacity);
        for (size_t x = 0; x < small->width; x++)
            sample_set(small->alpha, small->depth, start + x, (int)(opacity[x] + 0.5));
    }
    for (int c = 0; c < image->channels; c++) {
        average_row(job, image->planes[c], image->alpha, y, means);
        for (size_t x = 0; image->alpha && x < small->width; x++)
            means[x] = opacity[x] > 0 ? means[x] / opacity[x] : 0;
        for (size_t x = 0; x < small->width; x++)
            sample_set(small->planes[c], small->depth, start + x, (int)(means[x] + 0.5));
    }
    return SVDIMG_OK;
}

svdimg_status shrink_samples(svdimg_context *context, const svdimg_image *image,
                             const svdimg_image *small)
{
    return parallel_for(context, small->height, 2 * image->width * sizeof(double), shrink_row,
                        &(shrink_job){image, small});
}

static void scale_density(uint8_t *big_endian, double scale)
{
    byte_reader field = reader_of(big_endian, 4);
    uint32_t scaled = (uint32_t)fmax(1, (double)read_big_endian(&field, 4) * scale + 0.5);
    for (int i = 0; i < 4; i++)
        big_endian[i] = (uint8_t)(scaled >> (24 - 8 * i));
}

void shrink_metadata(svdimg_image *small, size_t width, size_t height)
{
    enum { DENSITY_BYTES = 9, IN_METRES = 8 };
    svdimg_metadata_strip(&small->metadata);
    const svdimg_bytes *density = svdimg_metadata_find(&small->metadata, SVDIMG_META_DENSITY);
    if (!density || density->size != DENSITY_BYTES || !density->data[IN_METRES])
        return;
    /* One scale for both axes, or rounding the shorter side would make square pixels oblong. */
    double scale = (double)max_size(small->width, small->height) / (double)max_size(width, height);
    scale_density(density->data, scale);
    scale_density(density->data + 4, scale);
}

void svdimg_fit_size(size_t pixels, size_t *width, size_t *height)
{
    uint64_t longer = max_size(*width, *height);
    if (pixels == 0 || longer <= pixels)
        return;
    *width = max_size(1, (size_t)(((uint64_t)*width * pixels + longer / 2) / longer));
    *height = max_size(1, (size_t)(((uint64_t)*height * pixels + longer / 2) / longer));
}

svdimg_status svdimg_image_fit(svdimg_context *context, const svdimg_image *image, size_t pixels,
                               svdimg_image *fitted)
{
    CALL(context);
    *fitted = (svdimg_image){0};
    TRY(image_check(context, image));
    size_t width = image->width, height = image->height;
    svdimg_fit_size(pixels, &width, &height);
    TRY(svdimg_image_create(context, width, height, image->channels, image->depth,
                            image->alpha != NULL, fitted));
    svdimg_status status = shrink_samples(context, image, fitted);
    if (status == SVDIMG_OK)
        status = metadata_copy(context, &image->metadata, &fitted->metadata);
    if (status == SVDIMG_OK)
        shrink_metadata(fitted, image->width, image->height);
    else
        svdimg_image_free(fitted);
    return status;
}
