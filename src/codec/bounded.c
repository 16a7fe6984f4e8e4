#include "codec/bounded.h"

#include "base/context.h"
#include "base/scoped.h"
#include "base/sizes.h"
#include "container/container.h"
#include "container/exact_samples.h"
#include "container/stored_metadata.h"
#include "image/errors.h"
#include "image/image.h"

#include <math.h>
#include <string.h>

/* The squares are in levels, and of the channels that the file stores. */
static svdimg_status finish(svdimg_context *context, const svdimg_image *image, container *contents,
                            const double *squares, double most_bytes, svdimg_compressed *result)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    TRY(container_write(context, contents, &file));
    if ((double)file.size > most_bytes)
        return SVDIMG_OK;
    double energies[SVDIMG_MAX_CHANNELS] = {1, 1, 1}, errors[SVDIMG_MAX_CHANNELS];
    if (!contents->header.lossless)
        TRY(image_distances(context, image, NULL, energies));
    for (int c = 0; c < image->channels; c++)
        errors[c] =
            squares[c % contents->header.shape.channels] / pow(sample_peak(image->depth), 2);
    result->report.decoded = errors_from_squares(errors, energies, image->channels,
                                                 max_size(visible_pixels(image, image), 1));
    result->report.info = container_info(contents, file.size);
    svdimg_bytes_free(&result->file);
    result->file = TAKE(file);
    return SVDIMG_OK;
}

static bool loses_nothing(const svdimg_image *image, const double *squares)
{
    return squares[0] + squares[1] + squares[2] == 0 &&
           visible_pixels(image, image) == image->width * image->height;
}

/* If a file fits, under a third of its parts can take three times their share of the bytes. So
 * where six scattered parts all do, as in a photo at any usual size, there is next to no chance. */
static svdimg_status find_if_hopeless(svdimg_context *context, const svdimg_image *image,
                                      double most_bytes, bool *hopeless)
{
    enum { PARTS_TRIED = 6, WIDTH = 128, HEIGHT = 64, FRAMING_BYTES = 200, LEAST_PARTS = 100 };
    size_t across = image->width / WIDTH, down = image->height / HEIGHT;
    *hopeless = across * down >= LEAST_PARTS && isfinite(most_bytes);
    SCOPED(svdimg_image_free) svdimg_image part = {0};
    if (*hopeless)
        TRY(svdimg_image_create(context, WIDTH, HEIGHT, image->channels, image->depth, false,
                                &part));
    for (size_t i = 0; *hopeless && i < PARTS_TRIED; i++) {
        static const size_t COLUMNS[PARTS_TRIED] = {1, 4, 2, 5, 0, 3};
        size_t left = COLUMNS[i] * (image->width - WIDTH) / (PARTS_TRIED - 1);
        size_t top = i * (image->height - HEIGHT) / (PARTS_TRIED - 1);
        for (int c = 0; c < image->channels; c++)
            for (size_t y = 0; y < HEIGHT; y++)
                memcpy(plane_row(&part, part.planes[c], y),
                       (char *)plane_row(image, image->planes[c], top + y) +
                           left * sample_bytes(image->depth),
                       WIDTH * sample_bytes(image->depth));
        SCOPED(buffer_free) byte_buffer samples = {0};
        double squares[SVDIMG_MAX_CHANNELS];
        TRY(samples_write(context, &samples, (samples_request){.source = &part}, squares));
        *hopeless = (double)samples.size > 3 * most_bytes / (double)(across * down) + FRAMING_BYTES;
    }
    return SVDIMG_OK;
}

svdimg_status try_exact_layout(svdimg_context *context, const svdimg_image *image, int tolerance,
                               double most_bytes, svdimg_compressed *result)
{
    bool hopeless = false;
    if (!tolerance)
        TRY(find_if_hopeless(context, image, most_bytes, &hopeless));
    if (hopeless)
        return SVDIMG_OK;
    SCOPED(buffer_free) byte_buffer samples = {0}, metadata = {0};
    samples_request request = {image, NULL, tolerance,
                               most_bytes < (double)SIZE_MAX ? (size_t)most_bytes : 0};
    double squares[SVDIMG_MAX_CHANNELS];
    svdimg_status status = samples_write(context, &samples, request, squares);
    if (status != SVDIMG_OK)
        return status == SVDIMG_UNREACHABLE ? SVDIMG_OK : status;
    TRY(metadata_write(context, &metadata, &image->metadata));
    container contents = {.header = {.version = 2,
                                     .shape = *image,
                                     .layout = SVDIMG_LAYOUT_EXACT,
                                     .lossless = !tolerance || loses_nothing(image, squares)},
                          .parts = {[PART_SAMPLES] = reader_of(samples.data, samples.size),
                                    [PART_METADATA] = reader_of(metadata.data, metadata.size)}};
    TRY(finish(context, image, &contents, squares, most_bytes, result));
    if (result->report.info.layout == SVDIMG_LAYOUT_EXACT)
        result->report.truncation = (svdimg_errors){.psnr = INFINITY};
    return SVDIMG_OK;
}

svdimg_status mend_outliers(svdimg_context *context, const svdimg_image *image, int tolerance,
                            svdimg_compressed *result)
{
    container contents;
    TRY(container_read(context, result->file.data, result->file.size, &contents));
    SCOPED(svdimg_image_free) svdimg_image guess = {0};
    TRY(svdimg_decompress(context, result->file.data, result->file.size, 0, &guess));
    svdimg_image stored = *image;
    stored.channels = contents.header.shape.channels;
    SCOPED(buffer_free) byte_buffer samples = {0};
    double squares[SVDIMG_MAX_CHANNELS];
    TRY(samples_write(context, &samples, (samples_request){&stored, &guess, tolerance, 0},
                      squares));
    contents.header.version = 2;
    contents.header.lossless = loses_nothing(image, squares);
    contents.parts[PART_SAMPLES] = reader_of(samples.data, samples.size);
    return finish(context, image, &contents, squares, INFINITY, result);
}
