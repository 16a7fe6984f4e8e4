#include "base/context.h"
#include "codec/axes.h"
#include "codec/outcome.h"
#include "container/exact_planes.h"
#include "container/stored_metadata.h"
#include "image/errors.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <math.h>

static const double WORKING_BYTES_PER_SAMPLE = 2;

svdimg_compress_options svdimg_default_compress_options(void)
{
    return (svdimg_compress_options){.target = SVDIMG_TARGET_QUALITY, .value = 75};
}

static bool suits_whole(svdimg_target target)
{
    return target == SVDIMG_TARGET_RANK || target == SVDIMG_TARGET_ERROR ||
           target == SVDIMG_TARGET_ENERGY;
}

/* What is wrong with the options, or NULL. */
static const char *complaint_about(const svdimg_compress_options *options)
{
    double value = options->value;
    bool needs_whole =
        options->target == SVDIMG_TARGET_RANK || options->target == SVDIMG_TARGET_ENERGY;
    if ((unsigned)options->layout > SVDIMG_LAYOUT_PATCH)
        return "there is no such layout";
    if (needs_whole && options->layout == SVDIMG_LAYOUT_PATCH)
        return "a rank or an energy needs the whole layout";
    switch (options->target) {
    case SVDIMG_TARGET_QUALITY:
        return value >= 0 && value <= 100 ? NULL : "a quality is from 0 to 100";
    case SVDIMG_TARGET_RANK:
        return value >= 1 && value == floor(value) ? NULL : "a rank is a whole number, 1 or more";
    case SVDIMG_TARGET_ERROR:
        return value > 0 && value < 1 ? NULL : "an error is between 0 and 1";
    case SVDIMG_TARGET_ENERGY:
        return value > 0 && value <= 1 ? NULL : "an energy is above 0, and at most 1";
    case SVDIMG_TARGET_PSNR:
        return value > 0 && isfinite(value) ? NULL : "a PSNR is a number above 0";
    case SVDIMG_TARGET_SIZE:
        return value >= 1 && isfinite(value) ? NULL : "a size is 1 byte or more";
    }
    return "there is no such target";
}

/* A hair under the target, so that it holds however a reader rounds. */
static double error_limit_of(const encode_request *request)
{
    double value = request->value, peak = request->planes.peak;
    if (request->target == SVDIMG_TARGET_PSNR)
        return (1 - 1e-9) * request->samples * peak * peak * pow(10, -value / 10);
    return request->target == SVDIMG_TARGET_ERROR ? (1 - 1e-9) * request->energy * value * value
                                                  : INFINITY;
}

/* The energies are each channel's, on the scale of 0 to 1. */
static svdimg_compress_report report_on(const encode_request *request, const coded_planes *coded,
                                        const double *energies)
{
    const colour_axes *colour = &request->picture.colour;
    int channels = request->picture.image->channels;
    double truncation[SVDIMG_MAX_CHANNELS] = {0}, decoded[SVDIMG_MAX_CHANNELS];
    double unit = pow(request->planes.peak, 2);
    for (int c = 0; c < channels; c++) {
        decoded[c] = coded->error.channels[c] / unit;
        for (int p = 0; p < channels; p++)
            truncation[c] += coded->kept.dropped[p] * pow(axis_weight(colour, p, c), 2) / unit;
    }
    size_t pixels = (size_t)request->samples / (size_t)channels;
    return (svdimg_compress_report){
        .truncation = errors_from_squares(truncation, energies, channels, pixels),
        .decoded = errors_from_squares(decoded, energies, channels, pixels),
        .notices = coded->notices,
    };
}

/* The frame holds the file's layout, alpha and metadata. */
static svdimg_status encode(svdimg_context *context, const svdimg_image *image,
                            const svdimg_compress_options *options, const container *frame,
                            svdimg_bytes *file, svdimg_compress_report *report)
{
    encode_request request = {context, options->target, options->value, .picture.image = image,
                              .frame = *frame};
    request.samples = (double)(image->width * image->height) * image->channels;
    request.planes =
        (plane_source){plane_shape_of(image), SIMD_CALL(read_picture_row), &request.picture,
                       sample_peak(image->depth),
                       request.samples * (image->depth / 8.0 + WORKING_BYTES_PER_SAMPLE)};
    TRY(context_admit(context, request.planes.held_bytes));
    double energies[SVDIMG_MAX_CHANNELS];
    TRY(image_distances(context, image, NULL, energies));
    request.energy = (energies[0] + energies[1] + energies[2]) * pow(request.planes.peak, 2);
    request.error_limit = error_limit_of(&request);
    bool at_rank = frame->header.layout == SVDIMG_LAYOUT_WHOLE && suits_whole(options->target);
    if (!at_rank)
        TRY(fit_colour_axes(context, image, &request.picture.colour));

    coded_planes coded = {0};
    svdimg_status status = (at_rank ? encode_at_rank : encode_at_step)(&request, &coded);
    container contents = contents_of(&request, &coded);
    if (status == SVDIMG_OK)
        status = container_write(context, &contents, file);
    if (status == SVDIMG_OK && report) {
        *report = report_on(&request, &coded, energies);
        report->info = container_info(&contents, file->size);
    }
    buffer_free(&coded.factors);
    buffer_free(&coded.residual);
    return status;
}

svdimg_status svdimg_compress(svdimg_context *context, const svdimg_image *image,
                              const svdimg_compress_options *options, svdimg_bytes *file,
                              svdimg_compress_report *report)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (report)
        *report = (svdimg_compress_report){0};
    svdimg_compress_options chosen = options ? *options : svdimg_default_compress_options();
    const char *complaint = complaint_about(&chosen);
    if (complaint)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "%s", complaint);
    TRY(image_check(context, image));
    USE_BLAS(context);
    if (chosen.layout == SVDIMG_LAYOUT_AUTO)
        chosen.layout = suits_whole(chosen.target) ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH;
    byte_buffer metadata = {0}, alpha = {0};
    svdimg_status status = metadata_write(context, &metadata, &image->metadata);
    if (status == SVDIMG_OK && !image_is_opaque(image))
        status = alpha_write(context, &alpha, image);
    container frame = {.header = {.shape = *image, .layout = chosen.layout},
                       .parts = {[PART_ALPHA] = reader_of(alpha.data, alpha.size),
                                 [PART_METADATA] = reader_of(metadata.data, metadata.size)}};
    if (status == SVDIMG_OK)
        status = encode(context, image, &chosen, &frame, file, report);
    buffer_free(&metadata);
    buffer_free(&alpha);
    return status;
}
