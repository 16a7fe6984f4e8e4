#include "base/context.h"
#include "base/options.h"
#include "base/sizes.h"
#include "codec/axes.h"
#include "codec/bounded.h"
#include "codec/goal.h"
#include "codec/hidden.h"
#include "codec/outcome.h"
#include "container/exact_planes.h"
#include "container/stored_metadata.h"
#include "image/errors.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <math.h>

static const double WORKING_BYTES_PER_SAMPLE = 2;

/* The picture, any filled copy of it, and what either layout usually needs beside them. */
static double working_bytes(const svdimg_image *image, bool filled)
{
    double pictures = (double)plane_bytes(image) * (image->channels + filled * plane_count(image));
    return pictures +
           WORKING_BYTES_PER_SAMPLE * (double)(image->width * image->height) * image->channels;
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
                                        const double *coded_energies)
{
    const colour_axes *colour = &request->picture.colour;
    int planes = request->picture.image->channels, channels = request->grey_as_colour ? 3 : planes;
    double truncation[SVDIMG_MAX_CHANNELS] = {0}, decoded[SVDIMG_MAX_CHANNELS];
    double unit = pow(request->planes.peak, 2), energies[SVDIMG_MAX_CHANNELS];
    for (int c = 0; c < channels; c++) {
        energies[c] = coded_energies[c % planes];
        decoded[c] = coded->error.channels[c % planes] / unit;
        for (int p = 0; p < planes; p++)
            truncation[c] +=
                coded->kept.dropped[p] * pow(axis_weight(colour, p, c % planes), 2) / unit;
    }
    size_t pixels = (size_t)request->samples / (size_t)planes;
    return (svdimg_compress_report){
        .truncation = errors_from_squares(truncation, energies, channels, pixels),
        .decoded = errors_from_squares(decoded, energies, channels, pixels),
        .notices = coded->notices,
    };
}

/* The frame holds the file's layout, alpha and metadata. */
static svdimg_status encode(svdimg_context *context, svdimg_image picture, bool filled,
                            svdimg_compress_options goal, const container *frame,
                            svdimg_compressed *result)
{
    const svdimg_image *image = &picture;
    encode_request request = {
        context,
        goal.target,
        goal.value,
        .picture.image = image,
        .range = {.low = (int)result->range_low, .high = (int)result->range_high},
        .frame = *frame};
    request.grey_as_colour = image_is_grey_as_colour(image);
    if (request.grey_as_colour)
        picture.channels = 1;
    if (!filled)
        picture.alpha = NULL;
    request.samples = (double)max_size(visible_pixels(image, image), 1) * image->channels;
    request.planes =
        (plane_source){plane_shape_of(image), SIMD_CALL(read_picture_row), &request.picture,
                       sample_peak(image->depth), working_bytes(image, filled)};
    TRY(context_admit(context, request.planes.held_bytes));
    double energies[SVDIMG_MAX_CHANNELS];
    TRY(image_distances(context, image, NULL, energies));
    request.energy = (energies[0] + energies[1] + energies[2]) * pow(request.planes.peak, 2);
    request.error_limit = error_limit_of(&request);
    bool at_rank = frame->header.layout == SVDIMG_LAYOUT_WHOLE && is_met_by_rank(goal.target);
    bool has_detail = request.range.high - request.range.low > NARROWEST_RANGE;
    if (frame->header.layout == SVDIMG_LAYOUT_PATCH && has_detail &&
        (goal.target == SVDIMG_TARGET_QUALITY || goal.target == SVDIMG_TARGET_SIZE))
        request.eye_unit = set_eye_axes(image, request.range, &request.picture.colour);
    else if (!at_rank)
        TRY(fit_colour_axes(context, image, &request.picture.colour));

    coded_planes coded = {0};
    svdimg_status status = (at_rank ? encode_at_rank : encode_at_step)(&request, &coded);
    container contents = contents_of(&request, &coded);
    if (status == SVDIMG_OK)
        status = container_write(context, &contents, &result->file);
    if (status == SVDIMG_OK) {
        result->report = report_on(&request, &coded, energies);
        result->report.info = container_info(&contents, result->file.size);
    }
    buffer_free(&coded.factors);
    buffer_free(&coded.residual);
    return status;
}

static svdimg_status compress_to_layers(svdimg_context *context, const svdimg_image *image,
                                        svdimg_compress_options goal, const svdimg_options *options,
                                        svdimg_compressed *made)
{
    USE_BLAS(context);
    byte_buffer metadata = {0}, alpha = {0};
    svdimg_status status = metadata_write(context, &metadata, &image->metadata);
    bool keeps_any = option_value(options, SVDIMG_OPTION_KEEP_ALPHA, 0) != 0;
    if (status == SVDIMG_OK && image->alpha && (keeps_any || !image_is_opaque(image)))
        status = alpha_write(context, &alpha, image);
    container frame = {.header = {.layout = goal.layout},
                       .parts = {[PART_ALPHA] = reader_of(alpha.data, alpha.size),
                                 [PART_METADATA] = reader_of(metadata.data, metadata.size)}};
    svdimg_image filled = {0};
    bool fills = goal.layout == SVDIMG_LAYOUT_PATCH &&
                 visible_pixels(image, image) < image->width * image->height;
    if (status == SVDIMG_OK && fills)
        status = fill_hidden(context, image, &filled);
    if (status == SVDIMG_OK)
        status = encode(context, fills ? filled : *image, fills, goal, &frame, made);
    svdimg_image_free(&filled);
    buffer_free(&metadata);
    buffer_free(&alpha);
    return status;
}

/* Photos are smaller as layers with their worst samples mended, and drawings without. */
static svdimg_status compress_within(svdimg_context *context, const svdimg_image *image,
                                     const svdimg_options *options, svdimg_compressed *made)
{
    int peak = sample_peak(image->depth), tolerance = (int)fmin(made->value, peak);
    if (!tolerance)
        return try_exact_layout(context, image, 0, INFINITY, made);
    /* The deviation at which layers and mending together take the fewest bytes: a fit to photos. */
    double reach = tolerance + 0.5, unit = (made->range_high - made->range_low) / 255;
    double psnr = 20 * log10(peak / (0.62 * reach * pow(fmax(reach / unit, 1.5), -0.27)));
    svdimg_compress_options goal = {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_PSNR, psnr};
    TRY(compress_to_layers(context, image, goal, options, made));
    TRY(mend_outliers(context, image, tolerance, made));
    return try_exact_layout(context, image, tolerance, (double)made->file.size, made);
}

static svdimg_status compress(svdimg_context *context, const svdimg_image *image,
                              svdimg_compress_options goal, const svdimg_options *options,
                              svdimg_compressed *made)
{
    sample_range range;
    TRY(find_range(context, image, &range));
    made->range_low = range.low;
    made->range_high = range.high;
    bool lossless = goal.target == SVDIMG_TARGET_MAX_ERROR && goal.value < 1;
    progress_until(context, lossless ? 1 : PROGRESS_PREPARED);
    bool any_layout = option_value(options, SVDIMG_OPTION_LAYOUT, 0) == SVDIMG_LAYOUT_AUTO;
    if (goal.target == SVDIMG_TARGET_MAX_ERROR)
        TRY(compress_within(context, image, options, made));
    else if (goal.target == SVDIMG_TARGET_SIZE && any_layout)
        TRY(try_exact_layout(context, image, 0, goal.value, made));
    if (!made->file.data)
        TRY(compress_to_layers(context, image, goal, options, made));
    /* Exact samples would also keep what transparent pixels hide. */
    if (goal.target == SVDIMG_TARGET_QUALITY && any_layout && range.is_mostly_flat &&
        visible_pixels(image, image) == image->width * image->height)
        TRY(try_exact_layout(context, image, 0, (double)made->file.size, made));
    double share = (double)(range.high - range.low) / sample_peak(image->depth);
    made->range_psnr = made->report.decoded.psnr + 20 * log10(share);
    return SVDIMG_OK;
}

svdimg_status svdimg_compress_with(svdimg_context *context, const svdimg_image *image,
                                   const svdimg_options *options, svdimg_compressed **result)
{
    CALL(context);
    *result = NULL;
    svdimg_compress_options goal;
    TRY(goal_from_options(context, options, &goal));
    TRY(image_check(context, image));
    svdimg_compressed *made = allocate(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(context);
    *made = (svdimg_compressed){.target = goal.target, .value = goal.value};
    svdimg_status status = compress(context, image, goal, options, made);
    if (status == SVDIMG_OK)
        *result = made;
    else
        svdimg_compressed_free(made);
    return status;
}

void svdimg_compressed_free(svdimg_compressed *result)
{
    if (result)
        svdimg_bytes_free(&result->file);
    release(result);
}

svdimg_status svdimg_compress(svdimg_context *context, const svdimg_image *image,
                              const svdimg_compress_options *options, svdimg_bytes *file,
                              svdimg_compress_report *report)
{
    svdimg_options given = {0};
    svdimg_compressed *result = NULL;
    svdimg_status status = options ? goal_to_options(context, options, &given) : SVDIMG_OK;
    if (status == SVDIMG_OK)
        status = svdimg_compress_with(context, image, &given, &result);
    *file = result ? result->file : (svdimg_bytes){0};
    if (report)
        *report = result ? result->report : (svdimg_compress_report){0};
    release(result);
    return status;
}
