/* A container's pixels, and its description. */
#include "base/context.h"
#include "base/options.h"
#include "codec/decode_request.h"
#include "container/exact_planes.h"
#include "container/exact_samples.h"
#include "container/stored_metadata.h"
#include "image/image.h"
#include "image/shrink.h"
#include "patch/decoder.h"
#include "patch/preview.h"
#include "patch/syntax.h"
#include "stack/decoder.h"
#include "whole/decoder.h"
#include "whole/first_layers.h"

/* Shares of the work, for progress. */
static const double FACTORS_READ = 0.4, PLANES_RENDERED = 0.85;

static svdimg_status inspect_first_frame(svdimg_context *context, const void *data, size_t size,
                                         svdimg_info *info, svdimg_metadata *metadata)
{
    stack_file contents;
    SCOPED(svdimg_stack_free) svdimg_stack first = {0};
    TRY(stack_file_read(context, data, size, &contents));
    if (metadata)
        TRY(stack_describe(context, &contents, 1, &first));
    TRY(stack_info(context, &contents, size, info));
    if (metadata)
        *metadata = TAKE(first.frame_metadata[0]);
    return SVDIMG_OK;
}

svdimg_status svdimg_inspect(svdimg_context *context, const void *data, size_t size,
                             svdimg_info *info, svdimg_metadata *metadata)
{
    CALL(context);
    *info = (svdimg_info){0};
    if (metadata)
        *metadata = (svdimg_metadata){0};
    if (holds_stack(data, size))
        return inspect_first_frame(context, data, size, info, metadata);
    container contents;
    TRY(container_read(context, data, size, &contents));
    svdimg_status status =
        metadata ? metadata_read(context, contents.parts[PART_METADATA], metadata) : SVDIMG_OK;
    if (status == SVDIMG_OK)
        *info = container_info(&contents, size);
    else
        svdimg_metadata_free(metadata);
    return status;
}

static svdimg_status create_picture(svdimg_context *context, const container *contents, size_t fit,
                                    svdimg_image *image)
{
    svdimg_image shape = contents->header.shape;
    svdimg_fit_size(fit, &shape.width, &shape.height);
    return svdimg_image_create(context, shape.width, shape.height, shape.channels, shape.depth,
                               container_has_alpha(contents), image);
}

/* Alpha and a residual act on single pixels, so they call for the full size first. */
static bool shrinks_as_factors(const container *contents)
{
    return !contents->parts[PART_ALPHA].left && !contents->parts[PART_RESIDUAL].left &&
           !contents->parts[PART_SAMPLES].left;
}

static svdimg_status decode_whole(svdimg_context *context, container *contents,
                                  decode_request asked, svdimg_image *image, plane_visitor visitor)
{
    whole_factors factors;
    layer_stack planes[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = read_first_layers(context, contents, asked.rank, &factors);
    if (status == SVDIMG_OK)
        status =
            create_picture(context, contents, shrinks_as_factors(contents) ? asked.fit : 0, image);
    progress_until(context, PLANES_RENDERED);
    if (status == SVDIMG_OK)
        status = whole_render_at(context, &factors, image->width, image->height, planes, visitor);
    for (size_t p = 0; p < SVDIMG_MAX_CHANNELS; p++)
        layers_free(&planes[p]);
    whole_factors_free(&factors);
    return status;
}

static svdimg_status decode_patches(svdimg_context *context, const container *contents, size_t fit,
                                    svdimg_image *image, plane_visitor visitor)
{
    const container_header *header = &contents->header;
    plane_shape shape = plane_shape_of(&header->shape);
    bool from_means =
        fit && shrinks_as_factors(contents) && means_suffice(shape, header->patch_size, fit);
    TRY(create_picture(context, contents, from_means ? fit : 0, image));
    patch_header stated = {header->version, shape, header->patch_size,
                           from_means ? NULL : header->ranks};
    patch_factors *factors;
    svdimg_status status =
        patch_factors_read(context, contents->parts[PART_FACTORS], stated, &factors);
    progress_until(context, PLANES_RENDERED);
    if (status == SVDIMG_OK)
        status = from_means ? patches_render_preview(context, factors, image->width, image->height,
                                                     visitor)
                            : patches_render(context, factors, visitor);
    patch_factors_free(factors);
    return status;
}

/* Brings a picture that was decoded at any size to the size that fits. */
static svdimg_status finish_fit(svdimg_context *context, const svdimg_image *stored, size_t fit,
                                svdimg_image *image)
{
    if (max_size(image->width, image->height) <= fit) {
        shrink_metadata(image, stored->width, stored->height);
        return SVDIMG_OK;
    }
    svdimg_image full = *image;
    svdimg_status status = svdimg_image_fit(context, &full, fit, image);
    svdimg_image_free(&full);
    return status;
}

static svdimg_status decode(svdimg_context *context, container *contents, decode_request asked,
                            svdimg_image *image)
{
    picture_planes picture = {image, contents->header.colour};
    plane_visitor into_picture = {SIMD_CALL(write_picture_row), &picture};
    progress_until(context, FACTORS_READ);
    bool has_factors = contents->header.layout != SVDIMG_LAYOUT_EXACT;
    if (!has_factors && !asked.rank)
        TRY(create_picture(context, contents, 0, image));
    else if (contents->header.layout == SVDIMG_LAYOUT_PATCH && !asked.rank)
        TRY(decode_patches(context, contents, asked.fit, image, into_picture));
    else
        TRY(decode_whole(context, contents, asked, image, into_picture));
    progress_until(context, 1);
    if (contents->parts[PART_RESIDUAL].left)
        TRY(residual_read(context, contents->parts[PART_RESIDUAL], image));
    if (contents->parts[PART_SAMPLES].left)
        TRY(samples_read(context, contents->parts[PART_SAMPLES], has_factors, image));
    if (contents->header.grey_as_colour)
        TRY(image_to_colour(context, image));
    if (contents->parts[PART_ALPHA].left)
        TRY(alpha_read(context, contents->parts[PART_ALPHA], image));
    TRY(metadata_read(context, contents->parts[PART_METADATA], &image->metadata));
    return asked.fit ? finish_fit(context, &contents->header.shape, asked.fit, image) : SVDIMG_OK;
}

static svdimg_status decode_frame(svdimg_context *context, const void *data, size_t size,
                                  decode_request asked, svdimg_image *image)
{
    stack_file contents;
    SCOPED(svdimg_stack_free) svdimg_stack frame = {0};
    TRY(stack_file_read(context, data, size, &contents));
    TRY(stack_decode(context, &contents, asked.rank, max_size(asked.frame, 1), &frame));
    TRY(svdimg_stack_frame(context, &frame, 0, image));
    svdimg_image stored = {.width = frame.width, .height = frame.height};
    return asked.fit ? finish_fit(context, &stored, asked.fit, image) : SVDIMG_OK;
}

svdimg_status svdimg_decompress_with(svdimg_context *context, const void *data, size_t size,
                                     const svdimg_options *options, svdimg_image *image)
{
    CALL(context);
    *image = (svdimg_image){0};
    decode_request asked;
    TRY(decode_request_from(context, options, &asked));
    SCOPED(svdimg_image_free) svdimg_image made = {0};
    if (holds_stack(data, size)) {
        TRY(decode_frame(context, data, size, asked, &made));
    } else {
        container contents;
        TRY(container_read(context, data, size, &contents));
        if (asked.frame > 1)
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "there is no frame %zu: the file holds one picture", asked.frame);
        TRY(decode(context, &contents, asked, &made));
    }
    *image = TAKE(made);
    return SVDIMG_OK;
}

svdimg_status svdimg_decompress(svdimg_context *context, const void *data, size_t size, size_t rank,
                                svdimg_image *image)
{
    svdimg_options options = {0};
    svdimg_options_set(&options, SVDIMG_OPTION_RANK, (double)rank);
    return svdimg_decompress_with(context, data, size, &options, image);
}

svdimg_status svdimg_decompress_pixels(svdimg_context *context, const void *data, size_t size,
                                       const svdimg_options *options, svdimg_pixels *pixels)
{
    CALL(context);
    svdimg_image image;
    TRY(svdimg_decompress_with(context, data, size, options, &image));
    svdimg_status status = svdimg_image_to_pixels(context, &image, pixels);
    svdimg_image_free(&image);
    return status;
}
